import csv
import shutil
import subprocess
from pathlib import Path

import pytest

from mmship.benchmark.report import write_tables
from mmship.benchmark.results import Result


def run(ap50, latency, learned=True):
    cost = {"latency_ms": latency, "params_m": 1.0, "gflops": 2.0}
    return Result("detection", cost, {"ap50": ap50}, {"ap50": [ap50] * 3}, learned=learned)


@pytest.fixture
def latex():
    outcomes = {
        "faster-rcnn_ssdd": [run(0.9, 50), run(0.92, 50)],
        "fcos_ssdd": [run(0.8, 20), run(0.0, 20, learned=False)],
        "[my_#1 & 100%": "it broke: {badly",
    }
    write_tables(outcomes, Path())
    return Path("results.tex").read_text()


def test_latex_has_readable_names_and_the_best_in_bold(latex):
    faster, fcos, _ = (line.split(" & ") for line in latex.partition("\\midrule\n")[2].splitlines()[:3])
    assert faster[0] == "Faster R-CNN with ResNet-101" and faster[1].startswith(r"\textbf{91.0}") and "1.4" in faster[1]
    assert "textbf" not in fcos[1] + faster[-1] and fcos[-1].startswith(r"\textbf{20.0}")
    statuses = [row["status"] for row in csv.DictReader(Path("results.csv").read_text().splitlines())]
    assert statuses[:2] == ["ok", "learned nothing with 1 of 2 seeds"]


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="needs pdflatex and booktabs")
def test_latex_compiles(latex):
    Path("paper.tex").write_text(
        r"\documentclass{article}\usepackage{booktabs}\begin{document}" + latex + r"\end{document}"
    )
    assert subprocess.run(["pdflatex", "-halt-on-error", "paper"], stdin=subprocess.DEVNULL).returncode == 0
