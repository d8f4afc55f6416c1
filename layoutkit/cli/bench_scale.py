"""`layoutkit bench scale`: how do time, memory and density hold up as a factory grows?"""

from typing import Annotated

import typer

from layoutkit.cli.output import JsonFlag, SchedulerFlag, print_json, progress


def scale(
    rates: Annotated[list[float] | None, typer.Argument(help="Of each science, a minute (default 30 300).")] = None,
    late: Annotated[float, typer.Option(min=0, help="Also this rate with modules and beacons; 0 for none.")] = 1000,
    effort: Annotated[str, typer.Option(help="quick, normal or thorough.")] = "normal",
    scheduler: SchedulerFlag = None,
    as_json: JsonFlag = False,
) -> None:
    """Plan and prove six sciences from raw inputs at rising rates."""
    from layoutkit.bench.scale import measure, sciences

    cases = {f"{rate:g}/min": sciences(rate, effort, late=False) for rate in sorted(rates or (30, 300))}
    growing = len(cases)
    if late:
        cases[f"{late:g}/min, late"] = sciences(late, effort, late=True)
    measures = []
    for case, request in cases.items():
        progress(f"Planning {case}")
        measures.append(measure(case, request, scheduler))
        (progress if as_json else print)(str(measures[-1]))
    first, last = measures[0], measures[growing - 1]
    growth = {"time": last.seconds / first.seconds}
    if first.peak_megabytes and last.peak_megabytes:
        growth["memory"] = last.peak_megabytes / first.peak_megabytes
    if as_json:
        print_json({"cases": [each.model_dump() for each in measures], "growth": growth})
    elif growing > 1:
        print(f"From {first.case} to {last.case}: " + ", ".join(f"{k} x {factor:.1f}" for k, factor in growth.items()))
