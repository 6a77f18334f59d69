"""Watches a live scanner for as long as it takes, from where the last run stopped."""

from collections.abc import Iterator

from empvit.logbook.journal import Entry
from empvit.logbook.log_file import LogFile
from empvit.logbook.lookout import Lookout
from empvit.logbook.repeats import Repeats
from empvit.logbook.verdict import Verdict
from empvit.scans.live import UnattendedScanner
from empvit.scans.scan import Scan, Skips
from empvit.scans.sources import ReadOptions, report_skips
from empvit.scans.stream_clock import Mark
from empvit.tracking.site import Site
from mmship.errors import UserError


def watch_stream(url: str, site: Site, options: ReadOptions, log: LogFile | None = None) -> Iterator[Verdict]:
    """Each boat and gap as it ends, unless `log` has it. Write each to `log` before asking for the next."""
    repeats = log.repeats if log else Repeats()
    for verdict in _verdicts(url, Lookout(url, site, is_live=True), options, log):
        yield from repeats.new_in(verdict)


def _verdicts(url: str, lookout: Lookout, options: ReadOptions, log: LogFile | None) -> Iterator[Verdict]:
    recovered, resume = _recover(lookout, log) if log else ([], None)
    yield from recovered
    skips = Skips()
    scanner = UnattendedScanner(url, skips, options.seconds, options.record, options.stop, resume)
    # A torn row may be older than the journal, and then only scans that are sent again can bring it back.
    scanner.reads_again = bool(log and log.was_torn)
    for scan in scanner:
        yield from lookout.feed(scan)
        # A short break is told only after the clock has moved on to the scan that ends it.
        if log and scan.time == scanner.clock.mark.time:
            _note(log, lookout, scanner.clock.mark, scan)
    # The journal stays as it is: a boat that is in view now may get its row only in the next run.
    yield from lookout.finish()
    if scanner.count:
        report_skips(url, scanner.count, skips)
    elif options.seconds and not scanner.stop():
        raise UserError(f"{url}: no scan has arrived in {options.seconds:g} seconds")


def _note(log: LogFile, lookout: Lookout, mark: Mark, scan: Scan) -> None:
    open_since = lookout.watch.open_since
    if log.journal.is_due(mark.time, open_since is not None):
        log.journal.add(Entry(mark, open_since, lookout.gaps.open, scan))


def _recover(lookout: Lookout, log: LogFile) -> tuple[list[Verdict], Mark | None]:
    """Shows the tracker the boats that were in view when the last run ended, so that their tracks go on."""
    verdicts: list[Verdict] = []
    mark, gap = None if log.last_end is None else Mark(log.last_end, log.last_end), None
    for entry in log.journal.entries():
        mark, gap = entry.mark, entry.gap
        lookout.note_date(mark.time, mark.date)
        if entry.open_since is not None:
            verdicts += lookout.follow(entry.scan)
    if mark is None:
        return [], None
    lookout.note_date(mark.time, mark.date)
    lookout.gaps.resume(mark.time, gap)
    return verdicts, mark
