"""Puts labels in the frame that a picture is shown in, after the turn that its EXIF tag asks for.

That is where today's labelling tools draw, and where `mmship detect` reports.
"""

from pathlib import Path

from swintfrm.data.labels import ImageLabels, Label, Point
from swintfrm.imagery.inputs import image_size, is_tiff
from swintfrm.imagery.pictures import SIDEWAYS, picture_orientation, picture_size


def shown_size(path: Path) -> tuple[int, int]:
    """Of the pixels that `read_image` gives. Pillow reads plain TIFFs, and unlike GDAL it turns them."""
    if is_tiff(path):
        from swintfrm.imagery.opening import is_plain_picture  # GDAL is slow to import

        if is_plain_picture(path):
            return picture_size(path)
    return image_size(path)


def as_shown(found: ImageLabels, image: Path, width: int, height: int) -> list[Label]:
    """A tool that ignores the tag gives itself away by stating the size as stored, if the turn swaps the sides."""
    if width == height or found.size != (height, width) or is_tiff(image):
        return found.labels
    if (orientation := picture_orientation(image)) not in SIDEWAYS:
        return found.labels

    def shown(stored: Point) -> Point:
        y, x = stored
        return width - x if orientation in (6, 7) else x, height - y if orientation in (7, 8) else y

    def turned(label: Label) -> Label:
        left, top, right, bottom = label.box
        box = Label.around(label.name, [shown((left, top)), shown((right, bottom))]).box
        return Label(label.name, box, [shown(point) for point in label.outline]) if label.has_area else label

    return [turned(label) for label in found.labels]
