"""Reads a COCO annotation file, with its polygons and the rotation that CVAT adds."""

import re
from pathlib import Path
from typing import Any

from mmship.errors import UserError
from swintfrm.data.formats.documents import json_document
from swintfrm.data.labels import (
    MAX_SET_FILE_BYTES,
    ImageLabels,
    Label,
    Point,
    class_name,
    finite_numbers,
    opening_of,
    points_of,
    stated_size,
    turned_label,
)


def is_coco(path: Path) -> bool:
    opening = opening_of(path)
    is_object = opening.lstrip(b"\xef\xbb\xbf \t\r\n").startswith(b"{")
    return is_object and bool(re.search(rb'"(images|annotations)"\s*:\s*\[', opening))


def _polygon_points(segmentation: object, where: str) -> list[Point]:
    """None for a run-length mask. Some converters write one flat list, and some only the box's two corners."""
    if not isinstance(segmentation, list):
        return []
    rings = segmentation if all(isinstance(ring, list) for ring in segmentation) else [segmentation]
    polygons = [ring for ring in rings if len(ring) >= 6 and len(ring) % 2 == 0 and not isinstance(ring[0], list)]
    return [point for ring in polygons for point in points_of(finite_numbers(ring, where), where)]


def _label(name: str, annotation: dict[str, Any], where: str) -> Label:
    outline = _polygon_points(annotation.get("segmentation"), where)
    if len(box := annotation.get("bbox") or []) != 4:
        if not outline:  # a fifth number is an angle, in a unit and a direction that differ from tool to tool
            raise UserError(f"{where}: expected a bbox of x, y, width and height, or a polygon, but found {box}")
        return Label.around(name, outline)
    attributes = annotation.get("attributes")
    rotation = attributes.get("rotation") if isinstance(attributes, dict) else None
    x, y, width, height, degrees = finite_numbers([*box, rotation or 0], where)
    label = turned_label(name, (x, y, x + width, y + height), degrees)
    return label._replace(outline=label.outline or outline)


def read_coco(path: Path) -> dict[str, ImageLabels]:
    """Labels by each image's `file_name`. Annotation ids are not used, so they may repeat."""
    with json_document(path, "COCO", MAX_SET_FILE_BYTES) as coco:
        names = {category["id"]: class_name(category["name"]) for category in coco["categories"]}
        # Label Studio shows a picture turned by its EXIF tag, but writes the size that it is stored in.
        has_sizes = "Label Studio" not in str(coco.get("info"))
        files: dict[object, str] = {}
        images = {}
        for image in coco["images"]:
            name = image["file_name"].strip()
            if files.setdefault(image["id"], name) != name:
                raise UserError(f"{path}: {files[image['id']]} and {name} have the same image id, {image['id']}")
            images[name] = ImageLabels([], stated_size(image.get("width"), image.get("height")) if has_sizes else None)
        for annotation in coco["annotations"]:
            label = _label(names[annotation["category_id"]], annotation, str(path))
            images[files[annotation["image_id"]]].labels.append(label)
    return images
