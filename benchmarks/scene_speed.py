"""A generated Sentinel-1-sized scene with real SSDD ships in simulated sea: time, memory and recall."""

import csv
import tempfile
from functools import partial
from pathlib import Path

import cv2
import numpy as np
import rasterio
from measuring import Peer, peer_parser, run_command, store, time_in_turns

from swintfrm.data.degrade import speckle
from swintfrm.data.splits import LabelledImage, Splits
from swintfrm.imagery.radiometry import SEA_GREY
from swintfrm.imagery.reading import read_image
from swintfrm.imagery.windows import tile_grid
from swintfrm.inferencer import ShipInferencer
from swintfrm.search.merging import overlaps
from swintfrm.search.ships import LONGEST_SHIP

SIZES = {"whole": (25_000, 16_700), "tenth": (7_906, 5_281)}
OPEN_ATLANTIC = dict(crs="EPSG:32624", transform=rasterio.Affine(10, 0, 380_000, 0, -10, 3_400_000))
DIGITAL_NUMBERS_PER_GREY = 4


def write_scene(
    path: Path, size: tuple[int, int], images: list[LabelledImage]
) -> tuple[np.ndarray, list[LabelledImage]]:
    """Each image is laid over the sea at a random place in a cell of its own. Gives the boxes and the images used."""
    rng, cells = np.random.default_rng(0), tile_grid(*size, 1400, 0)
    whole = [cell for cell in cells if min(cell.size) > 700]
    placed, boxes = dict(zip(whole, images, strict=False)), []
    with (
        rasterio.open(path, "w", "GTiff", *size, 1, dtype="uint16", **OPEN_ATLANTIC) as scene,
        rasterio.Env(GDAL_CACHEMAX=1 << 28),
    ):
        for cell in cells:
            grey = SEA_GREY * speckle(cell.size[::-1], 4, 0.6, rng)
            if image := placed.get(cell):
                left, top = rng.integers(np.subtract(cell.size, (image.width, image.height)))
                # Faded at its edges, except on its ships, so that no frame shows.
                share = np.pad(np.ones((image.height - 40, image.width - 40), np.float32), 20, "linear_ramp")
                for x1, y1, x2, y2 in image.boxes.astype(int):
                    share[y1:y2, x1:x2] = 1
                sea = grey[top : top + image.height, left : left + image.width]
                sea += share * (read_image(image.path) - sea)
                boxes.append(image.boxes + np.tile((cell.left + left, cell.top + top), 2))
            window = ((cell.top, cell.bottom), (cell.left, cell.right))
            scene.write(np.uint16(DIGITAL_NUMBERS_PER_GREY * grey + 1), 1, window=window)
    return np.concatenate(boxes), list(placed.values())


def possible_ships(boxes: np.ndarray) -> np.ndarray:
    """At 10 m a pixel, many of SSDD's ships would be longer than any real one."""
    return boxes[10 * np.hypot(*(boxes[:, 2:] - boxes[:, :2]).T) <= LONGEST_SHIP]


def hits(truth: np.ndarray, found: np.ndarray) -> int:
    return sum(bool((overlaps(box, found.reshape(-1, 4))[0] >= 0.5).any()) for box in possible_ships(truth))


def main() -> None:
    args = peer_parser(__doc__).parse_args()
    offshore = [image for image in Splits(args.data / "SSDD").read("test") if image.subset == "offshore"]
    with tempfile.TemporaryDirectory() as scratch:
        folder, memory = Path(scratch), {}
        truth, used = write_scene(folder / "whole.tif", SIZES["whole"], offshore)
        write_scene(folder / "tenth.tif", SIZES["tenth"], offshore)

        def detect(name: str, *flags: str) -> None:
            memory[name] = run_command(
                "detect", folder / f"{name.split()[0]}.tif", "--out", folder / f"{name}.csv", *flags
            )

        detect("whole")  # fills the caches
        runs = {
            "whole": partial(detect, "whole"),
            "whole unskipped": partial(detect, "whole unskipped", "--no-skip"),
            "tenth": partial(detect, "tenth"),
        }
        # SAHI reads 8-bit pictures, whole, so it gets the smaller scene ready converted
        with rasterio.open(folder / "tenth.tif") as scene:
            cv2.imwrite(str(folder / "tenth.bmp"), np.uint8(scene.read(1) // DIGITAL_NUMBERS_PER_GREY))
        cv2.imwrite(str(folder / "warm.bmp"), np.zeros((700, 700), np.uint8))
        peer = Peer(args.peer_python, folder)
        peer("sahi", "torch", str(folder / "warm.bmp"))
        runs["tenth, SAHI with YOLO11n"] = partial(peer, "sahi", "torch", str(folder / "tenth.bmp"))
        seconds = time_in_turns(runs, 3, warm_up=False)
        apart = ShipInferencer()([image.path for image in used])["predictions"]
        found = {"separate images": sum(hits(x.boxes, np.array(y["bboxes"])) for x, y in zip(used, apart, strict=True))}
        reported = {"separate images": sum(len(prediction["bboxes"]) for prediction in apart)}
        for name in ("whole", "whole unskipped"):
            rows = csv.DictReader((folder / f"{name}.csv").read_text().splitlines())
            boxes = np.array([[float(row[key]) for key in ("x1", "y1", "x2", "y2")] for row in rows])
            found[name], reported[name] = hits(truth, boxes), len(boxes)
    store(
        "scene_speed",
        {
            "sizes": SIZES,
            "seconds": seconds,
            "peak_mb": memory,
            "ships": len(possible_ships(truth)),
            "found": found,
            "reported": reported,
        },
    )


if __name__ == "__main__":
    main()
