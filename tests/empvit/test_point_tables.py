from pathlib import Path

import numpy as np
import pytest

from empvit.data.ucr import find_ucr_file, read_ucr
from empvit.scans.sources import ReadOptions, read_scans
from mmship.errors import UserError

ANGLES = np.linspace(-60, 60, 241)
RANGES = 8 / np.cos(np.radians(ANGLES))
X, Y = 0 * ANGLES + 8, 8 * np.tan(np.radians(ANGLES))
SCAN = np.arange(3)[:, None]


def text_of(columns):
    rows = zip(*(values.ravel() for values in np.broadcast_arrays(*columns.values())), strict=True)
    cells = ([f"{cell:.4f}" if isinstance(cell, float) else str(cell) for cell in row] for row in rows)
    return "".join(";".join(row) + "\n" for row in [columns, *cells])


def read(columns, **options):
    Path("a.csv").write_text(columns if isinstance(columns, str) else text_of(columns))
    return list(read_scans("a.csv", ReadOptions(**options)))


def assert_wall(scans, count=1):
    np.testing.assert_allclose([scan.points for scan in scans], [np.stack([X, Y], 1)] * count, atol=0.003)


@pytest.mark.parametrize(
    "columns",
    [
        {"range": RANGES, "azimuth_deg": ANGLES, "elevation_deg": 0, "x": X, "y": 0, "z": Y, "intensity": 0},
        {"x": X, "y": Y, "z": 1.5, "range": np.hypot(RANGES, 1.5), "angle": 90 - ANGLES},
        {"angle": np.radians(ANGLES), "range": RANGES},
        {"angle": ANGLES, "range": RANGES, "x": "", "y": 0},
        {"Theta (radians)": np.radians(ANGLES), "Dist [millimetres]": RANGES * 1000},
        {"angle": np.radians(ANGLES), "Angle (°)": ANGLES, "range": RANGES, "distance": RANGES},
        {"time": np.arange(241) // 40, "x": X, "y": Y},
        {"echo": np.array([[1], [2]]), "angle": ANGLES, "range": RANGES * np.array([[1], [2]])},
    ],
)
def test_one_scan_however_its_columns_are_named(columns):
    assert_wall(read(columns))


@pytest.mark.parametrize(
    "columns",
    [
        {"scan_id": SCAN},
        {"Frame No.": SCAN},
        {"scan": np.array([["b"], ["a"], ["c"]])},
        {"Messung": SCAN, "frame_id": "laser"},
        {"time": 0.04 * (SCAN + np.arange(241) / 241)},
        {"time": np.array([["12:00:00"], ["12:00:00"], ["12:00:01"]])},
    ],
)
def test_scans_are_told_apart(columns):
    assert_wall(read(columns | {"x": X, "y": Y}), 3)


def test_unordered_points_are_split_only_by_time():
    order = np.random.default_rng(0).permutation(241)
    assert len(read({"x": X[order] + 0 * SCAN, "y": Y[order]})) == 1
    assert len(read({"timestamp": 0.1 * SCAN, "x": X[order], "y": Y[order]})) == 3


@pytest.mark.parametrize(
    "title, times, step",
    [
        ("time", 80 * SCAN, 0.08),
        ("time", 0.5 * SCAN, 0.5),
        ("time", 1_700_000_000 + 60 * SCAN, 60),
        ("Time (s)", 80 * SCAN, 80),
        ("time_ms", 2000 * SCAN, 2),
        ("Time [µs]", 40_000 * SCAN, 0.04),
        ("stamp", 17 * 10**17 + 40_000_000 * SCAN, 0.04),
        ("timestamp", np.array([[f"2026-05-01T12:00:00.{tenths}Z"] for tenths in range(3)]), 0.1),
    ],
)
def test_times_in_any_unit(title, times, step):
    scans = read({"scan": SCAN, title: times, "x": X, "y": Y})
    assert scans[2].time - scans[0].time == pytest.approx(2 * step, abs=1e-5)


@pytest.mark.parametrize("step", [1 / 6, 0.25, 1])
def test_a_narrow_sweep_in_degrees_or_radians(step, capsys):
    angles = np.arange(-5, 5, step)
    np.testing.assert_allclose(read({"angle": angles, "range": 9})[0].angles, angles, atol=1e-3)
    assert not capsys.readouterr().err
    np.testing.assert_allclose(read({"angle": np.radians(angles), "range": 9})[0].angles, angles, atol=0.01)
    assert "column 'angle' for radians" in capsys.readouterr().err


@pytest.mark.parametrize(
    "columns, cause",
    [
        ({"range": RANGES, "x": X, "y": 0}, "'x', 'y' contradict the column 'range'"),
        ({"range": RANGES * 100, "x": X, "y": Y}, "contradict the column 'range'"),
        ({"angle_deg": ANGLES / 2, "x": X, "y": Y}, "contradict the column 'angle_deg'"),
        ({"angle": ANGLES, "range_m": RANGES, "range_mm": RANGES}, "'range_mm' contradicts 'range_m'"),
        ({"angle": ANGLES, "range": (RANGES * 30).round()}, "'range' are too large"),
        ({"angle": ANGLES, "range_mm": RANGES}, "'range_mm' are too small"),
        ({"angle": ANGLES * 10_000, "range": RANGES}, "'angle' is too large"),
        ({"x_mm": X * 1000, "y": Y}, "'x_mm' and 'y' are not titled with the same unit"),
        ({"angle": ANGLES, "range": RANGES, "elevation": 2.5 * SCAN}, "'elevation', it has several layers"),
        ({"x": X, "y": Y, "z": SCAN}, "3-D clouds"),
    ],
)
def test_a_column_in_doubt_is_named(columns, cause):
    with pytest.raises(UserError, match=cause):
        read(columns)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("separator", [";", "\t", " "])
def test_spreadsheets_with_decimal_commas(encoding, separator):
    def saved(text):
        return text.replace(".", ",").replace(";", separator).replace("\n", "\r\n").encode(encoding)

    Path("a.txt").write_bytes(saved("Kai Süd\n\n" + text_of({"Angle (°)": ANGLES, "Range (m)": RANGES}) + ";\n"))
    assert_wall(read_scans("a.txt"))
    Path("W_TRAIN.csv").write_bytes(saved("1;0.5;1;2.25;4\n"))
    assert read_ucr(find_ucr_file(Path(), "TRAIN"))[0].series.tolist() == [0.5, 1, 2.25, 4]


def test_headers_as_programs_write_them():
    table = text_of({"x": X * 100, "y": Y * 100})
    assert_wall(read(table.replace("x;y\n", "sep=;\nx;y\n[cm];[cm]\n")))
    assert_wall(read(table.replace("x;y", "# x_cm y_cm").replace(";", " ")))
    assert_wall(read(table.replace("x;y", "x_cm;y_cm") * 2), 2)
    assert read("range\n1,5\n2,25\n3\n", field_of_view=90)[0].ranges.tolist() == [1.5, 2.25, 3]


def test_any_table_gives_scans_or_a_user_error():
    rng = np.random.default_rng(0)
    titles = ["x", "y", "z", "range", "angle", "time", "scan", "echo", "elevation", "frame", "point", "rssi"]
    for _ in range(300):
        chosen = rng.choice(titles, rng.integers(2, 8))
        cells = rng.choice(
            ["1", "2,5", "0", "-3", "", "inf", "a", "mm"], (rng.integers(4), len(chosen)), p=[0.15] * 6 + [0.05] * 2
        )
        try:
            scans = read("\n".join(";".join(row) for row in [chosen, *cells]), field_of_view=90)
            assert all(np.isfinite(scan.points).all() for scan in scans)
        except UserError as error:
            assert "a.csv" in str(error)
