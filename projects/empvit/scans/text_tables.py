"""Reads tables of numbers as people and spreadsheets save them."""

import csv
import math
import re
from pathlib import Path

import webencodings

from mmship.errors import UserError

MAX_TABLE_BYTES = 1_000_000_000
_MISSING = ("", "na", "n/a", "null", "none", "?", "#n/a", "#nv")
_DECIMAL_COMMAS = re.compile(r"(?:[-+]?\d+(?:,\d+)?(?:[eE][-+]?\d+)?(?: +|$))+")

NumberedRow = tuple[int, list[str]]


def _separator(lines: list[str]) -> str:
    sample = lines[len(lines) // 2]  # past any title
    separator = next((mark for mark in "\t;|," if mark in sample), " ")
    if separator == "," and _DECIMAL_COMMAS.fullmatch(sample):
        # "1,5" alone is one number or two, which only the header can tell.
        has_comma_header = any("," in line and not _DECIMAL_COMMAS.fullmatch(line) for line in lines[:20])
        return "," if has_comma_header and " " not in sample else " "
    return separator


def read_rows(path: Path) -> list[NumberedRow]:
    """Line number and cells of each row that is not empty."""
    if path.stat().st_size > MAX_TABLE_BYTES:
        raise UserError(f"{path}: larger than the limit of {MAX_TABLE_BYTES // 10**6} MB for a table")
    lines = webencodings.decode(path.read_bytes(), "utf-8")[0].splitlines()
    if "\0" in "".join(lines[:2]):
        raise UserError(f"{path}: not UTF-8 text; save it as CSV UTF-8")
    filled = [(number, line.strip(" ")) for number, line in enumerate(lines, 1) if line.strip(" \t;,")]
    if not filled:
        raise UserError(f"{path}: is empty")
    separator = _separator([line for _, line in filled])
    if separator == " ":  # a unit belongs to the title before it
        filled = [(number, re.sub(r" +(?=[(\[])", "", line)) for number, line in filled]
    try:
        rows = csv.reader((line for _, line in filled), delimiter=separator, skipinitialspace=True)
        return [(number, [cell.strip() for cell in cells]) for (number, _), cells in zip(filled, rows, strict=True)]
    except (csv.Error, ValueError) as error:
        raise UserError(f"{path}: not a readable table: {error}") from error


def parse_number(cell: str) -> float | None:
    """The value, with a decimal point or comma; NaN for a missing one, and None for text."""
    try:
        return float(cell.replace(",", ".").replace("\N{MINUS SIGN}", "-"))
    except ValueError:
        return math.nan if cell.lower() in _MISSING else None


def parse_numbers(path: Path, line: int, cells: list[str]) -> list[float]:
    numbers = [parse_number(cell) for cell in cells]
    if None in numbers:
        raise UserError(f"{path}, line {line}: {cells[numbers.index(None)]!r} is not a number")
    return [number for number in numbers if number is not None]
