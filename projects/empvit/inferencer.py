"""Boat classification from Python."""

import io
from collections.abc import Iterable, Iterator, Sequence
from contextlib import redirect_stderr
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from empvit.contours.recipe import Recipe
from empvit.data.boats import NO_BOAT, UNKNOWN, boat_folders, clips_below, folders_with_scans, site_of, view_files
from empvit.data.clip import Clip, is_clip
from empvit.data.ucr import read_ucr
from empvit.logbook.folders import are_logs
from empvit.logbook.log_file import LogFile
from empvit.logbook.lookout import in_order
from empvit.logbook.unattended import watch_stream
from empvit.logbook.verdict import BOAT, Verdict
from empvit.naming import Namer
from empvit.scans.file_names import is_scan_file
from empvit.scans.scan import BLIND, Scan
from empvit.scans.sources import ReadOptions, is_live, read_scans
from empvit.tracking.boats import SHORTEST_STREAM, boat_in_view, read_view, require_points
from empvit.tracking.sample import Sample
from empvit.tracking.site import Site
from empvit.tracking.staying import staying_boat
from mmship.custom_imports import import_custom
from mmship.errors import UserError
from mmship.model_file import ModelFile
from mmship.runtimes.network import raising

Source = str | Path | np.ndarray
_OF_A_PASSING = ("direction", "speed_ms", "length_m", "distance_m")
_LONGEST_VIEW = 20.0  # seconds; a longer recording is a log, in which only passings count


class BoatInferencer:
    """Names boats, or series. It is called like MMPretrain's ImageClassificationInferencer.

    Args:
        model: A shipped model's name, a model file, a work directory or an export directory.
            Without one, each boat is labelled `boat`.
        site: A site file, or a Site.
        device, runtime, custom_imports: As for `mmship classify`.
    """

    def __init__(
        self,
        model: str | Path | None = None,
        site: str | Path | Site | None = None,
        device: str | None = None,
        runtime: str | None = None,
        custom_imports: str | Sequence[str] = (),
    ) -> None:
        import_custom(custom_imports)
        self.given_site = Site.load(Path(site)) if isinstance(site, str | Path) else site
        self.site = self.given_site or Site()
        self.namer = None if model is None else Namer(model, device, runtime)
        self.recipe = self.namer.recipe if self.namer else Recipe()
        self.classes = self.namer.model_file.classes if self.namer else []

    @property
    def model_file(self) -> ModelFile:
        if self.namer is None:
            raise UserError("no model was given")
        return self.namer.model_file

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
                "time": verdict.time,
                **{name: getattr(verdict.passing, name, None) for name in _OF_A_PASSING},
            }
            for given in ([inputs] if isinstance(inputs, Source) else inputs)
            for source in self.expand(given, ReadOptions(**options))
            for verdict in self.classify(source, ReadOptions(**options))
        ]

    def expand(self, source: Source, options: ReadOptions | None = None) -> list[Source]:
        """The clips, the boat folders and the logs at or below a folder; any other source as it is."""
        if isinstance(source, np.ndarray) or not Path(source).is_dir() or is_scan_file(Path(source)):
            return [source]
        if self.recipe.source == "series":
            raise UserError(f"{source}: is a folder, but this model reads series from a UCR file")
        sources: list[Source] = [*clips_below(Path(source))]
        if not (boats := set(boat_folders(Path(source)))) and not sources:
            raise UserError(f"{source}: holds no scan files")
        for folder in folders_with_scans(Path(source)):
            is_labelled = folder in boats and folder.absolute().parent.name in self.classes
            if not is_labelled and are_logs(view_files(folder), partial(self._trial_passings, options=options)):
                sources += view_files(folder)
            elif folder in boats:
                sources.append(source if folder == Path(source) else folder)
        return sources

    def _trial_passings(self, path: Path, options: ReadOptions | None) -> list[Verdict]:
        """What is wrong with a file is left for `classify` to report."""
        try:
            with redirect_stderr(io.StringIO()):
                return [verdict for verdict in self.passings("", read_scans(path, options)) if verdict.passing]
        except UserError:
            return []

    def classify(
        self, source: Source, options: ReadOptions | None = None, log: LogFile | None = None
    ) -> Iterator[Verdict]:
        """The verdicts on one of `expand`'s sources.

        On a stream, each comes as its boat leaves. With a `log`, they carry on from it: pass them to its `append`.
        """
        name = "array" if isinstance(source, np.ndarray) else str(source)
        if self.namer and self.recipe.source == "series":
            yield from self._series(name, source, self.namer)
        elif isinstance(source, np.ndarray):
            if source.ndim != 2 or source.shape[1] != 2:
                raise UserError(f"a scan's points must have the shape (N, 2), not {source.shape}")
            yield from self._log(name, [Scan.from_points(source.astype(float))])
        elif is_live(name):
            yield from self._stream(name, options or ReadOptions(), log)
        elif is_clip(Path(source)):
            clip = Clip.load(Path(source))
            verdict = self._verdict(name, self.namer.of_clip(clip) if self.namer else None)
            yield replace(verdict, start=float(clip.times[0]), end=float(clip.times[-1]), date=clip.date)
        elif Path(source).is_dir() and not is_scan_file(Path(source)):
            site = self.given_site or site_of(Path(source).absolute().parent.parent)  # DIR/CLASS/BOAT
            yield self.views(name, [read_view(path, options) for path in view_files(Path(source))], site)
        else:
            yield from self._log(name, read_scans(source, options))

    def views(self, name: str, views: Sequence[Sequence[Scan]], site: Site | None = None) -> Verdict:
        """The verdict on one boat, from the scans of each view of it."""
        takes = [boat_in_view(scans, site or self.site, self.recipe.gap) for scans in views]
        return self._named(name, [boat[0] for boat in takes if boat])

    def _named(self, name: str, views: Sequence[np.ndarray]) -> Verdict:
        if not views:
            return Verdict(name, NO_BOAT)
        return self._verdict(name, self.namer.of_views(views) if self.namer else None)

    def _verdict(self, name: str, votes: np.ndarray | None) -> Verdict:
        if votes is None:
            return Verdict(name, UNKNOWN if self.namer else BOAT)
        return Verdict(name, self.classes[votes.argmax()], votes / votes.sum())

    def passings(self, name: str, scans: Iterable[Scan]) -> Iterator[Verdict]:
        """A verdict for each boat that passes in `scans` and for each gap in them, in order of `start`."""
        return map(self._with_class, in_order(name, scans, self.site))

    def _with_class(self, verdict: Verdict) -> Verdict:
        if not (self.namer and verdict.passing):
            return verdict
        named = self._verdict(verdict.source, self.namer.of_passing(verdict.passing))
        return replace(verdict, label=named.label, probabilities=named.probabilities)

    def _stream(self, url: str, options: ReadOptions, log: LogFile | None) -> Iterator[Verdict]:
        has_rows = bool(log and log.rows)
        for verdict in watch_stream(url, self.site, options, log):
            has_rows = True
            yield self._with_class(verdict)
        if not has_rows:
            yield Verdict(url, NO_BOAT)

    def _log(self, name: str, scans: Iterable[Scan]) -> Iterator[Verdict]:
        """The passings and gaps in a file and, if nothing passes, the boat that it may be a view of."""
        sample, labels, has_passings = Sample(), set(), False
        for verdict in self.passings(name, sample.taken_from(scans)):
            labels.add(verdict.label)
            has_passings = has_passings or verdict.passing is not None
            yield verdict
        if has_passings or BLIND in labels:  # what covers the scanner would be taken for a boat
            return
        verdict = self._without_passing(name, list(sample.scans.values()))
        if verdict.label != NO_BOAT or not labels:
            yield verdict

    def _without_passing(self, name: str, scans: list[Scan]) -> Verdict:
        require_points(name, scans)
        if len(scans) < SHORTEST_STREAM:
            return self.views(name, [scans])
        is_log = (scans[-1].time or 0) - (scans[0].time or 0) > _LONGEST_VIEW
        if is_log and (self.site.background_m or not self.namer):
            return Verdict(name, NO_BOAT)
        if seen := staying_boat(scans, self.site, self.recipe.gap):
            verdict = self._named(name, [max((points for _, points in seen), key=len)])
            return replace(verdict, start=seen[0][0].time, end=seen[-1][0].time)
        # Only a model can tell a boat from the other things that never move.
        return self.views(name, [scans[: SHORTEST_STREAM - 1]]) if self.namer else Verdict(name, NO_BOAT)

    def _series(self, name: str, source: Source, namer: Namer) -> Iterator[Verdict]:
        if isinstance(source, np.ndarray):
            rows = [(f"{name}:{index}", series) for index, series in enumerate(np.atleast_2d(source.astype(float)))]
        else:
            rows = [(f"{name}:{row.line}", row.series) for row in read_ucr(Path(source))]
        yield from raising(
            namer.network.map(
                rows,
                lambda row: (row[0], self.recipe.image(row[1])),
                lambda where, outputs: self._verdict(where, outputs["output"]),
            )
        )
