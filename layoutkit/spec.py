"""What the stages design from: a request with its ratios solved, in values that a stage may narrow for a part."""

from dataclasses import dataclass, replace

from layoutkit.game.pack import Game
from layoutkit.model.factory import Research
from layoutkit.model.geometry import Direction
from layoutkit.model.ratios import Ratios
from layoutkit.model.request import Request
from layoutkit.model.site import Site
from layoutkit.ratio.api import solve_as_asked
from layoutkit.ratio.problem import RatioProblem
from layoutkit.ratio.solve import solve
from layoutkit.rules.catalogue import Catalogue


@dataclass(frozen=True, slots=True)
class Frame:
    sides: tuple[Direction, Direction] | None  # of the inputs and of the outputs; None where any will do
    max_width: int | None = None
    max_height: int | None = None


@dataclass(frozen=True, slots=True)
class SearchOptions:
    style: str
    effort: str
    seed: int
    seeds: int
    cp_sat: bool = True  # the density benchmark turns it off, to see what it earns


@dataclass(frozen=True, slots=True)
class FactorySpec:
    catalogue: Catalogue
    production: RatioProblem
    ratios: Ratios  # which solve `production`
    frame: Frame
    search: SearchOptions
    research: Research | None
    site: Site | None
    mining_productivity: float
    markers: bool
    one_item_inputs: bool = False

    @classmethod
    def of(cls, game: Game, request: Request) -> "FactorySpec":
        """Of a request that `resolve_request` gave."""
        production = RatioProblem.of(game, request)
        return cls(
            Catalogue.of(game, request),
            production,
            solve_as_asked(game, production),
            Frame(request.port_sides, request.max_width, request.max_height),
            SearchOptions(request.style, request.effort, request.seed, request.seeds),
            request.research,
            request.site,
            request.mining_productivity,
            markers=request.inventory is None,  # no stock should have to cover them
        )

    @property
    def game(self) -> Game:
        return self.catalogue.game

    def producing(self, production: RatioProblem) -> "FactorySpec":
        """For another production, whose ratios are solved here."""
        if production == self.production:
            return self
        return replace(self, production=production, ratios=solve(self.game, production))

    def as_part(self) -> "FactorySpec":
        """For a part of something larger: no site round it, no markers, and one item to each input belt."""
        return replace(self, site=None, markers=False, one_item_inputs=True)
