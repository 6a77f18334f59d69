"""The configs and models that are installed with mmship."""

from collections.abc import Iterable
from difflib import get_close_matches
from importlib.util import find_spec
from pathlib import Path

from mmship.errors import UserError


def package_folder(package: str) -> Path:
    """Found without importing the package."""
    spec = find_spec(package)
    if spec is None or spec.origin is None:
        raise UserError(f"{package} is not installed")
    return Path(spec.origin).parent


def installed_configs() -> dict[str, Path]:
    """mmship's own configs, by name."""
    return {path.stem: path for path in sorted(package_folder("mmship.configs").glob("[!_]*/[!_]*.py"))}


def shipped_models() -> dict[str, Path]:
    """The model files installed with the projects, by name."""
    folders = [package_folder(project) / "weights" for project in ("swintfrm", "empvit")]
    return {path.stem: path for folder in folders for path in folder.glob("*.safetensors")}


def summary_of(path: Path) -> str:
    """A config's opening comment, or the first sentence of a model's card."""
    if path.suffix == ".py":
        return path.read_text("utf-8").partition("\n")[0].removeprefix("# ")
    first_paragraph = path.with_suffix(".md").read_text("utf-8").split("\n\n")[1]
    return " ".join(first_paragraph.split()).replace("*", "").replace("`", "").partition(". ")[0].rstrip(".") + "."


def suggest(name: str, known: Iterable[str]) -> str:
    """What to say after a name that is not known."""
    nearest = get_close_matches(Path(name).stem, known, n=3, cutoff=0.5)
    return (f"Did you mean {' or '.join(nearest)}? " if nearest else "") + "`mmship configs` lists the names"
