"""Many scenes: each one's result is kept until the whole output is written, and Dask can share the work."""

import shutil
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Protocol

from mmship.errors import UserError, require
from swintfrm.results.findings import Findings


class Job(Protocol):
    """It must be picklable, to reach a cluster's workers."""

    def run(self, scene: str) -> Findings | UserError: ...

    def key(self, scene: str) -> str:
        """Changes with anything that could change the scene's result."""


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
