"""layoutkit for agents in the Factorio Learning Environment."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from layoutkit_fle.agent import AGENT_PROMPT as AGENT_PROMPT
    from layoutkit_fle.agent import build_factory as build_factory
    from layoutkit_fle.agent import check_factory as check_factory
    from layoutkit_fle.agent import install as install
    from layoutkit_fle.agent import plan_factory as plan_factory
    from layoutkit_fle.agent import route_belt as route_belt
    from layoutkit_fle.agent import route_pipe as route_pipe
    from layoutkit_fle.agent import route_power as route_power
    from layoutkit_fle.report import BuildError as BuildError
    from layoutkit_fle.report import BuildReport as BuildReport
    from layoutkit_fle.standin.conditions import ServerConditions as ServerConditions
    from layoutkit_fle.standin.game import stand_in as stand_in
    from layoutkit_fle.standin.labmap import lab_site as lab_site

# Names load on first use, because importing FLE takes seconds.
_HOMES = {
    "AGENT_PROMPT": "agent",
    "BuildError": "report",
    "BuildReport": "report",
    "ServerConditions": "standin.conditions",
    "build_factory": "agent",
    "check_factory": "agent",
    "install": "agent",
    "lab_site": "standin.labmap",
    "plan_factory": "agent",
    "route_belt": "agent",
    "route_pipe": "agent",
    "route_power": "agent",
    "stand_in": "standin.game",
}

__all__ = list(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'layoutkit_fle' has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)
