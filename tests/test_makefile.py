"""`make` names a wrong Python in one line, before it installs anything."""

import shutil
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
THIS_VERSION = "{}.{}".format(*sys.version_info)


def make(version, *arguments):
    shutil.copy(ROOT / "Makefile", ".")
    for name in ("pyproject.toml", "setup.py"):
        Path(name).touch()
    Path(".python-version").write_text(f"{version}\n")
    command = ["env", "-u", "MAKEFLAGS", "-u", "MAKELEVEL", "make", "--dry-run", "demo", *arguments]
    return subprocess.run(command, capture_output=True, text=True)


def test_the_named_version_makes_the_environment():
    assert f"{sys.executable} -m venv .venv" in make(THIS_VERSION, f"PYTHON={sys.executable}").stdout


@pytest.mark.parametrize("arguments", [[], [f"PYTHON={sys.executable}"]])
def test_a_missing_version_is_named(arguments):
    run = make("3.99", *arguments)
    (line,) = run.stderr.splitlines()
    assert run.returncode and not run.stdout and "pyenv install 3.99" in line


def test_an_environment_of_another_version_is_named():
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", ".venv"], check=True)
    (line,) = make("3.99").stderr.splitlines()
    assert "rm -rf .venv" in line
