"""The readable table, in Markdown."""

import re
from collections.abc import Sequence
from typing import Any

_TITLES = {
    "config": "Config",
    "status": "Status",
    "precision": "Precision",
    "recall": "Recall",
    "f1": "F1",
    "ap50": "AP50",
    "ap50_95": "AP50:95",
    "ap50_95_gap": "Gap to first",
    "ap_small": "AP small",
    "ap_medium": "AP medium",
    "ap_large": "AP large",
    "inshore_ap50_95": "Inshore AP",
    "offshore_ap50_95": "Offshore AP",
    "accuracy": "Accuracy",
    "accuracy_gap": "Gap to first",
    "macro_f1": "Macro F1",
    "latency_ms": "Latency (ms)",
    "params_m": "Params (M)",
    "gflops": "GFLOPs",
    "steps": "Steps",
    "minutes": "Minutes",
    "start": "Start",
}


def _cell(row: dict[str, Any], name: str) -> str:
    value = row.get(name)
    if not isinstance(value, float):
        return "-" if value is None else " ".join(str(value).split())
    text = f"{value:.2f}" if name in ("params_m", "gflops") else f"{value:.1f}"
    if f"{name}_seed_std" in row:
        text += f" ±{row[f'{name}_seed_std']:.1f}"
    return f"{text} ({row[f'{name}_low']:.1f} to {row[f'{name}_high']:.1f})" if f"{name}_low" in row else text


def _cells(rows: Sequence[dict[str, Any]], columns: Sequence[str] | None) -> list[list[str]]:
    names = [name for name in columns or _TITLES if any(name in row for row in rows)]
    return [[_TITLES[name] for name in names], *([_cell(row, name) for name in names] for row in rows)]


def markdown_table(rows: Sequence[dict[str, Any]], columns: Sequence[str] | None = None) -> str:
    titles, *body = ([re.sub(r"[\\|<>\[\]*`&]", r"\\\g<0>", cell) for cell in line] for line in _cells(rows, columns))
    return "".join(f"| {' | '.join(line)} |\n" for line in (titles, ["---"] * len(titles), *body))
