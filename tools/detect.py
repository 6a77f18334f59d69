"""Find ships in SAR images."""

import argparse
import sys
from collections.abc import Iterator
from pathlib import Path

from mmship.errors import UserError
from mmship.progress import track
from mmship.tables import Row, write_table
from mmship_tools.command import Arguments, Skipped, add_runtime_options, command, fraction

COLUMNS = ("image", "x1", "y1", "x2", "y2", "score", "label")


@command
def main(argv: Arguments) -> None:
    parser = argparse.ArgumentParser("mmship detect", description=__doc__)
    parser.add_argument("inputs", nargs="+", metavar="INPUT", help="image files, or folders of them")
    parser.add_argument(
        "--model", default="shipnet-n_ssdd", help="a name, model file, work or export directory"
    )
    parser.add_argument("--score", type=fraction, help="lowest score to report (default: the model's own)")
    parser.add_argument("--out", type=Path, help="a .csv or .json file (default: CSV on standard output)")
    parser.add_argument("--show-dir", type=Path, help="write annotated pictures here")
    add_runtime_options(parser)
    args = parser.parse_args(argv)

    from swintfrm.drawing import draw_detections, picture_names, save_picture
    from swintfrm.inferencer import ShipInferencer, list_images

    paths = [image for given in args.inputs for image in list_images(given)]
    inferencer = ShipInferencer(args.model, args.device, args.runtime)
    classes = inferencer.model_file.classes
    skipped = Skipped(len(paths))

    def rows() -> Iterator[Row]:
        outcomes = track(inferencer.detect(paths, args.score), len(paths), "Detecting")
        for path, name, outcome in zip(paths, picture_names([*map(Path, paths)]), outcomes, strict=True):
            if isinstance(outcome, UserError):
                skipped.add(outcome)
                continue
            image, found = outcome
            if args.show_dir:
                save_picture(draw_detections(image, found, classes), args.show_dir / name)
            for box, score, label in zip(*(values.tolist() for values in found), strict=True):
                yield path, *(round(edge, 2) for edge in box), round(score, 5), classes[label]

    write_table(args.out, COLUMNS, rows())
    skipped.raise_if_any()


if __name__ == "__main__":
    sys.exit(main())
