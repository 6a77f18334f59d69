"""Divides a square into tiles of about the sizes asked for."""

from typing import NamedTuple

SMALLEST_SIDE = 40


class Tile(NamedTuple):
    left: int
    top: int
    width: int
    height: int


class Packing:
    """Cuts tiles from the corners of what is free. A strip too thin for another tile joins its neighbour."""

    def __init__(self, side: int) -> None:
        self.free = [Tile(0, 0, side, side)]

    def has_room(self, width: int, height: int) -> bool:
        return any(space.width >= width and space.height >= height for space in self.free)

    def take(self, width: int, height: int) -> Tile:
        """From the smallest space that fits; if none does, as much as the nearest in size has."""
        space = max(self.free, key=lambda x: (min(x.width / width, x.height / height, 1), -x.width * x.height))
        self.free.remove(space)
        right, below = (spare * (spare >= SMALLEST_SIDE) for spare in (space.width - width, space.height - height))
        tile = space._replace(width=space.width - right, height=space.height - below)
        # The corner goes to the wider strip, which leaves one space as large as possible.
        strips = (
            Tile(tile.left + tile.width, tile.top, right, space.height if right > below else tile.height),
            Tile(tile.left, tile.top + tile.height, tile.width if right > below else space.width, below),
        )
        self.free += [strip for strip in strips if strip.width and strip.height]
        return tile
