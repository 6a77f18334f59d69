"""One run of `mmship benchmark`: a config with a seed, trained if need be, tested and timed."""

import argparse
import json
import multiprocessing
import os
import sys
import threading
from pathlib import Path

from mmship.benchmark.results import RESULT_FILE, Result
from mmship.custom_imports import import_custom
from mmship.errors import UserError
from mmship.files import replacing
from mmship.model_file import NAME_IN_WORK_DIR, SUFFIX, open_model
from mmship_tools import train
from mmship_tools.command import project_of, project_of_config

LOG_FILE = "log.txt"


def check_settings(folder: Path, config: str, args: argparse.Namespace) -> None:
    """A folder is only reused for the run that it was started as."""
    names = ("minutes", "steps", "from_scratch", "cfg_options", "untrained")
    settings = {"config": config, "data": os.pathsep.join(str(root.resolve()) for root in args.data) or None} | {
        n: vars(args)[n] for n in names
    }
    path = folder / "settings.json"
    started = (folder / "last.pth").exists() or (folder / RESULT_FILE).exists()
    earlier = json.loads(path.read_bytes()) if started and path.exists() else settings
    if changed := ", ".join(name for name in settings if earlier.get(name) != settings[name]):
        raise UserError(f"{folder}: was run with another {changed}; give another --out")
    with replacing(path) as scratch:
        scratch.write_text(json.dumps(settings))


def _untrained(config: str, args: argparse.Namespace) -> Result:
    from mmship.benchmark.cost import measure_cost
    from mmship.openmmlab.building import build_from_config
    from mmship.training.configs import load_config, parse_options

    cfg = load_config(config, parse_options(args.cfg_options))
    project = project_of_config(cfg)
    model = build_from_config(cfg.model, project.task)
    model.init_weights()
    return Result(project.task, measure_cost(model, project.benchmarking, project.training.describe_input(cfg)))


def _trained(config: str, seed: int, folder: Path, args: argparse.Namespace) -> Result:
    from mmship.benchmark.cost import measure_cost
    from mmship.openmmlab.building import build_model

    is_model = Path(config).is_dir() or Path(config).suffix == SUFFIX
    if not is_model and not (folder / NAME_IN_WORK_DIR).exists():
        flags = [f"--data={root}" for root in args.data]
        flags += [f"--{name}={budget}" for name in ("minutes", "steps") if (budget := vars(args)[name])]
        if args.from_scratch:
            flags.append("--from-scratch")
        options = ["--cfg-options", f"randomness.seed={seed}", *args.cfg_options]
        train.main.__wrapped__([config, f"--work-dir={folder}", "--resume", *flags, *options])
    model_file = open_model(config if is_model else folder)
    benchmarking = project_of(model_file.task).benchmarking
    cost = measure_cost(build_model(model_file), benchmarking, model_file.input)
    result = Result(model_file.task, cost, training=model_file.training)
    benchmarking.assess(model_file.path, args.data, folder, result)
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
    import_custom(args.custom_imports)
    (_untrained(config, args) if args.untrained else _trained(config, seed, folder, args)).save(folder)
