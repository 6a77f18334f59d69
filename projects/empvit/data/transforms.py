"""The registered transforms, one for each step. Their settings are named like `Recipe`'s fields.

Between `CutBoat` and `JoinViews`, `views` holds a list of takes for each view of the boat.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np
import torch
from mmcv.transforms import BaseTransform
from mmpretrain.registry import TRANSFORMS
from mmpretrain.structures import DataSample

from empvit.contours.clean import drop_isolated_points
from empvit.contours.colour import pseudo_colour, with_detail_fields
from empvit.contours.fit import along_chord, fit_polynomials, split_segments
from empvit.contours.gasf import gasf
from empvit.contours.recipe import Recipe
from empvit.contours.stitch import stitch_polynomials
from empvit.data import augment
from empvit.tracking.boats import boat_in_view
from mmship.training.randomness import worker_rng

Results = dict[str, Any]


class _ForEachTake(BaseTransform):
    def apply(self, take: Any) -> Any:
        raise NotImplementedError

    def transform(self, results: Results) -> Results:
        return {**results, "views": [[self.apply(take) for take in takes] for takes in results["views"]]}


@TRANSFORMS.register_module()
@dataclass
class CutBoat(BaseTransform):
    """Leaves out the views that show no boat. A clip is already cut, and is one view with `clip_takes` takes."""

    gap: float = Recipe.gap
    clip_takes: int = 16

    def transform(self, results: Results) -> Results:
        if "clip" in results:
            views = [results["clip"].views(self.clip_takes)]
        else:
            views = [boat_in_view(scans, results["site"], self.gap) for scans in results["views"]]
        return {"gt_label": results["gt_label"], "views": [takes for takes in views if takes]}


@TRANSFORMS.register_module()
@dataclass
class DropIsolatedPoints(_ForEachTake):
    isolation: float = Recipe.isolation

    def apply(self, take: np.ndarray) -> np.ndarray:
        return drop_isolated_points(take, self.isolation)


@TRANSFORMS.register_module()
@dataclass
class SplitSegments(_ForEachTake):
    degree: int = Recipe.degree
    tolerance: float = Recipe.tolerance

    def apply(self, take: np.ndarray) -> list[np.ndarray]:
        return split_segments(along_chord(take), self.degree, self.tolerance)


@TRANSFORMS.register_module()
@dataclass
class FitPolynomials(_ForEachTake):
    degree: int = Recipe.degree

    def apply(self, take: list[np.ndarray]) -> list[Any]:
        return fit_polynomials(take, self.degree)


@TRANSFORMS.register_module()
class StitchPolynomials(_ForEachTake):
    def apply(self, take: list[Any]) -> np.ndarray:
        return stitch_polynomials(take)


@TRANSFORMS.register_module()
@dataclass
class RandomViews(BaseTransform):
    """A fixed scanner sees one side of a boat, and not always all of it."""

    single: float = 0.5
    partial: float = 0.3

    def transform(self, results: Results) -> Results:
        rng = worker_rng(results["sample_idx"])
        profiles = [takes[rng.integers(len(takes))] for takes in results["views"]]
        return {
            **results,
            "views": [[view] for view in augment.random_views(profiles, self.single, self.partial, rng)],
        }


@TRANSFORMS.register_module()
@dataclass
class JoinViews(BaseTransform):
    scaling: str = Recipe.scaling

    def transform(self, results: Results) -> Results:
        return {
            **results,
            "series": Recipe(scaling=self.scaling).series([takes[0] for takes in results["views"]]),
        }


@TRANSFORMS.register_module()
@dataclass
class AugmentSeries(BaseTransform):
    warp: float = 0.1
    shift: float = 0.01
    bend: float = 0.05
    turn: float = 0.3

    def transform(self, results: Results) -> Results:
        series = augment.augment_series(
            results["series"], self.warp, self.shift, self.bend, self.turn, worker_rng(results["sample_idx"])
        )
        return {**results, "series": series}


@TRANSFORMS.register_module()
@dataclass
class GASF(BaseTransform):
    size: int = Recipe.size
    scaling: str = Recipe.scaling

    def transform(self, results: Results) -> Results:
        return {**results, "field": gasf(results["series"], self.size, self.scaling)}


@TRANSFORMS.register_module()
@dataclass
class ColourField(BaseTransform):
    """Pseudo-colour, or with `detail` the fields of slope and roughness as further channels."""

    detail: bool = Recipe.detail

    def transform(self, results: Results) -> Results:
        field = results["field"]
        return {
            **results,
            "img": with_detail_fields(field, results["series"]) if self.detail else pseudo_colour(field),
        }


@TRANSFORMS.register_module()
@dataclass
class RawSeries(BaseTransform):
    """In place of `GASF` and `ColourField`, for the 1-D baseline."""

    size: int = Recipe.size
    scaling: str = Recipe.scaling

    def transform(self, results: Results) -> Results:
        return {
            **results,
            "img": Recipe(size=self.size, scaling=self.scaling, raw=True).image(results["series"]),
        }


@TRANSFORMS.register_module()
@dataclass
class AddSeries(BaseTransform):
    """After `ColourField`, for a FieldAndSeriesClassifier."""

    scaling: str = Recipe.scaling

    def transform(self, results: Results) -> Results:
        return {**results, "img": Recipe(scaling=self.scaling).add_series(results["img"], results["series"])}


@TRANSFORMS.register_module()
class AugmentImage(BaseTransform):
    def transform(self, results: Results) -> Results:
        return {**results, "img": augment.augment_image(results["img"], worker_rng(results["sample_idx"]))}


@TRANSFORMS.register_module()
class PackField(BaseTransform):
    """`PackInputs` for an image that already has its channels first."""

    def transform(self, results: Results) -> Results:
        return {
            "inputs": torch.from_numpy(results["img"]),
            "data_samples": DataSample().set_gt_label(results["gt_label"]),
        }
