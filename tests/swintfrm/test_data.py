import json
import shutil
from dataclasses import replace

import mmcv
import numpy as np
import pytest
from PIL import Image

from mmship.errors import UserError
from swintfrm.data.mosaic import MosaicMaker, MosaicRecipe
from swintfrm.data.packing import SMALLEST_SIDE, Packing
from swintfrm.data.scoring import Matches, ScoredImage, score_detections
from swintfrm.data.splits import Splits
from swintfrm.imagery.network_input import InputScaling
from swintfrm.results.detections import Detections

LEAKED = "000006 000033 000093 000227 000237 000243 000456 000502 000634 000637 001108 001122"
BOX = [10, 20, 30, 44]


def every_image(root, **options):
    splits = Splits(root, **options)
    return sorted((image for split in ("train", "val", "test") for image in splits.read(split)), key=lambda x: x.path)


def write_images(folder, count=10, suffix=".png", seed=0):
    folder.mkdir(parents=True, exist_ok=True)
    for index in range(count):
        pixels = np.random.default_rng([seed, index]).integers(0, 255, (50, 80), np.uint8)
        Image.fromarray(pixels).save(folder / f"{index}{suffix}")
    return [str(index) for index in range(count)]


def coco(stems, category=1):
    return {
        "images": [{"id": index, "file_name": f"C:\\mine\\{stem}.png"} for index, stem in enumerate(stems)],
        "categories": [{"id": category, "name": "Ship"}],
        "annotations": [
            {"id": 1, "image_id": i, "category_id": category, "bbox": [10, 20, 20, 24]} for i in range(len(stems))
        ],
    }


def test_ssdd(data):
    splits = Splits(data / "SSDD")
    train, val, test = (splits.read(split) for split in ("train", "val", "test"))
    assert (len(test), sum(len(image.boxes) for image in test)) == (232, 546)
    assert sum(image.subset == "inshore" for image in test) == 46
    assert test[0].boxes.tolist() == [[218, 48, 266, 146]]  # as in the file: SSDD is 0-based
    assert test[0].rotated.tolist() == [[[215, 48], [261, 45], [268, 143], [223, 147]]] and test[0].label_offset == 0.5
    assert [image.path.stem for image in val[:3]] == ["000007", "000008", "000036"]  # the division never changes
    assert not {image.path.stem for image in train + val} & set(LEAKED.split())
    assert (len(train), len(val)) == (822, 93)


def test_sar_ship_2019_is_one_based_and_paired_by_stem(data, tmp_path):
    for folder, pattern in (("JPEGImages", "*.jpg"), ("Annotations_new", "*.xml")):
        (tmp_path / "set" / folder).mkdir(parents=True)
        for file in (data / "formats/sar_ship_dataset").glob(pattern):
            shutil.copy(file, tmp_path / "set" / folder)
    boxes = {image.path.stem: image.boxes.tolist() for image in every_image(tmp_path)}
    assert boxes["Sen_ship_hh_0201610150202506"] == [[188, 199, 212, 224]]
    assert len(boxes["ship010902"]) == 5


def test_official_coco_files(data, tmp_path):
    shutil.copytree(data / "formats/ssdd_coco", tmp_path / "annotations", copy_function=shutil.copyfile)
    for part in ("train", "test"):
        (tmp_path / "images" / part).mkdir(parents=True)
        for image in json.loads((tmp_path / f"annotations/{part}.json").read_text())["images"]:
            shutil.copy(data / "SSDD/BBox_SSDD/voc_style/JPEGImages" / image["file_name"], tmp_path / "images" / part)
    boxes = {image.path.stem: image.boxes for image in every_image(tmp_path)}
    np.testing.assert_allclose(boxes["000002"][0], [211.514, 152.566, 261.076, 167.710], atol=1e-3)


def test_a_set_without_lists_is_divided_7_2_1_by_seed(ship_set):
    divisions = [Splits(ship_set, seed=seed).division for seed in (0, 0, 1)]
    assert [len(divisions[0][split]) for split in ("train", "val", "test")] == [14, 4, 2]
    assert divisions[0] == divisions[1] != divisions[2]


@pytest.mark.parametrize(
    "line",
    [
        "0 0.25 0.64 0.25 0.48\n",
        "\ufeff0\t.25\t.64\t.25\t.48\r\n\r\n",
        "0 0,25 0,64 0,25 0,48",
        "0,0.25,0.64,0.25,0.48",
    ],
)
@pytest.mark.parametrize(
    "images, labels", [(".", "."), ("images/train", "labels/train"), ("train/images", "train/labels")]
)
def test_yolo(tmp_path, images, labels, line):
    (tmp_path / labels).mkdir(parents=True, exist_ok=True)
    for stem in write_images(tmp_path / images, suffix=".JPG"):
        (tmp_path / labels / f"{stem}.txt").write_text(line)
    np.testing.assert_allclose([image.boxes for image in every_image(tmp_path)], [[BOX]] * 10, atol=1e-4)


@pytest.mark.parametrize("category", [0, 1])
def test_coco_with_the_same_names_in_two_parts(tmp_path, category):
    for seed, part in enumerate(("train", "valid")):
        stems = write_images(tmp_path / part, seed=seed)
        (tmp_path / part / "_annotations.coco.json").write_text(json.dumps(coco(stems, category)), "utf-8-sig")
    assert [image.boxes.tolist() for image in every_image(tmp_path)] == [[BOX]] * 20
    assert {image.path.parent.name for image in Splits(tmp_path).read("test")} == {"valid"}


def test_coco_with_duplicate_image_ids_is_refused(tmp_path):
    labels = coco(write_images(tmp_path))
    labels["images"][1]["id"] = 0
    (tmp_path / "all.json").write_text(json.dumps(labels))
    with pytest.raises(UserError, match=r"all\.json.*same image id"):
        Splits(tmp_path)


def test_voc_as_people_save_it(tmp_path, voc_xml):
    extra = "<annotation>\r\n<filename>D:\\x.jpg</filename><size><width>0</width></size>"
    text = (
        voc_xml([[11.5, 21, 31, 45]], " Ship")
        .replace("<annotation>", extra)
        .replace("<name>", "<Difficult>1</Difficult><name>")
    )
    for stem in write_images(tmp_path):
        (tmp_path / f"{stem}.XML").write_text(text, "utf-8-sig")
    assert [image.boxes.tolist() for image in every_image(tmp_path)] == [[[10.5, 20, 30, 44]]] * 10


@pytest.mark.parametrize(
    "text, cause",
    [
        (lambda xml: xml([BOX], "buoy"), r"\['buoy'\], but \['ship'\]"),
        (lambda xml: xml([[100, 20, 130, 44]]), "outside the 80 x 50"),
        (lambda xml: xml([["a", 2, 3, 4]]), "not a number"),
        (lambda xml: xml([BOX])[:-9], "not a readable VOC"),
        (
            lambda xml: '<!DOCTYPE a [<!ENTITY e SYSTEM "secret.txt">]>' + xml([BOX], "&e;"),
            "not a readable VOC",
        ),
        (lambda xml: " " * 17_000_000, "limit of 16 MB"),
    ],
)
def test_bad_labels_name_the_file_and_cause(tmp_path, voc_xml, text, cause):
    for stem in write_images(tmp_path):
        (tmp_path / f"{stem}.xml").write_text(text(voc_xml) if stem == "3" else voc_xml([]))
    with pytest.raises(UserError, match=rf"3\.xml: .*{cause}"):
        every_image(tmp_path)


def test_check_reports_every_kind_of_problem(mmship, tmp_path, voc_xml):
    root = tmp_path / "set"
    for stem in write_images(root):
        (root / f"{stem}.xml").write_text(voc_xml([[10, 20, 99 if stem == "1" else 30, 44]]))
    division = Splits(root).division
    copy, broken, unlabelled = [key for key in division["train"] if key != "1"][:3]
    shutil.copy(root / f"{division['test'][0]}.png", root / f"{copy}.png")
    (root / f"{broken}.png").write_bytes(b"no image")
    (root / f"{unlabelled}.xml").rename(root / "orphan.xml")
    printed = mmship("check", root, status=2).out
    for expected in (
        f"{copy}.png: is the same picture",
        f"{broken}.png: not a readable",
        f"{unlabelled}.png: has no label",
        "orphan.xml: has no image",
        "1.xml: a box reaches outside",
        "ship (8)",
    ):
        assert expected in printed
    assert Image.open("contact_sheet.png").width > 1000


@pytest.mark.parametrize("seed", range(20))
def test_tiles_cover_the_square_once_and_hold_what_fits(seed):
    rng = np.random.default_rng(seed)
    side = int(rng.integers(SMALLEST_SIDE, 500))
    packing, covered = Packing(side), np.zeros((side, side), int)
    while packing.free:
        wanted = rng.integers(10, 300, 2)
        fits = packing.has_room(*wanted)
        left, top, width, height = packing.take(*wanted)
        assert fits == (wanted <= (width, height)).all()
        assert (wanted + SMALLEST_SIDE > (width, height)).all() and max(left + width, top + height) <= side
        covered[top : top + height, left : left + width] += 1
    assert (covered == 1).all()


@pytest.mark.parametrize("offset", [0, 0.5])
def test_mosaic_boxes_stay_on_their_ships(tmp_path, offset):
    pixels = np.zeros((150, 200), np.uint8)
    pixels[60:84, 90:104] = 255
    (root := tmp_path / "sets" / "mine").mkdir(parents=True)
    Image.fromarray(pixels).save(root / "ship.png")
    (root / "ship.txt").write_text(f"0 {(97 - offset) / 200} {(72 - offset) / 150} {14 / 200} {24 / 150}")
    images = [replace(image, label_offset=offset) for image in Splits(root).read("all")]
    make = MosaicMaker(images, MosaicRecipe(degrade=0, background=0), np.random.default_rng(0))
    errors = []
    for _ in range(40):
        canvas, boxes, _ = make()
        for box in boxes[((boxes > 3) & (boxes < 253)).all(1)]:
            left, top, right, bottom = np.int64(box) + np.array([-2, -2, 3, 3])
            patch = canvas[top:bottom, left:right].astype(float)
            centre = [np.average(np.arange(len(sums)), weights=sums) + 0.5 for sums in (patch.sum(0), patch.sum(1))]
            errors.append(
                [
                    *(np.add(centre, (left, top)) - (box[:2] + box[2:]) / 2 - offset),
                    patch.sum() / 255 / np.prod(box[2:] - box[:2]) - 1,
                ]
            )
    assert len(errors) > 80 and np.percentile(np.abs(errors), 90, axis=0).max() < 0.1


@pytest.mark.parametrize("size", [(501, 355), (214, 526), (900, 64)])
def test_input_scaling_equals_mmcvs(size):
    image = np.random.default_rng(0).integers(0, 255, (*size[::-1], 3), np.uint8)
    preprocessor = dict(mean=[1, 2, 3], std=[50, 60, 70], bgr_to_rgb=True, pad_size_divisor=32)
    scaling = InputScaling.from_config([dict(type="Resize", scale=(1333, 800), keep_ratio=True)], preprocessor)
    normalised = mmcv.imnormalize(mmcv.imrescale(image, (1333, 800)), np.array([1, 2, 3]), np.array([50, 60, 70]))
    np.testing.assert_allclose(
        scaling.prepare(image).transpose(1, 2, 0), mmcv.impad_to_multiple(normalised, 32), atol=1e-5
    )


def test_scores_on_paper():
    ships = np.float32([[0, 0, 10, 10], [20, 0, 30, 10]])
    found = Detections(
        np.float32([[0, 0, 10, 10], [50, 0, 60, 10], [20, 0, 30, 10]]),
        np.array([0.9, 0.6, 0.3]),
        np.zeros(3, int),
    )
    image = ScoredImage(ships, np.zeros(2, int), found, "inshore")
    scores = score_detections([image], 0.5)
    assert (scores["precision"], scores["recall"], scores["inshore_f1"], scores["best_f1"]) == (
        0.5,
        0.5,
        0.5,
        0.8,
    )
    assert scores["ap50"] == pytest.approx((51 + 50 * 2 / 3) / 101)
    assert Matches([image]).outcomes(0, 0.5) == {
        "hit": [[0, 0, 10, 10]],
        "false alarm": [[50, 0, 60, 10]],
        "miss": [[20, 0, 30, 10]],
    }


def test_a_weighted_resample_scores_like_the_repeated_images():
    rng, images = np.random.default_rng(0), []
    for _ in range(12):
        corners = rng.uniform(0, 200, (4, 2))
        ships, labels = np.hstack([corners, corners + 30]), rng.integers(2, size=4)
        images.append(ScoredImage(ships, labels, Detections(ships + rng.normal(0, 3, (4, 4)), rng.random(4), labels)))
    weights = rng.integers(3, size=12)
    repeated = Matches([image for image, times in zip(images, weights, strict=True) for _ in range(times)]).ap()
    by_iou = Matches(images).average_precisions(weights)
    assert (by_iou[0], by_iou.mean()) == pytest.approx((repeated["ap50"], repeated["ap50_95"]))
