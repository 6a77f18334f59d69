"""The harbour log: simulated boats whose truth is known, and real scans without a boat."""

import csv
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

from empvit.scans.scan import Scan
from empvit.simulator.harbour import Harbour
from empvit.simulator.scanner import place, scan_outlines
from empvit.simulator.scoring import score_log
from empvit.tracking.background import Background
from empvit.tracking.site import Site, nearest_by_direction
from empvit.tracking.watch import watch

QUAY = np.array([(34, -60), (35, -60), (35, 60), (34, 60)])
PILE = np.array([(5.8, 1.8), (6.2, 1.8), (6.2, 2.2), (5.8, 2.2)])
WINDOW = Site((1, 40), (-65, 65))


def hull(length, beam, bow=0.3):
    """A transom, straight sides and a pointed bow, which takes the share `bow` of the length."""
    shoulder = 0.5 - bow
    return np.array([(-0.5, -0.5), (shoulder, -0.5), (0.5, 0), (shoulder, 0.5), (-0.5, 0.5)]) * (length, beam)


def scans_of(boats_at, seconds, rate=5, step=1 / 3, scenery=(QUAY, PILE)):
    rng = np.random.default_rng(0)
    times = np.arange(0, seconds, 1 / rate)
    return [scan_outlines([*scenery, *boats_at(time)], rng, step, time) for time in times]


def site_of(window=WINDOW):
    return window.with_background(nearest_by_direction(scan.points) for scan in scans_of(lambda time: [], 2))


def facts(passings):
    rows = sorted(passings, key=lambda passing: passing.closest)
    return [(row.direction, pytest.approx((row.speed_ms, row.length_m), rel=0.06)) for row in rows]


@pytest.mark.parametrize("with_site", [True, False])
@pytest.mark.parametrize(
    "name", ["berth", "birds", "closetow", "crossing_long", "empty", "long", "pile_split", "reboot_clock"]
)
def test_the_shared_simulated_logs_match_their_truth(data, mmship, name, with_site):
    folder, truth = data / "harbour", data / "harbour" / f"{name}.truth.csv"
    printed = mmship("classify", folder / f"{name}.bin", *["--site", folder / "site.json"] * with_site).out
    rows = [row for row in csv.DictReader(printed.splitlines()) if row["label"] == "boat"]
    boats = list(csv.DictReader(truth.read_text().splitlines())) if truth.exists() else []
    for row, boat in zip(rows, sorted(boats, key=lambda boat: float(boat["start"])), strict=True):
        assert row["direction"] == {"in": "left", "out": "right"}[boat["direction"]]
        for column in ("length_m", "speed_ms"):
            assert float(row[column]) == pytest.approx(float(boat[column]), rel=0.04)
        assert float(row["distance_m"]) == pytest.approx(float(boat["lane_m"]), abs=1)
        assert float(row["start"]) == pytest.approx(float(boat["start"]), abs=1)


@pytest.mark.parametrize("name", ["sick/lms111.colab.bin", "sick/lms511.colab.bin", "ros/lms1xx.bag"])
def test_real_rooms_give_no_boat(data, mmship, name):
    mmship("scans", data / name, "--learn-site", "site.json")
    for site in ([], ["--site", "site.json"]):
        rows = csv.DictReader(mmship("classify", data / name, *site).out.splitlines())
        assert [row["label"] for row in rows] == ["no_boat"]


@pytest.mark.parametrize(
    "situations",
    [
        ("crossing", "tow", "kayak", "fast"),
        ("stopping", "coaster"),
        ("slow_overtaking", "convoy", "curving"),
        ("flocks", "ducks", "walking_group", "boat_in_rain", "swinging", "berthing"),
    ],
    ids=" ".join,
)
def test_each_simulated_boat_gets_one_row(situations):
    harbour = Harbour(1, situations, rate=5)
    score = score_log(harbour.truth, list(watch(harbour.scans(), Site(*harbour.window))))
    assert (len(score.right), score.invented) == (score.boats, [])
    assert score.length_error < 0.03 and score.speed_error < 0.03


@pytest.mark.parametrize("gap", [0.5, 1.5, 3])
def test_square_barges_in_tow_are_two(gap):
    def boats_at(time):
        return [place(hull(12, 4, 0.02), 14, 2 * time - 40 - offset, 90) for offset in (0, 12 + gap)]

    assert facts(watch(scans_of(boats_at, 50), site_of())) == [("left", (2, 12))] * 2


@pytest.mark.parametrize("stop", [-12, 0, 4.5], ids=["early", "abeam", "behind the pile"])
def test_a_boat_that_stops_dead_for_a_minute(stop):
    def boats_at(time):
        y = 3 * time - 35
        return [place(hull(5, 2), 14, min(y, stop) + max(y - stop - 180, 0), 90)]

    assert facts(watch(scans_of(boats_at, 85), site_of())) == [("left", (3, 5))]


def test_boats_that_pass_a_metre_apart():
    def boats_at(time):
        return [place(hull(8, 3), 14, 2 * time - 35, 90), place(hull(5, 2), 17.5, 3.5 * time - 61, 90)]

    found = sorted(watch(scans_of(boats_at, 36), site_of()), key=lambda passing: passing.distance_m)
    assert [passing.speed_ms for passing in found] == pytest.approx([2, 3.5], rel=0.03)
    assert [passing.length_m for passing in found] == pytest.approx([8, 5], abs=1)  # the far bow is never seen


def test_a_boat_that_catches_up_and_follows_closely():
    def boats_at(time):
        return [
            place(hull(6, 2), 14, 2 * time - 30, 90),
            place(hull(5, 2), 14, min(3 * time - 52, 2 * time - 36.3), 90),
        ]

    assert sorted(row.length_m for row in watch(scans_of(boats_at, 38), site_of())) == pytest.approx([5, 6], abs=0.4)


@pytest.mark.parametrize("seed", [160, 190])
def test_a_small_boat_on_a_curving_course(seed):
    harbour = Harbour(seed, ("curving",), rate=8.33)
    assert len(score_log(harbour.truth, list(watch(harbour.scans(), Site(*harbour.window)))).right) == 1


def test_a_scanner_that_looks_along_the_channel():
    def boats_at(time):
        return [place(hull(7, 2.5), 45 - 3 * time, -6, 180)]

    (passing,) = watch(scans_of(boats_at, 20, scenery=[PILE]), WINDOW)
    assert (passing.speed_ms, passing.length_m) == pytest.approx((3, 7), rel=0.06)


def test_a_boat_that_is_split_between_two_logs_counts_once():
    scans = scans_of(lambda time: [place(hull(6, 2), 14, 35 - 3 * time, -90)], 24)
    for cut in (30, 45, 56, 62, 75, 90):
        assert len([*watch(scans[:cut], site_of()), *watch(scans[cut:], site_of())]) == 1, cut


def test_the_mounting_and_the_sites_words(mmship):
    scans = scans_of(lambda time: [place(hull(6, 2), 14, 3 * time - 35, 90)], 24)
    table = np.vstack([np.insert(scan.points * (1, -1), 0, scan.time, 1) for scan in scans])
    np.savetxt("log.csv", table, "%.3f", header="time_s x y")
    mmship("scans", "log.csv", "--learn-site", "site.json", "--upside-down", "--ways", "in", "out")
    (row,) = csv.DictReader(mmship("classify", "log.csv", "--site", "site.json").out.splitlines())
    assert (row["label"], row["direction"], row["time"]) == ("boat", "in", "")
    Path("site.json").write_text('{"ways": "in"}')
    assert "two different words" in mmship("classify", "log.csv", "--site", "site.json", status=2).err


def test_scans_without_times_give_no_speed():
    scans = scans_of(lambda time: [place(hull(6, 2), 14, 3 * time - 35, 90)], 24)
    (passing,) = watch([replace(scan, time=None) for scan in scans], site_of())
    assert passing.speed_ms is None and passing.length_m == pytest.approx(6, rel=0.05)


def test_the_background_takes_in_a_boat_that_berths_and_lets_go_of_one_that_leaves():
    def sweep(metres):
        return nearest_by_direction(Scan.from_ranges(np.arange(-20.0, 20, 0.5), np.full(80, metres)).points)

    background, ranges = Background(Site().with_background([sweep(30)]).background_m), []
    for metres, seconds in ((10, 420), (10, 60), (30, 6)):
        for _ in range(seconds):
            background.add(sweep(metres))
        ranges.append(background.ranges[0])
    assert ranges == pytest.approx([30, 10, 30])
