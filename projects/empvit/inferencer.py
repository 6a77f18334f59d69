"""Boat classification from Python."""

import io
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import redirect_stderr
from dataclasses import dataclass
from functools import partial
from itertools import chain, islice
from pathlib import Path
from typing import Any

import numpy as np

from empvit.contours.recipe import Recipe
from empvit.data.boats import NO_BOAT, UNKNOWN, boat_folders, folders_with_scans, site_of, view_files
from empvit.data.ucr import read_ucr
from empvit.scans.file_names import is_scan_file
from empvit.scans.scan import Scan
from empvit.scans.sources import ReadOptions, is_live, read_scans
from empvit.tracking.boats import (
    SHORTEST_STREAM,
    Sighting,
    boat_in_view,
    logged_boats,
    moving_boats,
    read_view,
    require_points,
)
from empvit.tracking.folders import are_logs
from empvit.tracking.passings import Passing, follow_passings
from empvit.tracking.site import Site
from empvit.tracking.staying import Glimpses
from mmship.custom_imports import import_custom
from mmship.errors import UserError
from mmship.model_file import open_model
from mmship.runtimes.loading import load_network
from mmship.runtimes.network import raising

Source = str | Path | np.ndarray


def _build_graph(model: Any) -> Any:
    from empvit.models.graph import build_graph  # PyTorch, which a cached model does not need

    return build_graph(model)


@dataclass(frozen=True)
class Verdict:
    source: str
    label: str
    """A class, `unknown` or `no_boat`."""
    probabilities: np.ndarray | None = None
    start: float | None = None
    end: float | None = None

    @property
    def score(self) -> float | None:
        return None if self.probabilities is None else float(self.probabilities.max())


class BoatInferencer:
    """Names boats, or series. It is called like MMPretrain's ImageClassificationInferencer.

    Args:
        model: A shipped model's name, a model file, a work directory or an export directory.
        site: A site file, or a Site.
        device, runtime, custom_imports: As for `mmship classify`.
    """

    def __init__(
        self,
        model: str | Path,
        site: str | Path | Site | None = None,
        device: str | None = None,
        runtime: str | None = None,
        custom_imports: str | Sequence[str] = (),
    ) -> None:
        import_custom(custom_imports)
        self.given_site = Site.load(Path(site)) if isinstance(site, str | Path) else site
        self.site = self.given_site or Site()
        self.model_file = open_model(model, "classification")
        self.recipe = Recipe(**self.model_file.input)
        self.network = load_network(self.model_file, _build_graph, device, runtime)

    def __call__(self, inputs: Source | Sequence[Source], **options: Any) -> list[dict[str, Any]]:
        """One dict for each boat or series, in order. `options` are `ReadOptions`' fields.

        An array is one scan's points (N, 2), or for a model of series one series or a stack of them.
        """
        return [
            {
                "source": verdict.source,
                "pred_class": verdict.label,
                "pred_label": None if verdict.probabilities is None else int(verdict.probabilities.argmax()),
                "pred_score": verdict.score,
                "pred_scores": verdict.probabilities,
                "start": verdict.start,
                "end": verdict.end,
            }
            for given in ([inputs] if isinstance(inputs, Source) else inputs)
            for source in self.expand(given, ReadOptions(**options))
            for verdict in self.classify(source, ReadOptions(**options))
        ]

    def expand(self, source: Source, options: ReadOptions | None = None) -> list[Source]:
        """The boat folders and the logs at or below a folder; any other source as it is."""
        if isinstance(source, np.ndarray) or not Path(source).is_dir() or is_scan_file(Path(source)):
            return [source]
        if self.recipe.source == "series":
            raise UserError(f"{source}: is a folder, but this model reads series from a UCR file")
        if not (boats := set(boat_folders(Path(source)))):
            raise UserError(f"{source}: holds no scan files")
        sources: list[Source] = []
        for folder in folders_with_scans(Path(source)):
            is_labelled = folder in boats and folder.absolute().parent.name in self.model_file.classes
            if not is_labelled and are_logs(view_files(folder), partial(self._trial_passings, options=options)):
                sources += view_files(folder)
            elif folder in boats:
                sources.append(source if folder == Path(source) else folder)
        return sources

    def _trial_passings(self, path: Path, options: ReadOptions | None) -> list[Passing]:
        """What is wrong with a file is left for `classify` to report."""
        try:
            with redirect_stderr(io.StringIO()):
                scans = read_scans(path, options)
                opening = list(islice(scans, SHORTEST_STREAM))
                if len(opening) < SHORTEST_STREAM:
                    return []
                return list(self._follow(logged_boats(chain(opening, scans), self.site, self.recipe.gap)))
        except UserError:
            return []

    def classify(self, source: Source, options: ReadOptions | None = None) -> Iterator[Verdict]:
        """The verdicts on one of `expand`'s sources. On a stream, each comes as its boat leaves."""
        name = "array" if isinstance(source, np.ndarray) else str(source)
        if self.recipe.source == "series":
            yield from self._series(name, source)
        elif isinstance(source, np.ndarray):
            if source.ndim != 2 or source.shape[1] != 2:
                raise UserError(f"a scan's points must have the shape (N, 2), not {source.shape}")
            yield from self._log(name, lambda: iter([Scan.from_points(source.astype(float))]))
        elif is_live(name):
            sightings = moving_boats(read_scans(name, options), self.site, self.recipe.gap)
            verdicts = self.passings(name, sightings)
            yield next(verdicts, Verdict(name, NO_BOAT))
            yield from verdicts
        elif Path(source).is_dir() and not is_scan_file(Path(source)):
            site = self.given_site or site_of(Path(source).absolute().parent.parent)  # DIR/CLASS/BOAT
            yield self.views(name, [read_view(path, options) for path in view_files(Path(source))], site)
        else:
            yield from self._log(name, partial(read_scans, source, options))

    def views(self, name: str, views: Sequence[Sequence[Scan]], site: Site | None = None) -> Verdict:
        """The verdict on one boat, from the scans of each view of it."""
        takes = [boat_in_view(scans, site or self.site, self.recipe.gap) for scans in views]
        profiles = [self.recipe.profile(boat[0]) for boat in takes if boat]
        return self._verdict(name, self._probabilities(profiles)) if profiles else Verdict(name, NO_BOAT)

    def _probabilities(self, profiles: list[np.ndarray]) -> np.ndarray:
        """The joined series votes, and so does each view alone, which the small image shows in more detail."""
        voters = [profiles, *([profile] for profile in profiles if len(profiles) > 1)]
        images = np.stack([self.recipe.image(self.recipe.series(views)) for views in voters])
        votes = self.network.run(images)["output"]
        # Only the whole says whether it is a boat at all: one side of a wall looks like a hull's.
        is_class = np.array(self.model_file.classes) != UNKNOWN
        shares = votes.mean(0) * is_class
        return np.where(is_class, shares / max(shares.sum(), 1e-30) * votes[0, is_class].sum(), votes[0])

    def _verdict(self, name: str, votes: np.ndarray, start: float | None = None, end: float | None = None) -> Verdict:
        probabilities = votes / votes.sum()
        return Verdict(name, self.model_file.classes[probabilities.argmax()], probabilities, start, end)

    def _follow(self, sightings: Iterable[Sighting]) -> Iterator[Passing]:
        return follow_passings(sightings, lambda boat: self._probabilities([self.recipe.profile(boat)]))

    def passings(self, name: str, sightings: Iterable[Sighting]) -> Iterator[Verdict]:
        for passing in self._follow(sightings):
            yield self._verdict(name, passing.votes, passing.start, passing.end)

    def _logged_passings(self, name: str, scans: Iterable[Scan], site: Site) -> list[Verdict]:
        verdicts = self.passings(name, logged_boats(scans, site, self.recipe.gap))
        return sorted(verdicts, key=lambda verdict: verdict.start or 0)

    def _log(self, name: str, read: Callable[[], Iterator[Scan]]) -> list[Verdict]:
        """The passings in a file or, if nothing moves in it, what lies still."""
        scans, passings = read(), []
        opening = list(islice(scans, SHORTEST_STREAM))
        require_points(name, opening)
        if len(opening) == SHORTEST_STREAM:
            glimpses = Glimpses()
            passings = self._logged_passings(name, glimpses.watch(chain(opening, scans)), self.site)
            if not passings and self.site.background_m is None:
                site = glimpses.site_without_boat(self.site, self.recipe.gap)
                with redirect_stderr(io.StringIO()):  # the first reading has reported any damage
                    passings = self._logged_passings(name, read(), site) if site else []
        return passings or [self.views(name, [opening[: SHORTEST_STREAM - 1]])]

    def _series(self, name: str, source: Source) -> Iterator[Verdict]:
        if isinstance(source, np.ndarray):
            rows = [(f"{name}:{index}", series) for index, series in enumerate(np.atleast_2d(source.astype(float)))]
        else:
            rows = [(f"{name}:{row.line}", row.series) for row in read_ucr(Path(source))]
        yield from raising(
            self.network.map(
                rows,
                lambda row: (row[0], self.recipe.image(row[1])),
                lambda where, outputs: self._verdict(where, outputs["output"]),
            )
        )
