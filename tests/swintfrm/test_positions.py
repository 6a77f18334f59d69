"""Where ships are put: at sea level, and on any water."""

import re
import shutil
from pathlib import Path

import numpy as np
import pyogrio
import pytest
import rasterio
import shapely
from defusedxml import ElementTree
from pyproj import Geod, Transformer
from scipy.interpolate import CubicHermiteSpline
from scipy.optimize import fsolve

from mmship.errors import UserError
from swintfrm import ShipInferencer
from swintfrm.data.degrade import speckle
from swintfrm.imagery.geoid import sea_height
from swintfrm.imagery.sentinel1 import read_product

MICHIGAN = dict(crs="EPSG:32616", transform=rasterio.Affine(10, 0, 500_000, 0, -10, 4_760_000))  # the lake's middle
SHIPS = [(60, 120), (150, 135), (230, 125)]


@pytest.fixture(scope="module")
def ships():
    return ShipInferencer()


def found_in(ships, amplitude, **options):
    with rasterio.open("a.tif", "w", "GTiff", *amplitude.shape[::-1], 1, dtype="float32", **MICHIGAN) as dataset:
        dataset.write(amplitude.astype(np.float32), 1)
    return np.reshape(ships("a.tif", **options)["predictions"][0]["bboxes"], (-1, 4))


def simulated_waterway(width, land_level=4):
    """Three ships in a strip of water between patchy fields."""
    rng = np.random.default_rng(0)
    amplitude = land_level * np.exp(0.4 * rng.normal(size=(16, 18))).repeat(16, 0).repeat(16, 1)
    amplitude[max(128 - width // 2, 0) : 128 + width // 2] = 1
    for x, y in SHIPS:
        amplitude[y - 2 : y + 2, x - 8 : x + 8] = 16
    return 0.08 * amplitude * speckle(amplitude.shape, 4, 0.6, rng)


def count_near_ships(boxes):
    centres = (boxes[:, :2] + boxes[:, 2:]) / 2
    return sum(bool((np.abs(centres - ship).max(1) < 5).any()) for ship in SHIPS)


@pytest.mark.parametrize("width", [256, 120, 44], ids=["lake", "small lake", "river"])
def test_ships_on_inland_water_are_kept(ships, width):
    boxes = found_in(ships, simulated_waterway(width))
    assert count_near_ships(boxes) == len(boxes) == 3


def test_bright_things_among_fields_are_left_out(ships):
    fields = simulated_waterway(0, land_level=1)
    assert count_near_ships(found_in(ships, fields, land="none")) > 0
    assert len(found_in(ships, fields)) == 0


def test_real_land_holds_no_ships(ships, data):
    for chip in (data / "land").glob("*.tif*"):
        with rasterio.open(chip) as dataset:
            assert len(found_in(ships, dataset.read(1))) == 0


@pytest.mark.parametrize(
    ("layers", "choice", "count"),
    [(["aoi", "Land_polygons"], None, 2), (["aoi", "shore"], "shore", 2), (["aoi", "shore"], None, None)],
)
def test_the_land_layer_is_chosen_by_name_or_asked_for(ships, layers, choice, count):
    for name, right in zip(layers, (288, 100), strict=True):
        shape = shapely.box(500_000, 4_757_000, 500_000 + 10 * right, 4_760_000).wkb
        pyogrio.raw.write(
            "project.gpkg", np.array([shape], object), [], [], layer=name, crs=MICHIGAN["crs"], geometry_type="Polygon"
        )
    if count:
        assert len(found_in(ships, simulated_waterway(256), land="project.gpkg", land_layer=choice)) == count
    else:
        with pytest.raises(UserError, match="has the layers aoi, shore; name the land's with --land-layer"):
            found_in(ships, simulated_waterway(256), land="project.gpkg")


def test_the_geoid_has_its_published_heights():
    """NIMA's test points for EGM96, and both sides of the antimeridian."""
    lon, lat = np.array([(269.779155 - 360, 38.628155), (305.021114 - 360, -14.621217), (102.448729, 46.874319)]).T
    assert sea_height(lon, lat) == pytest.approx([-31.6, -3.0, -43.6], abs=0.7)
    assert np.ptp(sea_height(np.array([179.99, -179.99]), np.zeros(2))) < 0.2


def grid_afloat(annotation, height=None):
    """Solves the range and Doppler equations for each grid point, from its own time and slant range."""

    def seconds(element, tag):
        return (np.datetime64(element.findtext(tag)) - start) / np.timedelta64(1, "s")

    def vectors(name):
        return [[float(orbit.findtext(f"{name}/{axis}")) for axis in "xyz"] for orbit in orbits]

    def misfit(lon_lat, time, distance):
        look = earth.transform(*lon_lat, height or sea_height(*lon_lat[:, None])[0]) - path(time)
        return [np.linalg.norm(look) - distance, look @ path(time, 1) / 7500]

    orbits, earth = list(annotation.iter("orbit")), Transformer.from_crs(4979, 4978, always_xy=True)
    start = np.datetime64(orbits[0].findtext("time"))
    path = CubicHermiteSpline([seconds(x, "time") for x in orbits], vectors("position"), vectors("velocity"))
    for point in list(annotation.iter("geolocationGridPoint"))[::4]:
        pixel, line, lon, lat, echo = (
            float(point.findtext(tag)) for tag in ("pixel", "line", "longitude", "latitude", "slantRangeTime")
        )
        afloat = fsolve(misfit, (lon, lat), (seconds(point, "azimuthTime"), echo * 299_792_458 / 2))
        yield pixel + 0.5, line + 0.5, lon, lat, *afloat


def copy_of_product(folder):
    """Gives its annotation."""
    shutil.copytree(folder / "annotation", "product/annotation", copy_function=shutil.copyfile)
    annotation = next(Path("product/annotation").glob("*.xml"))
    Path("product/measurement").mkdir()
    Path(f"product/measurement/{annotation.stem}.tiff").touch()
    return annotation


def widest_gap(first, second):
    return Geod(ellps="WGS84").inv(*first.T, *second.T)[2].max()


@pytest.mark.parametrize(("name", "least_shift"), [("S1A_EW_*", 500), ("S1A_IW_*", 60)], ids=["hills", "geoid"])
def test_a_real_products_ships_are_put_at_sea_level(data, name, least_shift):
    annotation = copy_of_product(next((data / "scenes").glob(name)))
    product = read_product(Path("product"))
    pixels, on_terrain, afloat = np.hsplit(np.array(list(grid_afloat(ElementTree.parse(annotation)))), 3)
    assert widest_gap(product.locate(pixels), afloat) < 25
    assert widest_gap(product.locate(pixels), on_terrain) > least_shift
    assert all(product.measurements.values())  # each has its calibration, under short names too


def test_ships_on_a_lake_are_put_at_its_height(data):
    annotation = copy_of_product(next((data / "scenes").glob("S1A_IW_*")))
    annotation.write_text(re.sub("<height>.*</height>", "<height>1134</height>", annotation.read_text()))
    pixels, _, afloat = np.hsplit(np.array(list(grid_afloat(ElementTree.parse(annotation), 1134))), 3)
    assert widest_gap(read_product(Path("product")).locate_inland(pixels), afloat) < 5
