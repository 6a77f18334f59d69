"""Asks the network for a boat's class, from its views or from its passing."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np

from empvit.contours.recipe import Recipe
from empvit.data.boats import UNKNOWN
from empvit.tracking.clusters import MIN_POINTS
from empvit.tracking.passings import Passing
from mmship.model_file import open_model
from mmship.runtimes.loading import load_network

_VOTING_SCANS = 12


def _build_graph(model: Any) -> Any:
    from empvit.models.graph import build_graph  # PyTorch, which a cached model does not need

    return build_graph(model)


class Namer:
    """Its answers are probabilities, in the order of the model's classes."""

    def __init__(self, model: str | Path, device: str | None = None, runtime: str | None = None) -> None:
        self.model_file = open_model(model, "classification")
        self.recipe = Recipe(**self.model_file.input)
        self.network = load_network(self.model_file, _build_graph, device, runtime)

    def of_views(self, views: Sequence[np.ndarray]) -> np.ndarray:
        """The joined series votes, and so does each view alone, which the small image shows in more detail."""
        profiles = [self.recipe.profile(points) for points in views]
        voters = [profiles, *([profile] for profile in profiles if len(profiles) > 1)]
        images = np.stack([self.recipe.image(self.recipe.series(voter)) for voter in voters])
        votes = self.network.run(images)["output"]
        # Only the whole says whether it is a boat at all: one side of a wall looks like a hull's.
        is_class = np.array(self.model_file.classes) != UNKNOWN
        shares = votes.mean(0) * is_class
        return np.where(is_class, shares / max(shares.sum(), 1e-30) * votes[0, is_class].sum(), votes[0])

    def of_passing(self, passing: Passing) -> np.ndarray | None:
        """None if no scan has enough echoes to show a shape."""
        scans = [points for points in passing.echoes if len(points) >= MIN_POINTS]
        voters = scans[:: len(scans) // _VOTING_SCANS + 1]
        return np.sum([len(points) * self.of_views([points]) for points in voters], axis=0) if voters else None
