"""Accuracy against the number of clips in a class, on simulated kinds of boat that the shipped model never saw."""

import argparse
import shutil
import subprocess
from pathlib import Path
from typing import Any

import numpy as np
from labelled_passings import CLUTTER, passings_of
from measuring import MMSHIP, store

from empvit.data.boats import UNKNOWN, clips_below
from empvit.data.clip import Clip
from empvit.inferencer import BoatInferencer
from empvit.simulator.hulls import Rng

# The ranges of the transom's width, the widest point's place (both as shares), and the fullness of stern and bow.
KINDS = {
    "cruiser": ((0.75, 0.95), (0.3, 0.5), (1.8, 2.5), (1.8, 2.8)),
    "double-ender": ((0.02, 0.1), (0.42, 0.55), (1.8, 2.8), (1.8, 2.8)),
    "launch": ((0.1, 0.4), (0.4, 0.55), (3.5, 7), (2, 3)),
    "sloop": ((0.35, 0.7), (0.38, 0.52), (1.8, 2.5), (1.5, 2.2)),
    "workboat": ((0.75, 1), (0.4, 0.6), (2, 4), (3.2, 6)),
}
STRANGERS = ("kayak", "trawler", "coaster", CLUTTER)
RUNS = (("fine-tuned", 5), ("fine-tuned", 10), ("fine-tuned", 20), ("fine-tuned", 40), ("from scratch", 20))
_CONFIGS = {"fine-tuned": "empvit-base_boats-finetune", "from scratch": "empvit-base_boats"}
_TEST_PASSINGS, _STRANGER_PASSINGS = 40, 10
_POOL_SEED, _TEST_SEED = 10, 11


def new_outline(kind: str, rng: Rng) -> np.ndarray:
    """All kinds are 6 to 9 m long, so only their shape tells them apart."""
    transom, widest, stern, bow = (rng.uniform(*limits) for limits in KINDS[kind])
    length, x = rng.uniform(6, 9), np.linspace(0, 1, 80)
    aft = 1 - (1 - transom) * np.abs(1 - x / widest) ** stern
    fore = 1 - 0.97 * np.abs((x - widest) / (1 - widest)) ** bow
    half_beam = rng.uniform(0.28, 0.36) * length / 2
    port = np.stack([(x - 0.5) * length, np.where(x < widest, aft, fore) * half_beam], 1)
    return np.vstack([port, port[::-1] * (1, -1)])


def save_clips(work: Path) -> None:
    most = max(count for _, count in RUNS)
    sets = {("pool", kind): passings_of(kind, most, _POOL_SEED, new_outline) for kind in KINDS}
    sets |= {("test", kind): passings_of(kind, _TEST_PASSINGS, _TEST_SEED, new_outline) for kind in KINDS}
    sets |= {("strangers", kind): passings_of(kind, _STRANGER_PASSINGS, _TEST_SEED) for kind in STRANGERS}
    for (part, kind), passings in sets.items():
        if not (work / part / kind).exists():
            for number, passing in enumerate(passings):
                Clip.of(passing).save(work / part / kind / f"{number}.npz")


def trained(work: Path, start: str, count: int, steps: int) -> Path:
    """A work directory, from the first `count` clips of each class. `train` splits them 3:1:1, as it does a user's."""
    data, run = work / f"clips-{count}", work / f"{_CONFIGS[start]}-{count}-{steps}"
    for kind in KINDS:
        (data / kind).mkdir(parents=True, exist_ok=True)
        for number in range(count):
            shutil.copy(work / "pool" / kind / f"{number}.npz", data / kind)
    if not (run / "model.safetensors").exists():
        command = ["train", _CONFIGS[start], f"--data={data}", f"--work-dir={run}", f"--steps={steps}"]
        subprocess.run([*MMSHIP, *command], check=True)
    return run


def scores(run: Path, work: Path) -> dict[str, Any]:
    inferencer = BoatInferencer(run, runtime="torch")

    def answers(folder: Path) -> tuple[np.ndarray, np.ndarray]:
        clips = list(clips_below(folder))
        labels = [next(inferencer.classify(clip)).label for clip in clips]
        return np.array([clip.parent.name for clip in clips]), np.array(labels)

    truths, labels = answers(work / "test")
    return {
        "accuracy": np.mean(labels == truths),
        "unknown": np.mean(labels == UNKNOWN),
        "strangers_unknown": np.mean(answers(work / "strangers")[1] == UNKNOWN),
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--work", type=Path, required=True, help="for the clips and the runs, which are used again")
    parser.add_argument("--steps", type=int, default=150)
    args = parser.parse_args()
    save_clips(args.work)
    runs = []
    for start, count in RUNS:
        runs.append({"start": start, "clips": count} | scores(trained(args.work, start, count, args.steps), args.work))
        print(runs[-1], flush=True)
    counts = {"tested": _TEST_PASSINGS * len(KINDS), "strangers": _STRANGER_PASSINGS * len(STRANGERS)}
    store("passing_classes", {"steps": args.steps, **counts, "runs": runs})


if __name__ == "__main__":
    main()
