"""From each run's stored result to one row for each config."""

import json
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

import numpy as np

from mmship.files import replacing

RESULT_FILE = "result.json"
COST_COLUMNS = ("latency_ms", "params_m", "gflops")
_RESAMPLES = 1000


def resample_weights(count: int) -> np.ndarray:
    """(resamples, count) times each test item is drawn. Every model gets the same draws, which pairs them."""
    return np.random.default_rng(0).multinomial(count, np.full(count, 1 / count), _RESAMPLES)


@dataclass
class Result:
    """One config with one seed."""

    task: str
    cost: dict[str, float]
    scores: dict[str, float] = field(default_factory=dict)
    """As fractions; empty if the model was not trained."""
    resampled: dict[str, list[float]] = field(default_factory=dict)
    """The main scores on each of `resample_weights`' test sets."""
    training: dict[str, Any] = field(default_factory=dict)
    details: dict[str, Any] = field(default_factory=dict)
    """For the task's plots."""
    learned: bool = True
    """False if its scores are about those of an untrained model."""

    def save(self, folder: Path) -> None:
        with replacing(folder / RESULT_FILE) as scratch:
            scratch.write_text(json.dumps(asdict(self)))

    @classmethod
    def load(cls, folder: Path) -> Result:
        return cls(**json.loads((folder / RESULT_FILE).read_bytes()))


def _resampled(runs: list[Result], name: str) -> np.ndarray:
    return 100 * np.mean([run.resampled[name] for run in runs], 0)


def summarise(runs: list[Result], reference: list[Result]) -> dict[str, Any]:
    """Means over the seeds, in per cent, with 95% intervals for the scores and for their gap to `reference`."""
    row: dict[str, Any] = {name: 100 * np.mean([run.scores[name] for run in runs]) for name in runs[0].scores}
    row |= {name: np.median([run.cost[name] for run in runs]) for name in COST_COLUMNS}
    for name in runs[0].resampled:
        row[f"{name}_low"], row[f"{name}_high"] = np.percentile(_resampled(runs, name), [2.5, 97.5])
        if len(runs) > 1:
            row[f"{name}_seed_std"] = 100 * np.std([run.scores[name] for run in runs], ddof=1)
        if runs is not reference:
            row[f"{name}_gap"] = row[name] - 100 * np.mean([run.scores[name] for run in reference])
            gaps = _resampled(runs, name) - _resampled(reference, name)
            row[f"{name}_gap_low"], row[f"{name}_gap_high"] = np.percentile(gaps, [2.5, 97.5])
    row = {name: round(float(value), 3) for name, value in row.items() if np.isfinite(value)}
    if training := runs[0].training:
        row |= {"seeds": len(runs), "steps": training["steps"], "minutes": training["minutes"]}
        row["start"] = "pre-trained" if training.get("pretrained") else "from scratch"
    return row
