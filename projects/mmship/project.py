"""The seam: all that the shared commands know of a project. Importing it imports no library."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any, Protocol

if TYPE_CHECKING:
    import numpy as np
    from mmengine import Config
    from torch import nn

    from mmship.benchmark.results import Result
    from mmship.export.task import ExportTask
    from mmship.model_file import ModelFile


class Training(Protocol):
    DEFAULT_THRESHOLD: float
    """For when no validation metric chooses one."""

    def use_data(self, cfg: Config, roots: Sequence[Path]) -> None:
        """Point the config at `--data`, or without it check the data that the config names."""

    def describe_input(self, cfg: Config) -> dict[str, Any]:
        """The model file's `input` entry."""

    def check_model(self, model: nn.Module, cfg: Config) -> None:
        """Raise a UserError if the model's parts do not fit each other."""

    def prepare_metric(self, cfg: Config, threshold: float | None, folder: Path) -> None:
        """Give the test metric a model file's threshold, and a folder for its pictures."""


@dataclass(frozen=True)
class TestRequest:
    model: str
    root: Path | None
    device: str | None = None
    runtime: str | None = None
    whole_set: bool = False
    """Score every item, and not only the test part."""
    show_dir: Path | None = None
    work_dir: Path | None = None


class Testing(Protocol):
    def data_files(self, root: Path) -> Iterable[Path]:
        """Every file that is read from a data set."""

    def test_model(self, request: TestRequest) -> tuple[dict[str, Any], str]:
        """The scores, and the text to print."""

    def format_scores(self, scores: dict[str, float]) -> str:
        """The text to print for what the config's metric gave."""


class Exporting(Protocol):
    def export_task(self, model_file: ModelFile, data: Path | None) -> ExportTask: ...


class Benchmarking(Protocol):
    def build_graph(self, model: nn.Module, /) -> nn.Module:
        """The model as a function of tensors alone."""

    def cost_input(self, model_input: dict[str, Any]) -> np.ndarray:
        """The batch that cost and latency are measured on."""

    def answer(self, model: Any, outputs: dict[str, np.ndarray]) -> object:
        """From the graph's outputs for one input. Latency includes this step, which for detectors is NMS."""

    def assess(self, model: Path, roots: Sequence[Path], folder: Path, result: Result) -> None:
        """Add the scores on all sets' test parts together to `result`, and save the predictions in `folder`."""

    def save_plots(self, results: dict[str, Result], rows: dict[str, dict[str, Any]], out: Path) -> None: ...


class Project(ABC):
    """A project gives each piece as one of its modules."""

    task: str
    """`detection` or `classification`, as a model file names it."""

    @property
    @abstractmethod
    def training(self) -> Training: ...

    @property
    @abstractmethod
    def testing(self) -> Testing: ...

    @property
    @abstractmethod
    def exporting(self) -> Exporting: ...

    @property
    @abstractmethod
    def benchmarking(self) -> Benchmarking: ...
