"""Which files and folders hold scans, going by their names."""

import re
from pathlib import Path

TABLES, ARRAYS, CAPTURES = (".csv", ".tsv"), (".npy", ".npz"), (".pcap", ".pcapng", ".cap")
_BAG_PARTS = (".mcap", ".db3", ".mcap.zstd", ".db3.zstd")
BAGS = (".bag", *_BAG_PARTS)
SCAN_SUFFIXES = (*TABLES, *ARRAYS, *CAPTURES, *BAGS, ".pcd", ".bin", ".log", ".raw", ".dat", ".txt")


def bag_parts(folder: Path) -> list[Path]:
    """The storage files of a ROS 2 bag. One that is there both packed and unpacked counts once."""
    parts = sorted((path for path in folder.glob("[!.]*") if path.name.lower().endswith(_BAG_PARTS)), reverse=True)
    return sorted({path.name.removesuffix(".zstd"): path for path in parts}.values())


def is_scan_file(path: Path) -> bool:
    """A ROS 2 bag is a folder, but counts as one file."""
    if not path.is_dir():
        return path.name.lower().endswith(SCAN_SUFFIXES) and not path.name.startswith(".")
    # Without its metadata, only the recorder's name for the first part tells it from a folder of views.
    first_part = re.compile(rf"({re.escape(path.absolute().name)}|rosbag2_.*)_0\.")
    return (path / "metadata.yaml").is_file() or any(first_part.match(part.name) for part in bag_parts(path))


def files_of(source: str | Path) -> list[Path]:
    """The files that reading a source opens."""
    path = Path(source)
    if path.is_dir():
        return [path / "metadata.yaml", *path.glob("*.db3*"), *path.glob("*.mcap*")]
    return [path]
