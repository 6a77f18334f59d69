"""Log and name the boats in laser scans, or classify the series in a UCR file."""

import argparse
import sys
from collections.abc import Callable, Iterator
from contextlib import nullcontext
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING

from mmship.errors import UserError
from mmship.files import refuse_to_overwrite
from mmship.model_file import open_model
from mmship.progress import track
from mmship.tables import write_table
from mmship_tools.command import Arguments, Skipped, add_runtime_options, command
from mmship_tools.scan_options import INPUT_HELP, add_scan_options

if TYPE_CHECKING:
    from empvit.logbook.log_file import LogFile
    from empvit.logbook.verdict import Verdict


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser("mmship classify", description=__doc__)
    parser.add_argument(
        "inputs", nargs="+", metavar="INPUT", help=f"a folder of boats or of logs, a UCR file, {INPUT_HELP}"
    )
    parser.add_argument("--model", help="a name, model file, work or export directory (default: label each `boat`)")
    parser.add_argument(
        "--out",
        type=Path,
        action="append",
        default=[],
        help="a .csv or .json table (default: standard output), or an .html page; give it twice for both",
    )
    parser.add_argument("--show-dir", type=Path, help="draw the tracks over the site")
    parser.add_argument("--clips", type=Path, metavar="DIR", help="save each passing with a picture, to train on")
    add_scan_options(parser)
    add_runtime_options(parser)
    return parser


@command
def main(argv: Arguments) -> None:
    args = _parser().parse_args(argv)

    from empvit.scans.signals import stop_on_signals
    from empvit.scans.sources import is_live

    # A service may be stopped while its model still loads, so the signals are caught from here on.
    with stop_on_signals() if any(map(is_live, args.inputs)) else nullcontext(lambda: False) as stop:
        _classify(args, stop)


def _classify(args: argparse.Namespace, stop: Callable[[], bool]) -> None:
    from empvit.data.boats import files_below
    from empvit.inferencer import BoatInferencer
    from empvit.logbook.log_file import open_log
    from empvit.logbook.verdict import COLUMNS
    from empvit.scans.sources import ReadOptions, is_live

    pages = [path for path in args.out if path.suffix.lower() == ".html"]
    tables = [path for path in args.out if path not in pages]
    if len(pages) > 1 or len(tables) > 1:
        raise UserError("--out takes one table and one page at most")
    scan_files = (file for given in args.inputs for file in files_below(Path(given)))
    refuse_to_overwrite(chain(scan_files, [args.site], open_model(args.model).files if args.model else []), args.out)
    inferencer = BoatInferencer(args.model, args.site, args.device, args.runtime, args.custom_imports)
    if args.model and inferencer.model_file.training.get("data") == "SimulatedBoatDataset":
        print(f"mmship: {args.model} was trained on simulated boats only", file=sys.stderr)
    options = ReadOptions(args.topic, args.field_of_view, args.seconds, stop=stop)
    sources = [source for given in args.inputs for source in inferencer.expand(given, options)]
    # Logs may also lie above the deepest folders.
    refuse_to_overwrite((file for source in sources for file in files_below(Path(str(source)))), args.out)
    skipped, live = Skipped(len(sources)), any(map(is_live, args.inputs))

    def classified(log: LogFile | None) -> Iterator[Verdict]:
        for source in track(sources, len(sources), "Classifying"):
            try:
                yield from inferencer.classify(source, options, log)
            except UserError as error:
                skipped.add(error)
            if stop():
                return

    table = next(iter(tables), None)
    if table and all(map(is_live, args.inputs)):
        with open_log(table) as log:
            log.append(_with_outputs(classified(log), args, pages, live))
    else:
        verdicts = _with_outputs(classified(None), args, pages, live)
        write_table(table, COLUMNS, (verdict.row() for verdict in verdicts), live)
    skipped.raise_if_any()


def _with_outputs(
    verdicts: Iterator[Verdict], args: argparse.Namespace, pages: list[Path], live: bool
) -> Iterator[Verdict]:
    if args.clips:
        from empvit.logbook.clips import with_clips

        verdicts = with_clips(verdicts, args.clips)
    if args.show_dir:
        from empvit.logbook.track_pictures import with_track_pictures

        verdicts = with_track_pictures(verdicts, args.show_dir, live)
    if pages:
        from empvit.logbook.day_page import with_day_page

        verdicts = with_day_page(verdicts, pages[0], live)
    return verdicts


if __name__ == "__main__":
    sys.exit(main())
