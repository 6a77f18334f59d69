"""Maps the source folders to packages; the rest of the metadata is in pyproject.toml."""

from pathlib import Path

from setuptools import find_packages, setup
from setuptools.command.build_py import build_py

PROJECTS = ["mmship", "swintfrm", "empvit"]


class BuildWithStartUpFile(build_py):
    """Adds mmship.pth to the wheel; mmship.openmmlab.missing_ops says why."""

    def run(self) -> None:
        super().run()
        root = self.get_finalized_command("install").install_lib if self.editable_mode else self.build_lib
        Path(root, "mmship.pth").write_text("import mmship.openmmlab.missing_ops\n")


setup(
    package_dir={
        **{name: f"projects/{name}" for name in PROJECTS},
        "mmship.configs": "configs",
        "mmship_tools": "tools",
    },
    packages=[*find_packages("projects"), "mmship.configs", "mmship_tools"],
    cmdclass={"build_py": BuildWithStartUpFile},
    package_data={
        "mmship.configs": ["**/*.py", "*/*.yml"],
        "": ["weights/*", "*.html", "*.png"],
    },
)
