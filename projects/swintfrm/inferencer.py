"""Ship detection from Python."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack
from itertools import groupby
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from mmship.custom_imports import import_custom
from mmship.errors import UserError
from mmship.files import refuse_to_overwrite
from mmship.model_file import open_model
from mmship.progress import track
from mmship.runtimes.loading import load_network
from mmship.runtimes.network import Outputs, raising
from swintfrm import DEFAULT_MODEL
from swintfrm.imagery.inputs import is_scene, list_images, needs_tiles
from swintfrm.imagery.network_input import InputScaling
from swintfrm.imagery.raster import array_raster
from swintfrm.imagery.reading import as_image, read_image
from swintfrm.results.detections import Detections, read_outputs
from swintfrm.results.drawing import draw_findings, picture_names, save_picture
from swintfrm.results.findings import Findings
from swintfrm.search.options import SceneOptions

if TYPE_CHECKING:
    from swintfrm.search.scene import Look, Scene

Source = str | Path | np.ndarray


def _build_graph(model: Any) -> Any:
    from swintfrm.models.graph import build_graph  # PyTorch, which a cached model does not need

    return build_graph(model)


def _name(source: Source) -> str:
    return "array" if isinstance(source, np.ndarray) else str(source)


def _is_scene(source: Source) -> bool:
    if isinstance(source, np.ndarray):
        return source.ndim > 1 and needs_tiles(*source.shape[:2])
    return is_scene(Path(source))


class ShipInferencer:
    """Finds ships in images and scenes. It is called like MMDetection's DetInferencer.

    Args:
        model: A shipped model's name, a model file, a work directory or an export directory.
        device: `cpu`, `cuda` or `cuda:N`; by default a GPU if there is one.
        runtime: `torch`, `onnx` or `openvino`; by default the fastest at hand.
        custom_imports: Your own modules, whose parts the model uses.
    """

    def __init__(
        self,
        model: str | Path = DEFAULT_MODEL,
        device: str | None = None,
        runtime: str | None = None,
        custom_imports: str | Sequence[str] = (),
    ) -> None:
        import_custom(custom_imports)
        self.model_file = open_model(model, "detection")
        self.scaling = InputScaling(**self.model_file.input)
        self.network = load_network(self.model_file, _build_graph, device, runtime)

    def __call__(
        self,
        inputs: Source | Sequence[Source],
        batch_size: int | None = None,
        return_vis: bool = False,
        pred_score_thr: float | None = None,
        out_dir: str | Path = "",
        **scene_options: Any,
    ) -> dict[str, list[Any]]:
        """Detect in files, folders or arrays (grey or BGR). `scene_options` are `SceneOptions`' fields.

        `predictions` has a dict of `bboxes`, `scores` and `labels` for each image, with `locations` for a
        georeferenced one. With `return_vis`, `visualization` has RGB pictures; `out_dir` gets them in `vis/`.
        Scores under `pred_score_thr`, by default the model's own threshold, are left out.
        """
        sources: list[Any] = []
        for given in [inputs] if isinstance(inputs, Source) else inputs:
            sources += [given] if isinstance(given, np.ndarray) else list_images(str(given))
        pictures = bool(return_vis or out_dir)
        options, names = SceneOptions(**scene_options), picture_names([*map(_name, sources)])
        if out_dir:
            files = [source for source in sources if isinstance(source, str)]
            refuse_to_overwrite([*files, options.land], [Path(out_dir, "vis", name) for name in names])
        outcomes = self.search(sources, pred_score_thr, options, pictures, batch_size, strict=True)
        results: dict[str, list[Any]] = {"predictions": [], "visualization": []}
        for name, findings in zip(names, raising(outcomes), strict=True):
            prediction = dict(zip(("bboxes", "scores", "labels"), (x.tolist() for x in findings.found), strict=True))
            if findings.locations is not None:
                prediction["locations"] = [location._asdict() for location in findings.locations]
            results["predictions"].append(prediction)
            if pictures:
                picture = draw_findings(findings, self.model_file.classes)
                if return_vis:
                    results["visualization"].append(picture)
                if out_dir:
                    save_picture(picture, Path(out_dir, "vis", name))
        return results

    def search(
        self,
        sources: Sequence[Source],
        threshold: float | None = None,
        options: SceneOptions | None = None,
        pictures: bool = False,
        batch_size: int | None = None,
        strict: bool = False,
    ) -> Iterator[Findings | UserError]:
        """Each source's findings, in order; or the error that kept it from being read.

        `strict` refuses values that make no plausible sea. Scoring goes without it, since a set may have blank tiles.
        """
        options = options or SceneOptions()
        for scenes, group in groupby(sources, _is_scene):
            if scenes:
                yield from (self._open_and_search(scene, threshold, options, pictures, strict) for scene in group)
            else:
                yield from self.search_images(list(group), threshold, options.values, pictures, batch_size, strict)

    def search_images(
        self,
        sources: Sequence[Source],
        threshold: float | None = None,
        form: str | None = None,
        pictures: bool = False,
        batch_size: int | None = None,
        strict: bool = False,
    ) -> Iterator[Findings | UserError]:
        """`search`, with each image in one pass of the network."""

        def load(source: Source) -> tuple[Any, np.ndarray]:
            channels = self.scaling.channels
            image = (
                as_image(source, channels, form, _name(source) if strict else "")
                if isinstance(source, np.ndarray)
                else read_image(Path(source), channels, form, strict)
            )
            return (_name(source), image), image

        for outcome in self.detect(sources, load, threshold, batch_size):
            if isinstance(outcome, UserError):
                yield outcome
            else:
                (name, image), found = outcome
                yield Findings(name, found, image.shape[1], image.shape[0], picture=image if pictures else None)

    def detect(
        self,
        sources: Sequence[Any],
        load: Callable[[Any], tuple[Any, np.ndarray | None]],
        threshold: float | None = None,
        batch_size: int | None = None,
    ) -> Iterator[tuple[Any, Any] | UserError]:
        """For each source, the context that `load` gives and the Detections in its image, if it gives one."""
        threshold = self.model_file.threshold if threshold is None else threshold

        def prepare(source: Any) -> tuple[Any, np.ndarray | None]:
            context, image = load(source)
            if image is None:
                return (context, None), None
            return (context, image.shape[1::-1]), self.scaling.prepare(as_image(image, self.scaling.channels))

        def finish(prepared: Any, outputs: Outputs) -> tuple[Any, Detections | None]:
            context, size = prepared
            if size is None:
                return context, None
            found = read_outputs(outputs, self.model_file.model["test_cfg"], threshold)
            boxes = self.scaling.restore(found.boxes, *size)
            return context, found._replace(boxes=boxes).with_area()  # not those wholly in the padding

        return self.network.map(sources, prepare, finish, batch_size)

    def search_scene(self, name: str, scene: Scene, looks: Sequence[Look], threshold: float | None = None) -> Findings:
        from swintfrm.search.ships import ships_in

        outcomes = track(raising(self.detect(looks, scene.tile, threshold)), len(looks), "Tiles")
        return ships_in(scene, name, looks, [(placement, found) for placement, found in outcomes if placement])

    def _open_and_search(
        self, source: Source, threshold: float | None, options: SceneOptions, pictures: bool, strict: bool
    ) -> Findings | UserError:
        from swintfrm.imagery.opening import open_raster  # GDAL and PROJ are slow to import
        from swintfrm.search.scene import Scene
        from swintfrm.search.ships import add_pictures

        try:
            with ExitStack() as stack:
                if isinstance(source, np.ndarray):
                    raster = array_raster(source if source.ndim == 2 else as_image(source))
                else:
                    raster = stack.enter_context(open_raster(Path(source)))
                scene = Scene(raster, options, min(self.scaling.scale) if self.scaling.scale else None)
                if strict:
                    scene.scaling.refuse_if_implausible(_name(source))
                findings = self.search_scene(_name(source), scene, scene.looks(), threshold)
                if pictures:
                    add_pictures(scene, findings)
                return findings
        except UserError as error:
            return error
