"""Reads a COCO annotation file."""

import json
from pathlib import Path, PureWindowsPath

from mmship.errors import UserError
from swintfrm.data.labels import Label, finite_numbers, label_file_content

MAX_COCO_BYTES = 1_000_000_000


def is_coco(path: Path) -> bool:
    with path.open("rb") as file:
        opening = file.read(1 << 16)
    return opening.lstrip(b"\xef\xbb\xbf \t\r\n").startswith(b"{") and (
        b'"images"' in opening or b'"annotations"' in opening
    )


def read_coco(path: Path) -> dict[str, list[Label]]:
    """Labels by image file name, without its folders. Annotation ids are not used, so they may repeat."""
    content = label_file_content(path, MAX_COCO_BYTES)
    try:
        coco = json.loads(content)
        names = {category["id"]: category["name"].strip().lower() for category in coco["categories"]}
        files: dict[object, str] = {}
        for image in coco["images"]:
            name = PureWindowsPath(image["file_name"]).name  # takes either kind of slash
            if files.setdefault(image["id"], name) != name:
                raise UserError(f"{path}: {files[image['id']]} and {name} have the same image id, {image['id']}")
        labels: dict[str, list[Label]] = {name: [] for name in files.values()}
        for annotation in coco["annotations"]:
            x, y, width, height = finite_numbers(annotation["bbox"], str(path))
            labels[files[annotation["image_id"]]].append(
                Label(names[annotation["category_id"]], (x, y, x + width, y + height))
            )
    except UserError:
        raise
    except KeyError as error:
        raise UserError(f"{path}: not a whole COCO file: the key or id {error} is missing") from error
    except (ValueError, TypeError, AttributeError, RecursionError) as error:
        raise UserError(f"{path}: not a readable COCO file: {error}") from error
    return labels
