"""The settings of one `mmship detect`, in a form that a cluster's workers can run."""

import hashlib
from dataclasses import dataclass, replace
from functools import lru_cache
from pathlib import Path

from mmship import __version__
from mmship.catalogue import shipped_models
from mmship.errors import UserError
from mmship.model_file import open_model
from swintfrm.imagery.inputs import files_of
from swintfrm.imagery.side_files import side_paths
from swintfrm.inferencer import ShipInferencer
from swintfrm.results.findings import Findings
from swintfrm.search.options import SceneOptions

_cached_inferencer = lru_cache(maxsize=1)(lambda stamp, *arguments: ShipInferencer(*arguments))


def _stamp(path: Path) -> str:
    """Changes when the file, or any file in the folder, does."""
    files = sorted(path.rglob("*")) if path.is_dir() else [path]
    return repr(
        [(str(file.resolve()), file.stat().st_size, file.stat().st_mtime_ns) for file in files if file.exists()]
    )


@dataclass(frozen=True)
class DetectJob:
    """Everything that decides a scene's result."""

    model: str
    device: str | None
    runtime: str | None
    threshold: float | None
    options: SceneOptions
    pictures: bool
    custom_imports: tuple[str, ...] = ()

    def with_absolute_paths(self) -> DetectJob:
        """For workers that run in another folder."""
        model = self.model if self.model in shipped_models() else str(Path(self.model).resolve())
        land = self.options.land if self.options.land in ("osm", "none") else str(Path(self.options.land).resolve())
        modules = tuple(str(Path(x).resolve()) if x.endswith(".py") else x for x in self.custom_imports)
        return replace(self, model=model, options=replace(self.options, land=land), custom_imports=modules)

    def inferencer(self) -> ShipInferencer:
        return _cached_inferencer(
            _stamp(open_model(self.model).path), self.model, self.device, self.runtime, self.custom_imports
        )

    def run(self, scene: str) -> Findings | UserError:
        return next(self.inferencer().search([scene], self.threshold, self.options, self.pictures, strict=True))

    def key(self, scene: str) -> str:
        files = files_of(Path(scene))
        beside = [path for path in side_paths(files[0]) if path] if files[0].is_file() else []
        stamps = [_stamp(path) for path in (*files, *beside, open_model(self.model).path, Path(self.options.land))]
        return hashlib.sha256(repr((__version__, self, stamps)).encode()).hexdigest()[:32]
