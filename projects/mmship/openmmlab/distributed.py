"""Several processes on CPUs. MMEngine's launchers take a GPU for granted."""

import os
import subprocess

import torch
from mmengine import Config


def join_cpu_processes(cfg: Config) -> None:
    """Start the process group with gloo; the Runner then leaves it as it is."""
    if cfg.get("launcher", "none") == "none" or torch.cuda.is_available():
        return
    if cfg.launcher == "slurm":
        for ours, theirs in (("RANK", "PROCID"), ("WORLD_SIZE", "NTASKS"), ("LOCAL_RANK", "LOCALID")):
            os.environ[ours] = os.environ[f"SLURM_{theirs}"]
        os.environ.setdefault("MASTER_PORT", "29500")
        if "MASTER_ADDR" not in os.environ:
            hosts = subprocess.check_output(["scontrol", "show", "hostname", os.environ["SLURM_NODELIST"]], text=True)
            os.environ["MASTER_ADDR"] = hosts.split()[0]
    if not torch.distributed.is_initialized():
        torch.distributed.init_process_group("gloo")
    cfg.model_wrapper_cfg = dict(
        type="MMDistributedDataParallel",
        device_ids=None,
        find_unused_parameters=cfg.get("find_unused_parameters", False),
    )
