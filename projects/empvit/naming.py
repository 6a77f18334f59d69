"""Asks the network for a boat's class, from its views or from its passing."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from empvit.contours.recipe import Recipe
from empvit.data.boats import UNKNOWN
from empvit.data.clip import Clip
from empvit.data.sizes import fits, length_in_views, size_of_clip
from empvit.tracking.passings import Passing
from mmship.model_file import open_model
from mmship.runtimes.loading import load_network

_VOTING_SCANS = 8
# Training shows few outliers, so the network is slow to say `unknown`. Chosen on simulated validation boats.
_UNKNOWN_WEIGHT = 2.0


def _build_graph(model: Any) -> Any:
    from empvit.models.graph import build_graph  # PyTorch, which a cached model does not need

    return build_graph(model)


class Namer:
    """Its answers are probabilities, in the order of the model's classes."""

    def __init__(self, model: str | Path, device: str | None = None, runtime: str | None = None) -> None:
        self.model_file = open_model(model, "classification")
        self.recipe = Recipe(**self.model_file.input)
        self.network = load_network(self.model_file, _build_graph, device, runtime)
        self._is_unknown = np.array(self.model_file.classes) == UNKNOWN

    def of_views(self, views: Sequence[np.ndarray]) -> np.ndarray:
        """The joined series votes, and so does each view alone, which the small image shows in more detail."""
        profiles = [self.recipe.profile(points) for points in views]
        votes = self.votes([profiles, *([profile] for profile in profiles if len(profiles) > 1)])
        # Only the whole says whether it is a boat at all: one side of a wall looks like a hull's.
        is_class = ~self._is_unknown
        shares = votes.mean(0) * is_class
        shape = np.where(is_class, shares / max(shares.sum(), 1e-30) * votes[0, is_class].sum(), votes[0])
        return self._answer(shape, {"length_m": length_in_views(views, self.recipe.isolation)}, may_be_larger=True)

    def of_passing(self, passing: Passing) -> np.ndarray | None:
        return self.of_clip(Clip.of(passing))

    def of_clip(self, clip: Clip) -> np.ndarray | None:
        """None if no scan has enough echoes to show a shape.

        Its scans vote, which measures better than one outline stitched from them; see benchmarks/passing_names.py.
        """
        if not (views := clip.views(_VOTING_SCANS)):
            return None
        votes = self.votes([[self.recipe.profile(points)] for points in views])
        return self._answer(np.average(votes, 0, [len(points) for points in views]), size_of_clip(clip))

    def votes(self, voters: Sequence[Sequence[np.ndarray]]) -> np.ndarray:
        """(voters, classes) the network's own answers. A voter is one profile, or several that are joined."""
        images = np.stack([self.recipe.image(self.recipe.series(profiles)) for profiles in voters])
        return self.network.run(images)["output"]

    def _answer(self, shape: np.ndarray, size: Mapping[str, float], may_be_larger: bool = False) -> np.ndarray:
        """What the shape gives to a class of another size goes to `unknown`."""
        if not self._is_unknown.any():
            return shape
        limits = self.recipe.sizes or {}
        is_misfit = np.array([not fits(limits.get(name, {}), size, may_be_larger) for name in self.model_file.classes])
        answer = np.where(is_misfit, 0, shape)
        answer[self._is_unknown] = _UNKNOWN_WEIGHT * shape[self._is_unknown] + shape[is_misfit].sum()
        return answer / answer.sum()
