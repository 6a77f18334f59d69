"""The day's page and the track pictures, from made-up verdicts."""

import gc
import json
import os
import re
import shutil
import subprocess
import weakref
from dataclasses import replace
from datetime import UTC, datetime

import numpy as np
import pytest
from lxml import html
from PIL import Image

from empvit.logbook import track_pictures, track_plot
from empvit.logbook.day_page import with_day_page
from empvit.logbook.track_pictures import with_track_pictures
from empvit.logbook.verdict import Verdict
from empvit.tracking.passings import Passing
from empvit.tracking.sight import Sight
from empvit.tracking.site import Site
from mmship.errors import UserError

MIDNIGHT = datetime(2026, 6, 1, tzinfo=UTC).timestamp()
SIGHT = Sight(0, Site((2, 40), (-70, 70)), np.full(360, 35.0), (-90, 90), np.full(720, np.inf))


def boat(hours, direction="in", label="boat", source="log.bin", dated=True, length=8.0, speed=3.0, sight=SIGHT):
    time, along = hours * 3600, np.linspace(-0.5, 0.5, 400)
    hull = np.stack([along * length, (along**2 - 0.25) * length / 2], 1)  # the starboard side
    path = np.stack([np.full(20, 12.0), np.linspace(-20, 20, 20) * (1 if direction == "in" else -1)], 1)
    date = MIDNIGHT + time if dated else None
    times = np.linspace(time - 5, time + 5, 20)
    passing = Passing(time - 5, time + 5, time, direction, speed, length, 12.0, times, path, [], [hull], sight, date)
    return Verdict(source, label, None, passing.start, passing.end, date, passing)


def gap(start, end, label="scanner_offline"):
    return Verdict("log.bin", label, None, start * 3600, end * 3600, MIDNIGHT + start * 3600)


def page_of(verdicts, path, live=False):
    passed = list(with_day_page(verdicts, path, live))
    assert all(given is got for given, got in zip(verdicts, passed, strict=True))
    return read(path)


def read(path):
    return html.fromstring(path.read_text("utf-8"))


def table(page, name):
    rows = page.xpath(f"//table[@id='{name}']/tbody/tr")
    return [[cell.text_content().strip() for cell in row] for row in rows]


def test_an_hour_that_was_not_watched_differs_from_a_quiet_one(tmp_path):
    verdicts = [boat(8.2), boat(8.5, "out", "rib"), boat(8.7), gap(10.5, 11), gap(11, 12), boat(12.5, "out")]
    page = page_of([*verdicts, gap(12.6, 12.7, "scanner_blind"), boat(14.5, source="next.bin")], tmp_path / "day.html")
    assert table(page, "totals") == [["boat", "3", "1", "4"], ["rib", "0", "1", "1"], ["All", "3", "2", "5"]]
    dash = "\N{EN DASH}"
    assert table(page, "hours") == [
        ["2026-06-01 (UTC)"],
        ["08:00", "", "3", "", "2", "1", "2", "1"],
        ["09:00", "", "0", "", "0", "0", "0", "0"],
        ["10:00", "30 min not watched", "0", "", "0", "0", "0", "0"],
        ["11:00", "not watched", dash, "", dash, dash, dash, dash],
        ["12:00", "6 min not watched", "1", "", "0", "1", "1", "0"],
        ["13:00", "not known", dash, "", dash, dash, dash, dash],
        ["14:00", "", "1", "", "1", "0", "1", "0"],
    ]
    assert table(page, "gaps") == [
        ["2026-06-01 10:30:00", "12:00:00", "1 h 30 min", "offline", "log.bin"],
        ["2026-06-01 12:36:00", "12:42:00", "6 min", "blind", "log.bin"],
    ]


def test_logs_years_apart_without_a_calendar_or_without_passings(tmp_path):
    verdicts = [
        boat(1.5, source="undated.bin", dated=False, speed=None),
        boat(23.5),
        boat(24.5),
        boat(24 * 730 + 0.5, source="later.bin"),
        Verdict("empty.bin", "no_boat"),
        Verdict("boats/maria", "wooden", np.array([0.25, 0.75])),
    ]
    page = page_of(verdicts, tmp_path / "day.html")
    assert [row[0] for row in table(page, "hours")] == [
        *("2026-06-01 (UTC)", "23:00", "2026-06-02 (UTC)", "00:00", "01:00for 17495 h"),
        *("2028-05-31 (UTC)", "00:00", "undated.bin", "+0:00", "+1:00"),
    ]
    assert table(page, "totals") == [["boat", "4", "4"]]
    assert table(page, "others") == [["empty.bin", "no_boat", ""], ["boats/maria", "wooden", "0.75"]]
    assert re.search(r"\+1:30:00 boat, in\s+8.0 m long, speed not known", page.xpath("//figure")[-1].text_content())
    assert not table(page_of(verdicts[-2:], tmp_path / "views.html"), "hours")


def test_a_run_that_fails_leaves_the_old_page(tmp_path):
    def failing(*verdicts):
        yield from verdicts
        raise UserError("no scanner")

    (path := tmp_path / "day.html").write_text("old")
    for verdicts, live in ((failing(), True), (failing(), False), (failing(boat(1)), False)):
        with pytest.raises(UserError):
            list(with_day_page(verdicts, path, live))
    assert list(tmp_path.iterdir()) == [path] and path.read_text() == "old"


def test_a_live_page_is_current_keeps_a_day_and_survives_restarts(tmp_path):
    path = tmp_path / "day.html"

    def stream():
        for count in range(1, 4):
            yield boat(count)
            assert len(read(path).xpath("//figure")) == count

    list(with_day_page(stream(), path, live=True))
    page_of([boat(5)], path, live=True)
    page = page_of([boat(6), gap(7, 30), boat(31.5), boat(40.5)], path, live=True)
    assert table(page, "totals") == [["boat", "2", "2"]] and len(table(page, "hours")) == 25 + 2
    assert table(page, "gaps")[0][:3] == ["2026-06-01 16:00:00", "2026-06-02 06:00:00", "14 h"]
    for count in (1, 3):
        page = read(tmp_path / page.xpath("//p/a/@href")[0])
        assert len(page.xpath("//figure")) == count


def test_no_passing_is_kept(tmp_path):
    alive = weakref.WeakValueDictionary()

    def verdicts():
        for index in range(10):
            alive[index] = (verdict := boat(index)).passing
            yield verdict
        gc.collect()
        assert len(alive) == 1

    for _ in with_day_page(with_track_pictures(verdicts(), tmp_path), tmp_path / "day.html"):
        pass


def test_in_a_browser_outlines_are_to_scale_and_names_stay_text(tmp_path):
    if not (browser := shutil.which("chromium")):
        pytest.skip("needs chromium")
    name = "<b id=x>\udcff"
    page_of([boat(1, name, name, name, length=4), boat(1.1, length=20)], tmp_path / "day.html")
    page = (tmp_path / "day.html").read_text("utf-8")
    assert not re.search(r'(src|href)="(?!#)', page)
    assert max(map(len, re.findall(r' d="(.*?)"', page))) < 1400
    probe = """<script>onload = () => { document.title = JSON.stringify([!document.getElementById("x"),
      [...document.querySelectorAll("figure path")].map(path => [path.getBoundingClientRect().width, path.getBBox().y])
    ]) }</script>"""
    (tmp_path / "probe.html").write_text(page + probe, "utf-8")
    flags = "--headless --disable-gpu --disable-quic --no-first-run --disable-background-networking"
    flags += " --disable-component-update --disable-sync --dump-dom" + " --no-sandbox" * (os.geteuid() == 0)
    command = [browser, *flags.split(), f"--user-data-dir={tmp_path}/profile", (tmp_path / "probe.html").as_uri()]
    dom = subprocess.run(command, capture_output=True, text=True, timeout=90).stdout
    names_are_text, outlines = json.loads(re.search("<title>(.*)</title>", dom)[1])
    widths, tops = zip(*outlines, strict=True)
    assert names_are_text and widths == pytest.approx((80, 400), abs=5)
    assert min(tops) >= 0, "starboard lies below the keel"


def test_the_picture_turns_the_background_into_the_frame_of_the_tracks(tmp_path, monkeypatch):
    background = np.full(360, 1000.0)
    background[0] = 30  # a pile straight ahead of a scanner that points to the left
    sight = replace(SIGHT, site=Site((2, 40), (-90, 90), yaw_deg=60), background=background)
    lines, save_figure = {}, track_plot.save_figure

    def save(figure, path):
        lines.update({line.get_label(): line.get_xydata() for line in figure.axes[0].lines})
        save_figure(figure, path)

    monkeypatch.setattr(track_plot, "save_figure", save)
    list(with_track_pictures([boat(9.5, "out", r"$\rib$", r"$\x$.bin", sight=sight)], tmp_path))
    assert lines["background"][0] == pytest.approx([26, 15], abs=0.3)
    assert lines[r"1  09:30:00  out, $\rib$, 8.0 m"][[0, -1]].tolist() == [[20, 12], [-20, 12]]
    (picture,) = tmp_path.iterdir()
    assert Image.open(picture).format == "PNG"


@pytest.fixture
def tracks_in_pictures(tmp_path, monkeypatch):
    monkeypatch.setattr(track_pictures, "save_track_plot", lambda traces, _, path: path.write_text(str(len(traces))))
    return lambda: [int(path.read_text()) for path in sorted(tmp_path.iterdir())]


def test_a_picture_for_each_source_or_for_each_hour_of_a_busy_one(tmp_path, tracks_in_pictures):
    few = [
        boat(1, source="a/log.bin"),
        boat(5, source="a/log.bin"),
        Verdict("b", "no_boat"),
        boat(1, source="c/log.bin"),
    ]
    many = [boat(hours, source="z.bin") for hours in [1.5, 1.6, 2.01, 1.99, *np.linspace(3.1, 3.9, 35)]]
    assert len(list(with_track_pictures(few + many, tmp_path))) == 43
    counts = tracks_in_pictures()
    assert sorted(counts[:2]) == [1, 2] and counts[2:] == [2, 2, 30, 5]


def test_a_live_picture_is_current_and_survives_a_restart(tmp_path, tracks_in_pictures):
    def stream():
        for hours, expected in ((0.1, [1]), (0.2, [2]), (1.1, [2, 1])):
            yield boat(hours, source="tcp://scanner:2112", dated=False)
            assert tracks_in_pictures() == expected

    list(with_track_pictures(stream(), tmp_path, live=True))
    list(with_track_pictures([boat(0.1, source="tcp://scanner:2112", dated=False)], tmp_path, live=True))
    assert tracks_in_pictures() == [2, 1, 1]
