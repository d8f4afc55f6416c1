"""`layoutkit ratio`."""

from typing import TYPE_CHECKING

from layoutkit.cli.output import JsonFlag, print_json
from layoutkit.cli.request_flags import takes_request

if TYPE_CHECKING:
    from layoutkit.model.request import Request


@takes_request(layout=False)
def ratio(request: "Request", as_json: JsonFlag = False) -> None:
    """Machine counts, flows, belts and power, without a layout."""
    from layoutkit.ratio.api import solve_ratios

    ratios = solve_ratios(request)
    if as_json:
        print_json(ratios)
    else:
        print(ratios)
