"""The CSV log of a stream, which one run after another appends to."""

import csv
import os
import re
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

from filelock import FileLock, Timeout

from empvit.logbook.journal import Journal
from empvit.logbook.repeats import Repeats
from empvit.logbook.verdict import COLUMNS, Verdict
from empvit.scans.clock import as_date
from empvit.scans.scan import GAP_LABELS
from mmship.errors import UserError
from mmship.files import replacing
from mmship.tables import csv_line

_OLD_COLUMNS = COLUMNS[:5]  # up to 0.3.0
_LONGEST_LINE = 1 << 16


def _beside(path: Path, kind: str) -> Path:
    return path.with_name(f".{path.name}.{kind}")


def _cells(line: bytes) -> list[str]:
    return next(csv.reader([line.decode("utf-8-sig", "replace")]), [])


def _is_whole(cells: list[str], width: int) -> bool:
    """Of a last line without its line break, which an editor may have removed."""
    return len(cells) == width and (cells[1] in GAP_LABELS or bool(re.fullmatch(r"\d+\.\d+", cells[-1])))


class LogFile:
    """Get one from `open_log`, and give it to `BoatInferencer.classify` so that it carries on from the last run."""

    def __init__(self, path: Path) -> None:
        self.path, self.repeats = path, Repeats()
        self.rows = 0
        self.last_end: float | None = None
        """The date at which the last row ends."""
        self.was_torn = False
        journal = _beside(path, "journal")
        if self._has_header():
            self._read()
        else:
            journal.unlink(missing_ok=True)  # it belongs to a log that was moved away
            path.write_text(csv_line(COLUMNS), "utf-8", newline="")
        self.journal = Journal(journal)

    def append(self, verdicts: Iterable[Verdict]) -> None:
        """Each row is on the disk before the next is asked for."""
        for verdict in verdicts:
            with self.path.open("a", encoding="utf-8", newline="") as file:
                header = "" if file.tell() else csv_line(COLUMNS)  # the log may be moved away at any time
                file.write(header + csv_line(verdict.row()))
                file.flush()
                os.fsync(file.fileno())
            self.rows += 1

    def _has_header(self) -> bool:
        if not self.path.exists():
            return False
        with self.path.open("rb") as file:
            return not csv_line(COLUMNS).encode()[:-1].startswith(file.read(_LONGEST_LINE))

    def _refusal(self, cause: str) -> UserError:
        return UserError(f"{self.path}: already exists and is not a boat log ({cause}); give --out another name")

    def _read(self) -> None:
        """Nothing is changed until the whole file is known to be a log."""
        with self.path.open("rb") as file:
            number, last = 1, b"\n"
            try:
                header = tuple(_cells(file.readline(_LONGEST_LINE)))
                if header not in (COLUMNS, _OLD_COLUMNS):
                    raise self._refusal(f"its first line is not {','.join(COLUMNS)}")
                for last in file:
                    number += 1
                    if last.endswith(b"\n") or _is_whole(_cells(last[:_LONGEST_LINE]), len(header)):
                        self._remember(_cells(last), len(header))
                    else:
                        self.was_torn = True
            except (ValueError, csv.Error) as error:
                raise self._refusal(f"line {number} is damaged") from error
            size = file.tell()
        if self.was_torn:
            os.truncate(self.path, size - len(last))
        elif not last.endswith(b"\n"):
            with self.path.open("ab") as appended:
                appended.write(b"\n")
        if header == _OLD_COLUMNS:
            self._widen()

    def _remember(self, cells: list[str], width: int) -> None:
        if not cells:
            return
        if len(cells) != width:
            raise ValueError("another number of cells")
        self.repeats.remember(cells)
        self.rows += 1
        self.last_end = as_date(float(cells[4] or 0)) or self.last_end

    def _widen(self) -> None:
        padding = b"," * (len(COLUMNS) - len(_OLD_COLUMNS))
        with replacing(self.path) as scratch, self.path.open("rb") as old, scratch.open("wb") as new:
            old.readline()
            new.write(csv_line(COLUMNS).encode())
            new.writelines(line.rstrip(b"\r\n") + padding + b"\n" for line in old if line.strip())
            new.flush()
            os.fsync(new.fileno())
        print(f"mmship: {self.path}: added the columns {', '.join(COLUMNS[len(_OLD_COLUMNS) :])}", file=sys.stderr)


@contextmanager
def open_log(path: str | Path) -> Iterator[LogFile]:
    """Starts a log or carries it on. No other process can open it meanwhile."""
    if Path(path).suffix.lower() != ".csv":
        raise UserError(f"{path}: the output's name must end in .csv")
    real = Path(path).resolve()  # so that a link to the log shares its lock
    real.parent.mkdir(parents=True, exist_ok=True)
    lock = FileLock(_beside(real, "lock"), timeout=0)
    try:
        lock.acquire()
    except Timeout as error:
        raise UserError(f"{path}: another mmship is writing this log; stop it, or give --out another name") from error
    try:
        yield LogFile(real)
    finally:
        lock.release()
