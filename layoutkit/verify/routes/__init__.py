"""The judge of routes. It is told nothing but the pieces, and follows them as the game would."""

from layoutkit.verify.routes.judge import RouteVerdict, check_routes

__all__ = ["RouteVerdict", "check_routes"]
