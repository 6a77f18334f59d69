"""The harbour log on simulated harbours: its accuracy at three scan rates, and the command's speed and memory."""

import argparse
import csv
import tempfile
import time
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import product
from pathlib import Path
from typing import Any

from measuring import run_command, spread, store

from empvit.scans.scan import Scan
from empvit.simulator.harbour import SITUATIONS, Harbour
from empvit.simulator.scoring import Score, median_length_error, median_speed_error, score_log
from empvit.simulator.telegrams import write_log
from empvit.tracking.site import Site, nearest_by_direction
from empvit.tracking.watch import watch

RATES = (12.5, 25.0, 50.0)
FIRST_SEED = 2000  # lower seeds are for tests and tuning
LEARNING_SECONDS = 10
MODELS = {"no model": (), "empvit-base_simulated": ("--model", "empvit-base_simulated")}
# A busy ten minutes or so. They leave the moored boats as they were, so they can be played again and again.
BUSY = (
    *(name for name in SITUATIONS if name.startswith("alone")),
    *("yacht", "trawler", "coaster", "kayak", "fast", "crossing", "overtaking", "convoy", "tow", "stopping"),
    *("flocks", "boat_in_rain"),
)


def learned_site(harbour: Harbour) -> Site:
    scans = harbour.empty_scans(round(LEARNING_SECONDS * harbour.rate))
    return Site(*harbour.window).with_background(nearest_by_direction(scan.points) for scan in scans)


def score_day(harbour: Harbour, site: Site) -> Score:
    return score_log(harbour.truth, list(watch(harbour.scans(), site)))


def summary(days: Sequence[tuple[Harbour, Score]]) -> dict[str, Any]:
    scores = [score for _, score in days]
    boats, rows = sum(score.boats for score in scores), sum(score.rows for score in scores)
    pairs = [pair for score in scores for pair in score.pairs]
    invented = Counter(harbour.situation_at(row.closest) for harbour, score in days for row in score.invented)
    return {
        "boats": boats,
        "rows": rows,
        "right_share": sum(len(score.right) for score in scores) / boats,
        "invented_share": invented.total() / max(rows, 1),
        "median_length_error": median_length_error(pairs),
        "median_speed_error": median_speed_error(pairs),
        "missed": Counter(boat.situation for score in scores for boat in score.missed),
        "doubled": Counter(boat.situation for score in scores for boat in score.doubled),
        "wrong_way": Counter(boat.situation for score in scores for boat in score.wrong_way),
        "invented": invented,
    }


def accuracy(seeds: Sequence[int]) -> dict[str, Any]:
    """Each seed is a harbour of its own, with every situation once. Both sites have the harbour's window."""
    results = {}
    for rate in RATES:
        harbours = [Harbour(seed, rate=rate) for seed in seeds]
        results[f"{rate:g} Hz"] = {
            "learned site": summary([(harbour, score_day(harbour, learned_site(harbour))) for harbour in harbours]),
            "window only": summary([(harbour, score_day(harbour, Site(*harbour.window))) for harbour in harbours]),
        }
    return results


def repeated(harbour: Harbour, times: int) -> Iterator[Scan]:
    """The same traffic each time, so that ten times the log is ten times the work."""
    scans = (scan for _ in range(times) for scan in harbour.scans())
    return (replace(scan, time=number / harbour.rate) for number, scan in enumerate(scans))


def timed_command(log: Path, *options: object) -> dict[str, float]:
    out = log.with_suffix(".csv")
    start = time.perf_counter()
    peak = run_command("classify", log, *options, "--out", out)
    seconds = time.perf_counter() - start
    with out.open(newline="") as table:
        return {"seconds": seconds, "peak_mb": peak, "rows": sum(1 for _ in csv.DictReader(table))}


def speed(folder: Path, seed: int, rounds: int) -> dict[str, Any]:
    """The whole command, with its start, on 25 Hz logs of 1,141 points. The runs take turns."""
    harbour, site, lengths = Harbour(seed, BUSY), folder / "site.json", (1, 10)
    learned_site(harbour).save(site)
    for times in lengths:
        write_log(folder / f"{times}.bin", repeated(harbour, times))
    for options in MODELS.values():  # a model's first use takes far more time and memory than later ones
        timed_command(folder / "1.bin", "--site", site, *options)
    runs: dict[tuple[str, int], list[dict[str, float]]] = {case: [] for case in product(MODELS, lengths)}
    for _, (model, times) in product(range(rounds), runs):
        runs[model, times].append(timed_command(folder / f"{times}.bin", "--site", site, *MODELS[model]))
    return {
        f"{model}, {times} x the log": {
            "log_seconds": times * harbour.seconds,
            "boats": times * len(harbour.truth),
            "rows": timed[0]["rows"],
            "seconds": spread([run["seconds"] for run in timed]),
            "times_real_time": spread([times * harbour.seconds / run["seconds"] for run in timed]),
            "peak_mb": max(run["peak_mb"] for run in timed),
        }
        for (model, times), timed in runs.items()
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--harbours", type=int, default=5, help="how many, each with about 26 boats in 25 minutes")
    parser.add_argument("--first-seed", type=int, default=FIRST_SEED)
    parser.add_argument("--rounds", type=int, default=2, help="how often each command is timed")
    parser.add_argument("--only", choices=("accuracy", "speed"), help="each has its own file of results")
    options = parser.parse_args()
    seeds = list(range(options.first_seed, options.first_seed + options.harbours))
    if options.only != "speed":
        store("harbour_accuracy", {"data": "simulated", "seeds": seeds, "accuracy": accuracy(seeds)})
    if options.only != "accuracy":
        with tempfile.TemporaryDirectory() as scratch:
            commands = speed(Path(scratch), options.first_seed, options.rounds)
        store("harbour_speed", {"data": "simulated", "seed": options.first_seed, "commands": commands})


if __name__ == "__main__":
    main()
