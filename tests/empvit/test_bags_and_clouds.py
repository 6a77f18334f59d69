import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import numpy as np
import pytest
from pypcd4 import Encoding, PointCloud
from rosbags import rosbag1, rosbag2
from rosbags.typesys import Stores, get_typestore

from empvit.data.boats import boat_folders
from empvit.scans.sources import ReadOptions, read_scans
from mmship.errors import UserError

ANGLES = np.radians(np.linspace(-60, 60, 481))
RANGES = 8 / np.cos(ANGLES)
POINTS = np.stack([RANGES * np.cos(ANGLES), RANGES * np.sin(ANGLES)], 1)
XYZ = np.column_stack([POINTS, 0 * ANGLES])
STORE = get_typestore(Stores.LATEST)


def make(kind, *fields):
    return STORE.types[kind.replace("/", "/msg/")](*fields)


def header(frame):
    return make("std_msgs/Header", make("builtin_interfaces/Time", 1, 0), frame)


def laser(frame="laser", ranges=RANGES):
    step = ANGLES[1] - ANGLES[0]
    fields = (header(frame), ANGLES[0], ANGLES[-1], step, 0, 0, 0, 80, np.float32(ranges), np.float32([]))
    return make("sensor_msgs/LaserScan", *fields)


def cloud(rows, names="x y z", code="<f4", padding=0):
    rows, size = np.array(rows).astype(code), np.dtype(code).itemsize
    fields = [
        make("sensor_msgs/PointField", name, size * at, 6 + size // 4, 1) for at, name in enumerate(names.split())
    ]
    data = np.pad(rows.reshape(len(rows), -1).view(np.uint8), ((0, 0), (0, padding)))
    layout = (code[0] == ">", size * len(fields), data.shape[1], data.ravel(), False)
    return make("sensor_msgs/PointCloud2", header("laser"), *rows.shape[:2], fields, *layout)


def write(topics, path="bag", storage="SQLITE3", compression=None, start=0):
    if ros1 := path.endswith(".bag"):
        writer = rosbag1.Writer(Path(path))
    else:
        writer = rosbag2.Writer(Path(path), version=9, storage_plugin=rosbag2.StoragePlugin[storage])
    if compression:
        writer.set_compression(rosbag2.CompressionMode[compression], rosbag2.CompressionFormat.ZSTD)
    serialize = STORE.serialize_ros1 if ros1 else STORE.serialize_cdr
    with writer:
        for topic, messages in topics.items():
            connection = writer.add_connection(topic, messages[0].__msgtype__, typestore=STORE)
            for index, message in enumerate(messages, start):
                writer.write(connection, 10**9 + 40_000_000 * index, serialize(message, message.__msgtype__))
    return path


def assert_scans(path, count, **options):
    found = [scan.points for scan in read_scans(path, ReadOptions(**options))]
    np.testing.assert_allclose(found, [POINTS] * count, atol=1e-3)


@pytest.mark.parametrize(
    "first, second",
    [("laser_DIST1", "laser_DIST2"), ("world_1_0", "world_1_1"), ("laser", "laser_echo2"), ("near", "far")],
)
def test_echoes_told_apart_by_frame_are_one_scan(first, second):
    later = laser(second, np.where(ANGLES > 0.5, RANGES + 3, 0))
    assert_scans(write({"/scan": [later, laser(first)] * 10}, "echoes.bag"), 10)


def test_two_scanners_on_one_topic_need_a_choice_but_a_renamed_frame_does_not():
    write({"/scan": [laser("bow"), laser("stern", RANGES * 0 + 10)] * 3})
    with pytest.raises(UserError, match="/scan:bow, /scan:stern"):
        list(read_scans("bag"))
    assert_scans("bag", 3, topic="/scan:bow")
    assert_scans(write({"/scan": [laser("old")] * 2 + [laser("new")] * 2}, "renamed"), 4)


def test_multi_echo_messages():
    message = laser()
    beams = [make("sensor_msgs/LaserEcho", np.float32([metres, 70])) for metres in RANGES]
    fields = (message.header, ANGLES[0], ANGLES[-1], message.angle_increment, 0, 0, 0, 80, beams, [])
    assert_scans(write({"/echoes": [make("sensor_msgs/MultiEchoLaserScan", *fields)]}), 1)


@pytest.mark.parametrize(
    "message",
    [
        cloud([XYZ]),
        cloud([[*XYZ, (0, 0, 0), (np.nan,) * 3]], code=">f8"),
        cloud(XYZ.reshape(13, 37, 3), padding=8),
        cloud([XYZ, XYZ * (ANGLES[:, None] > 0) * 2]),
        cloud([np.vstack([np.insert(2 * XYZ, 0, 1, 1), np.insert(XYZ, 0, 0, 1)])], "echo x y z"),
        cloud([XYZ], "x z y"),
        cloud([np.column_stack([POINTS, 2 - 0.1 * POINTS[:, 1]])]),
    ],
    ids=["plain", "no echo", "padded rows", "echo rows", "echo field", "upright", "tilted"],
)
def test_point_clouds(message):
    assert_scans(write({"/cloud": [message] * 10}, "cloud.bag"), 10)


def test_laser_scans_go_before_clouds_and_other_bags_say_what_they_have():
    write({"/cloud": [cloud([XYZ])] * 2, "/scan": [laser()]})
    assert_scans("bag", 1)
    assert_scans("bag", 2, topic="/cloud")
    with pytest.raises(UserError, match=r"has no LaserScan or PointCloud2 messages; it has /note \(std_msgs"):
        list(read_scans(write({"/note": [make("std_msgs/String", "")]}, "other")))
    with pytest.raises(UserError, match="3-D clouds are not read"):
        list(read_scans(write({"/cloud": [cloud([XYZ - (0, 0, 1), XYZ * 0.5, XYZ + np.array([0, 0, 1])])]}, "layers")))


@pytest.mark.parametrize(
    "storage, compression, metadata",
    [
        ("SQLITE3", None, None),
        ("SQLITE3", None, ""),
        ("SQLITE3", None, "rosbag2_bagfile_information:\n  version: 5\n  storage_identifier: ''\n"),
        ("MCAP", None, "\0\0\0"),
        ("SQLITE3", "FILE", None),
        ("SQLITE3", "MESSAGE", ""),
    ],
)
def test_missing_or_blank_metadata(storage, compression, metadata):
    write({"/scan": [laser()] * 10}, "bag", storage, compression)
    Path("bag/metadata.yaml").unlink() if metadata is None else Path("bag/metadata.yaml").write_text(metadata)
    assert_scans("bag", 10)


def test_a_damaged_bag_is_a_user_error():
    whole = Path(write({"/scan": [laser()]}, "a.bag")).read_bytes()
    for damaged in (whole[:5000], whole.replace(b"/scan", b"/sc\xffn")):
        Path("a.bag").write_bytes(damaged)
        with pytest.raises(UserError, match="cannot read this bag"):
            list(read_scans("a.bag"))


def test_what_a_killed_recorder_leaves(capsys):
    Path("boat/run").mkdir(parents=True)
    for part, start in ((0, 0), (2, 2), (10, 4)):
        next(Path(write({"/scan": [laser()] * 2}, f"p{part}", start=start)).glob("*.db3")).move(
            f"boat/run/run_{part}.db3"
        )
    Path("boat/run/run_11.db3").touch()
    with closing(sqlite3.connect(shutil.copy("boat/run/run_10.db3", "open.db3"), autocommit=True)) as database:
        database.execute("PRAGMA journal_mode=WAL")
        database.execute(
            "INSERT INTO messages (topic_id, timestamp, data) SELECT topic_id, timestamp + 80000000, data FROM messages"
        )
        for suffix in ("db3", "db3-wal"):
            shutil.copy(f"open.{suffix}", f"boat/run/run_10.{suffix}")
    assert [scan.time for scan in read_scans("boat/run")] == pytest.approx(1 + 0.04 * np.arange(8))
    assert "unreadable run_11.db3" in capsys.readouterr().err
    assert boat_folders(Path("boat")) == [Path("boat")]


@pytest.mark.filterwarnings("ignore:loadtxt")
@pytest.mark.parametrize("encoding", [Encoding.ASCII, Encoding.BINARY, Encoding.BINARY_COMPRESSED])
def test_pcd_files_whole_and_damaged(encoding):
    PointCloud.from_xyzi_points(np.column_stack([XYZ, np.arange(481)])).save("one.pcd", encoding)
    assert_scans("one.pcd", 1)
    assert next(read_scans("one.pcd")).rssi[-1] == 480
    rng, whole = np.random.default_rng(0), Path("one.pcd").read_bytes()
    for length in [0, *rng.integers(1, len(whole) - 100, 15), *rng.integers(1, 200, 15)]:
        Path("cut.pcd").write_bytes(whole[:length])
        with pytest.raises(UserError, match="not a whole PCD file"):
            list(read_scans("cut.pcd"))


@pytest.mark.parametrize("end", ["\n", "\r\n", " \n"])
@pytest.mark.parametrize("optional", [[], ["COUNT 1 1 1"]])
def test_pcd_text_from_other_writers(end, optional):
    head = ["# .PCD v.7", "VERSION .7", "FIELDS x y z", "SIZE 4 4 4", "TYPE F F F", *optional, "WIDTH 482", "HEIGHT 1"]
    lines = [*head, "POINTS 482", "DATA ascii", "nan nan nan", *(f"{x:.4f} {y:.4f} 0" for x, y in POINTS), ""]
    Path("ONE.PCD").write_bytes(end.join(lines).encode())
    assert_scans("ONE.PCD", 1)
