"""Many scenes: each one's result is kept until the whole output is written, and Dask can share the work."""

import hashlib
import shutil
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from pathlib import Path
from typing import Any

from mmship import __version__
from mmship.errors import UserError, require
from mmship.model_file import open_model, shipped_models
from swintfrm.findings import Findings
from swintfrm.inferencer import ShipInferencer
from swintfrm.scenes.options import SceneOptions

_cached_inferencer = lru_cache(maxsize=1)(lambda stamp, *arguments: ShipInferencer(*arguments))


def _stamp(path: Path) -> str:
    """Changes when the file, or any file in the folder, does."""
    files = sorted(path.rglob("*")) if path.is_dir() else [path]
    return repr(
        [(str(file.resolve()), file.stat().st_size, file.stat().st_mtime_ns) for file in files if file.exists()]
    )


@dataclass(frozen=True)
class Job:
    """Everything that decides a scene's result, in a form that can be sent to another machine."""

    model: str
    device: str | None
    runtime: str | None
    threshold: float | None
    options: SceneOptions
    pictures: bool

    @classmethod
    def anywhere(cls, model: str, *settings: Any) -> Job:
        """With absolute paths, for workers that run in another folder."""
        job = cls(model if model in shipped_models() else str(Path(model).resolve()), *settings)
        land = job.options.land
        return replace(
            job,
            options=replace(job.options, land=land if land in ("osm", "none") else str(Path(land).resolve())),
        )

    def inferencer(self) -> ShipInferencer:
        return _cached_inferencer(_stamp(open_model(self.model).path), self.model, self.device, self.runtime)

    def run(self, scene: str) -> Findings | UserError:
        return next(self.inferencer().search([scene], self.threshold, self.options, self.pictures))

    def key(self, scene: str) -> str:
        stamps = [_stamp(path) for path in (Path(scene), open_model(self.model).path, Path(self.options.land))]
        return hashlib.sha256(repr((__version__, self, stamps)).encode()).hexdigest()[:32]


def _on_cluster(job: Job, scenes: Sequence[str], address: str) -> Iterator[tuple[str, Findings | UserError]]:
    distributed = require("distributed", "dask")
    with distributed.Client(address, timeout=10) as client:
        futures = {client.submit(job.run, str(Path(scene).resolve()), pure=False): scene for scene in scenes}
        for future in distributed.as_completed(futures):
            error = future.exception()  # the scheduler has already retried the work of any worker it lost
            yield (
                futures[future],
                UserError(f"{futures[future]}: failed on the cluster: {error}") if error else future.result(),
            )


class SceneBatch:
    """`out` names the output, beside which finished scenes are kept; without it nothing can be resumed."""

    def __init__(self, job: Job, out: Path | None, dask: str | None = None) -> None:
        self.job, self.dask = job, dask
        self.folder = out and out.with_name(f".{out.name}.scenes")

    def run(self, scenes: Sequence[str]) -> Iterator[tuple[str, Findings | UserError]]:
        """Each scene with its outcome, as it becomes known."""
        kept = {scene: self.folder and self.folder / f"{self.job.key(scene)}.npz" for scene in scenes}
        done = {scene: path for scene, path in kept.items() if path and path.is_file()}
        for scene, path in done.items():
            yield scene, Findings.load(path, scene)
        left = [scene for scene in kept if scene not in done]
        outcomes = (
            _on_cluster(self.job, left, self.dask) if self.dask and left else ((x, self.job.run(x)) for x in left)
        )
        for scene, outcome in outcomes:
            if isinstance(outcome, Findings):
                outcome.source = scene
                if file := kept[scene]:
                    outcome.save(file)
            yield scene, outcome

    def forget(self) -> None:
        if self.folder:
            shutil.rmtree(self.folder, ignore_errors=True)
