"""Accuracy on SSDD test against training time, from scratch, beside YOLO11n. It takes about 35 minutes."""

import tempfile
import time
from pathlib import Path

import numpy as np
from matplotlib.figure import Figure
from measuring import RESULTS, Peer, peer_parser, run_command, store
from yolo_labels import write_peers_set

from mmship.figures import save_figure
from swintfrm.data.scoring import Matches, ScoredImage
from swintfrm.data.splits import Splits
from swintfrm.inferencer import ShipInferencer
from swintfrm.plugin.evaluate import detect_in_split
from swintfrm.results.detections import Detections

OUR_MINUTES = (0.5, 1, 2, 4)
PEER_MINUTES, PEER_SIZE, PEER_POINTS = 21, 416, 7
PLOT = RESULTS.parents[1] / "docs/time_to_accuracy.png"

Curve = list[dict[str, float]]


def our_curve(ssdd: Path, folder: Path) -> Curve:
    """A whole run for each point, timed with its start-up and its validation."""
    curve = []
    for budget in OUR_MINUTES:
        start, work_dir = time.perf_counter(), folder / f"ours{budget}"
        run_command("train", "shipnet-n_ssdd", "--data", ssdd, "--minutes", budget, "--work-dir", work_dir)
        minutes, inferencer = (time.perf_counter() - start) / 60, ShipInferencer(work_dir)
        scores = Matches(detect_in_split(inferencer, ssdd)[1]).ap()
        curve.append({"minutes": minutes, "steps": inferencer.model_file.training["steps"], **scores})
    return curve


def peers_curve(ssdd: Path, folder: Path, peer: Peer) -> Curve:
    """Checkpoints of one run, scored afterwards as ours are."""
    splits = Splits(ssdd)
    test, curve = splits.read("test"), []
    epochs = peer("train", "yolo11n", str(write_peers_set(splits, folder / "set")), PEER_SIZE, PEER_MINUTES)
    for index in np.unique(np.linspace(0, len(epochs) - 1, PEER_POINTS).round().astype(int)).tolist():
        seconds, checkpoint = epochs[index]
        found = peer("boxes", checkpoint, PEER_SIZE, [str(image.path.resolve()) for image in test])
        scored = [
            ScoredImage(image.boxes, image.labels, Detections(rows[:, :4], rows[:, 4], rows[:, 5].astype(int)))
            for image, rows in zip(test, (np.reshape(rows, (-1, 6)) for rows in found), strict=True)
        ]
        curve.append({"minutes": seconds / 60, "epochs": index + 1, **Matches(scored).ap()})
    return curve


def plot(curves: dict[str, Curve]) -> None:
    figure = Figure((9, 3.8), layout="constrained")
    for axes, (key, title) in zip(figure.subplots(1, 2), (("ap50", "AP50"), ("ap50_95", "AP50:95")), strict=True):
        for name, curve in curves.items():
            axes.plot([x["minutes"] for x in curve], [100 * x[key] for x in curve], marker="o", label=name)
        axes.set(xlabel="Minutes of training", ylabel=f"{title} on SSDD test (%)", xlim=(0, None), ylim=(0, 100))
        axes.grid(alpha=0.3)
    axes.legend()
    save_figure(figure, PLOT)


def main() -> None:
    args = peer_parser(__doc__).parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        ssdd, folder = args.data / "SSDD", Path(scratch)
        peer = Peer(args.peer_python, folder)
        curves = {"shipnet-n": our_curve(ssdd, folder), "YOLO11n": peers_curve(ssdd, folder, peer)}
        store("time_to_accuracy", {"versions": peer("versions"), "curves": curves})
    plot(curves)


if __name__ == "__main__":
    main()
