"""Finds causes by trial: a slip is a fault when undoing it leaves the factory with less trouble."""

from collections import deque
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from itertools import chain

from layoutkit.model.verdict import Finding
from layoutkit.verify.examination import Examination
from layoutkit.verify.faults.plumbing import pipe_suspects
from layoutkit.verify.faults.rates import is_short
from layoutkit.verify.faults.suspects import GLARING, Suspect, belt_suspects, inserter_suspects
from layoutkit.verify.faults.words import finding
from layoutkit.verify.flow.network import Network
from layoutkit.verify.flow.spread import Spread
from layoutkit.verify.topology.grid import ahead

_ENTITIES_TRIED = 100_000  # each trial reads the whole layout again, so this bounds the time of the search
_FEWEST_TRIALS, _MOST_TRIALS = 3, 300
_COST_OF_INFERRING = 3
_SECOND_LOOKS = 12

Harm = tuple[int, int, float]


def find_causes(seen: Examination) -> tuple[list[Finding], Examination]:
    """The faults that one edit each would cure, and the factory as it would be after those edits."""
    cost = len(seen.layout.entities) * (1 if seen.stated.inputs else _COST_OF_INFERRING)
    search = _Search(min(_MOST_TRIALS, max(_FEWEST_TRIALS, _ENTITIES_TRIED // cost)))
    faults = []
    while search.trials and any(_harm(seen)) and (best := search.best_edit(seen)):
        suspect, seen = best
        faults.append(finding(suspect.kind, suspect.tile, suspect.message))
    return faults, seen


@dataclass(slots=True)
class _Search:
    trials: int  # left
    harmless: set[Suspect] = field(default_factory=set)

    def best_edit(self, seen: Examination) -> tuple[Suspect, Examination] | None:
        """After the first edit that helps, a few more are tried in case one helps more."""
        best: tuple[Suspect, Examination] | None = None
        last = 0
        for suspect in _ranked(seen):
            if self.trials <= last or (best and not any(_harm(best[1]))):
                break
            if suspect in self.harmless:
                continue
            self.trials -= 1
            mended = replace(seen, layout=suspect.applied(seen.layout))
            if not _is_better(mended, seen, suspect):
                self.harmless.add(suspect)
            elif best is None or _harm(mended) < _harm(best[1]):
                best, last = (suspect, mended), self.trials - min(_SECOND_LOOKS, self.trials // 4)
        return best


def _harm(seen: Examination) -> Harm:
    troubles, doubts = len(seen.troubles), len(seen.completed.doubtful)
    stated = any(port.per_minute for port in seen.stated.outputs) or seen.stated.made_in_place
    short = stated and not troubles and is_short(seen.flow_if_running, seen.rated)
    return troubles, doubts, round(1 - seen.flow_if_running.share, 4) or 1e-4 if short else 0


def _is_better(mended: Examination, seen: Examination, suspect: Suspect) -> bool:
    """Nothing new may go wrong, and a shortfall counts only once it is made up in full."""
    before, after = _harm(seen), _harm(mended)
    if after[0] > before[0] or not _complaints(mended) <= _complaints(seen):
        return False
    if not _stopped(mended) <= _stopped(seen):
        return False  # it has only moved the trouble to where we cannot judge it
    if after[:2] == before[:2]:
        return bool(before[2]) and not after[2]
    return after[0] < before[0] or (after[1] < before[1] and suspect.oddness == GLARING)


def _stopped(seen: Examination) -> set[object]:
    return {(doubt.kind, doubt.items, doubt.tile) for doubt in seen.doubts if doubt.kind in ("starved", "stuck")}


def _complaints(seen: Examination) -> set[object]:
    """Troubles in a form that an edit elsewhere leaves alone."""
    return {(t.kind, t.items, t.tile if t.kind in ("starved", "stuck") else None) for t in seen.troubles}


def _ranked(seen: Examination) -> list[Suspect]:
    """The suspects on lines that are in trouble: the oddest first, and among those the nearest."""
    network = seen.spread.network
    ports = (
        node
        for port in (() if seen.troubles else seen.completed.doubtful)
        for node in network.nodes_at((port.x, port.y))
    )
    distances = _distances(seen.spread, [*(trouble.node for trouble in seen.troubles), *sorted(ports)])
    ranked = []
    for number, suspect in enumerate(_suspects(seen)):
        near = [distances[node] for node in _touched(network, suspect) if node in distances]
        if near or not distances:
            ranked.append((suspect.oddness, min(near, default=0), number, suspect))
    return [suspect for *_, suspect in sorted(ranked)]


def _suspects(seen: Examination) -> Iterator[Suspect]:
    # With only a doubtful port the factory may well work as it is, and turning an inferred port's own belt mends
    # nothing. In both cases only a plain break is worth blaming.
    unsure = bool(seen.completed.doubtful) and not seen.troubles
    inferred = set() if seen.stated.inputs else {(port.x, port.y) for port in seen.factory.inputs}
    # An idle inserter with a filter may be waiting for what we do not follow, such as spoilage.
    inserters = (suspect for suspect in inserter_suspects(seen.spread) if not (unsure and suspect.entity.filters))
    for suspect in chain(inserters, belt_suspects(seen.topology), pipe_suspects(seen.topology)):
        place = suspect.entity.x, suspect.entity.y
        if place in seen.completed.unknowns.tiles or suspect.tile in seen.completed.unknowns.tiles:
            continue
        if suspect.oddness == GLARING or not (unsure or suspect.tile in inferred):
            yield suspect


def _touched(network: Network, suspect: Suspect) -> Iterator[int]:
    topology, place = network.topology, (suspect.entity.x, suspect.entity.y)
    tiles = [suspect.partner or suspect.tile, place, *(ahead(place, side) for side in range(4))]
    if suspect.replaces is not None and suspect.replaces in topology.inserters:
        tiles = [end.tile for end in topology.inserters[suspect.replaces]]
    for tile in tiles:
        yield from network.nodes_at(tile)
        if worker := network.workers.get(topology.at.get(tile, -1)):
            yield from (worker.intake, worker.outlet)
        elif tile in network.stores:
            yield network.stores[tile]


def _distances(spread: Spread, nodes: Iterable[int]) -> dict[int, int]:
    """Steps along arcs, either way."""
    network = spread.network
    distances = dict.fromkeys(nodes, 0)
    pending = deque(distances)
    while pending:
        node = pending.popleft()
        for number in (*network.entering[node], *network.leaving[node]):
            for other in network.arcs[number][:2]:
                if other not in distances:
                    distances[other] = distances[node] + 1
                    pending.append(other)
    return distances
