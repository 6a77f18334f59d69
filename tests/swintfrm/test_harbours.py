"""Simulated harbours: their labels must tell the truth, or training learns from them without a word."""

import cv2
import numpy as np
import pytest

from swintfrm.data.harbours.fleet import Fleet
from swintfrm.data.harbours.hulls import cut_out, simulated_hull
from swintfrm.data.harbours.maker import HarbourMaker, find_water
from swintfrm.data.mosaic import MosaicMaker, MosaicRecipe
from swintfrm.data.outlines import HULL
from swintfrm.data.splits import Splits


@pytest.fixture(scope="module")
def maker():
    return HarbourMaker()


@pytest.mark.parametrize("seed", range(12))
def test_a_fleet_lies_on_the_water_and_within_its_outlines(seed):
    rng = np.random.default_rng(seed)
    water = np.zeros((200, 260), bool)
    water[:, 90:] = True
    fleet = Fleet(water, [simulated_hull(rng) for _ in range(3)], rng.uniform(8, 50), 200, rng)
    fleet.moor(water, 4)
    moored = len(fleet.outlines)
    fleet.anchor(60)
    assert 0 < moored < len(fleet.outlines)
    assert fleet.outlines[0][:, 0].min() < 90 + fleet.length / 3
    labelled = np.zeros(water.shape, np.uint8)
    for outline in fleet.outlines:
        assert outline[:, 0].mean() > 90
        cv2.fillConvexPoly(labelled, (outline - 0.5).round().astype(np.int32), 1)
    assert fleet.amplitude[labelled > 0].sum() > 0.95 * fleet.amplitude.sum()
    assert (fleet.amplitude[labelled > 0] > 0).mean() > 0.75


def test_a_cut_out_ship_is_upright_and_has_no_sea():
    pixels = np.full((100, 100), 30, np.uint8)
    outline = HULL * (30, 6) @ cv2.getRotationMatrix2D((0, 0), 40, 1)[:, :2] + 50
    cv2.fillConvexPoly(pixels, (outline - 0.5).round().astype(np.int32), 230)
    hull = cut_out(pixels, outline, 0)
    assert (hull.length, hull.width) == pytest.approx((60, 12), abs=0.1)
    assert hull.amplitude[10, 10:-10] == pytest.approx(1, abs=0.05) and not hull.amplitude[[0, -1]].any()
    assert cut_out(pixels, outline - 30, 0) is None  # cut by the edge


def test_harbours_range_from_empty_sea_to_crowds(maker):
    rng = np.random.default_rng(0)
    harbours = [maker.harbour(240, 200, rng) for _ in range(120)]
    counts = [len(boxes) for _, boxes, _ in harbours]
    boxes = np.concatenate([boxes for _, boxes, _ in harbours])
    sides = (boxes[:, 2:] - boxes[:, :2]).max(1)
    assert min(counts) == 0 and max(counts) > 30 and sides.min() < 5 and sides.max() > 100
    assert (boxes > -0.001).all() and (boxes[:, 2:] < (240.001, 200.001)).all()


def test_ships_are_added_to_water_only(maker):
    rng = np.random.default_rng(0)
    pixels = np.uint8(np.where(np.arange(200) < 100, 150, 20) + rng.integers(10, size=(160, 200)))
    assert find_water(pixels)[:, 105:].all() and not find_water(pixels)[:, :100].any()
    own = np.array([[150.0, 60, 180, 100]])
    added = np.concatenate([maker.with_fleet(pixels, own, np.zeros(1, int), rng)[1][1:] for _ in range(30)])
    centres = (added[:, :2] + added[:, 2:]) / 2
    assert len(added) > 30 and centres[:, 0].min() > 95
    assert not ((centres > (153, 63)) & (centres < (177, 97))).all(1).any()


def test_among_several_classes_no_ship_is_made_up():
    rng, maker = np.random.default_rng(0), HarbourMaker(one_class=False)
    assert not any(len(maker.harbour(128, 128, rng)[1]) for _ in range(20))


def test_mosaics_with_harbours_hold_more_ships(ship_set):
    images, counts = Splits(ship_set).read("train"), []
    for recipe in (MosaicRecipe(), MosaicRecipe(harbour=1, fleet=0.3)):
        mosaics = MosaicMaker(images, recipe, np.random.default_rng(0))
        counts.append(sum(len(mosaics()[1]) for _ in range(20)))
    assert counts[1] > 2 * counts[0]
