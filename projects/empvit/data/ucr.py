"""Series in the UCR archive's format: one a line, its label first."""

from pathlib import Path
from typing import NamedTuple

import numpy as np

from empvit.contours.gasf import check_series, scale_series
from empvit.data.boats import in_name_order
from empvit.scans.text_tables import parse_number, parse_numbers, read_rows
from mmship.errors import UserError


class LabelledSeries(NamedTuple):
    line: int
    label: str
    series: np.ndarray


def _is_title(cells: list[str]) -> bool:
    values = [parse_number(cell) for cell in cells[1:] if cell]
    counts_columns = (
        bool(values)
        and parse_number(cells[0]) is None
        and values == [*map(float, range(int(values[0] == 1), int(values[0] == 1) + len(values)))]
    )
    return counts_columns or all(value is None for value in values)


def read_ucr(path: Path) -> list[LabelledSeries]:
    """Titles and headers are passed over. NaN at the end of a line pads a shorter series, as in the archive."""
    rows = read_rows(path)
    while rows and _is_title(rows[0][1]):
        del rows[0]
    if not rows:
        raise UserError(f"{path}: holds no series; expected a label and then the values on each line")
    found = []
    for line, (label, *cells) in rows:
        series = np.array(parse_numbers(path, line, cells))
        series = series[: np.flatnonzero(~np.isnan(series)).max(initial=-1) + 1]
        try:
            check_series(series)
            scale_series(series, "unit")
        except UserError as error:
            raise UserError(f"{path}, line {line}: {error}") from error
        number = parse_number(label)  # older files write the label 1 as 1.0000000e+00
        found.append(
            LabelledSeries(
                line,
                f"{number:.0f}" if number is not None and number.is_integer() and not label.isdigit() else label,
                series,
            )
        )
    return found


def find_ucr_file(root: Path, part: str) -> Path:
    for suffix in ("TSV", "CSV", "TXT"):  # a spreadsheet saves the last two
        if found := [path for path in root.glob("[!.]*") if path.name.upper().endswith(f"_{part}.{suffix}")]:
            break
    if len(found) != 1:
        raise UserError(f"{root}: expected a folder with one NAME_{part}.tsv, and found {len(found)}")
    return found[0]


def ucr_classes(root: Path) -> list[str]:
    return in_name_order(list({row.label for row in read_ucr(find_ucr_file(root, "TRAIN"))}))
