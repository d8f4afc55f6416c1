"""A scheme's ports and the user's pins: first as sides to aim for, then as fixed blocks."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from typing import TypeVar

from layoutkit.model.errors import InputError
from layoutkit.model.geometry import Direction, Tile
from layoutkit.model.layout import Layout
from layoutkit.model.quantity import figure
from layoutkit.model.scheme import Block, EdgePort, FactoryPort, Line, Opening, PinnedPort, PipeNet, Scheme
from layoutkit.place.problem import PlacementProblem
from layoutkit.spec import Frame, Pin

_Run = TypeVar("_Run", Line, PipeNet)
_Change = Callable[[EdgePort, Pin, Line | PipeNet], FactoryPort]

_NEAR_THE_EDGE = 3  # tiles


def towards_pins(problem: PlacementProblem) -> PlacementProblem:
    """The problem for the free search: no larger than the frame, with each port on the side of its pin."""
    frame = problem.spec.frame
    scheme = _with_ports(problem, lambda port, pin, _: replace(port, side=_side_of(pin, frame)))
    frame = replace(frame, max_width=frame.limits[0], max_height=frame.limits[1])
    return PlacementProblem(replace(problem.spec, frame=replace(frame, together=False)), scheme, problem.rows)


def on_pins(problem: PlacementProblem, is_free: Callable[[Tile], bool]) -> PlacementProblem:
    """The problem in the frame, where each pinned port is a block of its own. The other blocks keep their numbers."""
    catalogue, blocks = problem.spec.catalogue, list(problem.scheme.blocks)

    def pinned(port: EdgePort, pin: Pin, run: Line | PipeNet) -> PinnedPort:
        belt = catalogue.game.belts[run.belt] if isinstance(run, Line) else None
        ways = pin.ways_in(fluid=belt is None)
        if belt:
            way = next((way for way in ways if is_free(way.ahead(pin.tile))), ways[0])
            openings = [Opening(0, 0, way, kind="belt")]
        else:
            net = next(number for number, net in enumerate(problem.scheme.nets) if net is run)
            openings = [*(Opening(0, 0, way, net) for way in ways), *_clear_of_the_mouth(pin)]
        entity = catalogue.piece(belt, (0, 0), pin.heading, pin.item)
        blocks.append(Block(pin.item, Layout((entity,)), tuple(openings), fixed=pin.tile))
        return PinnedPort(len(blocks) - 1, 0, port.flows)

    scheme = _with_ports(problem, pinned)
    frame = replace(problem.spec.frame, max_width=None, max_height=None)
    return PlacementProblem(replace(problem.spec, frame=frame), replace(scheme, blocks=tuple(blocks)))


def port_rates(scheme: Scheme) -> list[tuple[str, bool, float]]:
    return [(flow.item, leaves, flow.per_minute) for port, leaves in scheme.ports() for flow in port.flows]


def pin_mismatch(ports: Sequence[tuple[str, bool, float]], pins: Sequence[Pin]) -> str | None:
    """Why the pins do not suit these ports, each an item, whether it is an output, and a rate."""
    for (item, leaves), count in Counter((pin.item, pin.leaves) for pin in pins).items():
        rates = [rate for *port, rate in ports if port == [item, leaves]]
        if len(rates) != count:
            remedy = "Pin more, lower the rate, or allow a faster `belt`" if count < len(rates) else "Pin fewer"
            return (
                f"`port_tiles` has {count} for {item}, but {figure(sum(rates))} a minute "
                f"{'leave' if leaves else 'enter'} at {len(rates)} port{'s' * (len(rates) != 1)}. {remedy}."
            )
    return None


def _with_ports(problem: PlacementProblem, change: _Change) -> Scheme:
    """Ports take the pins of their items in turn."""
    waiting = list(problem.spec.frame.pins)

    def changed(run: _Run) -> _Run:
        ends = {"source": run.source, "sink": run.sink}
        for name, end in ends.items():
            items = [flow.item for flow in end.flows] if isinstance(end, EdgePort) else []
            own = [next((p for p in waiting if (p.item, p.leaves) == (item, name == "sink")), None) for item in items]
            if isinstance(end, EdgePort) and (pins := [pin for pin in own if pin]):
                if len(pins) > 1:
                    raise InputError(f"{' and '.join(items)} share one belt here. Pin only one of them, or neither.")
                waiting.remove(pins[0])
                ends[name] = change(end, pins[0], run)
        return replace(run, **ends)  # type: ignore[arg-type]

    scheme = problem.scheme
    return replace(
        scheme, lines=tuple(changed(line) for line in scheme.lines), nets=tuple(changed(net) for net in scheme.nets)
    )


def _side_of(pin: Pin, frame: Frame) -> Direction:
    outwards = pin.heading if pin.leaves else pin.heading.opposite
    if frame.area is None:
        return outwards
    (x, y), (left, top, right, bottom) = pin.tile, frame.area
    away = y - top, right - x, bottom - y, x - left
    nearest = min(Direction, key=lambda side: (away[side], side != outwards))
    return nearest if away[nearest] < _NEAR_THE_EDGE else outwards


def _clear_of_the_mouth(pin: Pin) -> Iterator[Opening]:
    """The user's own pipe will stand just outside the port, where no other may touch it."""
    x, y = pin.outside[0] - pin.tile[0], pin.outside[1] - pin.tile[1]
    return (Opening(x, y, way) for way in Direction if way.ahead((x, y)) != (0, 0))
