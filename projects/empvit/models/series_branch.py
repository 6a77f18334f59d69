"""A 1-D CNN on the series itself, which votes beside the network that sees the GASF image.

The field shows how distant parts of an outline relate, and the series keeps the fine detail that a small field loses.
"""

from collections.abc import Mapping
from typing import Any

from mmpretrain.models import ImageClassifier, LinearClsHead
from mmpretrain.registry import MODELS
from torch import Tensor, nn

from empvit.contours.recipe import SERIES_LENGTH
from empvit.models.baselines import SeriesCNN


@MODELS.register_module()
class FieldAndSeriesClassifier(ImageClassifier):
    """Takes the output of `AddSeries`. The backbone gets the field, and the head gets the series too."""

    def extract_feat(self, inputs: Tensor, stage: str = "neck") -> tuple[Tensor, ...]:
        series = inputs[:, -1].flatten(1)[:, None, None, :SERIES_LENGTH]
        return (series, *super().extract_feat(inputs[:, :-1], stage))


@MODELS.register_module()
class FieldAndSeriesHead(LinearClsHead):
    """Averages two sets of logits. Each has its own loss, or the one that learns first would stop the other.

    Args:
        options: Those of LinearClsHead.
    """

    def __init__(self, **options: Any) -> None:
        super().__init__(**options)
        self.series = nn.ModuleList([SeriesCNN(), nn.Linear(SeriesCNN.FEATURES, self.num_classes)])
        self.register_load_state_dict_pre_hook(_follow_weights)

    def votes(self, feats: tuple[Tensor, ...]) -> dict[str, Tensor]:
        votes = {"field": self.fc(feats[-1])}
        if self.series:
            network, classify = self.series
            votes["series"] = classify(*network(feats[0]))
        return votes

    def forward(self, feats: tuple[Tensor, ...]) -> Tensor:
        first, *others = self.votes(feats).values()
        return sum(others, first) / (1 + len(others))

    def loss(self, feats: tuple[Tensor, ...], data_samples: list[Any], **options: Any) -> dict[str, Tensor]:
        votes = self.votes(feats).items()
        return {f"loss_{name}": self._get_loss(logits, data_samples, **options)["loss"] for name, logits in votes}


def _follow_weights(head: FieldAndSeriesHead, weights: Mapping[str, Any], prefix: str, *unused: Any) -> None:
    """Weights that were trained on the field alone go on without the branch."""
    if prefix + "fc.weight" in weights and not any(name.startswith(prefix + "series.") for name in weights):
        del head.series[:]
