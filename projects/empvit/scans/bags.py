"""LaserScan messages from ROS 1 bags, ROS 2 bags and MCAP files."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
from rosbags.highlevel import AnyReader, AnyReaderError
from rosbags.rosbag1 import ReaderError as Bag1Error
from rosbags.rosbag2 import ReaderError as Bag2Error
from rosbags.typesys import Stores, get_typestore

from empvit.scans.scan import Scan
from mmship.errors import UserError


def _as_scan(message: Any, time: float) -> Scan:
    ranges = np.asarray(message.ranges, np.float64)
    angles = np.degrees(message.angle_min + message.angle_increment * np.arange(len(ranges)))
    ranges = np.where((ranges >= message.range_min) & (ranges <= message.range_max), ranges, 0)
    rssi = np.asarray(message.intensities) if len(message.intensities) == len(ranges) else None
    return Scan.from_ranges(angles, ranges, rssi, time)


def read_bag(path: Path, topic: str | None = None) -> Iterator[Scan]:
    """Scans timed in Unix seconds. `topic` is needed only if the bag has several scanners."""
    try:
        with AnyReader([path], default_typestore=get_typestore(Stores.LATEST)) as reader:
            lasers = [found for found in reader.connections if found.msgtype == "sensor_msgs/msg/LaserScan"]
            chosen = [found for found in lasers if topic in (None, found.topic)]
            if len({found.topic for found in chosen}) != 1:
                topics = ", ".join(sorted({found.topic for found in lasers})) or "none"
                raise UserError(f"{path}: choose one LaserScan topic with --topic; it has: {topics}")
            for connection, nanoseconds, raw in reader.messages(chosen):
                yield _as_scan(reader.deserialize(raw, connection.msgtype), nanoseconds / 1e9)
    except (AnyReaderError, Bag1Error, Bag2Error) as error:
        raise UserError(f"{path}: cannot read this bag: {error}") from error
