"""The paper's main comparison and then the small model, unattended, for a GPU. Run it again to resume."""

import subprocess
import sys
import time
from pathlib import Path

import torch
from measuring import MMSHIP, data_parser, machine

from mmship.benchmark.results import RESULT_FILE, Result, summarise
from mmship.benchmark.typeset import markdown_table
from mmship.runtimes.network import core_count

PAPER_AP50 = {"yolov5l_ssdd": 97.2, "shipnet-l_ssdd": 98.1}
UNTIMED_MINUTES = 3  # for starting, validating, testing and timing the three models
# Each group's configs, the share of the training time that each of them gets, and its changes to the recipe.
GROUPS = {
    "large": (list(PAPER_AP50), 3 / 8, ["optim_wrapper.type=Bfloat16OptimWrapper"]),
    "small": (["shipnet-n_ssdd"], 2 / 8, ["train_dataloader.batch_size=32"]),
}


def write_summary(out: Path, options: list[str]) -> str:
    """Of the runs that have finished."""
    device = torch.cuda.get_device_name() if torch.cuda.is_available() else f"{machine()}, no GPU"
    text = f"Device: {device}. The models trained from scratch, and their scores are on SSDD test.\n"
    for group, (configs, _, changes) in GROUPS.items():
        runs = {name: [Result.load(x.parent)] for name in configs for x in out.glob(f"*/{name}/*/{RESULT_FILE}")}
        if rows := [{"config": name, **summarise(run, next(iter(runs.values())))} for name, run in runs.items()]:
            columns = ("config", "ap50", "ap50_95", "ap50_95_gap", "inshore_ap50_95", "steps", "latency_ms")
            minutes = " and ".join(str(row["minutes"]) for row in rows)
            text += f"\n{markdown_table(rows, columns)}\n"
            text += f"Minutes: {minutes}. Changes to the {group} recipe: `{' '.join(changes + options)}`.\n"
    papers = " and ".join(f"{score} for {name}" for name, score in PAPER_AP50.items())
    text += f"\nThe paper reports AP50 {papers}, after 300 epochs from pre-trained weights, on its own split.\n"
    (out / "summary.md").write_text(text, "utf-8")
    return text


def main() -> None:
    parser = data_parser(__doc__)
    parser.add_argument("--minutes", type=float, required=True, help="the time for everything")
    parser.add_argument("--out", type=Path, required=True, help="a folder")
    parser.add_argument("--cfg-options", nargs="+", default=[], metavar="K=V", help="override entries of every config")
    args = parser.parse_args()
    if not args.minutes > UNTIMED_MINUTES:
        parser.error(f"--minutes must be over {UNTIMED_MINUTES}, which starting and testing take")
    deadline, failure = time.monotonic() + 60 * args.minutes - 10, None
    loaders = [f"train_dataloader.num_workers={max(core_count() - 2, 1)}", "train_dataloader.persistent_workers=True"]
    args.out.mkdir(parents=True, exist_ok=True)
    for group, (configs, share, changes) in GROUPS.items():
        flags = {
            "data": args.data / "SSDD",
            "minutes": share * (args.minutes - UNTIMED_MINUTES),
            "out": args.out / group,
        }
        command = [*MMSHIP, "benchmark", *configs, *(f"--{name}={value}" for name, value in flags.items())]
        command += ["--cfg-options", *loaders, *changes, *args.cfg_options]
        try:
            if subprocess.run(command, stdout=subprocess.DEVNULL, timeout=deadline - time.monotonic()).returncode:
                failure = "A run failed; see above."
        except subprocess.TimeoutExpired:
            failure = "The time is up. Run the same command again to finish."
            break
    print(write_summary(args.out, args.cfg_options))
    sys.exit(failure)


if __name__ == "__main__":
    main()
