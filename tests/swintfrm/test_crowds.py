"""No limit on the number of boxes hides a ship."""

import cv2
import numpy as np
import pytest

from swintfrm import DEFAULT_MODEL, ShipInferencer
from swintfrm.data.degrade import speckle
from swintfrm.data.scoring import ScoredImage, score_detections
from swintfrm.results.detections import Detections, read_outputs, select_detections

LIMITS = dict(score_thr=0.001, nms_pre=50, nms=dict(iou_threshold=0.6), max_per_img=20, vote_iou=0.7)
CENTRES = np.mgrid[25:1000:40, 25:1000:50].reshape(2, -1).T
BOXES = np.float32(np.hstack([CENTRES - (5, 12), CENTRES + np.array((6, 13))]))


@pytest.fixture(scope="module")
def anchorage():
    amplitude = np.full((1024, 1024), 22, np.float32)
    for centre in CENTRES.tolist():
        cv2.ellipse(amplitude, centre, (3, 11), 0, 0, 360, 260, -1)
    return cv2.convertScaleAbs(amplitude * speckle(amplitude.shape, 2, 0.6, np.random.default_rng(0)))


def test_limits_cut_only_the_tail_of_weak_boxes():
    def count(score, threshold):
        return len(select_detections(BOXES, np.full((500, 1), score, np.float32), LIMITS, threshold).scores)

    assert (count(0.9, 0.4), count(0.06, 0), count(0.02, 0.01), count(0.02, 0)) == (500, 500, 500, 20)


def test_the_scorer_counts_every_ship():
    labels = np.zeros(500, int)
    scores = score_detections([ScoredImage(BOXES, labels, Detections(BOXES, np.full(500, 0.9), labels))], 0.5)
    assert (scores["recall"], scores["ap50"]) == pytest.approx((1, 1))


def test_a_graph_that_reaches_its_own_limit_says_so(capsys):
    outputs = {"dets": np.column_stack([BOXES[:20], np.linspace(0.9, 0.5, 20)]), "labels": np.zeros(20, int)}
    read_outputs(outputs, LIMITS, 0.6)
    assert not capsys.readouterr().err
    read_outputs(outputs, LIMITS, 0.4)
    assert "more than the 20 ships" in capsys.readouterr().err


def test_500_ships_in_one_image(anchorage):
    assert len(ShipInferencer()(anchorage)["predictions"][0]["bboxes"]) == 500


@pytest.mark.parametrize("to", ["onnx", "openvino"])
def test_500_ships_through_an_export(anchorage, mmship, to):
    pytest.importorskip("mmdeploy")
    mmship("export", DEFAULT_MODEL, "--to", to, "--out", "out")
    assert len(ShipInferencer("out")(anchorage)["predictions"][0]["bboxes"]) == 500
