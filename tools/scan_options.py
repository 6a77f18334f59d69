"""The flags that `scans` and `classify` share."""

import argparse
from pathlib import Path

from mmship_tools.command import positive

INPUT_HELP = "a SICK log, a packet capture, a ROS bag, a PCD, CSV or NumPy file, or tcp://HOST:PORT"


def add_scan_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--site", type=Path, help="a site file: window, mounting and background")
    parser.add_argument("--seconds", type=positive, help="how long to read a live scanner (default: until Ctrl-C)")
    parser.add_argument("--topic", help="which scanner, if there are several: a bag's topic or a capture's address")
    parser.add_argument("--field-of-view", type=positive, metavar="DEG", help="the span of ranges that have no angles")
