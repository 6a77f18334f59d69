"""Detectors with default settings on SSDD, HRSID and OpenSARShip, side by side."""

import csv
import tempfile
from pathlib import Path
from typing import Any

import numpy as np
import rasterio
from measuring import data_parser, store

from swintfrm import DEFAULT_MODEL
from swintfrm.data.scoring import Matches
from swintfrm.inferencer import ShipInferencer
from swintfrm.plugin.evaluate import detect_in_split

CROWD = 10  # ships in one tile

type Row = dict[str, str]


def labelled_sets(inferencer: ShipInferencer, data: Path) -> dict[str, dict[str, float]]:
    _, hrsid = detect_in_split(inferencer, data / "hrsid_sample", "all")
    sets = {
        "SSDD test": detect_in_split(inferencer, data / "SSDD")[1],
        "HRSID": hrsid,
        "HRSID crowds": [image for image in hrsid if len(image.boxes) >= CROWD],
    }
    return {
        name: {"ships": sum(len(x.boxes) for x in images), **Matches(images).figures(inferencer.model_file.threshold)}
        for name, images in sets.items()
    }


def listed_ship(inferencer: ShipInferencer, chip: Path, row: Row) -> dict[str, Any] | None:
    """The location of the best box that holds the centre of the ship that the chip is about."""
    found = inferencer(chip)["predictions"][0]
    x, y = float(row["center_x"]) + 0.5, float(row["center_y"]) + 0.5
    for (left, top, right, bottom), location in zip(found["bboxes"], found["locations"], strict=True):
        if left <= x <= right and top <= y <= bottom:
            return dict(location)
    return None


def size_errors(rows: list[Row], ships: list[dict[str, Any] | None]) -> dict[str, float]:
    """Against AIS, in metres, for the ships that were found and whose size is known."""
    errors: dict[str, float] = {}
    for key in ("length_m", "width_m"):
        gaps = [ship[key] - float(row[key]) for row, ship in zip(rows, ships, strict=True) if ship and float(row[key])]
        errors |= {f"{key}_ships": len(gaps), f"{key}_error": np.abs(gaps).mean(), f"{key}_bias": np.mean(gaps)}
    return errors


def polarisations(inferencer: ShipInferencer, chips: Path, rows: list[Row]) -> dict[str, int]:
    """How many ships each band finds alone, and both together, in the chips that have two."""
    counts = dict.fromkeys(("chips", "VV", "VH", "both"), 0)
    with tempfile.TemporaryDirectory() as scratch:
        for row in rows:
            with rasterio.open(chips / row["chip"]) as chip:
                bands, profile = dict(zip(chip.descriptions, chip.read(), strict=True)), chip.profile
            if bands.keys() != {"VV", "VH"}:
                continue
            counts["chips"] += 1
            counts["both"] += bool(listed_ship(inferencer, chips / row["chip"], row))
            for name, values in bands.items():
                with rasterio.open(alone := Path(scratch, "band.tif"), "w", **{**profile, "count": 1}) as band:
                    band.write(values, 1)
                counts[name] += bool(listed_ship(inferencer, alone, row))
    return counts


def opensarship(inferencer: ShipInferencer, folder: Path) -> dict[str, Any]:
    """The constants of `measure_ship` were fitted to the even rows, so sizes are reported on the odd ones."""
    rows = list(csv.DictReader((folder / "ships.csv").read_text().splitlines()))
    ships = [listed_ship(inferencer, folder / "chips" / row["chip"], row) for row in rows]
    return {
        "ships": len(rows),
        "found": sum(map(bool, ships)),
        "sizes": size_errors(rows[1::2], ships[1::2]),
        "polarisations": polarisations(inferencer, folder / "chips", rows),
    }


def main() -> None:
    parser = data_parser(__doc__)
    parser.add_argument("--models", nargs="+", default=[DEFAULT_MODEL, "shipnet-n_ssdd"], metavar="MODEL")
    args, results = parser.parse_args(), {}
    for model in args.models:
        inferencer = ShipInferencer(model)
        chips = opensarship(inferencer, args.data / "opensarship")
        results[model] = {"sets": labelled_sets(inferencer, args.data), "opensarship": chips}
    store("other_radars", {"models": results})


if __name__ == "__main__":
    main()
