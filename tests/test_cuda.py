"""On a GPU, the models give the CPU's answers, and train in mixed precision."""

import numpy as np
import pytest
import torch

from empvit.inferencer import BoatInferencer
from mmship.model_file import open_model
from swintfrm.data.simulate import simulate_scene
from swintfrm.inferencer import ShipInferencer

pytestmark = pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a CUDA GPU")


def test_the_shipped_detector_finds_the_same_ships():
    images = [simulate_scene(512, 320 + 32 * (seed % 2), 5, seed)[0] for seed in range(20)]
    on_cpu, on_gpu = (ShipInferencer(device=name, runtime="torch")(images)["predictions"] for name in ("cpu", "cuda"))
    assert sum(len(found["bboxes"]) for found in on_cpu) > 80
    for expected, found in zip(on_cpu, on_gpu, strict=True):
        for box, score in zip(expected["bboxes"], expected["scores"], strict=True):
            assert score < 0.5 or np.abs(np.subtract(found["bboxes"], box)).max(1).min() < 1


def test_the_shipped_classifier_gives_the_same_scores():
    on_cpu, on_gpu = (BoatInferencer(device=name, runtime="torch") for name in ("cpu", "cuda"))
    batch = np.stack([on_cpu.recipe.image(np.sin(np.linspace(0, np.pi, 200)) ** power) for power in (1, 2, 5)])
    assert on_gpu.network.run(batch)["output"] == pytest.approx(on_cpu.network.run(batch)["output"], abs=0.02)


@pytest.mark.parametrize("config", ["shipnet-n_ssdd", "narrow-shipnet_ssdd"])
@pytest.mark.parametrize("precision", [[], ["--amp"]], ids=["bfloat16", "float16"])
def test_our_detectors_learn(mmship, ship_set, quick, config, precision):
    mmship("train", config, "--data", ship_set, "--work-dir", "run", "--steps", 150, *precision, *quick)
    assert open_model("run").training["validation"]["ap50"] > 0.1
