"""Which rows simulated logs, and folders of them, give."""

from pathlib import Path

import numpy as np
import pytest

from empvit import BoatInferencer
from empvit.simulator.hulls import hull_outline
from empvit.simulator.scanner import place, scan_outlines
from empvit.tracking.site import Site
from empvit.tracking.watch import watch

QUAY = np.array([(17, -30), (18, -30), (18, 30), (17, 30)])
CROSSING = [None] * 6 + [-6, -3, 0, 3, 6] + [None] * 6


@pytest.fixture(scope="module")
def inferencer():
    return BoatInferencer("empvit-base_simulated")


@pytest.fixture
def save_log(telegram):
    def save(name, *boats, interval=0.5):
        """Each boat is its kind, and its place along the channel in each scan."""
        stream = []
        for kind, places in boats:
            rng = np.random.default_rng(1)
            hull = hull_outline(kind, rng)
            for y in places:
                scan, raw = scan_outlines([QUAY, *([] if y is None else [place(hull, 9, y, 90)])], rng), np.zeros(1141)
                raw[np.round((scan.angles + 95) * 6).astype(int)] = scan.ranges * 1000
                stream.append(telegram(raw, clock=round(len(stream) * interval * 1e6)))
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).write_bytes(b"".join(stream))

    return save


def rows(results):
    return [(result["source"], result["pred_class"]) for result in results]


@pytest.mark.parametrize(
    "places, interval, times",
    [
        (CROSSING, 0.5, (3, 5)),
        ([None] * 5 + [-8, 0, 8] + [None] * 5, 2, (10, 14)),
        ([None] * 2 + [0] * 12, 0.04, (0.08, 0.52)),
        ([0] * 12 + [None] * 2, 0.04, (0, 0.44)),
        ([None] * 2 + [0] * 20 + [None] * 2, 0.04, (0.08, 0.84)),
    ],
    ids=["fast", "slow scanner", "arrives and stays", "stays and leaves", "calls"],
)
def test_a_slow_scanner_or_a_boat_that_stays_gives_one_row(inferencer, save_log, places, interval, times):
    save_log("log.bin", ("wooden", places), interval=interval)
    (boat,) = inferencer("log.bin")
    assert (boat["pred_class"], boat["start"], boat["end"]) == ("wooden", *times)


@pytest.mark.parametrize("rate, speed", [(0.5, 2.6), (1, 2.6), (1, 8), (2, 5), (2, 8), (5, 8)])
def test_any_rate_and_speed_gives_one_passing(rate, speed):
    rng = np.random.default_rng(0)
    hull, times = hull_outline("wooden", rng), np.arange(-60 / speed, 60 / speed, 1 / rate)
    scans = [scan_outlines([QUAY, place(hull, 9, speed * time, 90)], rng, time=time) for time in times]
    (passing,) = watch(scans, Site())
    assert passing.speed_ms == pytest.approx(speed, rel=0.05)


def test_a_folder_of_logs_gives_each_passing(inferencer, save_log):
    save_log("logs/monday.bin", ("wooden", CROSSING))
    save_log("logs/may/tuesday.bin", ("inflatable", CROSSING), ("inflatable", CROSSING))
    assert rows(inferencer("logs")) == [("logs/monday.bin", "wooden")] + [("logs/may/tuesday.bin", "inflatable")] * 2


def test_numbered_passings_are_one_boats_views_unless_they_cannot_be(inferencer, save_log):
    for name in ("maria/1.bin", "maria/2.bin", "mixed/1.bin", "set/wooden/anna/monday.bin"):
        save_log(name, ("wooden", CROSSING))
    save_log("mixed/2.bin", ("inflatable", CROSSING))
    save_log("twice/1.bin", ("wooden", CROSSING * 2))
    save_log("still/port.bin", ("wooden", [0] * 10))
    assert inferencer.expand("mixed") == [Path("mixed/1.bin"), Path("mixed/2.bin")]
    assert inferencer.expand("twice") == [Path("twice/1.bin")]
    assert inferencer.expand("still") == ["still"]
    assert rows(inferencer(["maria", "set"])) == [("maria", "wooden"), ("set/wooden/anna", "wooden")]


def test_a_bad_file_among_logs_is_skipped_and_no_log_is_overwritten(mmship, save_log):
    save_log("logs/monday.bin", ("wooden", CROSSING))
    save_log("logs/may/1.bin", ("wooden", [0]))
    Path("logs/notes.txt").write_text("Windy")
    command = ["classify", "logs", "--model", "empvit-base_simulated"]
    printed = mmship(*command, status=2)
    assert "logs/monday.bin,wooden" in printed.out and "skipped logs/notes.txt" in printed.err
    assert "overwritten" in mmship(*command, "--out", "logs/monday.bin", status=2).err


def test_a_boat_in_a_table_with_unnamed_units(inferencer):
    rng = np.random.default_rng(1)
    hull = hull_outline("wooden", rng)
    still = scan_outlines([place(hull, 9, 0, 90)], rng)
    np.savetxt("radians.csv", np.stack([np.radians(still.angles), still.ranges], 1), header="angle range")
    scans = [scan_outlines([QUAY, *([] if y is None else [place(hull, 9, y, 90)])], rng) for y in CROSSING]
    table = np.vstack([np.insert(scan.points, [0, 0], [index, 500 * index], 1) for index, scan in enumerate(scans)])
    np.savetxt("time_ms.csv", table, "%.3f", header="scan time x y")
    np.savetxt("scan_id.csv", table, "%.3f", header="scan_id other x y")
    names = ["radians.csv", "time_ms.csv", "scan_id.csv"]
    assert rows(inferencer(names)) == [(name, "wooden") for name in names]
