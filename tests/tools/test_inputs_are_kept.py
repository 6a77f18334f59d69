"""No command or Python call destroys a file that the user gave it."""

import json
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import numpy as np
import pyogrio
import pytest
import rasterio
import shapely
from PIL import Image

from empvit.tracking.site import Site
from mmship.catalogue import installed_configs, shipped_models
from mmship.errors import UserError
from swintfrm import ShipInferencer
from swintfrm.data.simulate import simulate_scene

PLACE = dict(crs="EPSG:32624", transform=rasterio.Affine(10, 0, 380_000, 0, -10, 3_400_000))
ISLAND = shapely.box(10, 10, 11, 11)


def contents():
    return {path: path.read_bytes() for path in Path().rglob("*") if path.is_file()}


def add_layer(path, name):
    shapes = shapely.to_wkb([ISLAND])
    pyogrio.raw.write(path, shapes, [np.array([7])], ["x"], layer=name, geometry_type="Polygon", crs="EPSG:4326")


@pytest.fixture
def files(ship_set):
    image = simulate_scene()[0]
    with rasterio.open("scene.tif", "w", "GTiff", 768, 512, 1, dtype="uint8", **PLACE) as scene:
        scene.write(image, 1)
    for name in ("a.png", "a.ships.png"):
        Image.fromarray(image).save(name)
    Path("land.geojson").write_text(shapely.to_geojson(ISLAND))
    Path("boats/dinghy/one").mkdir(parents=True)
    for name in ("scan.csv", "boats/dinghy/one/view.csv"):
        Path(name).write_text("x_m,y_m\n" + "".join(f"5,{y / 20}\n" for y in range(40)))
    for name in ("site.json", "boats/site.json"):
        Site().save(Path(name))
    shutil.copytree(ship_set, "set")
    shutil.copyfile(shipped_models()["shipnet-n_ssdd"], "mine.safetensors")
    Path("mine.py").write_text(f"_base_ = {str(installed_configs()['shipnet-n_ssdd'])!r}  # my note\n")
    Path("symbolic.csv").symlink_to("scan.csv")
    Path("hard.csv").hardlink_to("scan.csv")
    Path("here").symlink_to(".")


@pytest.mark.parametrize(
    "command",
    [
        "scans scan.csv --learn-site scan.csv",
        "scans scan.csv --out boats/../scan.csv",
        "scans scan.csv --out here/scan.csv",
        "scans scan.csv --out symbolic.csv",
        "scans symbolic.csv --out scan.csv",
        "scans scan.csv --out hard.csv",
        "scans scan.csv --site site.json --out site.json",
        "scans scan.csv --site site.json --learn-site site.json",
        "scans scan.csv --out new.json --learn-site here/new.json",
        "classify scan.csv --model empvit-base_simulated --site site.json --out site.json",
        "classify boats --model empvit-base_simulated --out boats/dinghy/one/view.csv",
        "classify boats/dinghy/one --model empvit-base_simulated --out boats/site.json",
        "detect scene.tif --land land.geojson --out land.geojson",
        "detect a.png a.ships.png --show-dir .",
        "features a.png --out a.png",
        "features a.png --model mine.safetensors --out mine.safetensors",
        "check set --out set/03.png",
        "test mine.safetensors --data set --out mine.safetensors",
        "test shipnet-n_ssdd --data set --out set/03.xml",
        "test empvit-base_simulated --data boats --out boats/site.json",
        "test mine.py mine.safetensors --data set --out mine.py",
    ],
)
def test_an_output_that_is_an_input_is_refused_before_any_work(files, mmship, command):
    before = contents()
    printed = mmship(*command.split(), status=2)
    assert "overwrit" in printed.err and not printed.out
    assert contents() == before


def test_the_python_call_refuses_too(files):
    Path("vis").symlink_to(".")
    before = contents()
    with pytest.raises(UserError, match="is an input"):
        ShipInferencer()(["a.png", "a.ships.png"], out_dir=".")
    assert contents() == before


def test_an_earlier_result_among_the_inputs_folder_is_replaced(files, mmship):
    Path("set/scores.json").write_text("{}")
    mmship("test", "shipnet-n_ssdd", "--data", "set", "--out", "set/scores.json")
    assert "ap50" in json.loads(Path("set/scores.json").read_text())


def test_a_config_in_the_work_directory_stays_as_it_was_written(files, mmship, quick):
    before = Path("mine.py").read_text()
    mmship("train", "mine.py", "--data", "set", "--work-dir", ".", *quick)
    assert Path("mine.py").read_text() == before


def test_a_geopackage_keeps_its_other_layers_and_edits_that_are_still_open(files, mmship):
    add_layer("project.gpkg", "aoi")
    Path("link.gpkg").symlink_to("project.gpkg")
    with closing(sqlite3.connect("project.gpkg", autocommit=True)) as editor:
        editor.executescript("PRAGMA journal_mode=WAL; CREATE TABLE notes (text); INSERT INTO notes VALUES ('mine')")
        for out in ("project.gpkg", "link.gpkg"):
            mmship("detect", "scene.tif", "--land", "none", "--out", out, "--out", "ships.json")
        assert editor.execute("SELECT text FROM notes").fetchall() == [("mine",)]
    assert pyogrio.raw.read("project.gpkg", layer="aoi")[3][0].tolist() == [7]
    assert pyogrio.read_info("project.gpkg", layer="ships")["features"] == len(
        json.loads(Path("ships.json").read_text())
    )
    assert Path("link.gpkg").is_symlink()


def test_a_geopackage_keeps_its_raster(files, mmship):
    with rasterio.open("project.gpkg", "w", "GPKG", 64, 64, 1, dtype="uint8", **PLACE) as chart:
        chart.write(np.full((64, 64), 9, np.uint8), 1)
    mmship("detect", "scene.tif", "--land", "none", "--out", "project.gpkg")
    assert pyogrio.read_info("project.gpkg", layer="ships")["features"]
    with rasterio.open("project.gpkg") as chart:
        assert (chart.read(1) == 9).all()


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda path: add_layer(path, "Ships"), "Rename that layer"),
        (lambda path: path.write_text("notes"), "cannot be read"),
    ],
)
def test_a_geopackage_that_cannot_take_the_layer_is_left_alone(files, mmship, make, message):
    make(Path("project.gpkg"))
    before = contents()
    assert message in mmship("detect", "scene.tif", "--out", "project.gpkg", status=2).err
    assert contents() == before
