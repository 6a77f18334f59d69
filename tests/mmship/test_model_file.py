"""The files in model_files/ were written by earlier releases. They must never be written again."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
import torch
from mmengine.runner import load_state_dict
from safetensors.torch import load_file

from mmship import model_file
from mmship.errors import UserError
from mmship.model_file import open_model
from mmship.openmmlab.building import build_from_config, build_model
from mmship.training.configs import load_config
from mmship_tools.command import project_of

FILES = sorted(Path(__file__).with_name("model_files").glob("*.safetensors"))


@pytest.mark.parametrize("path", FILES, ids=lambda path: path.stem)
def test_a_released_model_file_gives_the_outputs_stored_in_it(path):
    model = open_model(path)
    images = torch.arange(3 * 64 * 96).reshape(1, 3, 64, 96).div(7).sin()[:, : len(model.input.get("mean", "rgb"))]
    with torch.no_grad():
        outputs = project_of(model.task).benchmarking.build_graph(build_model(model))(images)
    np.testing.assert_allclose([float(x.square().mean()) for x in outputs], model.training["outputs"], rtol=1e-4)


def test_weights_that_were_trained_with_relu_bring_it_along():
    trained, other = (
        build_from_config(load_config(name).model, "detection")
        for name in ("shipnet-n-harbours_ssdd", "shipnet-n_ssdd")
    )
    images = torch.rand(2, 1, 64, 64)
    load_state_dict(other, trained.state_dict(), strict=True)
    torch.testing.assert_close(other(images), trained(images))
    assert other.state_dict().keys() == trained.state_dict().keys()


def test_a_written_file_reads_back_the_same_with_its_tuples():
    model = replace(open_model(FILES[0]), path=Path("a.safetensors"), model={"sizes": [(1, 2), [3]]})
    model.write(load_file(FILES[0]))
    assert open_model("a.safetensors") == model


def test_a_newer_format_is_refused(monkeypatch):
    monkeypatch.setattr(model_file, "FORMAT_VERSION", 0)
    with pytest.raises(UserError, match="newer mmship"):
        open_model(FILES[0])
