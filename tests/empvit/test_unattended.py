"""Gaps in the watch, and a log that outlives drops, reboots and kills."""

import csv
import queue
import signal
import socket
import subprocess
import sys
import threading
import time
from contextlib import suppress
from dataclasses import replace
from datetime import UTC, datetime
from functools import cache
from pathlib import Path

import numpy as np
import pytest

from empvit import BoatInferencer
from empvit.logbook.journal import Entry, Journal
from empvit.logbook.log_file import open_log
from empvit.logbook.lookout import Lookout
from empvit.logbook.verdict import COLUMNS, Verdict
from empvit.scans.scan import Scan
from empvit.scans.sources import ReadOptions
from empvit.scans.stream_clock import Mark
from empvit.simulator.hulls import hull_outline
from empvit.simulator.scanner import place, scan_outlines
from empvit.simulator.telegrams import telegram_of
from empvit.tracking.site import Site, nearest_by_direction

NOON = datetime(2026, 7, 14, 12, tzinfo=UTC).timestamp()
QUAY = np.array([(25, -45), (26, -45), (26, 45), (25, 45)])
HULL = hull_outline("wooden", np.random.default_rng(1))
BEAMS = np.arange(-95, 95.1, 1 / 6)
HEADER = ",".join(COLUMNS) + "\n"


@cache
def view(y=None):
    outlines = [QUAY, *([] if y is None else [place(HULL, 12, y, 90)])]
    return scan_outlines(outlines, np.random.default_rng(0))


SITE = Site((2, 40), (-60, 60)).with_background([nearest_by_direction(view().points)])


def scans(start, end, abeam=(), rate=5):
    """Boats go to the left at 4 m/s, and are abeam at the given seconds."""
    for tick in range(round(start * rate), round(end * rate)):
        y = next((round(4 * (tick / rate - at), 2) for at in abeam if abs(tick / rate - at) < 7), None)
        yield replace(view(y), time=tick / rate)


def telegrams(start, end, abeam=(), booted=-1000, noon=NOON):
    return b"".join(
        telegram_of(scan, round((scan.time - booted) * 1e6), noon and noon + scan.time)
        for scan in scans(start, end, abeam)
    )


def spans(*parts, site=SITE):
    verdicts = BoatInferencer(site=site).passings("log", (scan for part in parts for scan in part))
    return [(verdict.label, round(verdict.start, 1), round(verdict.end, 1)) for verdict in verdicts]


def rows(path="log.csv"):
    text = Path(path).read_text() if Path(path).exists() else ""
    return list(csv.DictReader(text[: text.rfind("\n") + 1].splitlines()))


def boats():
    """The seconds at which the logged boats were abeam."""
    return [round(datetime.fromisoformat(row["time"]).timestamp() - NOON) for row in rows() if row["label"] == "boat"]


def gaps():
    found = [row for row in rows() if row["label"] == "scanner_offline"]
    return [(round(float(row["start"]) - NOON, 1), round(float(row["end"]) - NOON, 1)) for row in found]


def wait_for(condition):
    deadline = time.monotonic() + 120
    while not condition():
        assert time.monotonic() < deadline, "waited in vain"
        time.sleep(0.02)


def has_noted(second):
    entries = list(Journal(Path(".log.csv.journal")).entries())
    return bool(entries) and (entries[-1].mark.calendar or 0) >= NOON + second


class Scanner:
    """Sends what it is given to the client of the moment, and drops the connection at each None."""

    def __init__(self):
        self.server, self.script = socket.socket(), queue.Queue()
        self.server.bind(("127.0.0.1", 0))
        self.url = f"tcp://127.0.0.1:{self.server.getsockname()[1]}"

    def start(self):
        self.server.listen()
        threading.Thread(target=self._serve, daemon=True).start()

    def play(self, *parts):
        for part in parts:
            self.script.put(part)

    def _serve(self):
        with suppress(OSError):
            while True:
                part = self.script.get()
                connection = self._client()
                with connection, suppress(OSError):
                    while part is not None:
                        connection.sendall(part)
                        part = self.script.get()

    def _client(self):
        """The first that has subscribed and not given up since."""
        while True:
            connection = self.server.accept()[0]
            with suppress(OSError):
                connection.recv(100)
                connection.setblocking(False)
                try:
                    connection.recv(100)
                except BlockingIOError:
                    connection.setblocking(True)
                    return connection
            connection.close()


@pytest.fixture
def scanner():
    SITE.save(Path("site.json"))
    scanner = Scanner()
    yield scanner
    scanner.server.close()


@pytest.fixture
def patient(monkeypatch):
    """A mock that a busy computer holds up must not look like a silent scanner."""
    monkeypatch.setattr("empvit.scans.live._SILENCE_SECONDS", 100)


@pytest.fixture
def launch(scanner):
    processes = []
    program = "import empvit.scans.live as live, mmship_tools.cli as cli; live._SILENCE_SECONDS = 100; exit(cli.main())"

    def start(*options):
        command = ["classify", scanner.url, "--site", "site.json", "--out", "log.csv", *options]
        processes.append(subprocess.Popen([sys.executable, "-c", program, *command]))
        return processes[-1]

    yield start
    for process in processes:
        process.kill()
        process.wait()


def run_until(condition, url):
    deadline = time.monotonic() + 120
    options = ReadOptions(stop=lambda: condition() or time.monotonic() > deadline)
    with open_log("log.csv") as log:
        log.append(BoatInferencer(site=SITE).classify(url, options, log))


def test_shared_logs(data, mmship):
    def logged(name):
        mmship("classify", data / "harbour" / name, "--site", data / "harbour/site.json", "--out", "log.csv")
        return [(row["label"], float(row["start"]), float(row["end"]), row["time"]) for row in rows()]

    assert logged("blind.bin") == [("scanner_blind", 0, 1.96, "2027-01-04T06:00:00.000Z")]
    gap, boat = logged("reboot_clock.bin")
    assert gap == ("scanner_offline", 4.8, 50, "2027-01-04T06:00:04.800Z")
    assert boat[:2] == ("boat", pytest.approx(60.4, abs=0.5))


def test_a_hole_is_a_gap_and_a_slow_scanner_is_none():
    assert spans(scans(0, 5), scans(35, 40)) == [("scanner_offline", 4.8, 35)]
    assert spans(scans(0, 0.2), scans(35, 40)) == [("scanner_offline", 0, 35)]
    assert spans(scans(0, 5), scans(6, 9)) == spans(scans(0, 100, rate=0.1)) == []
    assert spans(scans(0, 50, rate=0.1), scans(500, 550, rate=0.1)) == [("scanner_offline", 40, 500)]


def test_a_boat_that_an_outage_cuts_off_on_its_approach_has_a_row():
    assert [label for label, *_ in spans(scans(0, 9, [10]), scans(60, 70))] == ["boat", "scanner_offline"]


def test_rows_are_in_order_of_their_start():
    found = spans(scans(0, 11, [10]), scans(13.4, 30, [10]))  # the gap ends before the boat has gone
    assert [label for label, *_ in found] == ["boat", "scanner_offline"] and found[0][2] > found[1][2]


@pytest.mark.parametrize("site", [SITE, Site()], ids=["site", "no site"])
@pytest.mark.parametrize("nearest, farthest", [(0, 0), (0.1, 0.15), (0.5, 4)], ids=["no echo", "bag", "fog"])
def test_blindness(site, nearest, farthest):
    def covered(start, end):
        rng = np.random.default_rng(0)
        for scan in scans(start, end):
            yield Scan.from_ranges(BEAMS, rng.uniform(nearest, farthest, len(BEAMS)), time=scan.time)

    flicker = covered(10, 20), scans(20, 21), covered(21, 30)
    assert spans(scans(0, 10), *flicker, scans(30, 40), site=site) == [("scanner_blind", 10, 30)]
    assert spans(scans(0, 10), covered(10, 11), scans(11, 20), site=site) == []


def test_open_water_and_a_ship_that_hides_the_scenery_are_not_blind():
    empty = [Scan.from_ranges(BEAMS, np.zeros(len(BEAMS)), time=second) for second in range(30)]
    assert spans(empty, site=Site()) == spans(empty, site=Site(background_m=[1000.0] * 360)) == []
    side = scan_outlines([np.array([(3, -12), (9, -12), (9, 12), (3, 12)])], np.random.default_rng(0))
    assert spans(replace(side, time=second) for second in range(30)) == []


def test_a_long_outage_is_logged_while_it_lasts():
    lookout = Lookout("quay", SITE, is_live=True)
    stream = [replace(view(), time=0, date=NOON), *(Scan.offline(second, NOON + second) for second in range(2, 1500))]
    due = [(scan.time, gap.start - NOON, gap.end - NOON) for scan in stream for gap in lookout.feed(scan)]
    assert due == [(60, 0, 60), (660, 60, 660), (1260, 660, 1260)]
    (last,) = lookout.feed(replace(view(), time=1500, date=NOON + 1500))
    assert (last.label, last.time, last.end) == ("scanner_offline", "2026-07-14T12:21:00.000Z", NOON + 1500)


def test_a_scanner_that_never_answers(scanner, mmship):
    printed = mmship("classify", scanner.url, "--seconds", 1, "--out", "log.csv", status=2)
    assert printed.err.count("trying again") == 1 and "no scan has arrived" in printed.err
    assert [row["label"] for row in rows()] == ["scanner_offline"]
    assert "cannot connect" in mmship("scans", scanner.url, status=2).err


def test_a_late_scanner_without_a_calendar_that_falls_silent_as_a_boat_leaves(scanner, capsys):
    before, stream = time.time(), telegrams(0, 16, [10], noon=None)

    def has_boat():
        if "trying again" in capsys.readouterr().err:
            scanner.play(stream)
            scanner.start()
        return any(row["label"] == "boat" for row in rows())

    run_until(has_boat, scanner.url)
    (boat,) = (row for row in rows() if row["label"] == "boat")
    assert before < float(boat["start"]) < time.time() + 10 and rows()[-1]["label"] == "scanner_offline"


def test_a_stream_that_drops_reboots_and_is_killed(scanner, launch, mmship):
    abeam = [10, 35, 100, 125, 150]
    scanner.start()
    scanner.play(telegrams(0, 20, abeam), None, telegrams(25, 45, abeam), None, telegrams(90, 99, abeam, booted=75))
    process = launch()
    wait_for(lambda: has_noted(98.7))
    assert "another mmship" in mmship("classify", scanner.url, "--out", "log.csv", status=2).err
    process.kill()  # the third boat is in view, and is abeam while nothing watches
    process.wait()
    assert boats() == [10, 35]
    with Path("log.csv").open("a") as log:
        log.write(f"{scanner.url},boat,,17")

    scanner.play(None, telegrams(101, 131, abeam, booted=75))
    process = launch()
    wait_for(lambda: has_noted(130.7))
    process.kill()  # the fourth has just left
    process.wait()
    assert boats() == [10, 35, 100]

    scanner.play(None, telegrams(140, 154, abeam, booted=75))
    process = launch("--out", "day.html")
    wait_for(lambda: has_noted(153.7))
    process.send_signal(signal.SIGTERM)  # the fifth is still in view
    assert process.wait(120) == 0 and Path("day.html").exists()
    assert boats() == abeam and gaps() == [(19.8, 25), (44.8, 90), (98.8, 101), (130.8, 140)]
    lengths = [float(row["length_m"]) for row in rows() if row["label"] == "boat"]
    assert lengths == pytest.approx([np.ptp(HULL[:, 0])] * 5, rel=0.1)


@pytest.mark.parametrize("stopped_at", [9, 12, 19, 89])
def test_time_that_is_sent_again_adds_no_row(scanner, patient, stopped_at):
    abeam = [10, 90, 110]
    scanner.start()
    scanner.play(telegrams(0, stopped_at, abeam))
    run_until(lambda: has_noted(stopped_at - 1.1), scanner.url)
    scanner.play(None, telegrams(0, 100, abeam), None, telegrams(80, 122, abeam))
    run_until(lambda: has_noted(120), scanner.url)
    assert boats() == abeam


def test_a_calendar_that_is_set_back_loses_no_boat(scanner, patient):
    scanner.start()
    scanner.play(telegrams(0, 20, [10]), telegrams(20, 40, [30], noon=NOON - 3600))
    run_until(lambda: len(rows()) == 2, scanner.url)
    assert boats() == [10, 30 - 3600] and 30 - 3610 < float(rows()[1]["start"]) - NOON < 30 - 3600


def test_without_its_journal_the_gap_runs_from_the_last_row(scanner, patient):
    Path("log.csv").write_text(f"source,label,score,start,end\nquay,wooden,0.9,{NOON - 70},{NOON - 60}\n")
    scanner.start()
    scanner.play(telegrams(0, 20, [10]))
    run_until(boats, scanner.url)
    assert Path("log.csv").read_text().startswith(f"{HEADER}quay,wooden,0.9,{NOON - 70},{NOON - 60},,,,,\n")
    assert (gaps(), boats()) == ([(-60, 0)], [10])


ROW = "quay,boat,,1.0,2.0,2026-07-14T12:00:00.000Z,left,4.0,6.0,12.25"


@pytest.mark.parametrize(
    "text, kept",
    [
        ("", ""),
        (HEADER[:20], ""),
        (HEADER + ROW[:30], ""),
        (f"{HEADER}{ROW}\n\0\0\0", f"{ROW}\n"),
        (HEADER + ROW, f"{ROW}\n"),
    ],
)
def test_only_a_torn_line_is_removed_and_text_stays_text(text, kept):
    Path("log.csv").write_text(text)
    with open_log("log.csv") as log:
        log.append([Verdict("quay", "=1+1")])
    assert Path("log.csv").read_text() == f"{HEADER}{kept}quay,'=1+1,,,,,,,,\n"


@pytest.mark.parametrize("text", ["x,y\n1,2", "Notes", f"{HEADER}a,b\n{ROW}\nquay"])
def test_another_file_is_refused_and_left_as_it_is(scanner, mmship, text):
    Path("log.csv").write_text(text)
    assert "not a boat log" in mmship("classify", scanner.url, "--out", "log.csv", status=2).err
    assert Path("log.csv").read_text() == text


def test_the_journal_stays_small_and_survives_a_torn_end():
    path = Path("journal")
    journal = Journal(path)
    for second in range(7000):
        journal.add(Entry(Mark(second, second), None, None, view()))
    assert path.stat().st_size < 250_000
    for second in range(7000, 7003):
        journal.add(Entry(Mark(second, second), 7000, None, view(0)))
    path.write_bytes(path.read_bytes()[:-9])
    first, second = Journal(path).entries()
    assert (first.mark.time, second.mark.time) == (7000, 7001)
    np.testing.assert_allclose(first.scan.points, view(0).points, atol=0.006)
