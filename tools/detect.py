"""Find ships in SAR images and whole scenes."""

import argparse
import sys
from itertools import chain
from pathlib import Path

from mmship.errors import UserError
from mmship.files import refuse_to_overwrite
from mmship.model_file import open_model
from mmship.progress import track
from mmship_tools.command import Arguments, Skipped, add_runtime_options, command, fraction
from swintfrm import DEFAULT_MODEL
from swintfrm.search.options import SceneOptions


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser("mmship detect", description=__doc__)
    parser.add_argument("inputs", nargs="+", metavar="INPUT", help="images, GeoTIFFs, products, or folders")
    parser.add_argument("--model", default=DEFAULT_MODEL, help="a name, model file, work or export directory")
    parser.add_argument("--score", type=fraction, help="lowest score to report (default: the model's own)")
    parser.add_argument(
        "--out",
        type=Path,
        action="append",
        help="a .csv, .json, .geojson, .gpkg or .html file; may be repeated (default: CSV on standard output)",
    )
    parser.add_argument("--show-dir", type=Path, help="write annotated pictures here")
    add_runtime_options(parser)
    scenes = parser.add_argument_group("scenes")
    scenes.add_argument("--values", choices=["amplitude", "intensity", "db"], help="default: worked out")
    scenes.add_argument("--land", default=SceneOptions.land, help="osm (built in), none, or a file of polygons")
    scenes.add_argument("--land-layer", metavar="NAME", help="the layer of that file, if it has several")
    scenes.add_argument("--land-margin", type=float, default=SceneOptions.land_margin, metavar="METRES")
    scenes.add_argument("--no-skip", action="store_true", help="run the network on empty sea too")
    scenes.add_argument("--dask", metavar="ADDRESS", help="spread the scenes over this Dask cluster")
    return parser


@command
def main(argv: Arguments) -> None:
    args = _parser().parse_args(argv)

    from swintfrm.imagery.inputs import files_of, is_scene, list_inputs
    from swintfrm.plugin.detect_job import DetectJob
    from swintfrm.results.drawing import draw_findings, picture_names, save_picture
    from swintfrm.results.outputs import MAP_SUFFIXES, check_output, write_findings
    from swintfrm.search.batch import SceneBatch

    outs = list(dict.fromkeys(args.out or []))
    suffixes = {out.suffix.lower() for out in outs}
    if args.land not in ("osm", "none") and not Path(args.land).is_file():
        raise UserError(f"{args.land}: no such file of land polygons")
    paths = list_inputs(args.inputs)
    names = dict(zip(paths, picture_names(paths), strict=True))
    picture_files = [args.show_dir / name for name in names.values() if args.show_dir]
    files = [file for path in paths for file in files_of(Path(path))]
    refuse_to_overwrite([*files, args.land, *open_model(args.model).files], [*outs, *picture_files])
    for out in outs:
        check_output(out)
    options = SceneOptions(args.values, args.land, args.land_margin, not args.no_skip, args.land_layer)
    pictures = bool(args.show_dir) or ".html" in suffixes
    settings = (args.device, args.runtime, args.score, options, pictures, tuple(args.custom_imports))
    job = DetectJob(args.model, *settings).with_absolute_paths()
    classes = job.inferencer().model_file.classes
    scenes = dict.fromkeys(path for path in paths if is_scene(Path(path)))
    images = [path for path in paths if path not in scenes]
    batch = SceneBatch(job, outs[0] if outs else None, args.dask)
    in_images = job.inferencer().search_images(images, args.score, args.values, job.pictures, strict=True)
    outcomes = chain(zip(images, in_images, strict=True), batch.run(list(scenes)))

    skipped, findings = Skipped(len(paths)), {}
    for path, outcome in track(outcomes, len(paths), "Detecting"):
        if isinstance(outcome, UserError):
            skipped.add(outcome)
            continue
        if outcome.note:  # first, since it says why a position is missing
            print(f"{path}: {len(outcome.found.scores)} found; {outcome.note}", file=sys.stderr)
        if outcome.locations is None and suffixes & set(MAP_SUFFIXES):
            skipped.add(UserError(f"{path}: has no georeferencing, so its ships can go in a .csv but not on a map"))
            continue
        if args.show_dir:
            save_picture(draw_findings(outcome, classes), args.show_dir / names[path])
        if ".html" not in suffixes:
            outcome.picture, outcome.chips = None, []
        findings[path] = outcome
    for out in outs or [None]:
        write_findings(out, [findings[path] for path in paths if path in findings], classes)
    skipped.raise_if_any()
    batch.forget()


if __name__ == "__main__":
    sys.exit(main())
