"""A table that goes into a paper as it is. It needs the LaTeX package booktabs."""

import re
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

from mmship.catalogue import installed_configs, summary_of


class _Column(NamedTuple):
    title: str
    unit: str = r"\%"
    best: Callable[..., float] = max
    decimals: int = 1


# Few enough for the width of a page. results.csv has the rest.
_COLUMNS = {
    "precision": _Column("P"),
    "recall": _Column("R"),
    "f1": _Column("F1"),
    "ap50": _Column("AP$_{50}$"),
    "ap50_95": _Column("AP$_{50:95}$"),
    "accuracy": _Column("Accuracy"),
    "macro_f1": _Column("Macro F1"),
    "params_m": _Column("Params", "M", min, 2),
    "gflops": _Column("FLOPs", "G", min),
    "latency_ms": _Column("Latency", "ms", min),
}
_ESCAPES = {"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}", "[": "{[}", "*": "{*}"}
_ESCAPES |= {"<": r"\textless{}", ">": r"\textgreater{}", "|": r"\textbar{}"}


def _escaped(text: str) -> str:
    return re.sub(r"[\\~^\[*<>|#$%&_{}]", lambda mark: _ESCAPES.get(mark[0], f"\\{mark[0]}"), text)


def _names(configs: list[str]) -> list[str]:
    """An installed config's opening comment starts with its model's name."""
    ours = installed_configs()
    names = [re.split(r"[,.:]", summary_of(ours[config]))[0] if config in ours else config for config in configs]
    return [name if names.count(name) == 1 else config for name, config in zip(names, configs, strict=True)]


def _cells(rows: Sequence[dict[str, Any]], key: str) -> list[str]:
    column = _COLUMNS[key]
    best = column.best(round(row[key], column.decimals) for row in rows if key in row)
    cells = []
    for row in rows:
        cell = f"{row[key]:.{column.decimals}f}" if key in row else "--"
        if key in row and round(row[key], column.decimals) == best:
            cell = rf"\textbf{{{cell}}}"
        spread = row.get(f"{key}_seed_std")
        cells.append(cell if spread is None else rf"{cell}{{\scriptsize$\pm${spread:.1f}}}")
    return cells


def latex_table(rows: Sequence[dict[str, Any]]) -> str:
    keys = [key for key in _COLUMNS if any(key in row for row in rows)]
    names = [
        _escaped(name if row["status"] in ("ok", "not trained") else f"{name} ({row['status'].partition(':')[0]})")
        for name, row in zip(_names([row["config"] for row in rows]), rows, strict=True)
    ]
    titles, units, *body = (
        " & ".join(cells) + r" \\"
        for cells in (
            ["Model", *(_COLUMNS[key].title for key in keys)],
            ["", *(f"({_COLUMNS[key].unit})" for key in keys)],
            *zip(names, *(_cells(rows, key) for key in keys), strict=True),
        )
    )
    opening = [r"{\footnotesize\setlength{\tabcolsep}{4pt}%", rf"\begin{{tabular}}{{@{{}}l{'r' * len(keys)}@{{}}}}"]
    return "\n".join([*opening, r"\toprule", titles, units, r"\midrule", *body, r"\bottomrule", r"\end{tabular}}", ""])
