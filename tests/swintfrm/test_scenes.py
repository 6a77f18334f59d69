import csv
import json
import os
import re
import shutil
import subprocess
import sys
import threading
import time
from pathlib import Path

import numpy as np
import pyogrio
import pytest
import rasterio
from defusedxml import ElementTree
from pyproj import Geod, Transformer
from rasterio.control import GroundControlPoint

from swintfrm import ShipInferencer
from swintfrm.data.degrade import speckle
from swintfrm.data.simulate import simulate_scene
from swintfrm.imagery.opening import open_raster
from swintfrm.imagery.windows import tile_grid
from swintfrm.plugin.detect_job import DetectJob
from swintfrm.results.detections import Detections
from swintfrm.search.merging import merge_tiles, overlaps
from swintfrm.search.options import SceneOptions
from swintfrm.search.scene import Scene

UTM = dict(crs="EPSG:32611", transform=rasterio.Affine(5, 0, 380_000, 0, -5, 3_700_000))  # sea off Los Angeles


def write_tiff(path, *bands, **profile):
    height, width = bands[0].shape
    with rasterio.open(path, "w", "GTiff", width, height, len(bands), dtype=bands[0].dtype, **profile) as dataset:
        dataset.write(np.stack(bands))
    return path


def rows_of(text):
    return list(csv.DictReader(text.splitlines()))


@pytest.fixture(scope="module")
def ships():
    return ShipInferencer()


@pytest.fixture(scope="module")
def sea():
    """Digital numbers of a simulated open sea, and its ships' boxes."""
    image, boxes = simulate_scene(2000, 1100, 25, seed=1)
    return image[:, 600:].astype(np.uint16) * 3 + 1, boxes[boxes[:, 0] > 610] - (600, 0, 600, 0)


def assert_one_box_each(found, boxes, iou=0.4):
    found = np.reshape(found, (-1, 4))
    assert [int((overlaps(box, found)[0] > iou).sum()) for box in boxes] == [1] * len(boxes)


@pytest.mark.parametrize("seed", range(30))
def test_each_ship_gives_one_box_wherever_the_seams_fall(seed):
    rng = np.random.default_rng(seed)
    corners = np.mgrid[0:800:200, 0:800:200].reshape(2, -1).T + rng.uniform(0, 20, (16, 2))
    sizes = rng.uniform(8, 50, (16, 2))
    sizes[:3] = rng.uniform(70, 170, (3, 2))  # longer than the overlap
    boxes = np.hstack([corners, corners + sizes])
    boxes = np.vstack([boxes, boxes[-6:] + np.tile(sizes[-6:], 2) * (0.3, 0, 0.3, 0)])  # moored alongside
    tiles = []
    for window in tile_grid(820, 820, 256, 64, shift=int(rng.integers(192))):
        seen = boxes.clip(np.tile(window[:2], 2), np.tile(window[2:], 2))
        seen = seen[(seen[:, 2:] - seen[:, :2] > 2).all(1)]
        tiles.append(
            (
                window,
                Detections(seen + rng.normal(0, 0.2, seen.shape), rng.random(len(seen)), np.zeros(len(seen), int)),
            )
        )
    merged = merge_tiles(tiles, 820, 820, 64).boxes
    assert len(merged) == len(boxes)
    assert_one_box_each(merged, boxes, iou=0.8)


def test_shifting_the_grid_keeps_the_real_detectors_ships(ships, sea, tmp_path):
    with open_raster(write_tiff(tmp_path / "sea.tif", sea[0], **UTM)) as raster:
        scene = Scene(raster, SceneOptions(land="none"))
        for shift in (0, 137, 415):
            found = ships.search_scene("", scene, scene.looks(shift)).found
            assert_one_box_each(found.boxes, sea[1])
            assert len(found.boxes) <= len(sea[1]) + 1


def test_every_form_of_a_real_scene_gives_the_same_ships(ships, data, tmp_path):
    with rasterio.open(data / "scenes/los_angeles_db.tif") as dataset:
        db, place = dataset.read(1), dict(crs=dataset.crs, transform=dataset.transform)
    amplitude = np.where(db == 0, 0, 10 ** (db / 20))
    expected = ships(data / "scenes/los_angeles_db.tif")["predictions"][0]
    forms = {
        "amplitude": [np.float32(amplitude)],
        "intensity": [np.float32(np.where(db == 0, np.nan, amplitude**2))],
        "numbers": [np.uint16((amplitude * 1000).round())],
        "two": [np.float32(amplitude**2), np.float32(amplitude**2 / 6)],
        "positive_db": [np.float32(np.where(db == 0, -9999, db + 60))],
    }
    for name, bands in forms.items():
        path = write_tiff(tmp_path / f"{name}.tif", *bands, nodata=-9999 if name == "positive_db" else None, **place)
        found = ships(path, pred_score_thr=ships.model_file.threshold - 0.02)["predictions"][0]
        assert_one_box_each(found["bboxes"], np.array(expected["bboxes"]), iou=0.8)
    centres = np.reshape(expected["bboxes"], (-1, 2, 2)).mean(1).astype(int)
    assert 28 <= len(centres) <= 50 and db[centres[:, 1], centres[:, 0]].all()
    assert centres[:, 1].min() > 70  # the city is above this row


def test_nothing_is_reported_inland(mmship, data):
    printed = mmship("detect", data / "scenes/india_gcps_uint16.tif")
    assert "read as amplitude" in printed.err
    assert all(float(row["lat"]) < 11 or float(row["lon"]) < 76 for row in rows_of(printed.out))
    assert len(rows_of(printed.out)) <= 2


def test_maps_and_users_land(mmship, sea, tmp_path):
    scene = write_tiff(tmp_path / "sea.tif", sea[0], **UTM)
    mmship("detect", scene, "--out", "a.csv", "--out", "a.geojson", "--out", "a.gpkg")
    rows = rows_of(Path("a.csv").read_text())
    x, y = ((float(rows[0][f"{axis}1"]) + float(rows[0][f"{axis}2"])) / 2 for axis in "xy")
    expected = Transformer.from_crs(UTM["crs"], 4326, always_xy=True).transform(*(UTM["transform"] * (x, y)))
    assert (float(rows[0]["lon"]), float(rows[0]["lat"])) == pytest.approx(expected, abs=1e-5)
    for name in ("a.geojson", "a.gpkg"):
        info = pyogrio.read_info(name)
        assert (info["features"], info["crs"], info["geometry_type"]) == (len(rows), "EPSG:4326", "Point")
    ring = np.add(expected, 0.002 * np.array([(-1, -1), (1, -1), (1, 1), (-1, 1), (-1, -1)])).tolist()
    Path("island.geojson").write_text(json.dumps({"type": "Polygon", "coordinates": [ring]}))
    assert len(rows_of(mmship("detect", scene, "--land", "island.geojson").out)) == len(rows) - 1
    assert len(rows_of(mmship("detect", scene, "--land", "island.geojson", "--land-margin", 400).out)) == len(rows)


def test_control_points_across_the_antimeridian(ships, sea, tmp_path):
    def lon(x):
        return (179.97 + x * 4.5e-5 + 180) % 360 - 180

    points = [GroundControlPoint(y, x, lon(x), -y * 4.5e-5) for x in (0, 700, 1400) for y in (0, 550, 1100)]
    found = ships(write_tiff(tmp_path / "a.tif", sea[0], gcps=points, crs="EPSG:4326"), land="none")["predictions"][0]
    lons = [location["lon"] for location in found["locations"]]
    assert min(lons) < 0 < max(lons)
    np.testing.assert_allclose(lons, lon(np.array(found["bboxes"])[:, ::2].mean(1)), atol=1e-5)


def test_sentinel_1_product(data, ships, sea, tmp_path):
    product = tmp_path / "S1A_test.SAFE"
    shutil.copytree(next((data / "scenes").glob("*.SAFE")), product, copy_function=shutil.copyfile)
    product.chmod(0o755)
    (product / "measurement").mkdir()
    for annotation in product.glob("annotation/*.xml"):
        profile = dict(dtype="uint16", tiled=True, sparse_ok=True)
        with rasterio.open(
            product / f"measurement/{annotation.stem}.tiff", "w", "GTiff", 25117, 19497, 1, **profile
        ) as band:
            band.write(sea[0][::2, ::2], 1, window=((0, 550), (0, 700)))  # its pixels are twice as large
    grid = np.array(
        [
            [float(point.findtext(tag)) for tag in ("pixel", "line", "longitude", "latitude")]
            for point in ElementTree.parse(annotation).iter("geolocationGridPoint")
        ]
    )
    for path in (
        product,
        Path(shutil.make_archive(str(tmp_path / "S1A_test"), "zip", tmp_path, product.name)),
    ):
        with open_raster(path) as raster:
            # This grid lies on the ellipsoid, and the sea some 60 m above it.
            assert Geod(ellps="WGS84").inv(*raster.locate(grid[:, :2] + 0.5).T, *grid[:, 2:].T)[2].max() < 150
            assert raster.bands[1].calibration.over(0, 0, 32, 32)[0, 0] == pytest.approx(661.6, abs=0.1)
            scene = Scene(raster, SceneOptions(land="none"))
            findings = ships.search_scene("", scene, [look for look in scene.looks() if max(look.window) < 2000])
        assert_one_box_each(findings.found.boxes, sea[1] / 2)
        assert "calibrated" in findings.note and findings.locations[0].time.startswith("2022-10-02T20:51:2")


def test_two_polarisations_find_every_ship_that_either_shows(ships, sea, tmp_path):
    pixels, boxes = sea
    calm = np.uint16(78 * speckle(pixels.shape, 4, 0.6, np.random.default_rng(0))) + 1
    left, right = (np.where(side, pixels, calm) for side in (np.arange(1400) < 900, np.arange(1400) > 500))
    found = ships(write_tiff(tmp_path / "a.tif", left, right, **UTM), land="none")["predictions"][0]["bboxes"]
    assert_one_box_each(found, boxes)
    assert len(found) == len(boxes)


def test_nothing_longer_than_any_ship_is_reported(mmship, sea, tmp_path):
    coarse = dict(UTM, transform=rasterio.Affine(12, 0, 380_000, 0, -12, 3_700_000))
    printed = mmship("detect", write_tiff(tmp_path / "a.tif", sea[0], **coarse), "--land", "none")
    lengths = [float(row["length_m"]) for row in rows_of(printed.out)]
    assert 0 < len(lengths) < len(sea[1]) and max(lengths) <= 500
    assert f"left out {len(sea[1]) - len(lengths)} longer than 500 m" in printed.err


def test_empty_sea_is_skipped_and_gives_no_ships_even_if_searched(mmship, tmp_path):
    scene = write_tiff(
        tmp_path / "a.tif",
        np.uint16(90 * np.sqrt(np.random.default_rng(0).gamma(4.4, 1 / 4.4, (1000, 1400)))),
        **UTM,
    )
    assert "0 found" in mmship("detect", scene, "--no-skip").err
    assert "searched 0 of" in mmship("detect", scene).err


def test_a_vrt_is_not_followed(mmship, sea, tmp_path):
    write_tiff(tmp_path / "private.tif", sea[0], **UTM)
    source = "<SimpleSource><SourceFilename>private.tif</SourceFilename></SimpleSource>"
    Path("a.tif").write_text(
        f'<VRTDataset rasterXSize="99" rasterYSize="99"><VRTRasterBand band="1">{source}</VRTRasterBand></VRTDataset>'
    )
    assert "a.tif: cannot read this TIFF" in mmship("detect", "a.tif", status=2).err


def test_a_bad_scene_is_reported_and_the_rest_are_not_searched_twice(mmship, sea, tmp_path, monkeypatch):
    Path("scenes").mkdir()
    good = write_tiff(tmp_path / "scenes/a.tif", sea[0], **UTM).read_bytes()
    Path("scenes/b.tif").write_bytes(good[: len(good) // 2])
    assert "b.tif" in mmship("detect", "scenes", "--out", "ships.csv", status=2).err
    first = rows_of(Path("ships.csv").read_text())
    Path("scenes/b.tif").write_bytes(good)
    searched, run = [], DetectJob.run
    monkeypatch.setattr(DetectJob, "run", lambda job, scene: searched.append(scene) or run(job, scene))
    mmship("detect", "scenes", "--out", "ships.csv")
    assert searched == ["scenes/b.tif"]
    assert rows_of(Path("ships.csv").read_text()) == first + [row | {"image": "scenes/b.tif"} for row in first]
    assert not list(Path().glob(".ships*"))


def test_dask_survives_losing_a_worker(mmship, sea, tmp_path):
    distributed = pytest.importorskip("distributed")
    scenes = [write_tiff(tmp_path / f"{index}.tif", sea[0], **UTM) for index in range(6)]
    expected = mmship("detect", *scenes, "--land", "none").out
    with distributed.LocalCluster(n_workers=0, host="127.0.0.1", dashboard_address=None) as cluster:
        command = [
            sys.executable,
            "-m",
            "distributed.cli.dask_worker",
            cluster.scheduler_address,
            "--no-nanny",
            "--no-dashboard",
            "--nthreads=1",
            "--host=127.0.0.1",
        ]
        workers = [subprocess.Popen(command, stderr=subprocess.DEVNULL)]

        def replace_the_busy_worker():
            deadline = time.monotonic() + 60
            while time.monotonic() < deadline and not any(w.processing for w in cluster.scheduler.workers.values()):
                time.sleep(0.01)
            workers[0].kill()
            workers.append(subprocess.Popen(command, stderr=subprocess.DEVNULL))

        saboteur = threading.Thread(target=replace_the_busy_worker)
        saboteur.start()
        try:
            assert mmship("detect", *scenes, "--land", "none", "--dask", cluster.scheduler_address).out == expected
        finally:
            saboteur.join()
            for worker in workers:
                worker.kill()


def test_the_report_sorts_in_a_browser_and_names_stay_text(mmship, sea, tmp_path):
    if not (browser := shutil.which("chromium")):
        pytest.skip("needs chromium")
    mmship("detect", write_tiff(tmp_path / "<b id=x>.tif", sea[0], **UTM), "--out", "report.html")
    page = Path("report.html").read_text("utf-8")
    assert not re.search(r'(src|href)="(?!data:|#)', page)
    probe = """<script>onload = () => { document.querySelectorAll("th button")[5].click();
      document.title = JSON.stringify([[...document.querySelectorAll("tbody tr")].map(row => +row.cells[6].textContent),
        [...document.images].every(image => image.naturalWidth), !document.getElementById("x")]) }</script>"""
    Path("probe.html").write_text(page + probe, "utf-8")
    flags = "--headless --disable-gpu --disable-quic --no-first-run"
    flags += " --disable-background-networking --disable-component-update --disable-sync --dump-dom"
    sandbox = ["--no-sandbox"] * (os.geteuid() == 0)
    dom = subprocess.run(
        [
            browser,
            *flags.split(),
            *sandbox,
            f"--user-data-dir={tmp_path}/profile",
            (tmp_path / "probe.html").as_uri(),
        ],
        capture_output=True,
        text=True,
        timeout=90,
    ).stdout
    lengths, images_load, name_is_text = json.loads(re.search("<title>(.*)</title>", dom)[1])
    assert len(lengths) >= len(sea[1]) and lengths == sorted(lengths) and images_load and name_is_text
