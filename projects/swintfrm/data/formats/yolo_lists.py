"""Reads what goes with YOLO's labels: `data.yaml`, and lists of class names such as `classes.txt`."""

import re
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import yaml

from mmship.errors import UserError
from swintfrm.data.labels import class_name, label_file_content, opening_of, text_lines

YAML_SUFFIXES = (".yaml", ".yml")


def is_data_yaml(path: Path) -> bool:
    return path.suffix.lower() in YAML_SUFFIXES and bool(re.search(rb'\b(names|nc|train)"?\s*:', opening_of(path)))


def is_class_list(name: str) -> bool:
    return bool(re.fullmatch(r"(\w*classes|labels|class_?names)\.txt|.*\.(names|labels)", name.lower()))


def _entries(path: Path) -> dict[str, Any]:
    try:
        entries = yaml.load(label_file_content(path), yaml.BaseLoader)  # builds only strings, lists and dicts
    except (yaml.YAMLError, RecursionError) as error:
        raise UserError(f"{path}: not a readable YAML file: {' '.join(str(error).split())}") from error
    return entries if isinstance(entries, dict) else {}


def read_part_places(path: Path) -> dict[str, list[str]]:
    """The folders or list files that a `data.yaml` gives for each part, as it spells them."""
    entries, places = _entries(path), {}
    for key, part in (("train", "train"), ("valid", "val"), ("val", "val"), ("test", "test")):
        given = entries[key] if isinstance(entries.get(key), list) else [entries.get(key)]
        if named := [place for place in given if isinstance(place, str) and place not in ("", "null", "~")]:
            places[part] = named
    return places


def read_class_names(path: Path) -> dict[int, str]:
    if path.suffix.lower() not in YAML_SUFFIXES:
        return dict(enumerate(class_name(line) for line in text_lines(path) if line))
    names = _entries(path).get("names", [])
    if isinstance(names, str):  # the name of a file of them, which is found by itself
        return {}
    pairs = list(names.items() if isinstance(names, dict) else enumerate(names))
    if not all(str(index).isdecimal() and isinstance(name, str) for index, name in pairs):
        raise UserError(f"{path}: expected `names` to be a list of class names, or 'index: name' lines")
    return {int(index): class_name(name) for index, name in pairs if name}


def names_by_index(listed: Mapping[int, str], configured: Sequence[str]) -> dict[int, str]:
    """The set's own names. A configured class that it lacks is taken by its place, so `0: boat` counts as ship."""
    names = dict(listed)
    for index, name in enumerate(configured):
        if name not in listed.values() and listed.get(index) not in configured:
            names[index] = name
    return names
