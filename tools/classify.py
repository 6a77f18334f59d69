"""Name the boats in laser scans, or classify the series in a UCR file."""

import argparse
import sys
from collections.abc import Iterator
from itertools import chain
from pathlib import Path

from mmship.errors import UserError
from mmship.files import refuse_to_overwrite
from mmship.model_file import open_model
from mmship.progress import track
from mmship.tables import Row, write_table
from mmship_tools.command import Arguments, Skipped, add_runtime_options, command
from mmship_tools.scan_options import INPUT_HELP, add_scan_options

COLUMNS = ("source", "label", "score", "start", "end")


@command
def main(argv: Arguments) -> None:
    parser = argparse.ArgumentParser("mmship classify", description=__doc__)
    parser.add_argument(
        "inputs", nargs="+", metavar="INPUT", help=f"a folder of boats or of logs, a UCR file, {INPUT_HELP}"
    )
    parser.add_argument("--model", required=True, help="a name, model file, work or export directory")
    add_scan_options(parser)
    add_runtime_options(parser)
    args = parser.parse_args(argv)

    from empvit.data.boats import files_below
    from empvit.inferencer import BoatInferencer
    from empvit.scans.sources import ReadOptions, is_live

    scan_files = (file for given in args.inputs for file in files_below(Path(given)))
    refuse_to_overwrite(chain(scan_files, [args.site], open_model(args.model).files), [args.out])
    inferencer = BoatInferencer(args.model, args.site, args.device, args.runtime, args.custom_imports)
    if inferencer.model_file.training.get("data") == "SimulatedBoatDataset":
        print(f"mmship: {args.model} was trained on simulated boats only", file=sys.stderr)
    options = ReadOptions(args.topic, args.field_of_view, args.seconds)
    sources = [source for given in args.inputs for source in inferencer.expand(given, options)]
    # Logs may also lie above the deepest folders.
    refuse_to_overwrite((file for source in sources for file in files_below(Path(str(source)))), [args.out])
    skipped = Skipped(len(sources))

    def rows() -> Iterator[Row]:
        for source in track(sources, len(sources), "Classifying"):
            try:
                for verdict in inferencer.classify(source, options):
                    figures = (verdict.score, verdict.start, verdict.end)
                    yield verdict.source, verdict.label, *(x if x is None else round(x, 4) for x in figures)
            except UserError as error:
                skipped.add(error)

    write_table(args.out, COLUMNS, rows(), live=any(map(is_live, args.inputs)))
    skipped.raise_if_any()


if __name__ == "__main__":
    sys.exit(main())
