"""What every command shares: argument types, exit status and the choice of project."""

import argparse
import math
import sys
from collections.abc import Callable, Sequence
from functools import wraps
from pathlib import Path
from typing import TYPE_CHECKING, Any

from mmship.errors import UserError

if TYPE_CHECKING:
    from mmengine import Config

    from mmship.training.run import Task

Arguments = Sequence[str] | None


def command(run: Callable[[Arguments], None]) -> Callable[..., int]:
    """Give a command its exit status: 2, with one line and no traceback, for the user's mistake."""

    @wraps(run)
    def main(argv: Arguments = None) -> int:
        try:
            run(argv)
        except BrokenPipeError:
            return 141
        except (UserError, OSError) as error:
            print(f"mmship: error: {error}", file=sys.stderr)
            return 2
        except KeyboardInterrupt:
            return 130
        return 0

    return main


def positive(text: str) -> float:
    if not 0 < float(text) < math.inf:
        raise argparse.ArgumentTypeError(f"must be above 0, not {text}")
    return float(text)


def fraction(text: str) -> float:
    if not 0 <= float(text) <= 1:
        raise argparse.ArgumentTypeError(f"must be from 0 to 1, not {text}")
    return float(text)


def add_config_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--data", type=Path, help="the data set's folder, as downloaded")
    parser.add_argument("--work-dir", type=Path, help="where logs and results go (default: work_dirs/CONFIG)")
    parser.add_argument("--cfg-options", nargs="+", default=[], metavar="K=V", help="override config entries")
    parser.add_argument("--launcher", choices=["none", "pytorch", "slurm", "mpi"], default="none")
    parser.add_argument("--local-rank", "--local_rank", type=int, help=argparse.SUPPRESS)


def configure(name: str, args: argparse.Namespace) -> tuple["Config", "Task"]:
    """The config with `add_config_options`' flags applied, and its project's task."""
    import torch
    from mmengine import DictAction

    from mmship.training.configs import load_config

    options: dict[str, Any] = {}
    for option in args.cfg_options:
        key, equals, value = option.partition("=")
        if not equals:
            raise UserError(f"--cfg-options takes KEY=VALUE, not {option}")
        options[key] = DictAction._parse_iterable(value)
    cfg = load_config(name, options)
    cfg.launcher = args.launcher
    if not torch.cuda.is_available():
        cfg.merge_from_dict({"env_cfg.dist_cfg.backend": "gloo"})
    if args.work_dir:
        cfg.work_dir = str(args.work_dir)
    from swintfrm.task import DETECTION as task

    task.use_data(cfg, args.data)
    return cfg, task
