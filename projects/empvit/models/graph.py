"""A classifier as a function of tensors alone, which is what a runtime runs or traces."""

from torch import Tensor, nn

from empvit.models.backbones import MPViT
from empvit.models.series_branch import FieldAndSeriesClassifier


class ProbabilityGraph(nn.Module):
    outputs = ("output",)  # MMDeploy's name

    def __init__(self, classifier: nn.Module) -> None:
        super().__init__()
        self.classifier = classifier

    def forward(self, images: Tensor) -> tuple[Tensor]:
        return (self.classifier(images, mode="tensor").float().softmax(1),)


class TraceableProbabilityGraph(ProbabilityGraph):
    def example_shapes(self) -> list[tuple[int, ...]]:
        channels = 4 if isinstance(self.classifier, FieldAndSeriesClassifier) else 3
        return [(1, channels, 64, 64), (2, channels, 96, 96)]


def build_graph(classifier: nn.Module) -> nn.Module:
    ours = isinstance(getattr(classifier, "backbone", None), MPViT)
    return TraceableProbabilityGraph(classifier) if ours else ProbabilityGraph(classifier)
