"""Training and `mmship test CONFIG MODEL` see the pixels that `mmship detect` sees."""

import json
import shutil
from pathlib import Path

import numpy as np
import pytest
import rasterio
from mmengine import DefaultScope
from PIL import Image

from swintfrm import ShipInferencer
from swintfrm.data.dataset import ShipDataset
from swintfrm.imagery.opening import open_raster
from swintfrm.imagery.reading import read_image
from swintfrm.search.options import SceneOptions
from swintfrm.search.scene import Scene


def decibels(grey):
    return 20 * np.log10(grey / 250)


FORMS = {
    "uint8": (np.uint8, 1),
    "uint16 numbers": (lambda grey: np.uint16(4 * grey), 1),
    "int32 numbers": (lambda grey: np.int32(4 * grey), 1),
    "float32 amplitude": (lambda grey: np.float32(grey / 263), 1),
    "float32 intensity": (lambda grey: np.float32(grey / 263) ** 2, 1),
    "float64 dB": (lambda grey: decibels(grey) - 0.1, 1),
    "int16 dB x 10": (lambda grey: np.int16(10 * decibels(grey) - 3), 1),
    "int16 dB with a scale": (lambda grey: np.int16(100 * decibels(grey) - 10), 0.01),
}


def rewrite(ship_set, folder, form, metres, count=20):
    """The set as TIFFs, with pixels of this size in the open Atlantic, or without a position."""
    convert, scale = FORMS[form]
    place = (
        dict(crs="EPSG:32624", transform=rasterio.Affine(metres, 0, 380_000, 0, -metres, 3_400_000)) if metres else {}
    )
    Path(folder).mkdir()
    for path in sorted(ship_set.glob("*.png"))[:count]:
        values = convert(np.asarray(Image.open(path), float).clip(1))
        with rasterio.open(f"{folder}/{path.stem}.tif", "w", "GTiff", 256, 160, 1, dtype=values.dtype, **place) as tiff:
            tiff.write(values, 1)
            tiff.scales = [scale]
        shutil.copy(path.with_suffix(".xml"), folder)


@pytest.mark.parametrize("metres", [None, 2, 5, 20])
@pytest.mark.parametrize("form", FORMS)
def test_the_data_set_gives_the_pixels_that_detect_searches(ship_set, form, metres):
    rewrite(ship_set, "set", form, metres, count=3)
    loading = dict(type="LoadImageFromFile", color_type="grayscale")
    with DefaultScope.overwrite_default_scope("mmdet"):
        sample = ShipDataset("train", data_root="set", pipeline=[loading])[0]
    path = Path(sample["img_path"])
    with open_raster(path) as raster:
        scene = Scene(raster, SceneOptions(land="none"))
        (look,) = scene.looks()
        placement, searched = scene.tile(look)
    np.testing.assert_array_equal(sample["img"], searched)
    original = np.asarray(Image.open(ship_set / f"{path.stem}.png"))
    assert np.corrcoef(read_image(path).ravel(), original.ravel())[0, 1] > 0.98
    # The labels follow the zoom: back in the file's pixels, they lie on the ships.
    for left, top, right, bottom in placement.to_scene(np.array([x["bbox"] for x in sample["instances"]])):
        assert original[round(top) : round(bottom), round(left) : round(right)].max() > 200


@pytest.mark.parametrize("metres", [None, 2])
def test_both_ways_of_testing_give_one_score(mmship, ship_set, metres):
    rewrite(ship_set, "set", "int16 dB with a scale", metres)
    for name, arguments in (("model", []), ("config", ["shipnet-n_ssdd"])):
        mmship("test", "shipnet-n_ssdd", *arguments, "--data", "set", "--out", f"{name}.json", "--runtime", "onnx")
    model, config = (json.loads(Path(f"{name}.json").read_text()) for name in ("model", "config"))
    assert model["ap50"] > 0.9 and config["ap50_95"] == pytest.approx(model["ap50_95"], abs=0.01)


def test_both_ways_of_testing_leave_out_what_is_too_long_for_a_ship(mmship, ship_set):
    rewrite(ship_set, "set", "int16 dB with a scale", 13)
    for name, arguments in (("model", []), ("config", ["shipnet-n_ssdd"])):
        mmship("test", "shipnet-n_ssdd", *arguments, "--data", "set", "--out", f"{name}.json", "--runtime", "onnx")
    model, config = (json.loads(Path(f"{name}.json").read_text()) for name in ("model", "config"))
    assert 0 < model["ap50"] < 0.9 and config["ap50"] == pytest.approx(model["ap50"], abs=0.01)


def test_an_array_gives_what_its_file_gives(ship_set):
    rewrite(ship_set, "set", "float32 intensity", None, count=1)
    with rasterio.open("set/00.tif") as tiff:
        from_file, from_array = ShipInferencer()(["set/00.tif", tiff.read(1)])["predictions"]
    assert from_file == from_array and from_file["bboxes"]
