import csv
import socket
import threading
from itertools import pairwise
from pathlib import Path

import numpy as np
import pytest

from empvit.scans.cola import frame
from empvit.scans.live import LiveScanner
from empvit.scans.lmd_scandata import decode_stream
from empvit.scans.scan import Skips
from empvit.scans.sources import ReadOptions, read_scans
from mmship.errors import UserError


def decode(*chunks):
    skips = Skips()
    return list(decode_stream([*chunks, b""], skips)), skips


@pytest.mark.parametrize(
    "name, scans, points, first_angle",
    [
        ("sick/lms511.colab.bin", 136, 1141, -5),
        ("sick/lms111.colab.bin", 175, 541, -45),
        ("sick/manual_example.colaa.bin", 1, 21, 10),
        ("sick/lms5xx_interlaced.colaa.bin", 12, 286, -5),
        ("ros/lms1xx.bag", 89, 462, -125.5),
    ],
)
def test_real_captures(data, mmship, name, scans, points, first_angle):
    found = list(read_scans(data / name))
    assert (len(found), len(found[0].ranges), found[0].angles[0]) == (
        scans,
        points,
        pytest.approx(first_angle),
    )
    rows = list(csv.DictReader(mmship("classify", data / name, "--model", "empvit-base_simulated").out.splitlines()))
    assert rows and {row["label"] for row in rows} <= {"no_boat", "unknown"}


def test_the_manuals_example_and_its_bad_checksum(data, mmship):
    rows = list(csv.DictReader(mmship("scans", data / "sick/manual_example.colaa.bin").out.splitlines()))
    assert [(row["angle_deg"], row["range_m"]) for row in (rows[0], rows[-1])] == [
        ("10.0", "2.209"),
        ("20.0", "2.31"),
    ]
    assert (float(rows[0]["x_m"]), float(rows[0]["y_m"])) == (0.3836, -2.1754)  # 80 degrees to the right
    assert "wrong checksum" in mmship("scans", data / "sick/bad_checksum.colab.bin", status=2).err


@pytest.mark.parametrize("binary", [True, False])
def test_scale_status_codes_rounded_step_and_clock_wrap(telegram, binary):
    raw = np.full(1141, 3000)
    raw[[1, 2, 3]] = 0, 15, 16
    (first, second), _ = decode(telegram(raw, binary, 2.0, clock=2**32 - 10_000), telegram(raw, binary, clock=30_000))
    assert first.ranges[:2].tolist() == [6.0, 0.032] and first.rssi[:2].tolist() == [0, 3]
    assert first.angles[-1] == pytest.approx(185) and second.time == pytest.approx(0.04)


@pytest.mark.parametrize("seed", range(20))
def test_any_splitting_and_damage_between_telegrams_keeps_the_good_scans(telegram, seed):
    rng = np.random.default_rng(seed)
    sweeps = rng.integers(16, 65536, (6, 40))
    good = [telegram(raw, rng.random() < 0.5) for raw in sweeps]
    junk = [
        frame(b"sSN LFErec 1", True),
        good[0][: rng.integers(20, 90)],
        rng.bytes(50),
        b"\x02\x02\x02\x02\x7f\0\0\0sSN ",
        b"\x02",
        b"",
    ]
    stream = b"".join(junk[index] + frame_ for index, frame_ in zip(rng.permutation(6), good, strict=True))
    cuts = [0, *np.unique(rng.integers(1, len(stream), 40)), len(stream)]
    scans, _ = decode(*(stream[start:stop] for start, stop in pairwise(cuts)))
    np.testing.assert_allclose([scan.ranges for scan in scans], sweeps / 1000)


@pytest.mark.parametrize("binary", [True, False])
def test_fuzzed_payloads_are_decoded_or_counted(telegram, binary):
    rng = np.random.default_rng(0)
    payload = np.frombuffer(telegram(np.arange(100, 130), binary)[8 if binary else 1 : -1], np.uint8)
    for _ in range(2000):
        damaged = payload[: rng.choice([len(payload), rng.integers(17, len(payload))])].copy()
        damaged[rng.integers(16, len(damaged), 3)] = rng.choice([*b"0F -", *rng.integers(4, 256, 4)], 3)
        scans, skips = decode(frame(damaged.tobytes(), binary))
        assert len(scans) + skips.total() == 1 and all(np.isfinite(scan.points).all() for scan in scans)


def test_an_endless_telegram_is_dropped_at_the_limit(telegram):
    scans, skips = decode(b"\x02sSN LMDscandata ", *[b"1 " * 50_000] * 6, telegram([100] * 5))
    assert len(scans) == 1 and skips == {"telegram over the length limit": 1}


def test_a_truncated_log_is_a_counted_skip(telegram, mmship):
    Path("log.bin").write_bytes((telegram([100] * 5) * 3)[:-9])
    assert "read 2 scans; skipped: truncated telegram (1)" in mmship("scans", "log.bin").err


@pytest.fixture
def scanner():
    """Starts a loopback server that sends one of the given streams to each connection, in small pieces."""
    server, requests = socket.create_server(("127.0.0.1", 0)), []

    def serve(streams):
        with server:
            for stream in streams:
                with server.accept()[0] as connection:
                    requests.append(connection.recv(100))
                    for start in range(0, len(stream), 997):
                        connection.sendall(stream[start : start + 997])

    def start(*streams):
        url = f"tcp://127.0.0.1:{server.getsockname()[1]}"
        threading.Thread(target=serve, args=(streams,), daemon=True).start()
        return url, requests

    return start


@pytest.fixture
def end_after(monkeypatch):
    """Ends a stream by its scans, not by seconds, so that a busy computer reads as many."""

    def set_count(count):
        is_over = LiveScanner._is_over
        monkeypatch.setattr(LiveScanner, "_is_over", lambda live: live.count >= count or is_over(live))
        monkeypatch.setattr("empvit.scans.live._SILENCE_SECONDS", 100)

    return set_count


def test_live_replay_with_a_bad_frame_and_a_dropped_connection(data, mmship, scanner, end_after):
    capture, bad = ((data / "sick" / name).read_bytes() for name in ("lms511.colab.bin", "bad_checksum.colab.bin"))
    url, requests = scanner(bad + capture + capture[-1500:-500], (data / "sick/lms111.colab.bin").read_bytes())
    end_after(311)
    printed = mmship("scans", url, "--record", "stream.bin")
    assert "read 311 scans" in printed.err and "wrong checksum" in printed.err and "reconnecting" in printed.err
    assert requests == [b"\x02\x02\x02\x02\x00\x00\x00\x11sEN LMDscandata \x013"] * 2
    assert len(list(read_scans("stream.bin"))) == 311
    assert "already exists" in mmship("scans", url, "--record", "stream.bin", status=2).err


def test_live_tries_the_other_dialect_and_gives_up_in_the_end(telegram, scanner):
    url, requests = scanner(b"", telegram([100] * 5, binary=False))
    scans = iter(live := LiveScanner(url, Skips()))
    assert len(next(scans).ranges) == 5 and requests[1] == b"\x02sEN LMDscandata 1\x03"
    live.patience = 0.5
    with pytest.raises(UserError, match="no scan has arrived"):
        next(scans)


def test_a_live_stream_gives_one_row_for_each_passing_boat(telegram, mmship, scanner, end_after):
    from empvit.simulator.hulls import hull_outline
    from empvit.simulator.scanner import passing

    rng, stream = np.random.default_rng(1), b""
    for start, kind in ((0, "wooden"), (8, "inflatable")):
        for scan in passing(hull_outline(kind, rng), rng, start_time=start):
            raw = np.zeros(1141)
            raw[np.round((scan.angles + 95) * 6).astype(int)] = scan.ranges * 1000
            stream += telegram(raw, clock=round(scan.time * 1e6))
    Path("log.bin").write_bytes(stream)
    mmship("scans", "log.bin", "--learn-site", "site.json", "--range", 2, 40, "--show-dir", "pictures")
    assert len(list(Path("pictures").iterdir())) == 8
    model = ["--model", "empvit-base_simulated"]
    logged = list(csv.DictReader(mmship("classify", "log.bin", *model).out.splitlines()))
    assert [(row["label"], round(float(row["start"]))) for row in logged] == [
        ("wooden", 2),
        ("inflatable", 10),
    ]
    end_after(400)
    mmship("classify", scanner(stream)[0], *model, "--site", "site.json", "--seconds", 120, "--out", "live.csv")
    assert [row["label"] for row in csv.DictReader(Path("live.csv").read_text().splitlines())] == [
        "wooden",
        "inflatable",
    ]


@pytest.mark.parametrize("storage", ["SQLITE3", "MCAP"])
def test_ros_2(storage):
    from rosbags.rosbag2 import StoragePlugin, Writer
    from rosbags.typesys import Stores, get_typestore

    store, kind = get_typestore(Stores.LATEST), "sensor_msgs/msg/LaserScan"
    header = store.types["std_msgs/msg/Header"](store.types["builtin_interfaces/msg/Time"](1, 0), "laser")
    message = store.types[kind](
        header, -np.pi / 2, np.pi / 2, np.pi / 2, 0, 0, 0.1, 50, np.float32([2, np.inf, 3]), np.float32([])
    )
    with Writer(Path("bag"), version=9, storage_plugin=StoragePlugin[storage]) as writer:
        for topic in ("/bow", "/stern"):
            writer.write(writer.add_connection(topic, kind, typestore=store), 10**9, store.serialize_cdr(message, kind))
    for path in (Path("bag"), next(Path("bag").glob("bag*"))):
        (scan,) = read_scans(path, ReadOptions(topic="/bow"))
        np.testing.assert_allclose(scan.points, [[0, -2], [0, 3]], atol=1e-6)
    with pytest.raises(UserError, match="/bow, /stern"):
        list(read_scans("bag"))


@pytest.mark.parametrize(
    "text",
    [
        "x_m,y_m\n1.5,0\n0,2.5\n",
        "\ufeffBoat 7, north side\r\n\r\nX (m);Y (m);note\r\n1,5;0;a\r\n;;\r\n0;2,5;b\r\n",
        "y_mm\tx_mm\n0\t1500\nnan\t1\n2500\t0",
        "Angle [deg]  Range [cm]\n0  150\n45  0\n90  250\n",
        '"x","y"\n"1,5","0"\n"0","2,5"\n',
    ],
)
def test_tables_as_people_save_them(text):
    Path("view.CSV").write_bytes(text.encode())
    (scan,) = read_scans("view.CSV")
    np.testing.assert_allclose(scan.points, [[1.5, 0], [0, 2.5]], atol=1e-9)


@pytest.mark.parametrize(
    "text, cause",
    [
        ("1,2\n3,4", "no header"),
        ("x,y\n1500,900", "name their unit"),
        ("x,y\n1,2\n3,four", "line 3: 'four'"),
        ("x,y\n1,5,2,5", "4 cells"),
        ("range\n1\n2", "--field-of-view"),
        ("", "empty"),
    ],
)
def test_ambiguous_tables_name_the_cause(mmship, text, cause):
    Path("view.csv").write_text(text)
    assert cause in mmship("scans", "view.csv", status=2).err


def test_numpy():
    points = np.array([[0, -2.0], [3, 0], [0, 4]])
    np.save("points.npy", np.stack([points] * 2))
    np.save("ranges.npy", [2, 3, 4])
    np.savez("named.npz", ranges_mm=[[2000, 3000, 4000]], angles_deg=[-90, 0, 90])
    for name, count in (("points.npy", 2), ("ranges.npy", 1), ("named.npz", 1)):
        np.testing.assert_allclose(
            [scan.points for scan in read_scans(name, ReadOptions(field_of_view=180))],
            [points] * count,
            atol=1e-9,
        )
