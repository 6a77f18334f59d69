"""Opens a GeoTIFF, a product or a picture as a Raster."""

import threading
import zipfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from datetime import UTC, datetime
from pathlib import Path

import numpy as np
import rasterio
from rasterio.enums import ColorInterp

from mmship.errors import UserError
from swintfrm.imagery.geotiff import data_bands, grid_of, is_georeferenced, open_tiff
from swintfrm.imagery.inputs import files_of, has_side_position, is_product, is_tiff
from swintfrm.imagery.names import polarisation_of, stated_form
from swintfrm.imagery.pictures import decode_picture
from swintfrm.imagery.position import check_pixel_size, find_position
from swintfrm.imagery.products import group_files
from swintfrm.imagery.raster import Band, Raster, array_raster
from swintfrm.imagery.sentinel1 import Calibration, read_product
from swintfrm.imagery.windows import Window

MAX_SCENE_PIXELS = 20_000_000_000
_LUMA = (0.299, 0.587, 0.114)


def is_plain_picture(tiff: Path) -> bool:
    """Whether a TIFF has 8 bits, no colour table and no position. Pillow knows more kinds of those than GDAL does."""
    with open_tiff(tiff) as dataset:
        is_plain = dataset.dtypes[0] == "uint8" and dataset.colorinterp[0] != ColorInterp.palette
        return is_plain and not is_georeferenced(dataset) and not has_side_position(tiff)


def _greys_of_table(dataset: rasterio.DatasetReader, index: int) -> np.ndarray | None:
    """The grey level of each entry in the band's colour table. None if the values are to be used as they are."""
    if dataset.colorinterp[index - 1] != ColorInterp.palette:
        return None
    colours = np.array(list(dataset.colormap(index).values()))[:, :3]
    is_ramp = np.median(np.abs(np.diff(colours, axis=0)).max(1)) in range(1, 8)
    if is_ramp and np.ptp(colours, axis=1).max() > 64:  # false colours, whose brightness need not rise with the values
        return None
    greys = (colours @ _LUMA).round().astype(np.uint8)
    greys[np.arange(len(greys)) == dataset.nodatavals[index - 1]] = 0
    return greys


def _band(
    dataset: rasterio.DatasetReader, index: int, lock: threading.Lock, calibration: Calibration | None = None
) -> Band:
    scale, offset, nodata = dataset.scales[index - 1], dataset.offsets[index - 1], dataset.nodatavals[index - 1]
    greys = _greys_of_table(dataset, index)

    def read(window: Window) -> np.ndarray:
        with lock:  # a GDAL data set belongs to one thread at a time
            values = dataset.read(index, window=((window.top, window.bottom), (window.left, window.right)))
        if greys is not None:
            return greys.take(values, mode="clip")
        return values if (scale, offset) == (1, 0) else np.where(values == nodata, 0, values * scale + offset)

    name = dataset.descriptions[index - 1] or ""
    form = "amplitude" if calibration else stated_form(f"{dataset.units[index - 1]} {name}")
    return Band(read, nodata if greys is None else None, form, calibration, name)


def _bands(dataset: rasterio.DatasetReader) -> list[Band]:
    lock = threading.Lock()
    return [_band(dataset, index, lock) for index in data_bands(dataset)]


def _as_utc(text: str) -> datetime:
    time = datetime.fromisoformat(text)
    return time.astimezone(UTC).replace(tzinfo=None) if time.tzinfo else time


def _times(dataset: rasterio.DatasetReader) -> tuple[datetime, datetime] | None:
    start = dataset.tags().get("ACQUISITION_START_TIME")
    return (_as_utc(start), _as_utc(dataset.tags().get("ACQUISITION_STOP_TIME", start))) if start else None


def _tiff_raster(path: Path, datasets: dict[str, rasterio.DatasetReader]) -> Raster:
    """Of one TIFF, or one for each polarisation, by their names. Side files are looked for beside `path`."""
    first, *others = datasets.values()
    if any(grid_of(other) != grid_of(first) for other in others):
        raise UserError(f"{path}: its polarisations differ in size or position; give each file on its own")
    bands = _bands(first)
    if others:
        named = [(polarisation_of(name), band) for name, dataset in datasets.items() for band in _bands(dataset)]
        bands = [replace(band, name=f"{band.name} {polarisation}".strip()) for polarisation, band in named]
    position = find_position(path, first.width, first.height, first)
    return Raster(first.width, first.height, bands, times=_times(first), **position._asdict())


def _product_raster(path: Path, stack: ExitStack) -> Raster:
    product = read_product(path)
    bands = []
    for name, calibration in product.measurements.items():
        dataset = stack.enter_context(open_tiff(path / name) if path.is_dir() else open_tiff(path, name))
        if (dataset.width, dataset.height) != product.size:
            raise UserError(f"{path}: {name} is not of the size that its annotation gives, {product.size}")
        bands.append(replace(_band(dataset, 1, threading.Lock(), calibration), name=polarisation_of(name) or ""))
    return Raster(*product.size, bands, product.locate, product.times, locate_inland=product.locate_inland)


def _zipped_polarisations(path: Path) -> list[str]:
    """The TIFFs of a zip that holds one product with a file for each polarisation, as HyP3's downloads do."""
    if not zipfile.is_zipfile(path):
        return []
    with zipfile.ZipFile(path) as archive:
        members = {Path(name).name: name for name in archive.namelist() if Path(name).match("[!.]*")}
    if any(Path(name).parent.name == "measurement" for name in members.values()):
        return []
    scenes = group_files([name for name in members if is_tiff(Path(name))])
    products = [names for names in scenes if polarisation_of(names[0])]
    if len(products) > 1:
        raise UserError(f"{path}: holds {len(products)} products; unpack it and give the folder")
    return [members[name] for names in products for name in names]


def _open(path: Path, stack: ExitStack) -> Raster:
    if is_product(path):
        if members := _zipped_polarisations(path):
            return _tiff_raster(path, {Path(name).name: stack.enter_context(open_tiff(path, name)) for name in members})
        return _product_raster(path, stack)
    files = files_of(path)
    if is_tiff(files[0]):
        return _tiff_raster(files[0], {file.name: stack.enter_context(open_tiff(file)) for file in files})
    raster = array_raster(decode_picture(path))
    return replace(raster, **find_position(path, raster.width, raster.height)._asdict())


@contextmanager
def open_raster(path: Path) -> Iterator[Raster]:
    with ExitStack() as stack:
        try:
            raster = _open(path, stack)
            if raster.locate:
                check_pixel_size(raster.locate, raster.width, raster.height)
        except UserError:
            raise
        except (OSError, zipfile.BadZipFile) as error:
            raise UserError(f"{path}: cannot be read: {error}") from error
        except (ValueError, RuntimeError) as error:  # also NumPy's and PROJ's, on control points or a CRS
            raise UserError(f"{path}: its position or time cannot be used: {error}") from error
        if raster.width * raster.height > MAX_SCENE_PIXELS:
            raise UserError(f"{path}: larger than the limit of {MAX_SCENE_PIXELS // 10**9} gigapixels")
        yield raster
