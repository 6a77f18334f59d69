"""Maps the source folders to packages; the rest of the metadata is in pyproject.toml."""

from setuptools import find_packages, setup

PROJECTS = ["mmship", "swintfrm", "empvit"]

setup(
    package_dir={
        **{name: f"projects/{name}" for name in PROJECTS},
        "mmship.configs": "configs",
        "mmship_tools": "tools",
    },
    packages=[*find_packages("projects"), "mmship.configs", "mmship_tools"],
    package_data={
        "mmship.configs": ["**/*.py", "*/*.yml"],
        "": ["weights/*", "*.html"],
    },
)
