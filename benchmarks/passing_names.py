"""Ways to name a simulated passing with the shipped model, and what it calls unknown."""

import argparse
import time
from collections import defaultdict
from typing import Any

import numpy as np
from labelled_passings import CLUTTER, passings_of
from measuring import store

from empvit.data.boats import UNKNOWN
from empvit.naming import Namer
from empvit.scans.scan import Scan
from empvit.simulator.hulls import HULLS
from empvit.simulator.scanner import cast_rays, place
from empvit.tracking.clusters import MIN_POINTS
from empvit.tracking.passings import Passing

COUNTS = dict.fromkeys(HULLS, 75) | {"kayak": 20, "yacht": 10, "trawler": 10, "coaster": 10, CLUTTER: 60}


def usable_scans(passing: Passing) -> list[np.ndarray]:
    return [points for points in passing.echoes if len(points) >= MIN_POINTS]


def plain_vote(namer: Namer, passing: Passing) -> np.ndarray:
    """With no regard for shadows or sizes."""
    scans = usable_scans(passing)
    voters = scans[:: len(scans) // 12 + 1]
    return np.array([len(points) for points in voters]) @ namer.votes([[namer.recipe.profile(x)] for x in voters])


def joined_views(namer: Namer, passing: Passing) -> np.ndarray:
    """The fullest scan of the boat as it comes, is abeam, and leaves."""
    scans = usable_scans(passing)
    thirds = np.array_split(np.arange(len(scans)), min(3, len(scans)))
    return namer.votes([[namer.recipe.profile(max((scans[i] for i in third), key=len)) for third in thirds]])[0]


def stitched_outline(namer: Namer, passing: Passing) -> np.ndarray:
    """The median of all echoes in each direction from the boat's middle, seen again from five sides, which vote."""
    points = np.vstack(passing.outlines)
    along, across = points.T
    directions = np.degrees(np.arctan2(across / max(np.abs(across).mean(), 0.2), along / (passing.length_m / 2))) // 2
    outline = np.array([np.median(points[directions == direction], 0) for direction in np.unique(directions)])
    angles, near_side = np.arange(-60, 60, 1 / 6), 90 * np.sign(np.median(across))
    placed = (place(outline, passing.length_m + 6, 0, near_side + turn) for turn in (-50, -25, 0, 25, 50))
    views = (Scan.from_ranges(angles, cast_rays(seen, angles)[0]).points for seen in placed)
    return namer.votes([[namer.recipe.profile(view)] for view in views]).mean(0)


WAYS = {
    "8 scans vote, with sizes (used)": Namer.of_passing,
    "12 scans vote": plain_vote,
    "One stitched outline": stitched_outline,
    "3 views joined": joined_views,
}


def measure(seed: int) -> dict[str, Any]:
    namer = Namer("empvit-base_simulated")
    truths, answers, seconds = [], defaultdict(list), defaultdict(list)
    for kind, count in COUNTS.items():
        for passing in filter(usable_scans, passings_of(kind, count, seed)):
            truths.append(kind)
            for name, way in WAYS.items():
                start = time.process_time()
                votes = way(namer, passing)
                seconds[name].append(time.process_time() - start)
                assert votes is not None
                answers[name].append(namer.model_file.classes[votes.argmax()])
    kinds, is_known = np.array(truths), np.isin(truths, list(HULLS))
    groups = {"known": is_known, "kayaks": kinds == "kayak", CLUTTER: kinds == CLUTTER}
    groups["larger boats"] = ~np.any(list(groups.values()), 0)
    return {
        "counts": {group: int(members.sum()) for group, members in groups.items()},
        "ways": {
            name: {
                "accuracy": np.mean((labels == kinds)[is_known]),
                "unknown": {group: np.mean(labels[members] == UNKNOWN) for group, members in groups.items()},
                "cpu_ms": 1000 * np.median(seconds[name]),
            }
            for name, labels in zip(answers, np.array(list(answers.values())), strict=True)
        },
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seed", type=int, default=2, help="use another to tune on")
    store("passing_names", measure(parser.parse_args().seed))


if __name__ == "__main__":
    main()
