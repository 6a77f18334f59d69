"""Each label format, as its tools write it."""

import json
import math
import re
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

from mmship.errors import UserError
from swintfrm.data.formats.coco import read_coco
from swintfrm.data.formats.cvat import read_cvat
from swintfrm.data.formats.dota import read_dota
from swintfrm.data.formats.labelme import read_labelme
from swintfrm.data.formats.voc import read_voc
from swintfrm.data.formats.yolo import read_yolo
from swintfrm.data.outlines import ship_outlines
from swintfrm.data.splits import Splits
from swintfrm.imagery.reading import read_image

WIDTH, HEIGHT = 200, 100
BOX = [10, 20, 30, 44]


def tags(**values):
    return "".join(f"<{tag}>{value}</{tag}>" for tag, value in values.items())


def voc(shape, head=""):
    return f"<annotation>{head}<object><name>ship</name>{shape}</object></annotation>"


def bndbox(box):
    return tags(bndbox=tags(**dict(zip(("xmin", "ymin", "xmax", "ymax"), box, strict=True))))


def ring(points):
    return "".join(tags(point=f"{x}, {y}") for x, y in [*points, points[0]])


def labelme(*shapes, **more):
    return json.dumps({"version": "5.4.1", "shapes": [{"label": "Ship", **shape} for shape in shapes], **more})


def coco(annotation, image=(), **more):
    images, categories = [{"id": 7, "file_name": "a.png", **dict(image)}], [{"id": 1, "name": "ship"}]
    annotations = [{"image_id": 7, "category_id": 1, **annotation}]
    return json.dumps({"images": images, "categories": categories, "annotations": annotations, **more})


def cvat(shape):
    return f'<annotations>\n<version>1.1</version><image name="a.png"><tag label="night"/>{shape}</image></annotations>'


def row(values, separator=" "):
    return separator.join(map(str, np.ravel(values)))


def turned_ship(seed):
    """The corners of a ship, and its labels by format: (file name, text)."""
    rng = np.random.default_rng(seed)
    x, y, length, beam, angle = rng.uniform((60, 40, 30, 5, 0.1), (140, 60, 60, 15, 3)).tolist()
    offsets = np.array([-1 - 1j, 1 - 1j, 1 + 1j, -1 + 1j])
    points = (offsets.real * length + 1j * offsets.imag * beam) / 2 * np.exp(1j * angle) + x + 1j * y
    corners, degrees = np.column_stack([points.real, points.imag]), math.degrees(angle)
    polygon = np.insert(corners, 1, corners[:2].mean(0), 0)
    left, top, right, bottom = x - length / 2, y - beam / 2, x + length / 2, y + beam / 2
    numbered = tags(**{f"{axis}{n + 1}": corners[n, at] for n in range(4) for at, axis in enumerate("xy")})
    rotation = tags(attributes=tags(attribute=tags(name="rotation", value=degrees)))
    air = tags(objects=tags(object=tags(possibleresult=tags(name="ship"), points=ring(corners))))
    sides = f'xtl="{left}" ytl="{top}" xbr="{right}" ybr="{bottom}"'
    return corners, {
        "roLabelImg": ("a.xml", voc(tags(robndbox=tags(cx=x, cy=y, w=length, h=beam, angle=angle)))),
        "RSDD-SAR": ("a.xml", voc(tags(robndbox=tags(cx=x, cy=y, h=length, w=beam, angle=angle)))),
        "SSDD rotated": ("a.xml", voc(tags(rotated_bndbox=numbered))),
        "SSDD polygon": ("a.xml", voc(tags(segm=ring(polygon)))),
        "AIR-SARShip": ("a.xml", tags(annotation=air)),
        "CVAT VOC": ("a.xml", voc(bndbox(np.add([left, top, right, bottom], 1)) + rotation)),
        "CVAT box": ("annotations.xml", cvat(f'<box label="ship" {sides} rotation="{degrees}"/>')),
        "CVAT polygon": ("annotations.xml", cvat(f'<polygon label="ship" points="{row(polygon, ",")}"/>')),
        "CVAT COCO": ("all.json", coco({"bbox": [left, top, length, beam], "attributes": {"rotation": degrees}})),
        "COCO polygon": ("all.json", coco({"segmentation": [polygon.ravel().tolist()]})),
        "YOLO OBB": ("a.txt", f"0 {row(corners / (WIDTH, HEIGHT))}"),
        "YOLO polygon": ("a.txt", f"0 {row(polygon / (WIDTH, HEIGHT))}\r\n"),
        "DOTA": ("a.txt", f"imagesource:GF3\ngsd:null\n{row(corners)} ship 0\n"),
        "DOTA with commas": ("a.txt", f"{row(corners, ', ')}, Ship"),
        "LabelMe": ("a.json", labelme({"shape_type": "polygon", "points": polygon.tolist()})),
        "X-AnyLabeling": ("a.json", labelme({"shape_type": "rotation", "points": corners.tolist()})),
    }


def read_one(name, text, encoding="utf-8", **options):
    if not list(Path().glob("a.[pjt][npi][gf]")):
        Image.new("L", (WIDTH, HEIGHT)).save("a.png")
    Path(name).write_text(text, encoding)
    (image,) = Splits(Path(), **options).read("all")
    return image


@pytest.mark.parametrize("kind", turned_ship(0)[1])
def test_a_turned_ship_gives_its_upright_box_and_keeps_its_outline(kind):
    for seed in range(5):
        corners, files = turned_ship(seed)
        image = read_one(*files[kind])
        np.testing.assert_allclose(image.boxes, [[*corners.min(0), *corners.max(0)]], atol=1e-3)
        assert np.linalg.norm(image.rotated[0][:, None] - corners, axis=2).min(0).max() < 0.01
        outline, expected = (ship_outlines(image.boxes, rotated)[0] for rotated in (image.rotated, corners[None]))
        assert np.linalg.norm(outline[:, None] - expected, axis=2).min(0).max() < 0.01


@pytest.mark.parametrize(
    "name, text",
    [
        ("a.xml", voc(tags(points=ring([(10, 20), (30, 20), (30, 44), (10, 44)])))),
        ("a.xml", voc(bndbox(np.add(BOX, 1))).replace("<annotation>", '<annotation xmlns="urn:x"><!-- a note -->')),
        ("a.json", labelme({"shape_type": "rectangle", "points": [[30, 44], [10, 20]]})),
        ("all.json", coco({"bbox": [10, 20, 20, 24], "segmentation": {"counts": "x"}, "attributes": {"rotation": 0}})),
        ("a.txt", "class,x,y,width,height\n0,0.1,0.32,0.1,0.24\n"),
        ("a.txt", "0;0,1;0,32;0,1;0,24\r\n"),
        ("A.PNG.txt", "# a note\n0 0.1 0.32 0.1 0.24"),
    ],
)
def test_an_upright_box_has_no_outline_to_turn(name, text):
    image = read_one(name, text)
    np.testing.assert_allclose(image.boxes, [BOX], atol=1e-4)
    assert image.rotated is None


def test_labelme_circles_groups_and_points(capsys):
    pieces = [[[10, 20], [15, 20], [10, 25]], [[30, 44], [25, 44], [30, 40]]]
    shapes = [{"shape_type": "polygon", "group_id": 1, "points": piece} for piece in pieces]
    shapes += [{"shape_type": "circle", "points": [[50, 50], [53, 54]]}, {"shape_type": "point", "points": [[5, 5]]}]
    assert read_one("a.json", labelme(*shapes)).boxes.tolist() == [BOX, [45, 45, 55, 55]]
    assert "left out a box" in capsys.readouterr().err


@pytest.mark.parametrize("encoding", ["gb2312", "GBK", "big5", "shift_jis", "utf-16"])
def test_xml_is_read_in_the_encoding_that_it_declares(encoding):
    text = f'<?xml version="1.0" encoding="{encoding}"?>' + voc(bndbox(np.add(BOX, 1))).replace("ship", "船")
    assert read_one("a.xml", text, encoding, classes=["船"]).boxes.tolist() == [BOX]


@pytest.mark.parametrize(
    "name, text, cause",
    [
        ("a.xml", voc(tags(blob="1")), "an object has no bndbox"),
        ("a.xml", "<HRSC_Image><HRSC_Object/></HRSC_Image>", "not a VOC file"),
        ("a.xml", '<?xml version="1.0" encoding="none"?><annotation/>', "encoding"),
        ("a.xml", '<!DOCTYPE a [<!ENTITY e "ship">]>' + voc(bndbox(BOX)).replace("ship", "&e;"), "entity"),
        ("a.txt", "0 0.5 0.5 0.1 0.1 0.9", "line 1: expected"),
        ("a.txt", "0 20 32 20 24", "as fractions"),
        ("a.txt", "gsd:1\n1 2 3 4 ship", "line 2: expected DOTA"),
        ("a.json", labelme({"points": [[1, 2], [3]]}), "lacks one"),
        ("all.json", coco({"bbox": [10, 20, 20, 24, 0.3]}), "expected a bbox"),
    ],
)
def test_what_cannot_be_read_is_never_taken_for_empty_sea(name, text, cause):
    with pytest.raises(UserError, match=f"{name}.*{cause}"):
        read_one(name, text)


@pytest.mark.parametrize("kind", turned_ship(0)[1])
def test_a_damaged_file_gives_finite_boxes_or_a_message(kind):
    name, text = turned_ship(0)[1][kind]
    readers = {
        "a.xml": lambda path: [read_voc(path, 1)],
        "a.txt": lambda path: [read_dota(path) if "DOTA" in kind else read_yolo(path, WIDTH, HEIGHT, {})],
        "a.json": lambda path: [read_labelme(path)],
        "all.json": lambda path: read_coco(path).values(),
        "annotations.xml": lambda path: read_cvat(path).values(),
    }
    rng, tokens = np.random.default_rng(0), re.findall(r'"\w+"|\[[^][]*\]|[\w.]+|.', text, re.DOTALL)
    for _ in range(60):
        damaged = tokens.copy()
        damaged[rng.integers(len(tokens))] = rng.choice(["", "null", "[]", "[[]]", "{}", "nan", "1e999", "x:y", "7"])
        Path(name).write_text("".join(damaged))
        try:
            found = readers[name](Path(name))
        except UserError as error:
            assert name in str(error)
        else:
            assert np.isfinite([label.box for image in found for label in image.labels]).all()


@pytest.mark.parametrize(
    "name, text, index",
    [
        ("classes.txt", "\ufeff" + "thing\r\n" * 15 + "Ship\r\n", 15),
        ("obj.names", "\nbuoy\n\nship\n", 1),
        ("data.yaml", "names: [buoy, no, ship]", 2),
        ("set.yml", "names:\n  0: buoy\n  8: ship\n", 8),
        ("data.yaml", "nc: 1\nnames: ['boat']", 0),
    ],
)
def test_yolo_classes_are_named_by_their_list(name, text, index):
    Path(name).write_text(text, "utf-8")
    assert read_one("a.txt", f"{index} 0.1 0.32 0.1 0.24").labels.tolist() == [0]


def test_another_class_at_index_0_is_not_a_ship():
    Path("classes.txt").write_text("buoy\nship")
    assert read_one("a.txt", "0 0.1 0.32 0.1 0.24", classes=["ship", "buoy"]).labels.tolist() == [1]
    with pytest.raises(UserError, match=r"\['buoy'\], but \['ship'\]"):
        Splits(Path()).read("all")


def save_turned(name, orientation):
    """A bright ship at BOX as the picture is shown. Gives the ship's box, and the size, as they are stored."""
    shown = np.zeros((HEIGHT, WIDTH), np.uint8)
    shown[20:44, 10:30] = 255
    stored = [shown, shown[:, ::-1], shown[::-1, ::-1], shown[::-1]]
    stored = [*stored, *(pixels.T for pixels in stored)][orientation - 1]
    exif = Image.Exif()
    exif[0x0112] = orientation
    picture = Image.fromarray(np.ascontiguousarray(stored))
    picture.save(name, exif=exif)
    return picture.getbbox(), picture.size


@pytest.mark.parametrize("name", ["a.jpg", "a.png", "a.tif"])
@pytest.mark.parametrize("orientation", range(1, 9))
def test_pixels_and_labels_are_in_the_frame_that_is_shown(name, orientation):
    save_turned(name, orientation)
    image = read_one("a.txt", "0 0.1 0.32 0.1 0.24")
    np.testing.assert_allclose(image.boxes, [BOX], atol=1e-4)
    for channels in (1, 3):
        assert Image.fromarray(np.uint8(read_image(image.path, channels) > 128)).getbbox() == tuple(BOX)


@pytest.mark.parametrize("orientation", range(5, 9))
def test_labels_that_state_the_stored_size_are_turned_too(orientation):
    box, (width, height) = save_turned("a.png", orientation)
    head = tags(size=tags(width=width, height=height))
    assert read_one("a.xml", voc(bndbox(np.add(box, 1)), head)).boxes.tolist() == [BOX]
    Path("a.xml").unlink()
    studio = coco({"bbox": [10, 20, 20, 24]}, {"width": width, "height": height}, info={"contributor": "Label Studio"})
    assert read_one("all.json", studio).boxes.tolist() == [BOX]


def test_broken_exif_data_is_ignored():
    Image.new("L", (WIDTH, HEIGHT)).save("a.png", exif=b"Exif\0\0 not exif data")
    assert read_image(Path("a.png")).shape == (HEIGHT, WIDTH)


@pytest.mark.parametrize(
    "folder, head, first_pixel, offset",
    [
        ("mine", "", 1, 0),
        ("not_ssdd/SSDD", "", 1, 0),
        ("mine", tags(filename="000001.jpg", path="JPEGImages"), 0, 0.5),
        ("mine", tags(path="VOCdevkit/VOC2012/JPEGImages/01_2_22.xml"), 0, 0.5),
    ],
)
def test_the_first_pixel_depends_on_the_files_and_not_on_their_folder(folder, head, first_pixel, offset):
    Path(folder).mkdir(parents=True)
    Image.new("L", (WIDTH, HEIGHT)).save(f"{folder}/a.png")
    Path(folder, "a.xml").write_text(voc(bndbox(np.add(BOX, first_pixel)), head))
    (image,) = Splits(Path(folder)).read("all")
    assert (image.boxes.tolist(), image.label_offset) == ([BOX], offset)
