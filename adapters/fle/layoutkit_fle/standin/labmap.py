"""The map of FLE's lab scenario, after the save that ships with FLE 0.4.3."""

from layoutkit import Patch, Site


def lab_site() -> Site:
    """Four ore patches, two ponds and two oil fields, in the clearing inside the ring of trees."""
    wells = tuple((left + 3 * column, y) for left in (-70, 17) for column in range(8) for y in range(40, 50, 3))
    stone = ((-71, -4, -47, -3), (-71, -2, -50, -2), (-48, -2, -47, -2), (-71, -1, -47, 20))  # one tile is bare
    return Site(
        area=(-99, -18, 60, 108),
        resources=(
            Patch(name="coal", rects=((15, -4, 38, 20),)),
            Patch(name="iron-ore", rects=((15, 70, 38, 95),)),
            Patch(name="copper-ore", rects=((-71, 70, -47, 95),)),
            Patch(name="stone", rects=stone),
            Patch(name="crude-oil", tiles=wells),
        ),
        water=((-21, -3, -11, 20), (-21, 70, -11, 94)),
    )
