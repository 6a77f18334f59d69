"""Point clouds of a 2-D scanner: PCD files, and the points of any source that has x, y and z."""

import io
import re
import struct
from collections.abc import Iterator, Mapping
from pathlib import Path

import numpy as np

from empvit.scans.scan import Scan
from mmship.errors import UserError

LONGEST_RANGE = 500.0  # metres; beyond any such scanner, so the values are in another unit
_FLAT = 0.01  # metres
_THICKEST_PLANE = 0.1  # metres of scatter about the plane of one sweep
_INTENSITIES = ("intensity", "i", "rssi")


def plane_points(path: Path, xyz: np.ndarray) -> np.ndarray:
    """(N, 2) from (N, 3): x and y, unless the sweep lies in the xz or the yz plane."""
    known = xyz[np.isfinite(xyz).all(1) & xyz.any(1)]
    if not len(known):
        return xyz[:, :2]
    is_flat = np.ptp(known, axis=0) < _FLAT
    if is_flat[2]:
        return xyz[:, :2]
    if upright := [axis for axis in (1, 0) if np.abs(known[:, axis]).max() < _FLAT]:
        return np.delete(xyz, upright[0], axis=1)
    level = np.column_stack([known[:, :2], np.ones(len(known))])
    plane = np.linalg.lstsq(level, known[:, 2])[0]
    if np.std(level @ plane - known[:, 2]) > _THICKEST_PLANE:
        raise UserError(f"{path}: by their z, the points are not one level sweep; 3-D clouds are not read")
    return xyz[:, :2]


def scan_of_cloud(path: Path, fields: Mapping[str, np.ndarray], time: float | None = None) -> Scan:
    """The first echoes among a cloud's fields, which have the shape (rows, points)."""
    fields = {name.lower(): values for name, values in fields.items()}
    if not {"x", "y"} <= fields.keys():
        raise UserError(f"{path}: the cloud needs the fields x and y, and has: {', '.join(fields)}")
    xyz = np.stack([fields["x"], fields["y"], fields.get("z", np.zeros_like(fields["x"]))], -1).astype(float)
    wanted = np.ones(xyz.shape[:2], bool)
    if "echo" in fields and wanted.size:
        wanted = fields["echo"] == fields["echo"].min()
    elif 1 < len(xyz) < xyz.shape[1]:  # SICK's driver gives each echo a row
        first, *later = (Scan.from_points(row[:, :2]) for row in xyz)
        wanted[1:] = not all(scan.lies_behind(first) for scan in later)
    rssi = next((fields[name][wanted] for name in _INTENSITIES if name in fields), None)
    scan = Scan.from_points(plane_points(path, xyz[wanted]), rssi, time)
    if len(scan.ranges) and np.median(scan.ranges) > LONGEST_RANGE:
        raise UserError(f"{path}: the fields x and y are too large for metres from the scanner")
    return scan


def _as_pcl_writes(content: bytes) -> bytes:
    """The format allows any blanks between values, and a header without COUNT. pypcd4 does not."""
    header, data_line, data = re.split(rb"(?m)^(DATA \w+)[ \r]*\n", content, maxsplit=1)
    if b"\nCOUNT" not in header and (fields := re.search(rb"(?m)^FIELDS(.*)", header)):
        header += b"COUNT" + b" 1" * len(fields[1].split()) + b"\n"
    if data_line == b"DATA ascii":
        data = b"\n".join(b" ".join(line.split()) for line in data.splitlines())
    return header + data_line + b"\n" + data


def read_pcd(path: Path) -> Iterator[Scan]:
    """One scan. The data may be ascii, binary or binary_compressed."""
    from pypcd4 import PointCloud  # slow to import

    try:
        cloud = PointCloud.from_fileobj(io.BufferedReader(io.BytesIO(_as_pcl_writes(path.read_bytes()))))
        data = cloud.pc_data.reshape(cloud.metadata.points).reshape(max(cloud.metadata.height, 1), -1)
    except (ValueError, TypeError, LookupError, RuntimeError, OverflowError, MemoryError, struct.error) as error:
        raise UserError(
            f"{path}: not a whole PCD file of version 0.7, with the points that its header lists"
        ) from error
    yield scan_of_cloud(path, {name: data[name] for name in data.dtype.names or ()})
