"""A run's loss and validation scores over time, for `curves.png` and for the visualiser's back ends."""

from pathlib import Path

from matplotlib.figure import Figure
from mmengine.dist import master_only
from mmengine.runner import Runner

from mmship.figures import save_figure

CURVES_FILE = "curves.png"
_POINTS = 200
_PLOTTED = ("ap50", "ap50_95", "accuracy", "macro_f1")


class Curves:
    """Kept in the message hub, so that a resumed run has its earlier points too."""

    def __init__(self, runner: Runner) -> None:
        self.runner = runner
        self.points: dict[str, list[tuple[int, float]]] = runner.message_hub.get_info("curves", {})
        runner.message_hub.update_info("curves", self.points)
        self._losses: list[float] = []
        self._last_point = 0

    def add_loss(self, loss: float, progress: float) -> None:
        """The mean of each two-hundredth of the run is one point."""
        self._losses.append(loss)
        if (point := int(progress * _POINTS)) > self._last_point:
            step, mean = self.runner.iter + 1, sum(self._losses) / len(self._losses)
            self.points.setdefault("loss", []).append((step, mean))
            self.runner.visualizer.add_scalar("mean_loss", mean, step=step)
            self._losses, self._last_point = [], point

    def add_scores(self, scores: dict[str, float]) -> None:
        for full_name, value in scores.items():
            if (name := full_name.rpartition("/")[2]) in _PLOTTED:
                self.points.setdefault(name, []).append((self.runner.iter, 100 * float(value)))

    @master_only
    def save(self) -> None:
        figure = Figure((10, 4), layout="constrained")
        loss, scores = figure.subplots(1, 2, sharex=True)
        for name, points in self.points.items():
            axes, marker = (loss, None) if name == "loss" else (scores, "o")
            axes.plot(*zip(*points, strict=True), marker=marker, label=name)
        for axes, title in ((loss, "Training loss"), (scores, "Validation (%)")):
            axes.set(title=title, xlabel="Step")
            axes.grid(alpha=0.3)
        if scores.lines:
            scores.legend()
        save_figure(figure, Path(self.runner.work_dir, CURVES_FILE))
