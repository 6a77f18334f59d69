"""The registered data sets."""

import sys
from collections import defaultdict
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

import numpy as np
from mmengine.dataset import Compose
from mmpretrain.datasets import BaseDataset
from mmpretrain.registry import DATASETS

from empvit.data.augment import outlier_series
from empvit.data.boats import UNKNOWN, Boat, boat_classes, read_boats, simulated_boats, site_of
from empvit.data.splits import assign_splits
from empvit.data.ucr import find_ucr_file, read_ucr, ucr_classes
from empvit.simulator.hulls import HULLS
from empvit.tracking.site import Site
from mmship.errors import UserError

Sample = dict[str, Any]


def balance(samples: Sequence[Sample], per_class: int) -> list[Sample]:
    """Repeat the samples of each class until it has `per_class`, or as many as the largest."""
    by_class = defaultdict(list)
    for sample in samples:
        by_class[sample["gt_label"]].append(sample)
    count = max(per_class, *map(len, by_class.values()))
    return [members[index % len(members)] for members in by_class.values() for index in range(count)]


class _SplitDataset(BaseDataset):
    """One part of a set.

    Args:
        split: `train`, `val` or `test`.
        epoch_size: Balance the classes, by repeating samples up to at least this many in all.
        outliers: Add this share of made-up shapes as the class `unknown`.
        more_roots: Further sets, which are used together with `data_root`.
        classes: By default those that the sets have, and `unknown` if there are outliers.
    """

    def __init__(
        self,
        split: str,
        split_seed: int = 0,
        epoch_size: int = 0,
        outliers: float = 0.0,
        data_root: str = "",
        more_roots: Sequence[str] = (),
        classes: Sequence[str] = (),
        **options: Any,
    ) -> None:
        self.split, self.split_seed, self.epoch_size, self.outliers = split, split_seed, epoch_size, outliers
        self.roots = [Path(root) for root in (data_root, *more_roots)]
        classes = classes or self.find_classes(self.roots, bool(outliers))
        super().__init__(ann_file="", data_root=data_root, classes=classes, serialize_data=False, **options)

    @classmethod
    def find_classes(cls, roots: Sequence[Path], outliers: bool) -> list[str]:
        classes = list(dict.fromkeys(name for root in roots for name in cls.classes_in(root)))
        return [*classes, UNKNOWN] if outliers else classes

    @staticmethod
    def classes_in(root: Path) -> list[str]:
        raise NotImplementedError

    def read_samples(self, root: Path) -> list[Sample]:
        raise NotImplementedError

    def make_outliers(self, count: int, samples: list[Sample]) -> list[Sample]:
        raise NotImplementedError

    def label_of(self, name: str) -> int:
        if name not in self.CLASSES:
            raise UserError(f"{self.data_root}: has the class {name}, but the model knows {', '.join(self.CLASSES)}")
        return self.CLASSES.index(name)

    def load_data_list(self) -> list[Sample]:
        samples = [sample for root in self.roots for sample in self.read_samples(root)]
        if self.epoch_size:
            samples = balance(samples, self.epoch_size // len({sample["gt_label"] for sample in samples}))
        count = round(self.outliers * len(samples))
        return samples + (self.make_outliers(count, samples) if count else [])

    def get_data_info(self, idx: int) -> Sample:
        return dict(self.data_list[idx], sample_idx=idx)  # no transform edits an array, so no deep copy is needed


@DATASETS.register_module()
class BoatDataset(_SplitDataset):
    """DIR/CLASS/BOAT/VIEW.*, and clips in DIR/CLASS or DIR/CLASS/BOAT, split 3:1:1 by boat.

    A boat's views are one sample, and so is each clip. `preprocess` runs once for a sample, `pipeline` each time.
    """

    def __init__(self, preprocess: Sequence[dict[str, Any]], **options: Any) -> None:
        self.preprocess = Compose(preprocess)
        super().__init__(**options)

    def _samples(self, boats: Iterable[Boat], site: Site) -> list[Sample]:
        samples = []
        for boat in boats:
            label = self.label_of(boat.label)
            for path, clip in zip(boat.clips, boat.read_clips(), strict=True):
                if (sample := self.preprocess({"gt_label": label, "clip": clip}))["views"]:
                    samples.append(sample)
                else:  # `classify` saves every passing, also those that are too far away to name
                    print(f"mmship: {path}: has too few echoes to show a shape, and is left out", file=sys.stderr)
            if not boat.views:
                continue
            sample = self.preprocess({"gt_label": label, "views": boat.read_views(), "site": site})
            if sample["views"]:
                samples.append(sample)
            elif isinstance(boat.views[0], Path):
                raise UserError(
                    f"{boat.views[0].parent}: no view shows a boat; check them with `mmship scans --show-dir`"
                )
        return samples

    classes_in = staticmethod(boat_classes)

    def read_samples(self, root: Path) -> list[Sample]:
        boats = read_boats(root, self.split, self.split_seed)
        samples = self._samples(boats, site_of(root))
        empty = {boat.label for boat in boats} - {self.CLASSES[sample["gt_label"]] for sample in samples}
        if empty and self.split == "train":
            raise UserError(f"{root / min(empty)}: no clip that is trained on has enough echoes to show a shape")
        return samples

    def make_outliers(self, count: int, samples: list[Sample]) -> list[Sample]:
        outliers = self._samples(simulated_boats(self.split, count, self.split_seed, clutter=True), Site())
        if any(len(sample["views"]) > 1 for sample in samples):
            return outliers
        # Clips are never joined. If outliers were, the model would learn that every joined series is unknown.
        return [{**thing, "views": [[take for takes in thing["views"] for take in takes]]} for thing in outliers]


@DATASETS.register_module()
class SimulatedBoatDataset(BoatDataset):
    """Simulated boats of four kinds; `boats` says how many."""

    def __init__(self, boats: int | None = None, **options: Any) -> None:
        self.boats = boats
        super().__init__(**options)

    @staticmethod
    def classes_in(root: Path) -> list[str]:
        return list(HULLS)

    def read_samples(self, root: Path) -> list[Sample]:
        return self._samples(simulated_boats(self.split, self.boats, self.split_seed), Site())


@DATASETS.register_module()
class UCRDataset(_SplitDataset):
    """`val_fraction` of NAME_TRAIN.tsv is the validation part. NAME_TEST.tsv is read only for `test`."""

    def __init__(self, val_fraction: float = 0.0, **options: Any) -> None:
        self.val_fraction = val_fraction
        super().__init__(**options)

    classes_in = staticmethod(ucr_classes)

    def read_samples(self, root: Path) -> list[Sample]:
        rows = read_ucr(find_ucr_file(root, "TEST" if self.split == "test" else "TRAIN"))
        if self.split != "test":
            names, labels = [str(index) for index in range(len(rows))], [row.label for row in rows]
            splits = assign_splits(names, labels, self.val_fraction, 0, self.split_seed)
            rows = [row for row, split in zip(rows, splits, strict=True) if split == self.split]
        return [{"gt_label": self.label_of(row.label), "series": row.series} for row in rows]

    def make_outliers(self, count: int, samples: list[Sample]) -> list[Sample]:
        rng, length = np.random.default_rng(self.split_seed), len(samples[0]["series"])
        return [{"gt_label": self.label_of(UNKNOWN), "series": outlier_series(length, rng)} for _ in range(count)]
