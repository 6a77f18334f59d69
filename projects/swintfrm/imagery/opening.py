"""Opens a GeoTIFF, a Sentinel-1 product or a picture as a Raster."""

import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from datetime import UTC, datetime
from pathlib import Path

import numpy as np
import rasterio

from mmship.errors import UserError
from swintfrm.imagery.geotiff import data_bands, is_georeferenced, open_tiff
from swintfrm.imagery.inputs import is_product, is_tiff
from swintfrm.imagery.locate import affine_locator, control_point_locator, to_lon_lat
from swintfrm.imagery.pictures import decode_picture
from swintfrm.imagery.raster import Band, Raster, array_raster
from swintfrm.imagery.sentinel1 import Calibration, read_product
from swintfrm.imagery.windows import Window

MAX_SCENE_PIXELS = 20_000_000_000


def is_plain_picture(tiff: Path) -> bool:
    """Whether a TIFF has 8 bits and no position. Pillow knows more kinds of those than GDAL does."""
    with open_tiff(tiff) as dataset:
        return dataset.dtypes[0] == "uint8" and not is_georeferenced(dataset)


def _band(
    dataset: rasterio.DatasetReader, index: int, lock: threading.Lock, calibration: Calibration | None = None
) -> Band:
    scale, offset, nodata = (
        dataset.scales[index - 1],
        dataset.offsets[index - 1],
        dataset.nodatavals[index - 1],
    )

    def read(window: Window) -> np.ndarray:
        with lock:  # a GDAL data set belongs to one thread at a time
            values = dataset.read(index, window=((window.top, window.bottom), (window.left, window.right)))
        return values if (scale, offset) == (1, 0) else np.where(values == nodata, 0, values * scale + offset)

    words = f"{dataset.units[index - 1]} {dataset.descriptions[index - 1]}".lower().replace("_", " ").split()
    stated = next((form for form in ("db", "intensity", "amplitude") if form in words), None)
    return Band(read, nodata, "amplitude" if calibration else stated, calibration)


def _tiff_raster(dataset: rasterio.DatasetReader) -> Raster:
    indices, lock = data_bands(dataset), threading.Lock()
    # Past two polarisations come angles and ratios; but three 8-bit bands are a colour picture.
    bands = [_band(dataset, index, lock) for index in indices[: 3 if dataset.dtypes[0] == "uint8" else 2]]
    locate = None
    if dataset.crs and not dataset.transform.is_identity:
        locate = affine_locator(dataset.transform, dataset.crs)
    elif is_georeferenced(dataset):
        points = np.array([(point.col, point.row, point.x, point.y) for point in dataset.gcps[0]])
        locate = control_point_locator(points[:, :2], to_lon_lat(dataset.gcps[1])(points[:, 2:]))
    times = None
    if start := dataset.tags().get("ACQUISITION_START_TIME"):
        first, last = (_as_utc(text) for text in (start, dataset.tags().get("ACQUISITION_STOP_TIME", start)))
        times = first, last
    return Raster(dataset.width, dataset.height, bands, locate, times)


def _as_utc(text: str) -> datetime:
    time = datetime.fromisoformat(text)
    return time.astimezone(UTC).replace(tzinfo=None) if time.tzinfo else time


def _product_raster(path: Path, stack: ExitStack) -> Raster:
    product = read_product(path)
    bands = []
    for name, calibration in product.measurements.items():
        dataset = stack.enter_context(open_tiff(path / name) if path.is_dir() else open_tiff(path, name))
        if (dataset.width, dataset.height) != product.size:
            raise UserError(f"{path}: {name} is not of the size that its annotation gives, {product.size}")
        bands.append(_band(dataset, 1, threading.Lock(), calibration))
    return Raster(*product.size, bands, control_point_locator(product.grid_pixels, product.grid_lon_lat), product.times)


@contextmanager
def open_raster(path: Path) -> Iterator[Raster]:
    with ExitStack() as stack:
        try:
            if is_product(path):
                raster = _product_raster(path, stack)
            elif is_tiff(path):
                raster = _tiff_raster(stack.enter_context(open_tiff(path)))
            else:
                raster = array_raster(decode_picture(path))
        except UserError:
            raise
        except (ValueError, RuntimeError) as error:  # NumPy's and PROJ's, on control points or a CRS
            raise UserError(f"{path}: its position or time cannot be used: {error}") from error
        if raster.width * raster.height > MAX_SCENE_PIXELS:
            raise UserError(f"{path}: larger than the limit of {MAX_SCENE_PIXELS // 10**9} gigapixels")
        yield raster
