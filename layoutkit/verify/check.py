"""The flow check: a blueprint's faults, and the most that it can deliver."""


from layoutkit.blueprint.read import read_blueprint
from layoutkit.game.load import load_game
from layoutkit.game.research import with_research
from layoutkit.model.factory import Factory
from layoutkit.model.verdict import Verdict
from layoutkit.verify.examination import examine
from layoutkit.verify.faults.power import power_faults
from layoutkit.verify.faults.rates import bottleneck, rate_faults
from layoutkit.verify.faults.standing import grouped, port_faults, standing_faults
from layoutkit.verify.faults.symptoms import symptom_faults


def check_factory(factory: Factory) -> Verdict:
    """Reads the blueprint back from its string, and demands each output's stated rate."""
    game = with_research(load_game(factory.game), factory.research)
    seen = examine(read_blueprint(factory.blueprint, game), game, factory)
    topology, flow = seen.topology, seen.flow
    faults = [
        *standing_faults(topology, factory),
        *power_faults(topology, factory),
        *port_faults(seen.spread, factory),
        *seen.valves.values(),
        *symptom_faults(seen.spread, seen.troubles),
        *grouped(
            ("starter", topology.layout.entities[index], f"This loop needs {item} before it makes any. Put some in.")
            for index, item in seen.loops.starters
        ),
    ]
    rates = dict.fromkeys((port.item for port in factory.outputs), 0.0)
    for port, rate in zip(factory.outputs, flow.delivered, strict=True):
        rates[port.item] += rate
    rates |= {item: flow.made.get(item, 0) for item in factory.made_in_place}
    return Verdict(
        faults=tuple(faults or rate_faults(flow, factory, topology)),
        max_per_minute={item: round(rate, 6) for item, rate in rates.items()},
        bottleneck=bottleneck(flow, topology),
    )
