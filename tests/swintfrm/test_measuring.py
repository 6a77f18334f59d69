"""Lengths, widths and headings, against drawn hulls and against AIS."""

import csv

import cv2
import numpy as np
import pytest

from swintfrm import ShipInferencer
from swintfrm.search.measure import measure_ship, resolution


def radar_picture(reflectivity, blur, rng):
    """Four looks of random scatterers, through a Gaussian whose power is `blur` pixels wide at half its height."""
    sigma = blur / (2 * np.sqrt(np.log(2)))
    waves = rng.standard_normal((8, *reflectivity.shape), np.float32) * reflectivity
    return np.sqrt(sum(cv2.GaussianBlur(wave, (0, 0), sigma) ** 2 for wave in waves))


@pytest.mark.parametrize("blur", [1.3, 2, 3])
def test_the_resolution_is_read_from_the_speckle(blur):
    sea = radar_picture(np.ones((200, 200), np.float32), blur, np.random.default_rng(0))
    assert resolution(sea) == pytest.approx(blur, rel=0.15)


@pytest.mark.parametrize("heading", [0, 30, 90, 160])
@pytest.mark.parametrize(("pixel", "blur"), [(1, 2), (5, 20), (10, 20)])
def test_a_drawn_hull_at_any_pixel_size(pixel, blur, heading):
    ground = np.ones((700, 700), np.float32)  # a metre each
    hull = cv2.boxPoints(((350, 350), (32, 200), heading))
    cv2.fillConvexPoly(ground, hull.round().astype(np.int32), 15)
    amplitude = radar_picture(ground, blur, np.random.default_rng(heading))[::pixel, ::pixel]
    box = np.concatenate([hull.min(0) - blur, hull.max(0) + blur]) / pixel
    shape = measure_ship(amplitude, box, np.array([[pixel, 0], [0, -pixel]]))
    assert shape.length == pytest.approx(200, rel=0.1) and shape.width == pytest.approx(32, abs=5)
    assert abs((shape.heading - heading + 90) % 180 - 90) < 4


def test_a_fine_picture_shows_a_width_that_is_not_the_usual_one():
    ground = np.ones((300, 300), np.float32)
    ground[100:200, 130:170] = 15
    amplitude = radar_picture(ground, 1.5, np.random.default_rng(0))
    assert measure_ship(amplitude, np.array([128.0, 98, 172, 202]), np.eye(2)).width == pytest.approx(40, abs=5)


def test_real_ships_against_their_ais(data):
    rows = list(csv.DictReader((data / "opensarship/ships.csv").read_text().splitlines()))[1::2]
    rows = [row for row in rows if float(row["length_m"]) and float(row["width_m"])]
    found = ShipInferencer()([data / "opensarship/chips" / row["chip"] for row in rows])["predictions"]
    errors = [
        [abs(ships["locations"][0][key] - float(row[key])) for key in ("length_m", "width_m")]
        for row, ships in zip(rows, found, strict=True)
        if len(ships["locations"]) == 1
    ]
    assert len(errors) > 0.8 * len(rows) and (np.mean(errors, 0) < (24, 6)).all()
