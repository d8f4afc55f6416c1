"""`layoutkit ratio`."""

from layoutkit.cli.output import JsonFlag, print_json
from layoutkit.cli.request_flags import TypedRequest, takes_request


@takes_request(layout=False)
def ratio(typed: TypedRequest, as_json: JsonFlag = False) -> None:
    """Machine counts, flows, belts and power, without a layout."""
    from layoutkit.ratio.api import solve_ratios

    ratios = solve_ratios(typed.request())
    if as_json:
        print_json(ratios)
    else:
        print(ratios)
