"""One sea, saved in the ways that people save it, gives the same pixels and the same ships."""

import contextlib
import shutil
from pathlib import Path

import cv2
import numpy as np
import pytest
import rasterio
from PIL import Image
from pyproj import CRS

from mmship.errors import UserError
from swintfrm import ShipInferencer
from swintfrm.imagery.inputs import is_scene, list_images, list_inputs
from swintfrm.imagery.opening import open_raster
from swintfrm.imagery.products import group_files
from swintfrm.imagery.reading import as_image, read_image
from swintfrm.imagery.scaling import SceneScaling
from swintfrm.imagery.side_files import read_side_files
from swintfrm.imagery.windows import Window
from swintfrm.imagery.zoom import zoom_of
from swintfrm.plugin.detect_job import DetectJob
from swintfrm.search.options import SceneOptions

pytestmark = pytest.mark.filterwarnings("ignore::rasterio.errors.NotGeoreferencedWarning", "error::RuntimeWarning")

SIDE = 224
UTM = dict(crs="EPSG:32611", transform=rasterio.Affine(10, 0, 300_000, 0, -10, 3_550_000))
CENTRES = [(40, 35), (110, 45), (185, 40), (45, 180), (115, 170), (180, 185)]
WORLD_FILE = "10\n0\n0\n-10\n300005\n3549995\n"
HYP3 = "S1A_IW_20240101T000000_DVP_RTC10_G_gpuned_0000"


def simulate(seed, centres=CENTRES, looks=4.4):
    """Calibrated amplitude, with the sea at -21 dB."""
    rng, gain = np.random.default_rng(seed), np.ones((SIDE, SIDE), np.float32)
    for centre in centres:
        cv2.ellipse(gain, (centre, (18, 4), 40 * centre[0]), 16, -1)
    return np.float32(0.09 * cv2.GaussianBlur(gain, (0, 0), 0.7) * np.sqrt(rng.gamma(looks, 1 / looks, gain.shape)))


VV, VH = simulate(0), simulate(1, CENTRES[:5]) / 2
DB = 20 * np.log10(VV)
GREY = np.uint8((VV / 0.09 * 25).round().clip(1, 255))
ANGLE = np.float32(np.tile(np.linspace(38, 38.2, SIDE), (SIDE, 1)))
MASK = np.float32(ANGLE > 38.1)
HEIGHT = np.float32(
    cv2.resize(np.random.default_rng(2).uniform(0, 500, (5, 5)), VV.shape, interpolation=cv2.INTER_CUBIC)
)
PHASE = np.float32(np.random.default_rng(3).uniform(-np.pi, np.pi, VV.shape))


def write(path, *bands, names=None, colours=None, place=UTM, **profile):
    Path(path).parent.mkdir(parents=True, exist_ok=True)
    size = bands[0].shape[::-1]
    with rasterio.open(path, "w", "GTiff", *size, len(bands), dtype=bands[0].dtype, **place | profile) as dataset:
        dataset.write(np.stack(bands))
        if names:
            dataset.descriptions = names
        if colours:
            dataset.write_colormap(1, colours)
    return Path(path)


def read(path, form=None):
    """The scaling, and the pixels of each picture that is searched."""
    with open_raster(Path(path)) as raster:
        scaling = SceneScaling(raster, form)
        return scaling, [scaling.grey(Window(0, 0, raster.width, raster.height), view) for view in scaling.views]


def assert_shows(path, *amplitudes, note=""):
    scaling, views = read(path)
    assert scaling.doubt is None and note in scaling.describe() and len(views) == len(amplitudes)
    for view, amplitude in zip(views, amplitudes, strict=True):
        expected = (25 * amplitude / np.median(amplitude[amplitude > 0])).clip(0, 255)
        assert np.mean(np.abs(view - expected) > 1.5 + 0.06 * expected) < 0.001


@pytest.fixture(scope="module")
def count():
    inferencer = ShipInferencer()
    return lambda path, **options: [len(x["bboxes"]) for x in inferencer(path, land="none", **options)["predictions"]]


FORMS = {
    "dB x 10": np.int16((10 * DB).round()),
    "dB x 100": np.int16((100 * DB).round()),
    "dB x 100, with an offset": np.uint16(100 * (DB + 50)),
    "dB,": np.float16(DB),
    "dB, with the sea at 0": DB + 21,
    "intensity": np.uint16((60_000 * VV**2).clip(max=65_535)),
    "amplitude": np.uint16((200 * VV).round()),
}


@pytest.mark.parametrize("form", FORMS)
def test_forms_of_values(form):
    assert_shows(write("a.tif", FORMS[form]), VV, note=f"read as {form.split(',')[0]},")


@pytest.mark.parametrize("looks", [1, 2, 4.4])
def test_a_constant_factor_changes_nothing(looks):
    amplitude = simulate(4, looks=looks)
    for factor in (1e-7, 0.01, 0.1, 10, 1e6):
        for form, values in (("amplitude", amplitude), ("intensity", amplitude**2)):
            assert f"read as {form}" in read(write("a.tif", values * np.float32(factor)))[0].describe()


def test_los_angeles_in_other_forms_gives_the_same_pixels(data):
    with rasterio.open(data / "scenes/los_angeles_db.tif") as dataset:
        db, place = dataset.read(1), dict(crs=dataset.crs, transform=dataset.transform)
    power = np.where(db == 0, 0, 10 ** (db / 10))
    (expected,) = read(data / "scenes/los_angeles_db.tif")[1]
    for values in (
        np.int16((10 * db).round()),
        np.int16(np.where(db == 0, -32767, 100 * db)),
        np.uint16((1e4 * power).round().clip(max=65_535)),
        np.float32(0.1 * power**0.5),
        np.float32(np.where(db == 0, -50, db)),
    ):
        (view,) = read(write("a.tif", values, place=place))[1]
        assert np.mean(np.abs(np.int16(view) - expected) > 3) < 0.01


def test_real_scenes_and_chips_keep_their_forms(data):
    for name, form in {
        "los_angeles_db": "dB",
        "north_sea_uint16": "amplitude",
        "india_gcps_uint16": "amplitude",
    }.items():
        with open_raster(data / f"scenes/{name}.tif") as raster:
            scaling = SceneScaling(raster)
        assert scaling.doubt is None and f"read as {form}," in scaling.describe()
    for chip in sorted((data / "opensarship/chips").iterdir())[::2]:
        with open_raster(chip) as raster:
            scaling = SceneScaling(raster)
        assert scaling.doubt is None and "intensity" in scaling.describe() and len(scaling.bands) == len(raster.bands)


@pytest.mark.parametrize(
    "values, fill",
    [
        (VV**2, -9999),
        (VV**2, 9999),
        (DB, -50),
        (np.float64(DB), np.finfo(float).min),
        (FORMS["dB x 100"], -32767),
        (FORMS["amplitude"], 1),
        (FORMS["intensity"], 65535),  # which the ships reach too
        (GREY, 255),
    ],
)
def test_an_undeclared_border_is_no_data(values, fill):
    border = ((150, 1), (90, 0))
    assert_shows(write("a.tif", np.pad(values, border, constant_values=fill)), np.pad(VV, border))


@pytest.mark.parametrize("values", [DB, VV**2, FORMS["dB x 100"]])
def test_fill_in_single_pixels(values):
    holes = PHASE > 2.5
    assert_shows(write("a.tif", np.where(holes, -9999, values)), np.where(holes, 0, VV))


def test_a_sea_clipped_to_a_floor_is_not_fill():
    (view,) = read(write("a.tif", DB.clip(-19)))[1]
    assert 20 < view.min() == np.median(view) < 26


def test_saturated_land_is_not_fill():
    picture = np.vstack([np.uint8((13 * np.uint16(GREY) + 20).clip(max=255)), GREY])
    picture[0] = 255
    np.testing.assert_array_equal(read_image(write("a.tif", picture)), picture)


def test_a_swath_between_the_samples_gives_its_form():
    values = np.full((1000, 2400), -9999, np.int16)
    values[150:374, 100:324] = FORMS["dB x 100"]
    with open_raster(write("a.tif", values)) as raster:
        assert "dB x 100, sea at -21" in SceneScaling(raster).describe()


@pytest.mark.parametrize("place", [UTM, {}])
def test_pictures_at_16_bits_or_with_a_colour_table(place):
    order = np.random.default_rng(0).permutation(256)
    shuffled = {int(order[grey]): (grey, grey, grey) for grey in range(256)}
    rainbow = dict(enumerate(map(tuple, cv2.applyColorMap(np.uint8([range(256)]), cv2.COLORMAP_JET)[0].tolist())))
    for path in (
        write("deep.tif", np.uint16(GREY) * 257, place=place),
        write("table.tif", np.uint8(order[GREY]), colours=shuffled, place=place),
        write("rainbow.tif", GREY, colours=rainbow, place=place),
    ):
        assert read(path)[0].describe() == "an 8-bit picture, used as it is"
        np.testing.assert_array_equal(read_image(path), GREY)


@pytest.mark.parametrize(
    "bands, names, shown",
    [
        ([VH, VH**2, VV, VV**2], None, [VH, VV]),
        ([VV**2, DB], None, [VV]),
        ([VH**2, DB], None, [VH, VV]),
        ([ANGLE, MASK, 0 * VV, np.nan * VV, HEIGHT, DB], None, [VV]),
        ([PHASE, VV], None, [VV]),
        ([VV, VH, VV / VH], None, [VV, VH]),
        ([VV / VH, VH, VH**2, VV], ["VV/VH", "Amplitude_VH", "Intensity_VH", "Amplitude_VV"], [VH, VV]),
        ([np.int16(900 * VV * part(PHASE)) for part in (np.cos, np.sin)], None, [VV]),
        (
            [band * part(PHASE) for band in (VV, VH) for part in (np.cos, np.sin)],
            ["i_VV", "q_VV", "i_VH", "q_VH"],
            [VV, VH],
        ),
    ],
)
def test_bands_are_chosen_by_meaning(bands, names, shown):
    assert_shows(write("a.tif", *bands, names=names), *shown)


def test_a_ship_in_the_third_band_alone_is_found(count):
    assert count(write("a.tif", VH, VH**2, VV, VV**2)) == [6]


@pytest.mark.parametrize(
    "values, cause",
    [
        (ANGLE, "no speckle"),
        (HEIGHT, "no speckle"),
        (np.uint8(MASK), "no speckle"),
        (0 * VV - 34, "no speckle"),
        (np.nan * VV, "no data"),
        (VV * np.cos(PHASE), "complex"),
    ],
)
def test_what_is_no_sea_is_refused_but_can_be_trained_on(count, values, cause):
    with pytest.raises(UserError, match=f"a.tif: .*{cause}"):
        count(write("a.tif", values))
    assert read_image(Path("a.tif")).shape == values.shape


def test_an_image_or_array_without_a_position_is_checked_too(count):
    for source in (write("a.tif", HEIGHT, place={}), HEIGHT):
        with pytest.raises(UserError, match="no speckle"):
            count(source)
    with pytest.raises(UserError, match="negative"):
        count(DB, values="amplitude")
    assert count(simulate(5, [])) == count(ANGLE, values="amplitude") == [0]


@pytest.mark.parametrize("dtype", ["int8", "uint16", "int32", "float16", "float32", "float64"])
def test_any_array_gives_grey_pixels_or_a_clear_error(dtype):
    rng = np.random.default_rng(0)
    limits = np.finfo(dtype) if "float" in dtype else np.iinfo(dtype)
    oddities = [0, 1, limits.min, limits.max, *([np.nan, np.inf] if "float" in dtype else [])]
    for _ in range(25):
        shape = rng.choice([1, 2, 9, 17, 70], 2)
        values = (rng.gamma(rng.choice([1, 50]), size=shape) - rng.choice([0, 30]) * (limits.min < 0)).astype(dtype)
        values[rng.random(shape) < rng.choice([0.01, 0.5, 1])] = oddities[rng.integers(len(oddities))]
        assert as_image(values).shape == values.shape
        with contextlib.suppress(UserError):
            assert as_image(values, strict_name="array").dtype == np.uint8


def write_hyp3(folder, name=HYP3):
    for suffix, values in {"VV": VV**2, "VH": VH**2, "dem": HEIGHT, "inc_map": ANGLE, "ls_map": MASK}.items():
        write(f"{folder}/{name}_{suffix}.tif", values)
    Image.fromarray(GREY).save(f"{folder}/{name}.png")


def test_a_product_gives_each_ship_once(mmship):
    write_hyp3("product")
    shutil.make_archive(HYP3, "zip", ".", "product")
    for inputs in (["product"], [f"{HYP3}.zip"], sorted(Path("product").iterdir())):
        assert mmship("detect", *inputs, "--land", "none").out.count(",ship,") == 6


def test_products_in_a_searched_folder():
    write_hyp3("all/one")
    for name in ("a", "b"):
        write_hyp3("all/flat", name)
    for name in ("VV_dB", "VH_dB", "bathymetry", "owiMask", "owiWindSpeed", "preview/small"):
        write(f"all/xview/{name}.tif", DB)
    write("all/grd/measurement/iw-vv.tiff", VV)
    Path("all/grd/manifest.safe").touch()
    write("all/apart/a_VV.tif", VV)
    write("all/apart/a_VH.tif", VH[:100])
    listed = [
        "apart/a_VV.tif",
        "apart/a_VH.tif",
        "flat/a_VV.tif+a_VH.tif",
        "flat/b_VV.tif+b_VH.tif",
        "grd",
        "one",
        "xview",
    ]
    assert sorted(list_images("all")) == sorted(f"all/{name}" for name in listed)
    assert list_images("all/one/") == ["all/one/"] and is_scene(Path("all/one"))
    for scene in ("all/one", *list_inputs(["all/flat/b_VV.tif+b_VH.tif"])):
        assert_shows(scene, VV, VH)
    assert list_inputs(["all/flat/a_VH.tif"]) == ["all/flat/a_VH.tif"]


@pytest.mark.parametrize(
    "scenes, companions",
    [
        ([["O_v1.0_VV.tif", "O_v1.0_VH.tif"]], ["O_v1.0_mask.tif", "O_v1.0_BROWSE.png", "O_v1.0_VV_mask.tif"]),
        ([["N35_sl_HH_F02.tif", "N35_sl_HV_F02.tif"]], ["N35_linci_F02.tif", "N35_date_F02.tif"]),
        ([["s1a-vv-1-001.tiff", "s1a-vh-1-002.tiff"]], ["quick-look.png"]),
        ([["imagery_HH.TIF"]], ["BrowseImage.tif", "land_mask.tif"]),
        ([["area1_VV.tif"], ["port_VV.tif"], ["port_2.tif"], ["wind_farm.tif"], ["harbour.jpg"]], []),
        ([["a_VV_noise_removed.tif", "a_VH_noise_removed.tif"]], []),
        ([["a_dem.tif"], ["chip_vh.png"], ["chip_vv.png"]], []),
    ],
)
def test_file_names(scenes, companions):
    assert group_files([name for scene in scenes for name in scene] + companions) == sorted(scenes)


def corner_of(path):
    with open_raster(Path(path)) as raster:
        return raster.locate(np.zeros((1, 2)))[0].tolist() if raster.locate else raster.note


@pytest.mark.parametrize(
    "image, side_files",
    [
        ("a.tif", {"a.tfw": WORLD_FILE, "a.prj": CRS(32611).to_wkt("WKT1_ESRI")}),
        ("a.tif", {"a.TFW": "\ufeff" + WORLD_FILE.replace("\n", ",0\r\n"), "a.prj": "EPSG:32611\n"}),
        ("a.png", {"a.pgw": WORLD_FILE, "a.png.aux.xml": f"<PAMDataset><SRS>{CRS(32611).to_wkt()}</SRS></PAMDataset>"}),
        ("a.png", {"a.png.aux.xml": "<P><SRS>EPSG:32611</SRS><GeoTransform>3e5,10,0,355e4,0,-10</GeoTransform></P>"}),
    ],
)
def test_a_position_from_side_files(image, side_files):
    Image.fromarray(GREY).save(image)
    job = DetectJob("shipnet-n_ssdd", None, None, None, SceneOptions(), False)
    key = job.key(image)
    for name, text in side_files.items():
        Path(name).write_text(text, "utf-8")
    assert is_scene(Path(image)) and job.key(image) != key
    assert corner_of(image) == pytest.approx(corner_of(write("b.tif", GREY)), abs=1e-7)


def test_a_world_file_without_a_coordinate_system_is_named(mmship):
    write("a.tif", VV, place={})
    Path("a.tfw").write_text(WORLD_FILE)
    assert "a.tfw lacks a coordinate system" in mmship("detect", "a.tif", "--out", "a.geojson", status=2).err
    Path("a.tfw").write_text("0.0001 0 0 -0.0001 -40.00005 30.00005")
    assert corner_of("a.tif") == pytest.approx([-40.0001, 30.0001])


def test_a_side_file_cannot_name_another_file():
    write("a.tif", VV, place={})
    Path("a.tfw").write_text(WORLD_FILE)
    Path("other.prj").write_text(CRS(32611).to_wkt())
    with_grid = CRS(32611).to_wkt("WKT1_ESRI")[:-1] + ',EXTENSION["PROJ4","+proj=utm +zone=11 +nadgrids=./grid.tif"]]'
    for text in ("other.prj", "+init=./other.prj:1", with_grid):
        Path("a.prj").write_text(text)
        assert "a.prj must hold" in corner_of("a.tif")


def test_damaged_side_files_give_a_position_or_a_reason():
    rng = np.random.default_rng(0)
    texts = {"a.tfw": WORLD_FILE, "a.tif.aux.xml": "<P><GeoTransform>3e5,10,0,355e4,0,-10</GeoTransform></P>"}
    for name, text in list(texts.items()) * 100:
        damaged = bytearray(text.encode())
        damaged[rng.integers(len(damaged))] = rng.integers(256)
        Path(name).write_bytes(damaged)
        found = read_side_files(Path("a.tif"))
        assert name in found.problem or len(found.transform) == 6
        Path(name).unlink()


def test_a_local_coordinate_system_gives_pixel_boxes_and_a_note(mmship):
    path = write("a.tif", DB, crs='LOCAL_CS["harbour",UNIT["metre",1]]')
    printed = mmship("detect", path)
    assert "local" in printed.err and printed.out.count(",ship") == 6 and "lon" not in printed.out
    with open_raster(path) as raster:
        assert zoom_of(raster) == pytest.approx([1.5, 1.5], abs=0.01)


def test_impossible_positions_are_refused_and_the_batch_goes_on(mmship):
    places = {
        "metres_as_degrees": dict(UTM, crs="EPSG:4326"),
        "degrees_as_metres": dict(UTM, transform=rasterio.Affine(1e-4, 0, -118, 0, -1e-4, 33)),
        "outside": dict(UTM, transform=rasterio.Affine(10, 0, 4e8, 0, -10, 3e9)),
        "round_the_globe": dict(UTM, transform=rasterio.Affine(10, 0, 3e5, 0, -10, 3.55e7)),
        "half_the_world": dict(crs="EPSG:4326", transform=rasterio.Affine(0.5, 0, 0, 0, -0.5, 60)),
    }
    paths = [write(f"{name}.tif", VV, place=place) for name, place in places.items()]
    printed = mmship("detect", *paths, write("good.tif", VV), "--land", "none", status=2)
    assert all(f"{path}: its position" in printed.err for path in paths) and printed.out.count("good.tif") == 6
