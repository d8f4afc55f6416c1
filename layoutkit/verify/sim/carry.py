"""Moving the contents of one world into another, in which more has been built."""

from collections import defaultdict

from layoutkit.verify.sim.running import Load, Running
from layoutkit.verify.sim.state import CHEST, WORKING


def carry_over(old: Running, new: Running) -> None:
    """Entities match by name and tile. Machines keep the craft in hand, and burners the fuel that is alight."""
    places = {(e.name, e.x, e.y): index for index, e in enumerate(old.topology.layout.entities)}
    for index, entity in enumerate(new.topology.layout.entities):
        before = places.get((entity.name, entity.x, entity.y), -1)
        if before in old.tables.holder_of and index in new.tables.holder_of:
            _carry_holder(old, old.tables.holder_of[before], new, new.tables.holder_of[index])
        if before in old.tables.cell_of and index in new.tables.cell_of:
            temperature = old.rows["cells"]["temperature"][old.tables.cell_of[before]]
            new.rows["cells"]["temperature"][new.tables.cell_of[index]] = temperature
        if before in old.tables.inserter_of and index in new.tables.inserter_of:
            for column in ("item", "held", "dropping"):
                new.rows["inserters"][column][new.tables.inserter_of[index]] = old.rows["inserters"][column][
                    old.tables.inserter_of[before]
                ]
        if (segment := old.topology.fluids.segment_of.get(before, -1)) in old.tables.fluid_of:
            new.put((entity.x, entity.y), old.names[old.tables.fluid_of[segment]], old.level_in(before))
    _carry_belts(old, new)
    new.wake_all()


def _carry_holder(old: Running, source: int, new: Running, target: int) -> None:
    was, now = old.rows["holders"][source], new.rows["holders"][target]
    spare = [new.rows["slots"][number] for number in new.tables.slots_of(target)]
    for slot in (old.rows["slots"][number] for number in old.tables.slots_of(source)):
        for place, own in enumerate(spare if slot["count"] > 0 and not slot["endless"] else ()):
            if now["kind"] == CHEST or (own["item"], own["role"]) == (slot["item"], slot["role"]):
                own["item"], own["count"] = slot["item"], slot["count"]
                own["expiry"] = slot["expiry"] and max(slot["expiry"] - old.tick, 1) + new.tick
                del spare[place]
                break
    now["joules"] = was["joules"]
    jobs = {new.tables.job_names[job]: job for job in range(now["first_job"], now["end_job"])}
    if was["state"] == WORKING and (name := old.tables.job_names[was["job"]]) in jobs:
        before, actor = old.rows["actors"][was["actor"]], new.rows["actors"][now["actor"]]
        now["state"], now["job"], now["since"] = WORKING, jobs[name], new.tick
        actor["left"], actor["since"] = before["left"] - (old.tick - before["since"]) * before["pace"], new.tick


def _carry_belts(old: Running, new: Running) -> None:
    """An item in a tunnel goes with the exit."""
    parts = defaultdict(list)
    for place, stretches in old.tables.stretches.items():
        for half, stretch in enumerate(stretches):
            parts[stretch.track].append((stretch.low, place, half))
    loads: dict[int, Load] = defaultdict(list)
    for track, along in parts.items():
        along.sort()
        for spot, item, pile in reversed(old.load_of(track)):
            while along[-1][0] > spot:
                along.pop()
            low, place, half = along[-1]
            for stretch in new.tables.stretches.get(place, [])[half : half + 1]:
                loads[stretch.track].append((stretch.low + spot - low, item, pile))
    for track, load in loads.items():
        new.set_load(track, load)
