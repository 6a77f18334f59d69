"""Opens TIFF files with GDAL, and lets it open nothing else."""

import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import rasterio
from rasterio.enums import ColorInterp
from rasterio.errors import NotGeoreferencedWarning, RasterioError

from mmship.errors import UserError

warnings.filterwarnings("ignore", category=NotGeoreferencedWarning)


@contextmanager
def open_tiff(path: Path, member: str = "") -> Iterator[rasterio.DatasetReader]:
    """A file, or a `member` of a zip. No VRT and no side file is read: they can name any file or URL."""
    name = f"/vsizip/{{{path.resolve()}}}/{member}" if member else path.resolve()
    try:
        with (
            rasterio.Env(GDAL_DISABLE_READDIR_ON_OPEN="EMPTY_DIR", GDAL_PAM_ENABLED=False, GDAL_CACHEMAX=160 << 20),
            rasterio.open(name, driver="GTiff") as dataset,
        ):
            if "complex" in dataset.dtypes[0]:
                raise UserError(f"{path}: holds complex (SLC) data; use a detected product such as GRD")
            yield dataset
    except RasterioError as error:
        raise UserError(f"{path}: cannot read this TIFF: {error.__cause__ or error}") from error


def is_georeferenced(dataset: rasterio.DatasetReader) -> bool:
    return bool(dataset.gcps[1] or (dataset.crs and not dataset.transform.is_identity))


def grid_of(dataset: rasterio.DatasetReader) -> object:
    """Equal for files whose pixels coincide."""
    return dataset.shape, [f"{number:.9g}" for number in dataset.transform]


def data_bands(dataset: rasterio.DatasetReader) -> list[int]:
    return [band for band, kind in zip(dataset.indexes, dataset.colorinterp, strict=True) if kind != ColorInterp.alpha]
