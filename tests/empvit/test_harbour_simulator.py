"""The simulated harbour's scans agree with its truth, its telegrams decode, and its scorer counts right."""

import struct
from dataclasses import replace
from itertools import islice
from types import SimpleNamespace

import numpy as np
import pytest

from empvit.scans.lmd_scandata import decode_stream
from empvit.scans.scan import Scan, Skips
from empvit.simulator.beams import Beams
from empvit.simulator.harbour import SITUATIONS, Harbour, TruePassing
from empvit.simulator.moorings import BERTHS
from empvit.simulator.scanner import cast_rays, place
from empvit.simulator.scoring import score_log
from empvit.simulator.telegrams import telegram_of, write_log

NO_PASSING = {"birds", "flocks", "ducks", "rain", "walker", "walking_group", "tide", "swinging", "berthing", "leaving"}


def in_lanes(harbour, scan):
    """The echoes between the piles and the moorings, as (out, along)."""
    points = place(scan.points, 0, 0, -harbour.layout.angle_deg)
    nearest, farthest = harbour.layout.lanes
    return points[(points[:, 0] > nearest - 2) & (points[:, 0] < farthest + 2)]


def ranges_by_beam(scans):
    """The nearest echo on each beam, which fills in the dropouts."""
    nearest = np.full(1141, 100.0)
    for scan in scans:
        np.minimum.at(nearest, np.rint((scan.angles + 95) * 6).astype(int), scan.ranges)
    return nearest


def actors_of(harbour):
    return harbour.periods[1].scene.actors


def test_a_seed_gives_the_same_scans_again_and_the_same_truth_at_any_rate():
    harbour, slower = Harbour(1, ["crossing"]), Harbour(1, ["crossing"], rate=12.5, step=0.5)
    for first, again in islice(zip(harbour.scans(), Harbour(1, ["crossing"]).scans(), strict=True), 20):
        assert np.array_equal(first.ranges, again.ranges)
    assert harbour.truth == slower.truth != Harbour(2, ["crossing"]).truth
    times = [scan.time for scan in slower.scans()]
    assert times == pytest.approx(np.arange(0, slower.seconds, 0.08))


def test_only_passing_boats_are_in_the_truth():
    harbour = Harbour(3)
    assert {boat.situation for boat in harbour.truth} == set(SITUATIONS) - NO_PASSING
    for boat in harbour.truth:
        assert 0 < boat.start < boat.time < boat.end < harbour.seconds
        assert harbour.situation_at(boat.time) == boat.situation
    named = {boat.situation: boat for boat in harbour.truth}
    assert named["alone_pe"].kind == "pe"
    assert named["coaster"].length_m == pytest.approx(25, abs=0.1)
    assert 7.9 < named["fast"].speed_ms < 12.1
    assert named["stopping"].end - named["stopping"].start > 60
    assert named["stopping"].speed_ms > 1.4


@pytest.mark.parametrize("seed", range(4))
def test_the_truth_can_be_measured_from_the_scans(seed):
    harbour = Harbour(seed, ["alone_alloy"], rate=5)
    (boat,) = harbour.truth
    seen = [(scan.time, in_lanes(harbour, scan)) for scan in harbour.scans()]
    assert not any(len(points) for time, points in seen if time < 4 or time > harbour.seconds - 4)
    abeam = [(time, points) for time, points in seen if abs(time - boat.time) * boat.speed_ms < 0.7 * boat.distance_m]
    middles = [(points[:, 1].min() + points[:, 1].max()) / 2 for _, points in abeam]
    velocity, at_closest = np.polyfit([time - boat.time for time, _ in abeam], middles, 1)
    assert velocity == pytest.approx(boat.speed_ms * (1 if boat.direction == "left" else -1), rel=0.06)
    assert at_closest == pytest.approx(0, abs=0.4)
    assert max(np.ptp(points[:, 1]) for _, points in abeam) == pytest.approx(boat.length_m, rel=0.08)
    assert 0.5 < boat.distance_m - np.median([points[:, 0].min() for _, points in abeam]) < 1.2  # half the beam


@pytest.mark.parametrize("situation", sorted(NO_PASSING))
def test_what_is_no_passing_still_shows_in_the_scans(situation):
    harbour = Harbour(5, [situation], rate=1)
    nearer = ranges_by_beam(harbour.scans()) < ranges_by_beam(harbour.empty_scans(10)) - 0.5
    assert nearer.sum() >= 5


def test_a_tow_stays_half_a_metre_astern():
    harbour = Harbour(4, ["tow"])
    for time in (-3, 0, 3):
        tug, towed = (place(boat.outline_at(time), 0, 0, -harbour.layout.angle_deg) for boat in actors_of(harbour))
        gap = max(tug[:, 1].min() - towed[:, 1].max(), towed[:, 1].min() - tug[:, 1].max())
        assert gap == pytest.approx(0.5, abs=0.06)


def test_a_slow_overtaking_hides_the_far_boat_for_seconds():
    far, near = actors_of(Harbour(6, ["slow_overtaking"]))
    angles, hidden = Beams(1 / 6).angles, 0.0
    for time in np.arange(-10, 10, 0.5):
        behind, before = (cast_rays(boat.outline_at(time), angles)[0] for boat in (far, near))
        hidden += 0.5 * (not (behind < before).any())
    assert hidden >= 3


def test_a_berthed_boat_stays_and_never_gets_abeam():
    harbour = Harbour(7, ["berthing", "leaving"], rate=1)
    first, berthing, *_, last = harbour.periods
    (berth,) = berthing.scene.moves
    assert berth not in first.fleet and berth in last.fleet
    assert len(last.fleet) == len(first.fleet)
    for period in harbour.periods:
        for boat in period.scene.actors:
            assert np.abs(place(boat.course.positions, 0, 0, -harbour.layout.angle_deg)[:, 1]).min() > 12
    change = ranges_by_beam(list(harbour.scans())[-4:]) - ranges_by_beam(harbour.empty_scans(4))
    assert (change < -1).sum() >= 5 and (change > 1).sum() >= 5


def test_berthing_and_leaving_can_be_repeated_beyond_the_number_of_berths():
    harbour = Harbour(8, ["berthing"] * 6 + ["leaving"] * 6)
    assert {len(period.fleet.keys() & BERTHS.keys()) for period in harbour.periods} == {0, 1, 2, 3, 4}


def test_an_unknown_situation_is_refused():
    with pytest.raises(ValueError, match="Unknown situations: submarine"):
        Harbour(0, ["submarine"])


def test_noise_is_the_data_sheets_and_grazing_beams_drop_out():
    beams, rng = Beams(1 / 6), np.random.default_rng(0)
    beams.add_outline(np.array([(5, -99), (5, 99), (6, 99), (6, -99)]))
    scans = [beams.measure(rng, 0) for _ in range(50)]
    angles = np.abs(np.concatenate([scan.angles for scan in scans]))
    assert np.vstack([scan.points for scan in scans])[angles < 5, 0].std() == pytest.approx(0.006, rel=0.1)
    assert (angles < 5).sum() / (50 * 59) > 0.95
    assert ((angles > 81) & (angles < 86)).sum() / (50 * 59) < 0.6


@pytest.mark.parametrize("step", [1 / 6, 0.5])
def test_a_log_decodes_to_its_scans_across_the_clocks_wrap(tmp_path, step):
    scans, skips = list(Harbour(1, [], step=step).empty_scans(5)), Skips()
    write_log(tmp_path / "log.bin", scans, date=1_800_000_000, clock_us=2**32 - 50_000, step=step)
    for scan, decoded in zip(scans, decode_stream([(tmp_path / "log.bin").read_bytes(), b""], skips), strict=True):
        assert decoded.time == pytest.approx(scan.time)
        assert np.abs(decoded.points - scan.points).max() < 0.0011
        assert np.array_equal(decoded.rssi, scan.rssi)
    assert not skips


def test_a_telegram_carries_its_status_date_and_far_echoes():
    scan = Scan.from_ranges(np.array([0.0]), np.array([75.0]))
    telegram = telegram_of(scan, 0, date=1_800_000_000.25, status=3)
    assert telegram[32:34] == b"\x00\x03"
    assert struct.unpack(">HH5BIH", telegram[-16:-1]) == (1, 2027, 1, 15, 8, 0, 0, 250_000, 0)
    assert len(telegram) == 8 + 3544 + 1  # as long as a real LMS511's, with RSSI and the time block
    assert next(decode_stream([telegram, b""], Skips())).ranges.tolist() == [75.0]


BOAT = TruePassing("alone_pe", "pe", 10, 5, 15, "left", 2.0, 4.0, 12.0)


def row_for(boat, **changes):
    fields = {name: getattr(boat, name) for name in ("direction", "speed_ms", "length_m", "distance_m")}
    return SimpleNamespace(**{"closest": boat.time} | fields | changes)


def test_the_scorer_tells_each_kind_of_mistake():
    right, missed, doubled, wrong = (replace(BOAT, time=at, start=at - 5, end=at + 5) for at in (10, 30, 50, 70))
    invented = [row_for(missed, distance_m=20), row_for(missed, closest=36)]
    rows = [row_for(right), row_for(doubled), row_for(doubled, closest=53), row_for(wrong, direction="right")]
    score = score_log([right, missed, doubled, wrong], rows + invented)
    assert (score.right, score.missed, score.doubled, score.wrong_way) == ([right], [missed], [doubled], [wrong])
    assert score.invented == invented


def test_the_scorer_matches_one_to_one():
    towed = replace(BOAT, time=12, length_m=5)
    late = [row_for(towed, closest=13.2, length_m=5.5), row_for(BOAT, closest=11.2, length_m=3.6, speed_ms=2.2)]
    score = score_log([BOAT, towed], late)
    assert score.right == [BOAT, towed]
    assert (score.length_error, score.speed_error) == pytest.approx((0.1, 0.05))
    assert score_log([BOAT, towed], [row_for(towed)]).missed == [BOAT]


def test_the_scorer_takes_an_empty_log_and_an_empty_harbour():
    assert score_log([BOAT], []).missed == [BOAT]
    assert score_log([], [row_for(BOAT)]).invented == [row_for(BOAT)]
    assert np.isnan(score_log([], []).length_error)
