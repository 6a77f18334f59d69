import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

from mmship.runtimes.loading import open_compiled
from swintfrm import DEFAULT_MODEL, ShipInferencer
from swintfrm.data.simulate import simulate_scene

pytest.importorskip("mmdeploy", reason="needs MMDeploy: make install-all")


@pytest.mark.parametrize("to", ["onnx", "openvino"])
def test_an_exported_detector_gives_the_same_ships_at_any_size_and_batch(mmship, to):
    mmship("export", DEFAULT_MODEL, "--to", to, "--out", "out")
    images = [simulate_scene(*size, seed=seed)[0] for seed, size in enumerate([(700, 230), (700, 230), (190, 300)])]
    expected = ShipInferencer(runtime="torch")(images)["predictions"]
    for want, got in zip(expected, ShipInferencer("out", runtime=to)(images, batch_size=2)["predictions"], strict=True):
        np.testing.assert_allclose(got["bboxes"], want["bboxes"], atol=0.05)
    outputs = open_compiled(next(Path("out").glob("end2end.[ox]*")), to).run(np.zeros((3, 1, 64, 96), np.float32))
    assert outputs["dets"].shape == (*outputs["labels"].shape, 5) and len(outputs["dets"]) == 3
    assert json.loads(Path("out/deploy.json").read_text())["task"] == "Detector"
    assert not sys.modules.get("openvino_telemetry")
    assert Path("out/pipeline.json").exists() and Path("out/detail.json").exists()
    assert "not empty" in mmship("export", DEFAULT_MODEL, "--to", to, "--out", "out", status=2).err


def test_mmdeploys_sdk_gives_the_same_ships(mmship, ship_set):
    if not (python := os.environ.get("MMSHIP_SDK_PYTHON")):
        pytest.skip("set MMSHIP_SDK_PYTHON to a Python that has mmdeploy-runtime and OpenCV")
    mmship("export", DEFAULT_MODEL, "--to", "onnx", "--out", "out")
    Image.fromarray(simulate_scene(701, 333)[0]).save("uneven.png")
    images = ["uneven.png", *map(str, sorted(ship_set.glob("*.png")))]
    script = (
        "import sys, json, cv2, mmdeploy_runtime; detector = mmdeploy_runtime.Detector('out', 'cpu');"
        "json.dump([detector(cv2.imread(path))[0].tolist() for path in sys.argv[1:]], open('sdk.json', 'w'))"
    )
    subprocess.run([python, "-c", script, *images], check=True)
    ours = ShipInferencer(runtime="torch")
    for want, got in zip(ours(images)["predictions"], json.loads(Path("sdk.json").read_text()), strict=True):
        np.testing.assert_allclose([x[:4] for x in got if x[4] >= ours.model_file.threshold], want["bboxes"], atol=0.05)


def test_int8_keeps_its_accuracy(mmship, data):
    Path("ssdd").mkdir()
    for folder in ("JPEGImages", "Annotations"):
        for path in sorted((data / "SSDD/BBox_SSDD/voc_style" / folder).iterdir())[::20]:
            shutil.copyfile(path, Path("ssdd", path.name))
    mmship("export", "shipnet-n_ssdd", "--to", "openvino", "--int8", "--data", "ssdd", "--out", "int8")
    for model in ("int8", "shipnet-n_ssdd"):
        mmship("test", model, "--data", "ssdd", "--all", "--out", f"{model}.json")
    exact, quantised = (json.loads(Path(name).read_text())["ap50_95"] for name in ("shipnet-n_ssdd.json", "int8.json"))
    assert quantised > exact - 0.015 > 0.6
    assert Path("int8/end2end.bin").stat().st_size < 1_500_000


def test_an_export_that_differs_fails_and_leaves_nothing(mmship, monkeypatch):
    from mmship.export import graphs

    def spoil(model):
        model.backbone.stem[0].weight.data *= 0.3
        return model

    monkeypatch.setattr(graphs, "fold_linear_layers", spoil)
    assert "not exported" in mmship("export", DEFAULT_MODEL, "--to", "onnx", "--out", "out", status=2).err
    assert not list(Path().iterdir())


def test_deploy_takes_a_config_and_checkpoint(mmship, ship_set, quick):
    mmship("train", "narrow-shipnet_ssdd", "--data", ship_set, "--work-dir", "run", "--steps", 3, *quick)
    assert (
        "agree"
        in mmship(
            "deploy",
            "detection_onnx",
            "narrow-shipnet_ssdd",
            "run/last.pth",
            ship_set / "00.png",
            "--work-dir",
            "out",
        ).out
    )


def test_an_exported_classifier_gives_the_same_answers(mmship):
    mmship("demo")
    mmship("export", "empvit-base_simulated", "--to", "onnx", "--out", "out")
    tables = [
        mmship("classify", "demo_output/simulated_boats", "--model", model).out
        for model in ("out", "empvit-base_simulated")
    ]
    assert tables[0] == tables[1] and json.loads(Path("out/deploy.json").read_text())["task"] == "Classifier"
