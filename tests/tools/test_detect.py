import csv
import json
import os
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from defusedxml import ElementTree
from PIL import Image
from pycocotools.coco import COCO
from pycocotools.cocoeval import COCOeval

from mmship.model_file import open_model
from mmship.openmmlab.building import build_model
from swintfrm import DEFAULT_MODEL, ShipInferencer
from swintfrm.data.simulate import simulate_scene
from swintfrm.plugin.feature_maps import feature_maps

FLOAT = ("--runtime", "onnx")


def boxes_in(text):
    return np.array(
        [[float(row[key]) for key in ("x1", "y1", "x2", "y2", "score")] for row in csv.DictReader(text.splitlines())]
    )


@pytest.fixture
def scene():
    image, _ = simulate_scene(400, 300, 4)
    Image.fromarray(image).save("grey.png")
    return image


def test_the_csv_scored_independently_gives_what_test_prints(mmship, data):
    voc = data / "SSDD/BBox_SSDD/voc_style"
    stems = (voc / "ImageSets/Main/test.txt").read_text().split()
    truth, annotations = COCO(), []
    for stem in stems:
        for box in ElementTree.parse(voc / f"Annotations/{stem}.xml").iter("bndbox"):
            x1, y1, x2, y2 = (float(box.findtext(tag)) for tag in ("xmin", "ymin", "xmax", "ymax"))
            annotations.append(
                dict(
                    id=len(annotations) + 1,
                    image_id=int(stem),
                    category_id=0,
                    bbox=[x1, y1, x2 - x1, y2 - y1],
                    area=1,
                    iscrowd=0,
                )
            )
    truth.dataset = dict(
        images=[{"id": int(stem)} for stem in stems], categories=[{"id": 0}], annotations=annotations, info={}
    )
    truth.createIndex()
    table = mmship("detect", *(voc / f"JPEGImages/{stem}.jpg" for stem in stems), "--score", 0, *FLOAT).out
    ids = [int(Path(row["image"]).stem) for row in csv.DictReader(table.splitlines())]
    found = [
        dict(image_id=i, category_id=0, bbox=[*b[:2], *(b[2:4] - b[:2])], score=b[4])
        for i, b in zip(ids, boxes_in(table), strict=True)
    ]
    evaluation = COCOeval(truth, truth.loadRes(found), "bbox")
    for step in (evaluation.evaluate, evaluation.accumulate, evaluation.summarize):
        step()
    assert evaluation.stats[1] > 0.93 and evaluation.stats[0] > 0.58
    for arguments in (
        [DEFAULT_MODEL],
        ["shipnet-n_ssdd", DEFAULT_MODEL],
    ):  # the model; the config with its weights
        assert "inshore" in mmship("test", *arguments, "--data", data / "SSDD", "--out", "scores.json", *FLOAT).out
        scores = json.loads(Path("scores.json").read_text())
        assert (scores["ap50_95"], scores["ap50"]) == pytest.approx(evaluation.stats[:2], abs=0.001)


def test_the_model_of_0_2_0_keeps_its_scores(mmship, data):
    mmship("test", "shipnet-n_ssdd", "shipnet-n_ssdd", "--data", data / "SSDD", "--out", "scores.json")
    scores = json.loads(Path("scores.json").read_text())
    assert (scores["ap50"], scores["ap50_95"]) == pytest.approx((0.977, 0.696), abs=0.001)


def test_one_picture_in_any_form_gives_the_same_ships(mmship, scene):
    expected = boxes_in(mmship("detect", "grey.png").out)
    assert len(expected) >= 4
    picture, wide = Image.fromarray(scene), scene.astype(np.uint16)
    forms = {
        "rgb.PNG": picture.convert("RGB"),
        "rgba.png": picture.convert("RGBA"),
        "palette.png": picture.convert("P"),
        "скан é.bmp": picture,
        "rgb.TIF": picture.convert("RGB"),
        "deep.png": Image.fromarray(wide * 257),
        "shifted.tiff": Image.fromarray(wide * 256),
        "float.tif": Image.fromarray(np.float32(scene / 255)),
    }
    for name, form in forms.items():
        form.save(name)
        np.testing.assert_array_equal(boxes_in(mmship("detect", name).out), expected, name)


@pytest.mark.parametrize("runtime", ["torch", "openvino"])
def test_runtimes_agree(mmship, scene, runtime):
    pytest.importorskip(runtime)
    expected = boxes_in(mmship("detect", "grey.png", "--runtime", "onnx").out)
    np.testing.assert_allclose(boxes_in(mmship("detect", "grey.png", "--runtime", runtime).out), expected, atol=0.02)


def test_the_default_runs_in_8_bit_integers_and_finds_the_same_ships(scene):
    fast, exact = ShipInferencer(), ShipInferencer(runtime="onnx")
    assert fast.network.path.stat().st_size < exact.network.path.stat().st_size / 2
    np.testing.assert_allclose(*(sorted(x(scene)["predictions"][0]["bboxes"]) for x in (fast, exact)), atol=1)


def test_the_inferencer_equals_the_command_and_mmdetections(mmship, scene):
    from mmdet.apis import DetInferencer

    from mmship.catalogue import installed_configs
    from mmship.openmmlab.checkpoints import refuse_code_in_checkpoints

    inferencer = ShipInferencer()
    results = inferencer(
        ["grey.png", scene, np.dstack([scene] * 3), np.zeros((1, 1), np.uint8)],
        return_vis=True,
        batch_size=4,
        out_dir="out",
    )
    expected = boxes_in(mmship("detect", "grey.png").out)[:, :4]
    for prediction in results["predictions"][:3]:
        np.testing.assert_allclose(prediction["bboxes"], expected, atol=0.01)
    assert results["predictions"][3]["bboxes"] == []
    assert results["visualization"][0].shape == (300, 400, 3) and len(list(Path("out/vis").iterdir())) == 4
    refuse_code_in_checkpoints()
    stock = DetInferencer(
        str(installed_configs()["shipnet-n_ssdd"]), str(inferencer.model_file.path), show_progress=False
    )
    expected = boxes_in(mmship("detect", "grey.png", *FLOAT).out)[:, :4]
    np.testing.assert_allclose(stock("grey.png")["predictions"][0]["bboxes"][: len(expected)], expected, atol=0.02)


def test_a_bad_file_is_named_and_loses_nothing(mmship, scene):
    Path("cut.png").write_bytes(Path("grey.png").read_bytes()[:2000])
    Path("ships.csv").write_text("earlier")
    assert "cut.png: cannot read" in mmship("detect", "cut.png", "--out", "ships.csv", status=2).err
    assert Path("ships.csv").read_text() == "earlier"
    assert "cut.png" in mmship("detect", ".", "--out", "ships.csv", "--show-dir", ".", status=2).err
    assert len(boxes_in(Path("ships.csv").read_text())) >= 4 and Path("grey.ships.png").exists()
    np.testing.assert_array_equal(Image.open("grey.png"), scene)


@pytest.mark.parametrize(
    "arguments, cause",
    [
        (["missing.png"], "missing.png: no such file"),
        (["grey.png", "--model", "nope"], "nope: no such model"),
        (["grey.png", "--model", "grey.png"], "not an mmship model"),
        (["grey.png", "--model", "empvit-base_simulated"], "is a classification model"),
        (["grey.png", "--out", "a.xls"], "must end in"),
        (["grey.png", "--out", "a.geojson"], "no georeferencing"),
        (["grey.png", "--device", "cuda:99"], "cuda:99"),
    ],
)
def test_mistakes(mmship, scene, arguments, cause):
    assert cause in mmship("detect", *arguments, status=2).err


def test_a_name_like_a_formula_stays_text(mmship, scene):
    Path("grey.png").rename("=1+1.png")
    assert mmship("detect", "=1+1.png").out.splitlines()[1].startswith("'=1+1.png,")


def test_a_cached_model_runs_without_torch_or_telemetry_and_a_huge_image_is_refused_in_little_memory(mmship, scene):
    mmship("detect", "grey.png")
    Image.new("1", (30_000, 30_000)).save("huge.png")
    script = (
        "import os, sys; from mmship_tools.cli import main; code = main(['detect', 'grey.png', 'huge.png']);"
        "assert 'torch' not in sys.modules and os.environ['ORT_DISABLE_TELEMETRY'];"
        "peak = [line for line in open('/proc/self/status') if 'VmHWM' in line];"
        "assert int(peak[0].split()[1]) < 600_000; sys.exit(code)"
    )
    run = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert run.returncode == 2 and "huge.png: larger than the limit" in run.stderr and "grey.png" in run.stdout


def test_help_imports_neither_torch_nor_numpy():
    script = (
        "import contextlib, sys; from mmship_tools.cli import COMMANDS, main\n"
        "for name in COMMANDS:\n"
        "    with contextlib.suppress(SystemExit): main([name, '--help'])\n"
        "assert not {'torch', 'numpy'} & set(sys.modules)"
    )
    subprocess.run([sys.executable, "-c", script], check=True, capture_output=True)


def test_demo(mmship):
    mmship("demo", "--out", "demo")
    assert len(boxes_in(Path("demo/simulated_ships.csv").read_text())) == len(simulate_scene()[1])
    rows = list(csv.DictReader(Path("demo/simulated_boats.csv").read_text().splitlines()))
    assert [row["label"] for row in rows] == [Path(row["source"]).parent.name for row in rows] != []


def test_feature_maps(mmship, scene):
    mmship("features", "grey.png", "--out", "maps.png")
    assert Image.open("maps.png").width > 1000
    image, ships = simulate_scene(512, 384, 4)
    finest = feature_maps(build_model(open_model("shipnet-n_ssdd")), np.float32(image / 255)[None])["Backbone"][0]
    columns, rows = (ships.reshape(-1, 2, 2).mean(1) // 8).astype(int).T
    assert (finest[rows, columns] > np.percentile(finest, 75)).all()


def test_without_libgl_it_works_or_gives_the_cure(scene, tmp_path):
    (tmp_path / "libGL.so.1").write_text("found first, and not a library")
    command = [sys.executable, "-m", "mmship_tools.cli", "detect", "grey.png"]
    run = subprocess.run(command, capture_output=True, text=True, env=os.environ | {"LD_LIBRARY_PATH": str(tmp_path)})
    assert "grey.png" in run.stdout or (run.returncode == 2 and "opencv-python-headless" in run.stderr)


def test_every_image_of_another_set_can_be_scored(mmship, ship_set):
    mmship("test", "shipnet-n_ssdd", "--data", ship_set, "--all", "--out", "scores.json")
    assert json.loads(Path("scores.json").read_text())["recall"] > 0.8
