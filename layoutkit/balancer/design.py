"""`design_balancer`: work out a network, lay it out, export it and prove it."""

from collections import Counter
from collections.abc import Sequence
from functools import cache, partial

from layoutkit.balancer.annealer import load_kernels
from layoutkit.balancer.result import Balancer, built
from layoutkit.balancer.shrink import smallest_drawing
from layoutkit.balancer.synthesis import balancing_networks
from layoutkit.blueprint.read import read_blueprint
from layoutkit.blueprint.write import write_blueprint
from layoutkit.game.load import load_game
from layoutkit.game.names import resolve_belt
from layoutkit.jit.announcer import compiles
from layoutkit.model.control import Control
from layoutkit.model.errors import InputError, NoSolutionError
from layoutkit.model.factory import Factory, Port
from layoutkit.model.layout import Entity, Layout
from layoutkit.rules.catalogue import Catalogue
from layoutkit.verify.balance.decide import decide_balance
from layoutkit.verify.balance.graph import read_graph
from layoutkit.verify.stand_in import ANYTHING
from layoutkit.verify.topology.read import read_topology

MAX_BELTS = 16
_WORK_PER_SPLITTER = 6_000_000  # in expansions of A*
_COMPILING = "First run: compiling the search for balancers. This takes about fifteen seconds, once."
_load_once = cache(load_kernels)


def design_balancer(
    inputs: int,
    outputs: int,
    *,
    belt: str = "transport-belt",
    game: str = "base-2.0",
    throughput_unlimited: bool = False,
    effort: float = 1,
    seed: int = 0,
    time_limit: float | None = None,
    control: Control | None = None,
) -> Balancer:
    """A balancer that draws on its inputs alike and fills its outputs alike, proven from its blueprint string.

    After `time_limit` seconds the smallest so far is given. Raises InputError for what is past a limit, and
    TimedOutError if the search is stopped before its first layout.
    """
    _require_sense(inputs, outputs, effort, time_limit)
    pack = load_game(game)
    catalogue = Catalogue(pack, resolve_belt(pack, belt))
    tier, control = catalogue.belts[-1], control or Control()
    compiles(_load_once, partial(control.report, _COMPILING))
    networks = balancing_networks(inputs, outputs, unlimited=throughput_unlimited)
    work = int(effort * _WORK_PER_SPLITTER * (networks[0].splitters or 1))
    drawing = smallest_drawing(networks, catalogue.belt_reach, work, seed, control.within(time_limit))

    layout = Layout(tuple(built(drawing, catalogue)), label=f"{inputs} to {outputs} balancer")
    layout = layout.shifted(-layout.bounds[0], 0)
    share = 2 * tier.lane_per_minute * min(inputs, outputs)
    factory = Factory(
        game=pack.name,
        blueprint=write_blueprint(layout, pack),
        inputs=_ports(layout.entities[:inputs], None),
        outputs=_ports(layout.entities[inputs : inputs + outputs], share / outputs),
    )
    graph = read_graph(read_topology(read_blueprint(factory.blueprint, pack), pack, factory), factory)
    balance = graph and decide_balance(graph, control.for_proof())
    wanted = balance and balance.input_balanced and balance.output_balanced
    if not balance or not wanted or (throughput_unlimited and not balance.throughput_unlimited):
        raise NoSolutionError(f"The {layout.label} that was laid out failed its proof. Try another seed.")
    return Balancer(
        **dict(factory),
        width=layout.size[0],
        height=layout.size[1],
        belt=tier.name,
        throughput_unlimited=balance.throughput_unlimited,
        bill=dict(Counter(entity.name for entity in layout.entities)),
    )


def _require_sense(inputs: int, outputs: int, effort: float, time_limit: float | None) -> None:
    for count, noun in ((inputs, "inputs"), (outputs, "outputs")):
        if not isinstance(count, int) or count < 1:
            raise InputError(f"A balancer cannot have {count!r} {noun}. Give a whole number from 1 to {MAX_BELTS}.")
        if count > MAX_BELTS:
            raise InputError(
                f"A {inputs} to {outputs} balancer is past the limit of {MAX_BELTS} {noun}. Use several smaller ones."
            )
    if not 0 < effort <= 1000:
        raise InputError(f"The effort is {effort:g}. Give a number above 0, up to 1000.")
    if time_limit is not None and not time_limit > 0:
        raise InputError(f"The time limit is {time_limit:g}. Give a number of seconds above 0.")


def _ports(belts: Sequence[Entity], per_minute: float | None) -> tuple[Port, ...]:
    return tuple(Port(item=ANYTHING, x=x, y=y, per_minute=per_minute) for x, y in sorted((e.x, e.y) for e in belts))
