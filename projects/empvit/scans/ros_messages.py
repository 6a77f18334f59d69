"""From the messages of one ROS topic to scans."""

import re
from collections.abc import Iterator, Sequence
from itertools import chain, groupby, islice
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from empvit.scans.clouds import scan_of_cloud
from empvit.scans.scan import Scan
from mmship.errors import UserError

SCAN_TYPES = ("sensor_msgs/msg/LaserScan", "sensor_msgs/msg/MultiEchoLaserScan", "sensor_msgs/msg/PointCloud2")
"""Drivers publish the same scans in several types; the first that a bag has is read."""
_FIELD_TYPES = dict(enumerate(["i1", "u1", "i2", "u2", "i4", "u4", "f4", "f8", "i8", "u8"], 1))
# SICK's drivers write laser_DIST1, or world_LAYER_ECHO.
_ECHO = re.compile(r"_?(?:dist|echo)_?\d$|(?:(?<=_\d)|(?<=_\d\d))_\d$", re.IGNORECASE)
_OPENING_MESSAGES = 100


class FramedScan(NamedTuple):
    frame: str
    scan: Scan


def _first_echoes(beams: Any) -> np.ndarray:
    if isinstance(beams, np.ndarray):
        return beams
    return np.array([beam.echoes[0] if len(beam.echoes) else 0 for beam in beams])


def _laser_scan(message: Any, time: float) -> Scan:
    ranges = np.asarray(_first_echoes(message.ranges), np.float64)
    angles = np.degrees(message.angle_min + message.angle_increment * np.arange(len(ranges)))
    ranges = np.where((ranges >= message.range_min) & (ranges <= message.range_max), ranges, 0)
    rssi = _first_echoes(message.intensities) if len(message.intensities) == len(ranges) else None
    return Scan.from_ranges(angles, ranges, rssi, time)


def _cloud_fields(path: Path, message: Any) -> dict[str, np.ndarray]:
    order, shape = ">" if message.is_bigendian else "<", (message.height, message.width)
    # Some drivers leave row_step at 0.
    strides = (max(message.row_step, message.width * message.point_step), message.point_step)
    try:
        if message.height * message.width > len(message.data):
            raise ValueError("more points than bytes")
        return {
            field.name: np.ndarray(
                shape, order + _FIELD_TYPES[field.datatype], message.data, field.offset * all(shape), strides
            )
            for field in message.fields
            if field.datatype in _FIELD_TYPES
        }
    except (ValueError, TypeError) as error:
        raise UserError(f"{path}: a PointCloud2 message has less data than its fields describe") from error


def scan_of_message(path: Path, message: Any, time: float) -> Scan:
    if hasattr(message, "ranges"):
        return _laser_scan(message, time)
    return scan_of_cloud(path, _cloud_fields(path, message), time)


def _later_echo_frames(path: Path, topic: str, opening: Sequence[FramedScan]) -> set[str]:
    """Of frames that take turns, those that lie behind another. Any others are layers or further scanners."""
    first_scans = {frame: scan for frame, scan in reversed(opening)}
    turns = len(list(groupby(frame for frame, _ in opening)))
    if turns == len(first_scans):  # one frame, which may have been renamed
        return set()
    for frame, first in sorted(first_scans.items()):
        if all(scan.lies_behind(first) for scan in first_scans.values()):
            return first_scans.keys() - {frame}
    choices = ", ".join(f"{topic}:{frame}" for frame in sorted(first_scans))
    raise UserError(f"{path}: {topic} mixes layers or scanners; choose one frame_id with --topic: {choices}")


def _without_numbered_echoes(scans: Iterator[FramedScan]) -> Iterator[FramedScan]:
    opening = list(islice(scans, _OPENING_MESSAGES))  # a bag may begin with a later echo
    first_frames = {_ECHO.sub("", frame): frame for frame in sorted({frame for frame, _ in opening}, reverse=True)}
    for frame, scan in chain(opening, scans):
        if first_frames.setdefault(_ECHO.sub("", frame), frame) == frame:
            yield FramedScan(frame, scan)


def first_echo_scans(path: Path, topic: str, scans: Iterator[FramedScan]) -> Iterator[Scan]:
    """One scan for each sweep, where a topic has a message for each echo and tells them apart by frame_id."""
    scans = _without_numbered_echoes(scans)
    opening = list(islice(scans, _OPENING_MESSAGES))
    later = _later_echo_frames(path, topic, opening)
    yield from (scan for frame, scan in chain(opening, scans) if frame not in later)
