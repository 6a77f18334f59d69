"""Train, test and time several configs on one split, and write tables and plots. Run it again to resume."""

import argparse
import sys
import traceback
from concurrent.futures import ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from multiprocessing import get_context
from pathlib import Path
from typing import TYPE_CHECKING

from mmship.errors import LESS_MEMORY, UserError
from mmship_tools.command import (
    Arguments,
    add_budget_options,
    add_custom_imports_option,
    add_data_option,
    command,
    project_of,
    whole_number,
)

if TYPE_CHECKING:
    from mmship.benchmark.results import Result


def _runs(config: str, name: str, args: argparse.Namespace) -> list[Result] | str:
    """The result of each seed, or why one failed."""
    from mmship.benchmark.results import RESULT_FILE, Result
    from mmship_tools.benchmark_run import LOG_FILE, check_settings, run_in_this_process

    folders = [args.out / name / f"seed{seed}" for seed in range(args.seeds)]
    for seed, folder in enumerate(folders):
        check_settings(folder, config, args)
        if not (folder / RESULT_FILE).exists():
            print(f"{name}, seed {seed}: see {folder / LOG_FILE}", file=sys.stderr)
            # A process each, so that even running out of memory loses one model only.
            with ProcessPoolExecutor(1, get_context("spawn")) as pool:
                error = pool.submit(run_in_this_process, config, seed, folder, args).exception()
            if error:
                with (folder / LOG_FILE).open("a") as log:
                    traceback.print_exception(error, file=log)
                if isinstance(error, BrokenProcessPool):
                    return f"the system killed it, most likely because memory ran out. {LESS_MEMORY}"
                return str(error).partition("\n")[0] or type(error).__name__
    return [Result.load(folder) for folder in folders]


@command
def main(argv: Arguments) -> None:
    parser = argparse.ArgumentParser("mmship benchmark", description=__doc__)
    parser.add_argument("configs", nargs="+", metavar="CONFIG", help="configs; or model files or work directories")
    add_data_option(parser)
    add_custom_imports_option(parser)
    add_budget_options(parser)
    parser.add_argument("--from-scratch", action="store_true", help="load no pre-trained weights")
    parser.add_argument("--seeds", type=whole_number, default=1, help="runs of each config")
    parser.add_argument("--untrained", action="store_true", help="measure only size, cost and latency")
    parser.add_argument("--cfg-options", nargs="+", default=[], metavar="K=V", help="override entries of every config")
    parser.add_argument("--out", type=Path, required=True, help="a folder")
    args = parser.parse_args(argv)

    from mmship.benchmark.report import write_tables

    names = [Path(config).name.removesuffix(".py").removesuffix(".safetensors") for config in args.configs]
    if repeated := [name for name in names if names.count(name) > 1]:
        raise UserError(f"two configs are named {repeated[0]}, and their results would share a folder")
    outcomes = {name: _runs(config, name, args) for name, config in zip(names, args.configs, strict=True)}
    rows = {row["config"]: row for row in write_tables(outcomes, args.out)}
    tested = {name: runs[0] for name, runs in outcomes.items() if not isinstance(runs, str) and runs[0].scores}
    for task in {result.task for result in tested.values()}:
        results = {name: result for name, result in tested.items() if result.task == task}
        project_of(task).benchmarking.save_plots(results, {name: rows[name] for name in results}, args.out)
    print((args.out / "results.md").read_text("utf-8"))
    if failed := [f"{name} ({runs})" for name, runs in outcomes.items() if isinstance(runs, str)]:
        raise UserError(f"the other results are in {args.out}, but these failed: {'; '.join(failed)}")


if __name__ == "__main__":
    sys.exit(main())
