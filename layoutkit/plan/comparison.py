"""A plan beside the blueprint that it was planned after."""

import textwrap
from collections.abc import Callable

from layoutkit.game.cost import priced
from layoutkit.game.pack import Game
from layoutkit.model.original import Original
from layoutkit.model.quantity import figure, wattage
from layoutkit.model.text import table
from layoutkit.plan.summary import titled
from layoutkit.plan.wording import roughly


def side_by_side(game: Game, old: Original, new: Original, style: str) -> str:
    def row(title: str, before: float, after: float, shown: Callable[[float], str]) -> tuple[str, ...]:
        return title, shown(before), shown(after), f"{round(100 * (after / before - 1)):+}%" if before else ""

    def count(each: Original, kinds: set[str]) -> int:
        return sum(number for name, number in each.bill.items() if name in kinds)

    machines, beacons, whole = (
        {*game.machines, *game.labs, *game.boilers, *game.generators},
        set(game.beacons),
        "{:,.0f}".format,
    )
    rows = [
        ("Size", f"{old.width} x {old.height}", f"{new.width} x {new.height}", ""),
        row("Tiles", old.area, new.area, whole),
        row("Machines", count(old, machines), count(new, machines), whole),
        *([row("Beacons", count(old, beacons), count(new, beacons), whole)] * bool(count(old, beacons))),
        row("Raw resources", sum(priced(game, old.bill).values()), sum(priced(game, new.bill).values()), roughly),
        row("Power", old.watts, new.watts, wattage),
        *([row("Generates", old.generated_watts, new.generated_watts, wattage)] * bool(old.generated_watts)),
        *(
            row(f"{item}/min", old.per_minute.get(item, 0), new.per_minute.get(item, 0), figure)
            for item in {**old.per_minute, **new.per_minute}
        ),
    ]
    basis = "The original's rates are the flow check's best case, and the new ones are simulated. Power is at those."
    basis = basis if old.per_minute else "Power is with everything busy."
    grid = table(("", "Original", f"New, {style}", "Change"), rows, (1, 2, 3))
    return "\n".join(["Beside the original", textwrap.indent(grid, "  "), *titled({"Note": [basis, *old.notes]})])
