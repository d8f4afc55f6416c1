"""The report's two diagrams, as inline SVG: the production graph and the output over time."""

import textwrap
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from html import escape
from statistics import fmean

from layoutkit.game.pack import Game
from layoutkit.model.layout import Layout
from layoutkit.model.quantity import figure
from layoutkit.model.simulation import Sample
from layoutkit.render.colours import DARK, FAINT, STEEL, mix
from layoutkit.render.scene import Scene, main_product

_WIDTH = 428
_NODE_WIDTH, _NODE_HEIGHT, _ROW_PITCH, _PER_ROW = 100, 48, 82, 4


@dataclass(frozen=True, slots=True)
class _Node:
    name: str
    detail: str
    item: str
    takes: tuple[str, ...] = ()
    gives: tuple[str, ...] = ()


def production_graph(layout: Layout, game: Game, scene: Scene, rates: Mapping[str, float]) -> str:
    """Inputs at the top, and each recipe below those that feed it. Nothing, if no machine has a recipe."""
    recipes = list(_recipe_nodes(layout, game, rates))
    if not recipes:
        return ""
    nodes = [*_port_nodes(scene, recipes, is_input=True), *recipes, *_port_nodes(scene, recipes, is_input=False)]
    feeders = {node: [other for other in nodes if other != node and {*other.gives} & {*node.takes}] for node in nodes}
    places = _places(feeders)
    edges = [
        _edge(places[feeder], places[node], item, scene.colours.get(item, STEEL))
        for node in nodes
        for feeder in feeders[node]
        for item in feeder.gives
        if item in node.takes
    ]
    boxes = [_box(node, *places[node], scene.colours.get(node.item, STEEL)) for node in nodes]
    height = max(y for _, y in places.values()) + _NODE_HEIGHT / 2 + 2
    return f'<svg viewBox="0 0 {_WIDTH} {height:g}" role="img">{"".join(edges + boxes)}</svg>'


def _recipe_nodes(layout: Layout, game: Game, rates: Mapping[str, float]) -> Iterator[_Node]:
    counts = Counter(entity.recipe for entity in layout.entities if entity.recipe and entity.recipe in game.recipes)
    for name, count in sorted(counts.items()):
        recipe, item = game.recipes[name], main_product(name, game)
        takes, gives = (tuple(amount.item for amount in side) for side in (recipe.ingredients, recipe.products))
        rate = f", {figure(rates[item])}/min" if item in rates and item == name else ""
        yield _Node(name, f"{count:,}x{rate}", item, takes, gives)


def _port_nodes(scene: Scene, recipes: Sequence[_Node], *, is_input: bool) -> Iterator[_Node]:
    totals: dict[str, float] = defaultdict(float)
    for gate in scene.gates:
        if gate.is_input == is_input:
            totals[gate.port.item] += gate.port.per_minute or 0
    if is_input:
        made = {item for node in recipes for item in node.gives}
        totals = {item: 0 for node in recipes for item in node.takes if item not in made} | totals
    for item, total in totals.items():
        detail = ("in" if is_input else "out") + (f", {figure(total)}/min" if total else "")
        yield _Node(item, detail, item, gives=(item,)) if is_input else _Node(item, detail, item, takes=(item,))


def _places(feeders: Mapping[_Node, Sequence[_Node]]) -> dict[_Node, tuple[float, float]]:
    depths: dict[_Node, int] = {}

    def depth(node: _Node) -> int:
        if node not in depths:
            depths[node] = 0  # what a loop sees when it comes back here
            depths[node] = max((depth(feeder) + 1 for feeder in feeders[node]), default=0)
        return depths[node]

    def beneath_feeders(node: _Node) -> float:
        return fmean([places[feeder][0] for feeder in feeders[node] if feeder in places] or [_WIDTH / 2])

    layers = defaultdict(list)
    for node in feeders:
        # An input stands just above its first user, which keeps its edges short.
        users = [depth(user) - 1 for user in feeders if node in feeders[user] and not feeders[node]]
        layers[min(users, default=depth(node))].append(node)
    places: dict[_Node, tuple[float, float]] = {}
    y = _NODE_HEIGHT / 2 + 2
    for _, layer in sorted(layers.items()):
        layer.sort(key=beneath_feeders)
        count = -(-len(layer) // _PER_ROW)
        for row in (layer[first::count] for first in range(count)):
            places |= {node: ((i + 0.5) * _WIDTH / len(row), y) for i, node in enumerate(row)}
            y += _ROW_PITCH
    return places


def _edge(start: tuple[float, float], end: tuple[float, float], item: str, colour: str) -> str:
    (x0, y0), (x1, y1) = (start[0], start[1] + _NODE_HEIGHT / 2), (end[0], end[1] - _NODE_HEIGHT / 2)
    x1 += (x0 - x1) / 10
    # A long edge bows out, so that it does not hide behind the boxes of its own column.
    bow = _NODE_WIDTH * 0.8 * (1 if x0 < _WIDTH / 2 else -1) if abs(y1 - y0) > _ROW_PITCH and abs(x1 - x0) < 40 else 0
    path = f"M{x0:.0f} {y0:.0f}C{x0 + bow:.0f} {y0 + 28:.0f} {x1 + bow:.0f} {y1 - 28:.0f} {x1:.0f} {y1:.0f}"
    paint = f'fill="none" stroke="{colour}" stroke-width="2" stroke-opacity=".75"'
    return f'<path data-item="{escape(item)}" d="{path}" {paint}><title>{escape(item)}</title></path>'


def _box(node: _Node, x: float, y: float, colour: str) -> str:
    lines = [*textwrap.wrap(node.name.replace("-", " "), 17, max_lines=2, placeholder="..."), node.detail]
    texts = "".join(
        f'<text y="{(i - (len(lines) - 1) / 2) * 13 + 4:g}" text-anchor="middle">{escape(line)}</text>'
        for i, line in enumerate(lines)
    )
    radius = 6 if node.takes and node.gives else 18
    return (
        f'<g data-item="{escape(node.item)}" transform="translate({x:.0f} {y:.0f})">'
        f'<rect x="{-_NODE_WIDTH / 2}" y="{-_NODE_HEIGHT / 2}" width="{_NODE_WIDTH}" height="{_NODE_HEIGHT}" '
        f'rx="{radius}" fill="{mix(colour, DARK, 0.75)}" stroke="{colour}"/>{texts}</g>'
    )


def output_chart(history: Sequence[Sample], item: str, planned: float, colour: str) -> str:
    """One item's rate from the empty start, with a dashed line at the planned rate if there is one."""
    left, right, top, bottom = 52, _WIDTH - 6, 8, 92
    rates = [sample.per_minute.get(item, 0) for sample in history]
    peak, end = max(*rates, planned) or 1, history[-1].seconds or 1

    def height(rate: float) -> str:
        return f"{bottom - (bottom - top) * rate / peak:.1f}"

    steps = "".join(
        f"V{height(rate)}H{left + (right - left) * sample.seconds / end:.1f}"
        for sample, rate in zip(history, rates, strict=True)
    )
    goal = f'<path d="M{left} {height(planned)}H{right}" stroke="{FAINT}" stroke-dasharray="4 4"/>' if planned else ""
    labels = (
        (left - 6, float(height(planned or peak)) + 4, figure(planned or peak)),
        (left - 6, bottom + 4, "0"),
        (right, bottom + 14, f"{figure(round(end / 60, 1 if end < 600 else 0))} min"),
    )
    texts = "".join(f'<text class="faint" x="{x}" y="{y}" text-anchor="end">{text}</text>' for x, y, text in labels)
    return (
        f'<svg viewBox="0 0 {_WIDTH} {bottom + 18}" role="img">'
        f'<path d="M{left} {top}V{bottom}H{right}" fill="none" stroke="{FAINT}"/>{goal}'
        f'<path class="rate" d="M{left} {bottom}{steps}" fill="none" stroke="{colour}" stroke-width="2"/>{texts}</svg>'
    )
