"""Designs compact Factorio factories and proves their rate."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from layoutkit.balancer.design import design_balancer as design_balancer
    from layoutkit.balancer.result import Balancer as Balancer
    from layoutkit.blueprint.read import read_blueprint as read_blueprint
    from layoutkit.blueprint.write import write_blueprint as write_blueprint
    from layoutkit.game.load import load_game as load_game
    from layoutkit.game.names import match_name as match_name
    from layoutkit.game.names import resolve_item as resolve_item
    from layoutkit.game.pack import Game as Game
    from layoutkit.game.prototypes import Recipe as Recipe
    from layoutkit.model.control import Control as Control
    from layoutkit.model.errors import InfeasibleError as InfeasibleError
    from layoutkit.model.errors import InputError as InputError
    from layoutkit.model.errors import LayoutkitError as LayoutkitError
    from layoutkit.model.errors import NoSolutionError as NoSolutionError
    from layoutkit.model.errors import NotResearchedError as NotResearchedError
    from layoutkit.model.errors import TimedOutError as TimedOutError
    from layoutkit.model.factory import Charge as Charge
    from layoutkit.model.factory import Factory as Factory
    from layoutkit.model.factory import HeatPort as HeatPort
    from layoutkit.model.factory import Port as Port
    from layoutkit.model.files import read_text as read_text
    from layoutkit.model.files import suggestion as suggestion
    from layoutkit.model.files import validated as validated
    from layoutkit.model.geometry import Direction as Direction
    from layoutkit.model.geometry import Rect as Rect
    from layoutkit.model.geometry import Tile as Tile
    from layoutkit.model.layout import Entity as Entity
    from layoutkit.model.layout import Layout as Layout
    from layoutkit.model.layout import Wire as Wire
    from layoutkit.model.ratios import Ratios as Ratios
    from layoutkit.model.request import Request as Request
    from layoutkit.model.request import make_request as make_request
    from layoutkit.model.routing import RoutingProblem as RoutingProblem
    from layoutkit.model.simulation import Simulation as Simulation
    from layoutkit.model.site import Patch as Patch
    from layoutkit.model.site import Site as Site
    from layoutkit.model.verdict import Finding as Finding
    from layoutkit.model.verdict import Verdict as Verdict
    from layoutkit.model.walk import walking_order as walking_order
    from layoutkit.model.walk import walking_stops as walking_stops
    from layoutkit.plan.drawing import draw as draw
    from layoutkit.plan.factory import plan_factory as plan_factory
    from layoutkit.plan.like import plan_like as plan_like
    from layoutkit.plan.result import Plan as Plan
    from layoutkit.plan.warm import warm_up as warm_up
    from layoutkit.playtest.api import run_playtest as run_playtest
    from layoutkit.playtest.process import PlaytestError as PlaytestError
    from layoutkit.playtest.result import Playtest as Playtest
    from layoutkit.ratio.api import solve_ratios as solve_ratios
    from layoutkit.render.picture import draw_png as draw_png
    from layoutkit.render.picture import draw_svg as draw_svg
    from layoutkit.route.nets import route_nets as route_nets
    from layoutkit.route.result import RoutingResult as RoutingResult
    from layoutkit.verify.check import check as check
    from layoutkit.verify.routes import check_routes as check_routes
    from layoutkit.verify.sim.simulator import Simulator as Simulator
    from layoutkit.verify.simulate import simulate as simulate
    from layoutkit.verify.source import stated_factories as stated_factories

# Names load on first use, so that a command pays only for the solvers that it runs.
_HOMES = {
    "warm_up": "layoutkit.plan.warm",
    "Balancer": "layoutkit.balancer.result",
    "design_balancer": "layoutkit.balancer.design",
    "Charge": "layoutkit.model.factory",
    "HeatPort": "layoutkit.model.factory",
    "Control": "layoutkit.model.control",
    "Direction": "layoutkit.model.geometry",
    "Entity": "layoutkit.model.layout",
    "Factory": "layoutkit.model.factory",
    "Finding": "layoutkit.model.verdict",
    "Game": "layoutkit.game.pack",
    "InfeasibleError": "layoutkit.model.errors",
    "InputError": "layoutkit.model.errors",
    "Layout": "layoutkit.model.layout",
    "LayoutkitError": "layoutkit.model.errors",
    "NoSolutionError": "layoutkit.model.errors",
    "NotResearchedError": "layoutkit.model.errors",
    "Patch": "layoutkit.model.site",
    "Plan": "layoutkit.plan.result",
    "Playtest": "layoutkit.playtest.result",
    "PlaytestError": "layoutkit.playtest.process",
    "Port": "layoutkit.model.factory",
    "Ratios": "layoutkit.model.ratios",
    "Recipe": "layoutkit.game.prototypes",
    "Rect": "layoutkit.model.geometry",
    "Request": "layoutkit.model.request",
    "RoutingProblem": "layoutkit.model.routing",
    "RoutingResult": "layoutkit.route.result",
    "simulate": "layoutkit.verify.simulate",
    "Simulation": "layoutkit.model.simulation",
    "Simulator": "layoutkit.verify.sim.simulator",
    "Site": "layoutkit.model.site",
    "Tile": "layoutkit.model.geometry",
    "TimedOutError": "layoutkit.model.errors",
    "Verdict": "layoutkit.model.verdict",
    "Wire": "layoutkit.model.layout",
    "check": "layoutkit.verify.check",
    "draw": "layoutkit.plan.drawing",
    "draw_png": "layoutkit.render.picture",
    "draw_svg": "layoutkit.render.picture",
    "load_game": "layoutkit.game.load",
    "make_request": "layoutkit.model.request",
    "match_name": "layoutkit.game.names",
    "plan_factory": "layoutkit.plan.factory",
    "plan_like": "layoutkit.plan.like",
    "read_blueprint": "layoutkit.blueprint.read",
    "read_text": "layoutkit.model.files",
    "resolve_item": "layoutkit.game.names",
    "route_nets": "layoutkit.route.nets",
    "run_playtest": "layoutkit.playtest.api",
    "solve_ratios": "layoutkit.ratio.api",
    "stated_factories": "layoutkit.verify.source",
    "suggestion": "layoutkit.model.files",
    "validated": "layoutkit.model.files",
    "walking_order": "layoutkit.model.walk",
    "walking_stops": "layoutkit.model.walk",
    "write_blueprint": "layoutkit.blueprint.write",
    "check_routes": "layoutkit.verify.routes",
}

__all__ = list(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'layoutkit' has no attribute {name!r}")
    return getattr(import_module(_HOMES[name]), name)
