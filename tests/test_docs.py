"""The docs' commands and programs run, their links lead somewhere, and their tables match the stored results."""

import argparse
import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
import rasterio

from mmship.tables import write_table
from mmship.training.configs import load_config
from mmship_tools.cli import main
from swintfrm import ShipInferencer
from swintfrm.data.simulate import simulate_scene

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md")), *sorted(ROOT.glob("projects/**/*.md"))]
# These need a scanner, a cluster or many minutes, so only their flags and configs are checked.
NOT_RUN = re.compile(r"tcp://|mmship benchmark|retinanet|--int8|--model int8")


class Parsed(Exception):
    pass


def blocks(page, language):
    return re.findall(rf"```{language}\n(.*?)```", page.read_text("utf-8"), re.DOTALL)


@pytest.fixture
def users_files(ship_set, data):
    from empvit.data.boats import simulated_boats

    for folder in ("data/SSDD", "data/mine", "images"):
        shutil.copytree(ship_set, folder)
    shutil.copytree(data / "ucr/Car", "data/ucr/Car", copy_function=shutil.copyfile)
    shutil.copyfile(data / "sick/lms511.colab.bin", "log.bin")
    place = dict(crs="EPSG:32611", transform=rasterio.Affine(10, 0, 380_000, 0, -10, 3_700_000))
    with rasterio.open("scene.tif", "w", "GTiff", 768, 512, 1, dtype="uint16", **place) as scene:
        scene.write(simulate_scene()[0].astype(np.uint16) * 3, 1)
    for boat in simulated_boats("val", 12):
        for number, (scan,) in enumerate(boat.views):
            path = Path("data/boats", boat.name.removeprefix("simulated/"), f"{number}.csv")
            write_table(path, ("x_m", "y_m"), scan.points.tolist())


def sort_clips():
    from empvit.data.clip import Clip
    from empvit.simulator.drive_by import WINDOW_DEG, drive_by
    from empvit.simulator.vessels import random_hull
    from empvit.tracking.site import Site
    from empvit.tracking.watch import watch

    for number, kind in enumerate(("kayak", "yacht") * 3):
        rng = np.random.default_rng(number)
        (passing,) = watch(drive_by(random_hull(rng, kind).outline, rng), Site(angle_deg=WINDOW_DEG))
        Clip.of(passing).save(Path("clips", kind, f"{number}.npz"))


def check_flags(arguments, monkeypatch):
    parse = argparse.ArgumentParser.parse_args

    def stop_after_parsing(parser, argv):
        parsed = parse(parser, argv)
        if "command" in parsed:
            return parsed
        for config in getattr(parsed, "configs", []):
            load_config(config)
        raise Parsed

    with monkeypatch.context() as patch, pytest.raises(Parsed):
        patch.setattr(argparse.ArgumentParser, "parse_args", stop_after_parsing)
        main(arguments)


@pytest.mark.parametrize(
    "page", [page for page in PAGES if "```bash\nmmship " in page.read_text("utf-8")], ids=lambda page: page.stem
)
def test_commands_and_programs(page, users_files, mmship, monkeypatch):
    if page.stem == "export":
        pytest.importorskip("mmdeploy")
    if page.stem == "boat_classes":
        sort_clips()
    lines = "".join(blocks(page, "bash")).replace("\\\n", " ").splitlines()
    for line in (line for line in lines if line.startswith("mmship ")):
        arguments = shlex.split(re.sub(r"--minutes \d+", "--minutes 0.02", line))[1:]
        check_flags(arguments, monkeypatch) if NOT_RUN.search(line) else mmship(*arguments)
    for program in blocks(page, "python"):
        exec(program, variables := {})
    if page.stem == "export":  # the program that needs no mmship
        expected = ShipInferencer(runtime="torch")("images/00.png")["predictions"][0]["bboxes"]
        np.testing.assert_allclose(variables["ships"][:, :4], expected, atol=0.05)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))
def test_links(page):
    for path, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text("utf-8")):
        target = page.parent / path if path else page
        assert target.exists(), path
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text("utf-8"), re.MULTILINE)
            assert anchor in [heading.lower().replace(" ", "-") for heading in headings]


def test_tables_match_the_stored_results():
    subprocess.run([sys.executable, ROOT / "benchmarks/make_tables.py", "--check"], check=True)
