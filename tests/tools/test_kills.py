"""Commands are killed at seeded moments after their first result, and then run again."""

import csv
import subprocess
import sys
import time
from pathlib import Path

import numpy as np
from PIL import Image

from mmship.catalogue import installed_configs
from mmship.model_file import open_model
from swintfrm.data.simulate import simulate_scene

CONFIG = str(installed_configs()["shipnet-n_ssdd"])


def kill_after(pattern, arguments, most_seconds):
    command = [sys.executable, "-m", "mmship_tools.cli", *map(str, arguments)]
    process = subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    while process.poll() is None and not any(Path().glob(pattern)):
        time.sleep(0.005)
    time.sleep(np.random.default_rng(len(pattern)).uniform(0, most_seconds))
    process.kill()
    assert process.wait() != 0


def test_training_that_saves_after_every_epoch(mmship, ship_set, quick):
    Path("saving.py").write_text(
        "custom_hooks = [dict(type='LastCheckpointHook', seconds=0)]\n" + f"_base_ = {CONFIG!r}"
    )
    arguments = [
        "train",
        "saving.py",
        "--data",
        ship_set,
        "--work-dir",
        "run",
        "--resume",
        *quick,
        "train_cfg.max_epochs=10",
    ]
    kill_after("run/last.pth", arguments, 0.3)
    assert not Path("run/model.safetensors").exists()
    assert "resumed epoch" in mmship(*arguments).out
    assert open_model("run").training["steps"] == 40


def test_a_scene_batch(mmship):
    Path("scenes").mkdir()
    for index in range(8):
        Image.fromarray(np.tile(simulate_scene(700, 700, seed=index)[0], (3, 3))).save(f"scenes/{index}.bmp")
    mmship("detect", "scenes", "--out", "whole.csv")
    kill_after(".ships.csv.scenes/[!.]*", ["detect", "scenes", "--out", "ships.csv"], 0.2)
    assert not Path("ships.csv").exists()
    mmship("detect", "scenes", "--out", "ships.csv")
    assert Path("ships.csv").read_text() == Path("whole.csv").read_text()


def test_a_benchmark(mmship, ship_run, ship_set):
    arguments = ["benchmark", "cfar_ssdd", ship_run, "--data", ship_set, "--out", "out"]
    kill_after("out/cfar_ssdd/seed0/result.json", arguments, 2)
    assert "cfar_ssdd, seed 0" not in mmship(*arguments).err
    assert [bool(row["ap50"]) for row in csv.DictReader(Path("out/results.csv").read_text().splitlines())] == [True] * 2
