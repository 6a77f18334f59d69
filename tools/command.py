"""What every command shares: argument types, exit status and the choice of project."""

import argparse
import math
import sys
from collections.abc import Callable, Sequence
from functools import wraps
from pathlib import Path
from typing import TYPE_CHECKING

from mmship.errors import UserError

if TYPE_CHECKING:
    from mmengine import Config

    from mmship.project import Project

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
        except ImportError as error:
            if "libGL" not in str(error) and "libgthread" not in str(error):
                raise
            cure = "pip install --force-reinstall --no-deps 'opencv-python-headless<4.13'"
            print(
                f"mmship: error: OpenCV's desktop build cannot load here ({error}). Run: {cure}",
                file=sys.stderr,
            )
            return 2
        except KeyboardInterrupt:
            return 130
        return 0

    return main


class Skipped:
    """Lets a command finish its good inputs, and still fail for the bad ones."""

    def __init__(self, inputs: int) -> None:
        self.inputs, self.count = inputs, 0

    def add(self, error: UserError) -> None:
        self.count += 1
        if self.count == self.inputs:  # nothing is left to write, so an earlier output stays as it is
            raise error
        print(f"mmship: skipped {error}", file=sys.stderr)

    def raise_if_any(self) -> None:
        if self.count:
            raise UserError(f"{self.count} of {self.inputs} inputs were skipped; the others' results are written")


def positive(text: str) -> float:
    if not 0 < float(text) < math.inf:
        raise argparse.ArgumentTypeError(f"must be above 0, not {text}")
    return float(text)


def whole_number(text: str) -> int:
    if int(text) < 1:
        raise argparse.ArgumentTypeError(f"must be 1 or more, not {text}")
    return int(text)


def fraction(text: str) -> float:
    if not 0 <= float(text) <= 1:
        raise argparse.ArgumentTypeError(f"must be from 0 to 1, not {text}")
    return float(text)


def add_data_option(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--data", type=Path, action="append", default=[], help="a data set's folder, as downloaded; may be repeated"
    )


def add_budget_options(parser: argparse.ArgumentParser) -> None:
    budget = parser.add_mutually_exclusive_group()
    budget.add_argument("--minutes", type=positive, help="fit the whole schedule into this time")
    budget.add_argument("--steps", type=whole_number, help="fit the whole schedule into this many batches")


def add_custom_imports_option(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--custom-imports", nargs="+", default=[], metavar="MODULE", help="your own modules, whose parts the model uses"
    )


def add_config_options(parser: argparse.ArgumentParser) -> None:
    add_data_option(parser)
    parser.add_argument("--work-dir", type=Path, help="where logs and results go (default: work_dirs/CONFIG)")
    parser.add_argument("--cfg-options", nargs="+", default=[], metavar="K=V", help="override config entries")
    parser.add_argument("--launcher", choices=["none", "pytorch", "slurm"], default="none")
    parser.add_argument("--local-rank", "--local_rank", type=int, help=argparse.SUPPRESS)


def add_runtime_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--device", help="cpu, cuda or cuda:N (default: a GPU if there is one)")
    parser.add_argument("--runtime", choices=["torch", "onnx", "openvino"], help="default: the fastest at hand")
    add_custom_imports_option(parser)


def configure(name: str, args: argparse.Namespace, roots: Sequence[Path]) -> tuple[Config, Project]:
    """The config with `add_config_options`' flags applied, and its project."""
    from mmship.training.configs import load_config, parse_options

    cfg = load_config(name, parse_options(args.cfg_options))
    cfg.launcher = args.launcher
    if args.work_dir:
        cfg.work_dir = str(args.work_dir)
    project = project_of_config(cfg)
    project.training.use_data(cfg, roots)
    return cfg, project


def project_of(task: str) -> Project:
    from empvit.plugin import Classification
    from swintfrm.plugin import Detection

    return Classification() if task == Classification.task else Detection()


def project_of_config(cfg: Config) -> Project:
    return project_of("classification" if cfg.get("default_scope") == "mmpretrain" else "detection")
