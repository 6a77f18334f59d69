"""`mmship COMMAND`: hands over to the tool of that name."""

import argparse
import sys
from collections.abc import Sequence
from importlib import import_module

from mmship import __version__

COMMANDS = {
    "demo": "run the shipped models on simulated data",
    "configs": "list the shipped models and the configs",
    "train": "train a config and write its model file",
    "test": "score a model on test data",
    "detect": "find ships in SAR images",
    "scans": "write, plot or record a laser scanner's points",
    "classify": "name the boats in laser scans",
    "export": "export a model to ONNX or OpenVINO",
    "deploy": "export with a deploy config of your choice",
    "benchmark": "train, test and time several configs",
    "features": "draw a detector's feature maps",
    "check": "report on a labelled SAR data set",
}


def main(argv: Sequence[str] | None = None) -> int:
    parser = argparse.ArgumentParser(
        "mmship",
        description="Ships in SAR images, and small boats in laser scans.",
        epilog="commands:\n" + "\n".join(f"  {name:11}{summary}" for name, summary in COMMANDS.items()),
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    parser.add_argument("--version", action="version", version=__version__)
    parser.add_argument("command", choices=COMMANDS, metavar="COMMAND", help="see `mmship COMMAND --help`")
    argv = sys.argv[1:] if argv is None else argv
    return import_module(f"mmship_tools.{parser.parse_args(argv[:1]).command}").main(argv[1:])


if __name__ == "__main__":
    sys.exit(main())
