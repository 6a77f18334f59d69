"""Folders as people download them: which image gets which labels, and which part."""

import json
import shutil
from itertools import count
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

from mmship.errors import UserError
from swintfrm.data.splits import Splits, read_together

ROOT = Path("set")
SIDE = 256


@pytest.fixture
def add(voc_xml):
    """Writes images, each with its own number as its grey level and as its box's left side."""
    numbers = count(1)

    def write(images, labels=None, names=range(4)):
        written = {}
        for name in names:
            number = written[images.format(name)] = next(numbers)
            Image.new("L", (SIDE, 8), number).save(place(images.format(name)), "PNG")
            if labels and labels.endswith(".xml"):
                place(labels.format(name)).write_text(voc_xml([[number + 1, 1, number + 5, 9]]))
            elif labels:
                place(labels.format(name)).write_text(f"0 {(number + 2) / SIDE} 0.5 {4 / SIDE} 1")
        return written

    return write


def place(name):
    (ROOT / name).parent.mkdir(parents=True, exist_ok=True)
    return ROOT / name


def write_coco(name, numbers, spell=str):
    images = [{"id": number, "file_name": spell(file)} for file, number in numbers.items()]
    boxes = [{"image_id": number, "category_id": 1, "bbox": [number, 0, 4, 8]} for number in numbers.values()]
    place(name).write_text(json.dumps(dict(images=images, annotations=boxes, categories=[{"id": 1, "name": "ship"}])))


def sizes():
    """Of the training, validation and test parts, once each image is seen to have its own box."""
    splits = Splits(ROOT)
    for image in splits.read("all"):
        assert image.boxes[:, 0].tolist() == [np.asarray(Image.open(image.path))[0, 0]], image.path
    return [len(splits.division[part]) for part in ("train", "val", "test")]


def notes():
    return "\n".join(Splits(ROOT).notes)


@pytest.mark.parametrize(
    "images, labels",
    [
        ("AIR-SARShip-2.0-data/{}.png", "AIR-SARShip-2.0-xml/{}.xml"),
        ("a/data/data/{}.png", "a/xml/xml/{}.xml"),
        ("SARShip-1.0-{0}/SARShip-1.0-{0}.png", "SARShip-1.0-{0}/SARShip-1.0-{0}.xml"),
        ("{}/image.png", "{}/image.xml"),
        ("{}/image.png", "{}/truth.xml"),
        ("图像/{}.png", "标注/{}.xml"),
        ("my_test/set/images/{}.png", "my_test/set/labels/{}.txt"),
    ],
)
def test_images_are_paired_with_labels_wherever_they_are(add, images, labels):
    add(images, labels, range(10))
    assert sizes() == [7, 2, 1] and not notes()


@pytest.mark.parametrize(
    "images, labels",
    [
        ("images/@/{}.png", "labels/@/{}.txt"),
        ("@/images/{}.png", "@/labelTxt/{}.txt"),
        ("@/{}.png", "@/{}.xml"),
        ("pictures/@/{}.png", "truth/@/{}.xml"),
        ("@_pictures/{}.png", "@_truth/{}.xml"),
    ],
)
@pytest.mark.parametrize(
    "folders, expected",
    [("monday tuesday", [7, 2, 1]), ("train valid Test", [5, 5, 5]), ("train train2 val", [9, 1, 5])],
)
def test_the_same_names_in_several_folders(add, images, labels, folders, expected):
    for folder in folders.split():
        add(images.replace("@", folder), labels.replace("@", folder), range(5))
    assert sizes() == expected


def test_an_image_without_ships_does_not_get_its_namesakes(add):
    for day in ("monday", "tuesday"):
        add(f"images/{day}/{{}}.png", f"labels/{day}/{{}}.txt")
    place("labels/monday/0.txt").unlink()
    place("images/tuesday/0.png").unlink()
    assert [len(image.boxes) for image in Splits(ROOT).read("all")] == [0, 1, 1, 1, 1, 1, 1]
    assert "tuesday/0.txt" in notes()


@pytest.mark.parametrize("lists", ["ImageSets/Main", "ImageSets", ".", None])
def test_ls_ssdd(add, lists):
    for part, names in (("train", range(6)), ("test", range(6, 10))):
        add(f"JPEGImages_sub_{part}/JPEGImages_sub_{part}/{{}}.png", "Annotations_sub/Annotations_sub/{}.xml", names)
        if lists:
            place(f"{lists}/{part}.txt").write_text("\r\n".join(map(str, names)), "utf-8-sig")
    assert sizes() == [5, 1, 4] and not notes()


@pytest.mark.parametrize(
    "line", ["./images/{}.png", "C:\\my data\\images\\{}.jpg", "/content/{}.png labels/{}.txt", "{} -1", "{}"]
)
@pytest.mark.parametrize("files", [("train", "val", "test"), ("a", "b", "c")])
def test_lists_of_images(add, line, files):
    add("images/{}.png", "labels/{}.txt", range(10))
    for file, names in zip(files, ("012345", "67", "89"), strict=True):
        place(f"{file}.txt").write_text("".join(line.replace("{}", name) + "\n" for name in names))
    if "a" in files:
        place("data.yaml").write_text("path: /elsewhere\ntrain: a.txt\nval: b.txt\ntest: c.txt\nnames: [ship]")
    assert Splits(ROOT).division == {"train": [*"012345"], "val": [*"67"], "test": [*"89"]} and not notes()
    assert place(f"{files[0]}.txt") in Splits(ROOT).layout.files()


@pytest.mark.parametrize(
    "text, expected, note",
    [
        ("train: [../a/images, /content/set/b/images]\nval: c\ntest:", [7, 1, 4], ""),
        ("train: a/images\nval: b/images\ntest: gone/images", [3, 1, 4], "gone/images"),
        ("train: a\nval: b\ntest: b", [3, 1, 4], "c/images/0.png: is in none of the parts"),
        ("train: [a, b, c]\nval: [a, b, c]", [9, 2, 1], ""),
    ],
)
def test_folders_in_data_yaml(add, text, expected, note):
    for folder in "abc":
        add(f"{folder}/images/{{}}.png", f"{folder}/labels/{{}}.txt")
    place("data.yaml").write_text(text)
    assert sizes() == expected and note in notes()


@pytest.mark.parametrize("spell", [str, lambda file: "D:\\export\\" + file.replace("/", "\\")])
def test_coco_with_the_same_names_in_two_folders(add, spell):
    monday, tuesday = (add(f"images/{day}/{{}}.png", names=range(5)) for day in ("monday", "tuesday"))
    write_coco("result.json", monday | tuesday, spell)
    assert sizes() == [7, 2, 1]
    shutil.rmtree(place("images/monday"))
    with pytest.raises(UserError, match="several images named"):
        Splits(ROOT)


def test_hrsid(add):
    train, test = add("JPEGImages/{}.png", names=range(10)), add("JPEGImages/{}.png", names=range(10, 14))
    shutil.copytree(place("JPEGImages"), place("inshore_offshore/inshore_images"))
    files = {"train2017": train, "test2017": test, "train_test2017": train | test | add("JPEGImages/x.png", names=[0])}
    for name, numbers in files.items():
        write_coco(f"annotations/{name}.json", numbers, lambda file: Path(file).name)
    write_coco("inshore_offshore/inshore.json", dict([test.popitem()]), lambda file: Path(file).name)
    assert sizes() == [9, 1, 4] and "x.png: is in none of the parts" in notes()
    assert [(x.subset, x.label_offset) for x in Splits(ROOT).read("test")] == [(None, 0)] * 3 + [("inshore", 0)]


def test_ssdds_whole_archive(add):
    voc = "BBox_SSDD/voc_style"
    numbers = add(f"{voc}/JPEGImages/{{}}.png", f"{voc}/Annotations/{{}}.xml", range(10))
    for name, listed in {"train": "012345", "test": "6789", "test_inshore": "6"}.items():
        place(f"{voc}/ImageSets/Main/{name}.txt").write_text("\n".join(listed))
    expected = Splits(ROOT).division
    for kind, copy in (("JPEGImages", "_test"), ("Annotations", "_test"), ("JPEGImages", "_BBox_GT")):
        shutil.copytree(place(f"{voc}/{kind}"), place(f"{voc}/{kind}{copy}"))
    shutil.copytree(place(voc), place("PSeg_SSDD/voc_style"))
    shutil.copytree(place(f"{voc}/JPEGImages"), place("BBox_SSDD/coco_style/images/train"))
    write_coco("BBox_SSDD/coco_style/annotations/train.json", numbers)
    splits = Splits(ROOT)
    assert splits.division == expected and len(splits.layout.images) == 10 and splits.layout.is_ssdd and not notes()


def test_copies_masks_previews_and_results_are_not_more_images(add):
    add("train/{}.png", "train/{}.txt", range(10))
    add("test/all/{}.tif", "test/all/{}.txt", range(10, 14))
    expected = Splits(ROOT).division
    shutil.copytree(place("train"), place("originals"))
    shutil.copytree(place("test/all"), place("test/inshore"))
    add("runs/predict/{}.png", "runs/predict/labels/{}.txt")
    add("test/all/{}.png", names=[10])
    add("train/{}.ships.png")
    place("train/loop").symlink_to("..")
    assert Splits(ROOT).division == expected and len(Splits(ROOT).layout.lists["test_inshore"]) == 4
    assert "preview" in notes() and "runs" in notes()


def test_an_image_is_read_once_if_it_has_a_mask_and_older_labels(add):
    add("SegmentationClass/{}.png", "Annotations/{}.xml", range(10))
    add("JPEGImages/{}.png", "Annotations_new/{}.xml", range(10))
    assert sizes() == [7, 2, 1] and "Annotations/0.xml: is not used" in notes()


def test_an_image_may_have_the_name_of_a_list(add):
    add("{}.png", "{}.txt", ["classes", "train", "test", "a.b", "a.c"])
    assert sizes() == [3, 1, 1]


def test_the_names_that_decide_a_division_stay_as_they_were(add):
    add("below/Train/images/{}.png", "below/Train/labels/{}.txt", "ab")
    add("below/valid/{}.png", "below/valid/{}.txt", "a")
    assert list(Splits(ROOT).layout.images) == ["train/a", "train/b", "valid/a"]


def test_what_is_ambiguous_is_refused(add):
    add("a/{}.png", "labels/{}.txt")
    add("b/{}.png")
    with pytest.raises(UserError, match=r"0\.txt is ambiguous"):
        Splits(ROOT)


def test_sets_that_are_made_differently_are_not_mixed(add):
    add("one/{}.png", "one/{}.xml")
    add("two/images/{}.png", "two/labels/{}.txt")
    with pytest.raises(UserError, match=r"several data sets.*one.*two"):
        Splits(ROOT)


def test_a_listed_image_that_is_missing_is_named(add):
    add("{}.png", "{}.txt")
    place("test.txt").write_text("0.png\ngone.png")
    with pytest.raises(UserError, match=r"test list names gone\.png"):
        Splits(ROOT).read("test")


def test_a_set_without_boxes_is_refused_unless_another_has_some(add, mmship, ship_set, voc_xml):
    for file in add("{}.png", names=range(10)):
        place(file).with_suffix(".xml").write_text(voc_xml([]))
    place("orphan.xml").write_text(voc_xml([]))
    for command in (["check"], ["test", "shipnet-n_ssdd", "--runtime", "torch"], ["train", "shipnet-n_ssdd"]):
        printed = mmship(*command, "--data", ROOT, status=2)
        assert "no boxes" in printed.err and "orphan.xml: has no image" in printed.out + printed.err
    assert len(read_together([ROOT, ship_set], ["ship"], 0, "train")) == 7 + 14
