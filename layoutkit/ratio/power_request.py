"""A request for a power plant."""

from layoutkit.model.errors import InputError
from layoutkit.model.request import POWER, Request

_NO_PART = ("mall", "labs", "research", "maximize", "modules", "beacons", "recipes", "port_tiles", "tileable")


def require_plain_plant(request: Request) -> None:
    """Refuses what has no meaning for a power plant, or for a factory that is none."""
    if POWER not in request.targets:
        if request.generator != "steam":
            raise InputError(
                f"`generator` chooses the kind of a power plant. Make `{POWER}` the target, such as {POWER} 40MW, or "
                "leave it out."
            )
        return
    if len(request.targets) > 1:
        raise InputError(f"A power plant is a plan of its own. Ask for `{POWER}` alone, and for the rest in another.")
    if given := [field for field in _NO_PART if getattr(request, field)]:
        raise InputError(f"A power plant takes no `{given[0]}`. Leave that out.")
    if request.site and (request.generator != "steam" or request.site.power != "steam"):
        raise InputError(
            "Only steam power is built on a site, and only on one whose `power` is steam. Leave out the `site`, and "
            "paste the plant where it suits."
        )
