"""Routing problems as people write and save them."""

from collections.abc import Mapping
from os import PathLike, fspath
from typing import Any

from layoutkit.model.errors import InputError
from layoutkit.model.files import parse_json, read_json, validated
from layoutkit.model.routing import RoutingProblem

ProblemSource = RoutingProblem | Mapping[str, Any] | str | PathLike[str]


def read_problem(source: ProblemSource, **changes: Any) -> RoutingProblem:
    """A problem from its fields, its JSON text or its file (`-` is standard input), with some fields changed."""
    if isinstance(source, RoutingProblem) and not changes:
        return source
    name = "The routing problem"
    fields: object = source
    if isinstance(source, str) and source.lstrip().startswith("{"):
        fields = parse_json(source, name)
    elif isinstance(source, str | PathLike):
        name = fspath(source)
        fields = read_json(name)
    if not isinstance(fields, Mapping | RoutingProblem):
        raise InputError(f'{name} should be a JSON object with a "grid" and "nets".')
    return validated(RoutingProblem, dict(fields) | changes, name)
