"""Follows the heat nets."""

from collections.abc import Iterator

from layoutkit.model.routing import End
from layoutkit.model.verdict import Finding
from layoutkit.verify.routes.scene import RouteScene, fault


def heat_faults(scene: RouteScene) -> Iterator[Finding]:
    problem = scene.problem
    for number, (net, name) in enumerate(zip(problem.nets, problem.net_names, strict=True)):
        if not net.is_heat:
            continue
        network, *others = {_network_at(scene, end) for end in net.tiles}
        if network is None or others:
            yield fault("heat", net.tiles[0].tile, f"Net {name} does not join all its ends with heat pipes.")
        else:
            new = (scene.after.layout.entities[n] for n in scene.after.heat.members[network] if n >= scene.first_new)
            scene.claims.owned[number] = [(pipe.x, pipe.y) for pipe in new]


def _network_at(scene: RouteScene, end: End) -> int | None:
    if end.port == "tile":
        scene.claims.ends.add(end.tile)
        if not scene.is_new(end.tile):
            return None
    return scene.after.heat.network_of.get(scene.after.at.get(end.tile, -1))
