import numpy as np
import pytest
from matplotlib import colormaps
from numpy.polynomial import Chebyshev, Polynomial
from pyts.image import GramianAngularField

from empvit.contours.clean import drop_isolated_points
from empvit.contours.colour import pseudo_colour
from empvit.contours.fit import fit_polynomials, split_segments
from empvit.contours.gasf import gasf
from empvit.contours.recipe import Recipe
from empvit.contours.stitch import join_views, stitch_polynomials
from empvit.data.augment import augment_image
from empvit.simulator.hulls import HULLS, hull_outline
from empvit.simulator.scanner import cast_rays, place, scan_outlines
from empvit.tracking.clusters import cut_boats
from empvit.tracking.site import Site, nearest_by_direction
from mmship.errors import UserError


def line(intercept, slope, start, stop):
    return Polynomial([intercept, slope]).convert(domain=[start, stop], kind=Chebyshev)


@pytest.mark.parametrize("length", [224, 251, 577, 896])
@pytest.mark.parametrize("scaling, limits", [("symmetric", (-1, 1)), ("unit", (0, 1))])
def test_gasf_equals_pyts(length, scaling, limits):
    series = np.random.default_rng(length).standard_normal(length).cumsum()
    expected = GramianAngularField(224, limits).transform(series[None])[0]
    np.testing.assert_allclose(gasf(series, 224, scaling), expected, atol=1e-5)


def test_pseudo_colour_is_viridis():
    field = gasf(np.arange(300.0))
    np.testing.assert_allclose(
        (pseudo_colour(field).transpose(1, 2, 0) + 1) / 2,
        colormaps["viridis"]((field + 1) / 2)[..., :3],
        atol=0.015,
    )


@pytest.mark.parametrize(
    "series, cause", [([2.0] * 9, "constant"), ([1, np.nan, 2, 3], "NaN"), ([1, 2, 3], "at least 4")]
)
def test_bad_series(series, cause):
    with pytest.raises(UserError, match=cause):
        gasf(np.array(series))


def test_only_the_metric_scaling_keeps_size():
    hull = np.stack([np.linspace(0, 3, 50), np.sin(np.linspace(0, np.pi, 50))], 1)
    for scaling, same in (("unit", True), ("metric", False)):
        recipe = Recipe(scaling=scaling)
        assert np.allclose(*(gasf(recipe.series([hull * size]), 64, scaling) for size in (1, 1.5)), atol=1e-5) == same


def test_a_corner_is_split_fitted_and_stitched():
    x = np.linspace(0, 4, 161)
    roof = np.stack([x, np.minimum(x, 4 / 3 - x / 3)], 1)
    segments = split_segments(roof, 3, 0.009)
    assert [segment[0, 0] for segment in segments] == [0, 1]
    profile = stitch_polynomials(fit_polynomials(segments, 3))
    np.testing.assert_allclose(profile[:, 1], np.interp(profile[:, 0], *roof.T), atol=0.005)


def test_stitching_uses_a_near_intersection_and_bridges_parallel_lines():
    crossing = stitch_polynomials([line(0, 1, 0, 1), line(2.2, -1, 1, 2)])
    assert crossing[crossing[:, 1].argmax()] == pytest.approx((1.1, 1.1), abs=0.01)
    step = stitch_polynomials([line(0, 0, 0, 1), line(0.5, 0, 1, 2)])
    assert np.abs(np.diff(step[:, 1])).max() < 0.1 and step[-1, 1] == pytest.approx(0.5)


def test_an_intersection_exactly_on_a_sample_is_found():
    rising, falling = Chebyshev([0.5, 0.5], domain=[0, 1]), Chebyshev([0.5, -0.5], domain=[1, 2])
    assert rising(1) == falling(1)
    x, y = stitch_polynomials([rising, falling]).T
    np.testing.assert_allclose(y, 1 - np.abs(x - 1), atol=1e-9)


def test_views_are_joined_in_order():
    views = [np.array([[0, height], [length, height]]) for height, length in ((1, 2.0), (3, 5.0))]
    assert join_views(views, keep_size=False).tolist() == [1] * 224 + [3] * 224


@pytest.mark.parametrize("seed", range(12))
def test_a_profile_is_bounded_and_does_not_depend_on_bearing_or_point_order(seed):
    rng = np.random.default_rng(seed)
    outline = place(hull_outline(list(HULLS)[seed % 4], rng), 9, 0, rng.uniform(0, 360))
    (boat, *_) = cut_boats(scan_outlines([outline], rng).points, 0.8)
    profile = Recipe().profile(boat)
    np.testing.assert_allclose(
        Recipe().profile(place(rng.permutation(boat), 0, 0, rng.uniform(0, 360))), profile, atol=1e-6
    )
    assert (np.diff(profile[:, 0]) > 0).all() and np.abs(profile[:, 1]).max() < 3


def test_spray_is_dropped():
    side = np.stack([np.full(60, 8.0), np.linspace(-2, 2, 60)], 1)
    np.testing.assert_array_equal(drop_isolated_points(np.vstack([side, [[7.6, 0.01], [7.5, 2.6]]]), 0.08), side)


def test_site_window_mounting_and_background(tmp_path):
    wall = np.stack([np.full(400, 20.0), np.linspace(-15, 15, 400)], 1)
    site = Site((1, 30), (0, 90), yaw_deg=90, upside_down=True).with_background([nearest_by_direction(wall)])
    site.save(tmp_path / "site.json")
    kept = Site.load(tmp_path / "site.json").foreground(np.vstack([wall, [[10, 1], [10, -1], [0.5, 0.1]]]))
    np.testing.assert_allclose(kept, [[1, 10]])


def test_rays_hit_a_circle_where_geometry_says():
    turn, angles = np.linspace(0, 2 * np.pi, 2000, endpoint=False), np.arange(-30.0, 31)
    ranges, _ = cast_rays(np.stack([10 + 2 * np.cos(turn), 2 * np.sin(turn)], 1), angles)
    under_root = 4 - (10 * np.sin(np.radians(angles))) ** 2
    expected = np.where(under_root > 0, 10 * np.cos(np.radians(angles)) - np.sqrt(under_root.clip(0)), np.inf)
    np.testing.assert_allclose(ranges, expected, atol=1e-3)


def test_image_augmentation_includes_the_plain_flip_and_leaves_its_input_alone():
    image, rng = pseudo_colour(gasf(np.arange(64.0), 32)), np.random.default_rng(0)
    original = image.copy()
    outputs = [augment_image(image, rng) for _ in range(100)]
    assert any(np.allclose(output, original[..., ::-1]) for output in outputs)
    assert len({output.tobytes() for output in outputs}) > 70 and np.array_equal(image, original)
