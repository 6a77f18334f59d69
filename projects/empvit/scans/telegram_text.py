"""SICK telegrams as terminals and loggers save them: as lines of text, or as a dump of hexadecimal bytes."""

import re
from collections.abc import Iterable, Iterator
from itertools import chain

import webencodings

from empvit.scans.cola import MAX_TELEGRAM_BYTES, Telegram
from empvit.scans.scan import Skips

# Whatever stands for STX and ETX, and any time stamp, is left outside.
_OPENING = re.compile(r"s(?:SN|RA)[ \t,;]+LMDscandata(?=[ \t,;])")
_FIELDS = re.compile(r"[0-9A-Za-z \t,;]*")
_SEPARATORS = str.maketrans("\t,;", "   ")
_HEX_BYTES = re.compile(r"(?<!\S)[0-9A-Fa-f]{2}(?: {1,2}[0-9A-Fa-f]{2})*(?!\S)")
_LONGEST_LINE = 64 * MAX_TELEGRAM_BYTES


def text_lines(chunks: Iterable[bytes], skips: Skips) -> Iterator[str]:
    """The lines of a text. One that holds several telegrams is cut before each."""
    rest = ""
    for text in chain(webencodings.iter_decode(chunks, "utf-8")[0], ["\n"]):
        *lines, rest = _OPENING.sub(r"\n\g<0>", rest + text).replace("\r", "\n").split("\n")
        yield from filter(None, lines)
        if len(rest) > _LONGEST_LINE:
            skips["line over the length limit"] += 1
            rest = ""


def telegrams_in_lines(lines: Iterable[str]) -> Iterator[Telegram]:
    for line in lines:
        if _OPENING.match(line) and (fields := _FIELDS.match(line)):
            yield Telegram(" ".join(fields[0].translate(_SEPARATORS).split()).encode(), binary=False)


def bytes_in_dump(lines: Iterable[str]) -> Iterator[bytes]:
    """The longest run of bytes in each line, which leaves out time stamps, offsets and a column of characters."""
    for line in lines:
        if runs := _HEX_BYTES.findall(line):
            yield bytes.fromhex(max(runs, key=len))
