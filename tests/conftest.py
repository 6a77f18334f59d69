import os
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

import empvit  # noqa: F401
from mmship_tools.cli import main
from swintfrm.data.simulate import simulate_scene

VOC_OBJECT = (
    "<object><name>{}</name><bndbox><xmin>{}</xmin><ymin>{}</ymin><xmax>{}</xmax><ymax>{}</ymax></bndbox></object>"
)


@pytest.fixture(scope="session", autouse=True)
def _private_cache(tmp_path_factory):
    os.environ["MMSHIP_CACHE"] = str(tmp_path_factory.mktemp("cache"))


@pytest.fixture(autouse=True)
def _scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture(scope="session")
def data():
    if not os.environ.get("MMSHIP_DATA"):
        pytest.skip("needs real data: set MMSHIP_DATA to the folder with SSDD, sick, ucr and the others")
    return Path(os.environ["MMSHIP_DATA"])


@pytest.fixture
def mmship(capsys):
    """Runs a command in this process, checks its exit status, and gives what it printed."""

    def run(*arguments, status=0):
        capsys.readouterr()
        code = main([str(argument) for argument in arguments])
        printed = capsys.readouterr()
        assert code == status, printed.err
        return printed

    return run


@pytest.fixture(scope="session")
def voc_xml():
    def text(boxes, name="ship"):
        return f"<annotation>{''.join(VOC_OBJECT.format(name, *box) for box in boxes)}</annotation>"

    return text


@pytest.fixture(scope="session")
def ship_set(tmp_path_factory, voc_xml):
    """Twenty simulated scenes with VOC labels."""
    folder = tmp_path_factory.mktemp("ships")
    for seed in range(20):
        image, boxes = simulate_scene(256, 160, 2, seed)
        Image.fromarray(image).save(folder / f"{seed:02}.png")
        (folder / f"{seed:02}.xml").write_text(voc_xml(np.int64(boxes) + 1))
    return folder


@pytest.fixture(scope="session")
def quick():
    """Options that make a CPU-recipe detector train in seconds."""
    return [
        "--cfg-options",
        "train_dataloader.dataset.pipeline.0.size=96",
        "train_dataloader.dataset.pipeline.0.degrade=0",
        "train_dataloader.batch_size=4",
        "train_cfg.max_epochs=6",
    ]


@pytest.fixture(scope="session")
def ship_run(tmp_path_factory, ship_set, quick):
    """The work directory of a very short run."""
    folder = tmp_path_factory.mktemp("run")
    assert main(["train", "shipnet-n_ssdd", f"--data={ship_set}", f"--work-dir={folder}", *quick]) == 0
    return folder


@pytest.fixture(scope="session")
def det_batch():
    """Two random images; the first has two ships."""
    import torch
    from mmdet.structures import DetDataSample
    from mmengine.structures import InstanceData

    def make(channels=3, size=(128, 128), boxes=((10.0, 20, 50, 44), (70, 60, 82, 110))):
        samples = []
        for found in (boxes, ()):
            shapes = dict.fromkeys(("img_shape", "ori_shape", "pad_shape", "batch_input_shape"), size)
            sample = DetDataSample(metainfo=dict(shapes, scale_factor=(1, 1)))
            sample.gt_instances = InstanceData(
                bboxes=torch.tensor(found).reshape(-1, 4), labels=torch.zeros(len(found)).long()
            )
            samples.append(sample)
        return torch.rand(2, channels, *size, generator=torch.Generator().manual_seed(0)), samples

    return make
