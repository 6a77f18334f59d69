"""What a researcher does one step off our configs: own modules, stock scripts, several sets, looking at mistakes."""

import csv
import json
import shutil
import subprocess
import sys
from importlib.util import find_spec
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

from mmship.catalogue import installed_configs, package_folder, shipped_models
from mmship.model_file import open_model
from swintfrm.data.simulate import simulate_scene
from swintfrm.data.splits import Splits, read_together

DOCS = Path(__file__).parents[2] / "docs"


def in_a_new_process(*arguments):
    """Through the console script, which does not put the current folder on the path."""
    return subprocess.run(
        [Path(sys.executable).with_name("mmship"), *map(str, arguments)], capture_output=True, text=True
    )


def run_stock_script(library, script, config, *arguments):
    command = [sys.executable, package_folder(library) / f".mim/tools/{script}.py", installed_configs()[config]]
    run = subprocess.run([*command, *map(str, arguments)], capture_output=True, text=True)
    assert run.returncode == 0, run.stderr[-3000:]
    return run.stdout


def test_the_docs_own_neck_goes_from_training_to_export(mmship, ship_set, quick):
    module, config = (
        block.split("```")[0] for block in (DOCS / "research.md").read_text("utf-8").split("```py\n")[1:3]
    )
    Path("my_neck.py").write_text(module)
    Path("my-neck_ssdd.py").write_text(config.replace("configs/swintfrm", str(installed_configs()["cfar_ssdd"].parent)))
    trained = in_a_new_process("train", "my-neck_ssdd.py", "--data", ship_set, "--work-dir", "run", *quick)
    assert trained.returncode == 0, trained.stderr
    (scalars,) = Path("run").glob("*/vis_data/scalars.json")  # what the visualiser's back end was given
    logged = [json.loads(line) for line in scalars.read_text().splitlines()]
    assert sum("mean_loss" in entry for entry in logged) == 24 and any("ships/ap50" in entry for entry in logged)
    image, own = ship_set / "00.png", ["--custom-imports", "my_neck"]
    assert len(mmship("detect", image, "--model", "run", "--score", 0, *own).out.splitlines()) > 1
    refused = in_a_new_process("detect", image, "--model", "run")
    assert refused.returncode == 2 and "'MyNeck'" in refused.stderr and "--custom-imports" in refused.stderr
    assert "AP50" in mmship("test", "run", "--data", ship_set, *own).out
    assert "Wrote" in mmship("features", image, "--model", "run", *own).out
    mmship("benchmark", "run", "--data", ship_set, "--out", "table", *own)
    assert next(csv.DictReader(Path("table/results.csv").read_text().splitlines()))["steps"] == "24"
    if find_spec("mmdeploy"):
        assert "agree" in mmship("export", "run", "--to", "onnx", "--out", "onnx", "--custom-imports", "my_neck.py").out


def test_mmdetections_scripts_take_our_config(mmship, ship_set, quick):
    roots = [f"{split}_dataloader.dataset.data_root={ship_set}" for split in ("train", "val", "test")]
    run_stock_script("mmdet", "train", "shipnet-n_ssdd", "--work-dir=run", *quick, *roots)
    log = run_stock_script("mmdet", "test", "shipnet-n_ssdd", "run/last.pth", "--cfg-options", *roots)
    mmship("test", "shipnet-n_ssdd", "run/last.pth", "--data", ship_set, "--out", "scores.json")
    assert f"ships/ap50: {json.loads(Path('scores.json').read_text())['ap50']:.4f}" in log


def test_mmpretrains_scripts_take_our_config(mmship, data):
    options = [f"{split}_dataloader.dataset.data_root={data}/ucr/Car" for split in ("train", "val", "test")]
    options += ["model.head.num_classes=5", "train_cfg.max_epochs=3", "train_dataloader.dataset.epoch_size=64"]
    run_stock_script("mmpretrain", "train", "cnn1d_ucr", "--work-dir=run", "--cfg-options", *options)
    log = run_stock_script("mmpretrain", "test", "cnn1d_ucr", "run/last.pth", "--cfg-options", *options)
    mmship("test", "cnn1d_ucr", "run/last.pth", "--data", data / "ucr/Car", "--out", "scores.json")
    assert f"boats/accuracy: {json.loads(Path('scores.json').read_text())['accuracy']:.4f}" in log


@pytest.fixture
def second_set(ship_set, voc_xml):
    """Ten other scenes, and among them a copy of one that the first set tests on."""
    Path("second").mkdir()
    for seed in range(100, 110):
        image, boxes = simulate_scene(256, 160, 2, seed)
        Image.fromarray(image).save(f"second/{seed}.png")
        Path(f"second/{seed}.xml").write_text(voc_xml(np.int64(boxes) + 1))
    shutil.copy(Splits(ship_set).read("test")[0].path, Splits(Path("second")).read("train")[0].path)
    return Path("second")


def test_several_sets_are_trained_together_and_scored_apart(mmship, ship_set, second_set, quick):
    assert len(read_together([ship_set, second_set], ["ship"], 0, "train")) == 14 + 7 - 1
    both = ["--data", ship_set, "--data", second_set]
    mmship("train", "shipnet-n_ssdd", *both, "--work-dir", "run", *quick, "train_cfg.max_epochs=1")
    assert open_model("run").training["steps"] == 20 / 4
    mmship("test", "shipnet-n_ssdd", *both, "--out", "both.json")
    mmship("test", "shipnet-n_ssdd", "--data", second_set, "--out", "second.json")
    scores = json.loads(Path("both.json").read_text())
    assert list(scores) == [str(ship_set), "second"] and scores["second"] == json.loads(Path("second.json").read_text())
    assert mmship("check", *both).out.count("Data set in") == 2 and Path("contact_sheet-2.png").exists()


def test_the_worst_images_are_drawn_first_and_recall_is_given_by_size(mmship, ship_set, voc_xml):
    shutil.copytree(ship_set, "set")
    ships = np.int64(simulate_scene(256, 160, 2, 7)[1]) + 1
    Path("set/07.xml").write_text(voc_xml([*ships, (20, 5, 250, 9), (20, 145, 250, 149), (20, 152, 250, 156)]))
    printed = mmship("test", "shipnet-n_ssdd", "--data", "set", "--all", "--show-dir", "worst", "--out", "scores.json")
    scores = json.loads(Path("scores.json").read_text())
    assert (scores["ships_over_128_px"], scores["recall_over_128_px"]) == (3, 0) and scores["recall_32_64_px"] > 0.9
    assert "32 to 64 px" in printed.out
    assert Image.open("worst/01-07.ships.png").getpixel((100, 3)) == (255, 40, 40)


def test_configs_lists_everything_with_a_line(mmship):
    entries = [line.split(maxsplit=1) for line in mmship("configs").out.splitlines() if line.startswith("  ")]
    assert sorted(name for name, _ in entries) == sorted([*installed_configs(), *shipped_models()])
    assert all(summary.endswith(".") and "_base_" not in summary for _, summary in entries)
