"""A batch in pieces must give the step that the whole batch gives."""

from types import SimpleNamespace

import pytest
import torch
from mmengine.logging import MMLogger
from mmengine.model import BaseModel
from mmengine.optim import OptimWrapper
from torch import nn

from mmship.training.pieces import PiecesHook


class Regression(BaseModel):
    def __init__(self, reduction):
        super().__init__()
        self.layers, self.reduction, self.sizes = nn.Sequential(nn.Linear(4, 500), nn.Tanh()), reduction, []

    def forward(self, inputs, data_samples, mode):
        self.sizes.append(len(inputs))
        errors = (self.layers(inputs).mean(1) - torch.tensor(data_samples)) ** 2
        return {"loss": errors.sum() if self.reduction == "sum" else errors.mean()}


def two_steps(reduction, gigabytes, accumulative_counts):
    torch.manual_seed(0)
    model, batch = Regression(reduction), {"inputs": torch.randn(11, 4), "data_samples": torch.rand(11).tolist()}
    optimiser = OptimWrapper(torch.optim.SGD(model.parameters(), 5), accumulative_counts)
    runner = SimpleNamespace(model=model, optim_wrapper=optimiser, logger=MMLogger.get_current_instance())
    PiecesHook(gigabytes).before_train_iter(runner, 0, batch)
    model.sizes.clear()
    return model, [model.train_step(batch, optim_wrapper=optimiser)["loss"] for _ in range(2)]


@pytest.mark.parametrize("accumulative_counts", [1, 2])
@pytest.mark.parametrize("reduction", ["mean", "sum"])
def test_pieces_give_the_whole_batchs_step(reduction, accumulative_counts):
    whole, whole_losses = two_steps(reduction, None, accumulative_counts)
    split, losses = two_steps(reduction, 9e-6, accumulative_counts)  # a sample keeps 2 KB
    assert whole.sizes == [11, 11] and split.sizes == [4, 3, 4] * 2
    torch.testing.assert_close(losses, whole_losses)
    torch.testing.assert_close(split.state_dict(), whole.state_dict())
