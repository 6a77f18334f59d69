"""Write a laser scanner's points as a table, plot them, record them, or learn a site from them."""

import argparse
import contextlib
import sys
from collections import deque
from collections.abc import Iterator
from dataclasses import replace
from itertools import repeat
from pathlib import Path

from mmship.errors import UserError
from mmship.files import growing, refuse_to_overwrite
from mmship.tables import Row, write_table
from mmship_tools.command import Arguments, command
from mmship_tools.scan_options import INPUT_HELP, add_scan_options

COLUMNS = ("scan", "angle_deg", "range_m", "x_m", "y_m", "rssi")


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser("mmship scans", description=__doc__)
    parser.add_argument("input", metavar="INPUT", help=INPUT_HELP)
    parser.add_argument("--out", type=Path, help="a .csv file (default: standard output)")
    add_scan_options(parser)
    parser.add_argument("--show-dir", type=Path, help="write pictures of up to 8 scans, with every stage for a boat")
    parser.add_argument("--record", type=Path, metavar="FILE", help="save a live scanner's stream as a log")
    site = parser.add_argument_group("making a site file")
    site.add_argument("--learn-site", type=Path, metavar="FILE", help="learn the background and write the site")
    site.add_argument("--range", dest="range_m", nargs=2, type=float, metavar=("MIN", "MAX"), help="window, in metres")
    site.add_argument("--angles", dest="angle_deg", nargs=2, type=float, metavar=("MIN", "MAX"), help="window, 0 ahead")
    site.add_argument("--yaw", dest="yaw_deg", type=float, help="degrees that the scanner points to the left")
    site.add_argument("--tilt", dest="tilt_deg", type=float, help="degrees that it looks down")
    site.add_argument("--upside-down", action="store_true", default=None)
    site.add_argument("--ways", nargs=2, metavar=("LEFT", "RIGHT"), help="the log's words for the two directions")
    return parser


@command
def main(argv: Arguments) -> None:
    args = _parser().parse_args(argv)

    from empvit.pictures.survey import PICTURE_PATTERN, save_survey
    from empvit.scans.file_names import files_of
    from empvit.scans.sources import ReadOptions, is_live, read_scans
    from empvit.tracking.sample import Sample
    from empvit.tracking.site import Site, nearest_by_direction

    if args.record and not is_live(args.input):
        raise UserError(f"{args.input}: --record is for a live scanner, tcp://HOST:PORT")
    pictures = args.show_dir.glob(PICTURE_PATTERN) if args.show_dir else []
    refuse_to_overwrite([*files_of(args.input), args.site], [args.out, args.learn_site, args.record, *pictures])
    settings = {name: value for name, value in vars(args).items() if hasattr(Site, name) and value is not None}
    site = replace(Site.load(args.site) if args.site else Site(), **settings)
    sample, sweeps = Sample(), []

    def rows(options: ReadOptions) -> Iterator[Row]:
        for index, scan in enumerate(read_scans(args.input, options)):
            sample.add(scan)
            if args.learn_site:
                sweeps.append(nearest_by_direction(scan.points))
            columns = (values.round(4).tolist() for values in (scan.angles, scan.ranges, *scan.points.T))
            yield from zip(repeat(index), *columns, repeat("") if scan.rssi is None else scan.rssi.tolist())

    with growing(args.record, "xb") if args.record else contextlib.nullcontext() as record:
        table = rows(ReadOptions(args.topic, args.field_of_view, args.seconds, record))
        if args.out or not (args.record or args.learn_site or args.show_dir):
            write_table(args.out, COLUMNS, table, live=is_live(args.input))
        else:
            deque(table, maxlen=0)
    if args.learn_site:
        site = site.with_background(sweeps)
        site.save(args.learn_site)
    if args.show_dir:
        save_survey(sample, site, args.input, args.show_dir)


if __name__ == "__main__":
    sys.exit(main())
