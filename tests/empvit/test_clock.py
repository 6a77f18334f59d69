"""Times and dates: the time block, the counter's wrap, outages, reboots and a calendar that is set."""

import struct
from datetime import UTC, datetime
from pathlib import Path

import dpkt
import numpy as np
import pytest

from empvit.scans.clock import Clock, Reading
from empvit.scans.cola import frame
from empvit.scans.lmd_scandata import decode_stream
from empvit.scans.scan import Scan, Skips
from empvit.scans.sources import read_scans
from empvit.scans.stream_clock import Mark, StreamClock
from empvit.simulator.telegrams import telegram_of

NOON = datetime(2026, 7, 14, 12, tzinfo=UTC).timestamp()
PERIOD = 2**32 / 1e6
POST = Scan.from_ranges(np.array([0.0]), np.array([9.0]))
TIME_BLOCK = struct.pack(">HH5BI", 1, 2026, 7, 14, 12, 0, 1, 250_000), b"1 7EA 7 E C 0 1 3D090"


@pytest.mark.parametrize(
    "binary, text, date",
    [
        (bytes(6) + TIME_BLOCK[0] + bytes(2), b"0 0 0 %b 0", NOON + 1.25),
        (b"\0\0\0\x01\0\x04quay\0\0" + TIME_BLOCK[0] + bytes(2), b"0 1 4 quay 0 %b 0", NOON + 1.25),
        (
            b"\0\0\0\x01\0\x01q\0\0" + TIME_BLOCK[0] + b"\0\x01FDIN" + bytes(12),
            b"0 1 1 q 0 %b 1 FDIN 0 0 0",
            NOON + 1.25,
        ),
        (bytes(10), b"0 0 0 0 0", None),
        (bytes(6) + struct.pack(">HH5BIH", 1, 1970, 1, 1, 1, 34, 39, 0, 0), b"0 0 0 1 7B2 1 1 1 22 27 0 0", None),
        (bytes(6) + struct.pack(">HH5BIH", 1, 2026, 13, 1, 0, 0, 0, 0, 0), b"0 0 0 1 7EA D 1 0 0 0 0 0", None),
        (bytes(6) + TIME_BLOCK[0][:5], b"0 0 0 1 7EA 7", None),
    ],
    ids=["alone", "after a name", "before an event", "absent", "never set", "month 13", "cut short"],
)
def test_the_time_block_in_both_dialects(telegram, binary, text, date):
    stream = frame(telegram([100] * 5)[8:-1] + binary, True)
    stream += frame(telegram([100] * 5, False)[1:-1] + b" " + text.replace(b"%b", TIME_BLOCK[1]), False)
    assert [scan.date for scan in decode_stream([stream, b""], Skips())] == [date, date]


def step_after(uptime, now_uptime, calendar=None, arrival=None, numbers=(0, 0), first_calendar=NOON):
    """The step from a scan at `uptime` to the next, by when the other clocks have moved as given."""
    clock = Clock()

    def read(seconds, number, calendar_moved, arrival_moved):
        date = None if calendar is None else first_calendar + calendar_moved
        return clock.step(Reading(round(seconds * 1e6) % 2**32, number, 25, date, arrival and arrival_moved))

    read(uptime - 0.04, numbers[0] - 1, -0.04, -0.04)
    assert read(uptime, numbers[0], 0, 0) == pytest.approx(0.04)
    return read(now_uptime, numbers[1], calendar, arrival)


@pytest.mark.parametrize("outage", [0.04, 30, 3000, PERIOD + 0.04, 86_400])
@pytest.mark.parametrize("uptime", [100, PERIOD - 0.01])
def test_outages_and_wraps(uptime, outage):
    exact = pytest.approx(outage, abs=1e-5)
    assert step_after(uptime, uptime + outage, calendar=outage + 0.1) == exact
    assert step_after(uptime, uptime + outage, calendar=outage, first_calendar=uptime) == exact  # never set
    assert step_after(uptime, uptime + outage, arrival=outage + 0.1) == exact
    if outage < PERIOD:
        assert step_after(uptime, uptime + outage, numbers=(9, (9 + round(outage * 25)) % 2**16)) == exact


@pytest.mark.parametrize("uptime", [10, 100, 4204.8])
def test_a_reboot_lasts_as_long_as_another_clock_says(uptime):
    assert step_after(uptime, 15.2, calendar=45.2) == pytest.approx(45.2)
    assert step_after(uptime, 15.2, arrival=45.2) == pytest.approx(45.2)


@pytest.mark.parametrize("uptime", [100, 4204.8])
def test_a_reboot_with_no_other_clock_lasts_at_least_the_uptime(uptime):
    assert step_after(uptime, 15.2, numbers=(2500, 1)) == 15.2
    assert step_after(uptime, 15.2, calendar=15.2 - uptime, first_calendar=uptime) == 15.2


@pytest.mark.parametrize("by", [-3600, -0.7, 0.7, 3600])
def test_a_calendar_that_is_stepped_moves_the_date_but_not_the_time(by):
    dates = [NOON + index / 25 + by * (index > 2) for index in range(6)]
    stream = b"".join(telegram_of(POST, 10**6 + 40_000 * index, date) for index, date in enumerate(dates))
    scans = list(decode_stream([stream], Skips()))
    assert [scan.time for scan in scans] == [index / 25 for index in range(6)]
    assert [scan.date for scan in scans] == pytest.approx(dates, abs=1e-5)
    assert step_after(4000, 4030, calendar=30 + by) == pytest.approx(30)  # during an outage


def test_shared_logs(data):
    scans = list(read_scans(data / "harbour/reboot_clock.bin"))
    assert (scans[24].time, scans[25].time) == (4.8, 50) and scans[25].date - scans[0].date == 50
    assert list(read_scans(data / "harbour/berth.bin"))[-1].time == 99.5  # the counter wraps
    for name in ("lms511.colab.bin", "lms111.colab.bin"):  # calendars of 1970, and the status 1, 0
        assert {(scan.date, scan.fault) for scan in read_scans(data / "sick" / name)} == {(None, None)}
    assert all(scan.date == scan.time for scan in read_scans(data / "ros/lms1xx.bag"))


def test_a_capture_is_dated_by_its_packets():
    with Path("capture.pcap").open("wb") as file:
        writer, sequence = dpkt.pcap.Writer(file), 1
        for uptime, seconds in ((900, 0), (900.5, 0.5), (20, 300)):
            segment = dpkt.tcp.TCP(sport=2112, seq=sequence, flags=0x18, data=telegram_of(POST, int(uptime * 1e6), 9))
            writer.writepkt(dpkt.ethernet.Ethernet(data=dpkt.ip.IP(p=6, data=segment)), NOON + seconds)
            sequence += len(segment.data)
    assert [(scan.time, scan.date - NOON) for scan in read_scans("capture.pcap")] == [(0, 0), (0.5, 0.5), (300, 300)]


@pytest.mark.parametrize("seconds, date", [(NOON, NOON), (12.5, None)])
def test_a_table_is_dated_by_unix_times(seconds, date):
    Path("scan.csv").write_text(f"time_s,x,y\n{seconds},1,2\n")
    assert [scan.date for scan in read_scans("scan.csv")] == [date]


@pytest.fixture
def computer(monkeypatch):
    clocks = {"time": NOON, "monotonic": 50.0}
    fake = type("Time", (), {name: staticmethod(lambda name=name: clocks[name]) for name in clocks})
    monkeypatch.setattr("empvit.scans.stream_clock.time", fake)

    def wait(seconds, stepped=0):
        clocks["monotonic"] += seconds
        clocks["time"] += seconds + stepped

    return wait


def test_a_stream_with_no_calendar_follows_the_computers_clock(computer):
    clock = StreamClock()
    for second in range(20_000):  # the scanner's crystal is 0.01% fast: 2 s in all
        mark = clock.with_scan(Reading(second * 1_000_100 % 2**32, calendar=float(second)))
        computer(1)
    assert mark.date == pytest.approx(NOON + 19_999, abs=0.01)
    computer(0, stepped=-3600)
    after = clock.with_scan(Reading(20_000 * 1_000_100 % 2**32))
    assert (after.time - mark.time, after.date - mark.date) == pytest.approx((1, -3599), abs=0.01)


@pytest.mark.parametrize("calendar, step", [(NOON + 500, 500), (NOON - 3600, 40), (None, 40)])
def test_a_stream_carries_on_from_the_last_run(computer, calendar, step):
    mark = StreamClock(Mark(7000.0, NOON, NOON - 40, NOON)).with_scan(Reading(0, calendar=calendar))
    assert (mark.time, mark.date) == (7000 + step, calendar or NOON)
