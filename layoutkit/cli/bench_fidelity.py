"""`layoutkit bench fidelity`."""

from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from layoutkit.cli.output import JsonFlag, print_json

if TYPE_CHECKING:
    from layoutkit.bench.fidelity import Comparison


def fidelity(
    data: Annotated[Path, typer.Option(help="The folder of the measurements, or a playtest's JSON.")] = Path(
        "../shared/data"
    ),
    entities: Annotated[int, typer.Option(min=1, max=200_000, help="The size of the factory that is timed.")] = 2000,
    as_json: JsonFlag = False,
) -> None:
    """Compare the simulator with runs of the game, and time it."""
    from layoutkit.bench.fidelity import TOLERANCE, read_cases, replay, set_up
    from layoutkit.bench.simulator_speed import measure_speed

    cases = read_cases(data)
    comparisons = [comparison for case in cases for comparison in replay(case)]
    missed = [c for c in comparisons if c.binding and abs(c.error) > TOLERANCE]
    largest = max(cases, key=lambda case: sum(case["entity_counts"].values()))
    # A playtest may stand on ore, which its copies would lack.
    speed = measure_speed(*set_up(largest), 1 if largest["kind"] == "playtest" else entities)
    if as_json:
        rows = [asdict(comparison) | {"error": comparison.error} for comparison in comparisons]
        print_json({"comparisons": rows, "missed": sorted({c.case for c in missed}), "speed": asdict(speed)})
    else:
        _print_comparisons(comparisons, missed, TOLERANCE)
        print(
            f"\n{speed.entities:,} entities run {speed.times_the_game:,.0f} times as fast as the game on one core, "
            f"and reach their steady state in {speed.seconds_to_settle:.1f} s."
        )
    if missed:
        raise typer.Exit(1)


def _print_comparisons(comparisons: list["Comparison"], missed: list["Comparison"], tolerance: float) -> None:
    print(f"{'case':58}{'measured':>10}{'simulated':>11}{'error':>8}")
    for c in comparisons:
        if c.kind in ("factory", "playtest") or c in missed:
            print(f"{c.case:58}{c.measured:10.2f}{c.simulated:11.2f}{c.error:+8.1%}")
    print(f"\n{'kind':34}{f'within {tolerance:.0%}':>12}{'mean error':>12}{'worst':>8}")
    for kind in dict.fromkeys(c.kind for c in comparisons):
        own = [c for c in comparisons if c.kind == kind]
        name = kind if own[0].binding else f"{kind} (1.1, a guide)"
        within = len({c.case for c in own} - {c.case for c in own if abs(c.error) > tolerance})
        mean, worst = sum(abs(c.error) for c in own) / len(own), max((c.error for c in own), key=abs)
        print(f"{name:34}{f'{within} of {len({c.case for c in own})}':>12}{mean:12.1%}{worst:+8.1%}")
