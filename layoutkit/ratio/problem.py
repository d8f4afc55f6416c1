"""What the ratios depend on."""

from collections.abc import Mapping
from dataclasses import dataclass, fields

from layoutkit.game.pack import Game
from layoutkit.game.quality import qualified
from layoutkit.game.unlocks import locked_recipes, unavailable
from layoutkit.model.request import BeaconChoice, RecipeChoice, Request
from layoutkit.ratio.qualities import at_its_quality
from layoutkit.ratio.tiers import named_machines


@dataclass(frozen=True, slots=True)
class RatioProblem:
    """The fields are those of a resolved `Request`. A stage that needs other ratios, as for one part, replaces some."""

    targets: Mapping[str, float]
    planet: str | None
    inputs: tuple[str, ...]
    supply: Mapping[str, float | str]
    surplus: tuple[str, ...] | None
    only_recipes: tuple[str, ...] | None
    tier: str
    machines: tuple[str, ...]
    named_machines: tuple[str, ...]  # those of `machines` that the user chose
    recipes: Mapping[str, RecipeChoice]
    modules: tuple[str, ...] | str
    beacons: BeaconChoice | None
    recipe_productivity: Mapping[str, float]
    fuel: str | None
    belt: str
    circuits: bool
    generator: str
    heating: str
    quality: str  # of the machines that are not named
    max_quality: str
    belt_stack: int
    locked: frozenset[str] = frozenset()  # the recipes that are not researched
    unavailable: frozenset[str] = frozenset()  # the buildings that are neither researched nor in stock
    imports: tuple[str, ...] = ()  # that are shipped in though they would not be by default
    one_loop: bool = False  # only the targets are upcycled, each by recyclers that take it at any quality

    @classmethod
    def of(cls, game: Game, request: Request) -> "RatioProblem":
        named = tuple(qualified(name, request.quality) for name in named_machines(game, request))
        request = at_its_quality(request)
        shared = {field.name: getattr(request, field.name) for field in fields(cls) if hasattr(request, field.name)}
        shared["targets"] = request.rates
        return cls(
            named_machines=named,
            locked=locked_recipes(game, request.unlocked),
            unavailable=unavailable(game, request.unlocked, request.inventory),
            **shared,
        )
