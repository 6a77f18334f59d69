"""List the shipped models and the installed configs."""

import argparse
import sys

from mmship.catalogue import installed_configs, shipped_models, summary_of
from mmship_tools.command import Arguments, command

_GROUPS = {"swintfrm": "Detector configs", "empvit": "Classifier configs", "deploy": "Deploy configs"}


@command
def main(argv: Arguments) -> None:
    argparse.ArgumentParser("mmship configs", description=__doc__).parse_args(argv)
    configs = installed_configs()
    groups = {"Shipped models": shipped_models()}
    for folder, title in _GROUPS.items():
        groups[title] = {name: path for name, path in configs.items() if path.parent.name == folder}
    width = max(map(len, configs))
    for title, paths in groups.items():
        print(title, *(f"  {name:{width}}  {summary_of(path)}" for name, path in paths.items()), "", sep="\n")


if __name__ == "__main__":
    sys.exit(main())
