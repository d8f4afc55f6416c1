"""How much the board and a search can hold. Every array of theirs is sized from here."""

from layoutkit.jit.decorators import jitable

MARGIN = 6  # tiles round the map, so that no look at a neighbour needs a bounds check
MAX_TILES = 1_500_000  # margin included
MAX_STOPS = 12  # that one search serves
MAX_STEPS = 100_000  # in one path


def padded_tiles(width: int, height: int) -> int:
    return (width + 2 * MARGIN) * (height + 2 * MARGIN)


@jitable
def search_fits(tiles: int, stops: int) -> bool:
    """A* keeps a copy of the padded map for each count of stops served, from 0 to `stops`."""
    return stops <= MAX_STOPS and (stops + 1) * tiles <= MAX_TILES
