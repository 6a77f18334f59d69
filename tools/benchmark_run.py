"""One run of `mmship benchmark`: a config with a seed, trained if need be, tested and timed."""

import argparse
import json
import multiprocessing
import os
import sys
import threading
from importlib import import_module
from pathlib import Path
from types import ModuleType

from mmship.benchmark.results import RESULT_FILE, Result
from mmship.errors import UserError
from mmship.files import replacing
from mmship.model_file import NAME_IN_WORK_DIR, SUFFIX, open_model
from mmship_tools import train
from mmship_tools.command import task_of

LOG_FILE = "log.txt"


def project_of(task: str) -> ModuleType:
    return import_module("swintfrm.benchmark" if task == "detection" else "empvit.benchmark")


def check_settings(folder: Path, config: str, args: argparse.Namespace) -> None:
    """A folder is only reused for the run that it was started as."""
    names = ("minutes", "from_scratch", "cfg_options", "untrained")
    settings = {"config": config, "data": args.data and str(args.data.resolve())} | {n: vars(args)[n] for n in names}
    path = folder / "settings.json"
    started = (folder / "last.pth").exists() or (folder / RESULT_FILE).exists()
    if started and path.exists() and (earlier := json.loads(path.read_bytes())) != settings:
        changed = ", ".join(name for name in settings if earlier.get(name) != settings[name])
        raise UserError(f"{folder}: was run with another {changed}; give another --out")
    with replacing(path) as scratch:
        scratch.write_text(json.dumps(settings))


def _untrained(config: str, args: argparse.Namespace) -> Result:
    from mmship.benchmark.cost import measure_cost
    from mmship.openmmlab.building import build_from_config
    from mmship.training.configs import load_config, parse_options

    cfg = load_config(config, parse_options(args.cfg_options))
    task = task_of(cfg)
    project = project_of(task.name)
    model = build_from_config(cfg.model, task.name)
    model.init_weights()
    return Result(task.name, measure_cost(model, project.GRAPH_MODULE, project.cost_input(task.describe_input(cfg))))


def _trained(config: str, seed: int, folder: Path, args: argparse.Namespace) -> Result:
    from mmship.benchmark.cost import measure_cost
    from mmship.openmmlab.building import build_model

    is_model = Path(config).is_dir() or Path(config).suffix == SUFFIX
    if not is_model and not (folder / NAME_IN_WORK_DIR).exists():
        flags = [f"--{name}={vars(args)[name]}" for name in ("data", "minutes") if vars(args)[name]]
        flags += ["--from-scratch"] * args.from_scratch
        options = ["--cfg-options", f"randomness.seed={seed}", *args.cfg_options]
        train.main.__wrapped__([config, f"--work-dir={folder}", "--resume", *flags, *options])
    model_file = open_model(config if is_model else folder)
    project = project_of(model_file.task)
    cost = measure_cost(build_model(model_file), project.GRAPH_MODULE, project.cost_input(model_file.input))
    result = Result(model_file.task, cost, training=model_file.training)
    project.assess(model_file.path, args.data, folder, result)
    return result


def _stop_with_parent() -> None:
    """A killed benchmark must not leave a run going."""
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)


def run_in_this_process(config: str, seed: int, folder: Path, args: argparse.Namespace) -> None:
    """Meant for a process of its own, whose output goes to the run's log."""
    threading.Thread(target=_stop_with_parent, daemon=True).start()
    with (folder / LOG_FILE).open("a") as log:
        for stream in (sys.stdout, sys.stderr):
            os.dup2(log.fileno(), stream.fileno())
    (_untrained(config, args) if args.untrained else _trained(config, seed, folder, args)).save(folder)
