"""Writes a benchmark's tables."""

from pathlib import Path
from typing import Any

from mmship.benchmark.latex import latex_table
from mmship.benchmark.results import COST_COLUMNS, Result, summarise
from mmship.benchmark.typeset import markdown_table
from mmship.files import replacing
from mmship.tables import write_table


def _status(runs: list[Result]) -> str:
    if not runs[0].scores:
        return "not trained"
    if count := sum(not run.learned for run in runs):
        return "learned nothing" if count == len(runs) else f"learned nothing with {count} of {len(runs)} seeds"
    return "ok"


def write_tables(outcomes: dict[str, list[Result] | str], out: Path) -> list[dict[str, Any]]:
    """`outcomes` has each config's runs, or the reason why it failed. Gaps are to the first of the same task."""
    rows: list[dict[str, Any]] = []
    references: dict[str, list[Result]] = {}
    for config, runs in outcomes.items():
        if isinstance(runs, str):
            rows.append({"config": config, "status": f"failed: {runs}"})
        else:
            reference = references.setdefault(runs[0].task, runs) if runs[0].scores else runs
            rows.append({"config": config, "status": _status(runs), **summarise(runs, reference)})
    columns = list(dict.fromkeys([*(name for row in rows for name in row), *COST_COLUMNS]))
    write_table(out / "results.csv", columns, ([row.get(name) for name in columns] for row in rows))
    for name, text in (("results.md", markdown_table(rows)), ("results.tex", latex_table(rows))):
        with replacing(out / name) as scratch:
            scratch.write_text(text, "utf-8")
    return rows
