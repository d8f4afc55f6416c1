"""The kinds of thing in a data pack. Offsets are from an entity's centre when it faces north; power is in watts."""

from typing import Literal

from pydantic import Field

from layoutkit.model.value import Value

Offset = tuple[float, float]


class Effect(Value):
    speed: float = 0
    productivity: float = 0
    consumption: float = 0
    pollution: float = 0
    quality: float = 0


class SurfaceCondition(Value):
    property: str
    min: float | None = None
    max: float | None = None


class Amount(Value):
    """An ingredient or a product."""

    item: str
    amount: float  # the mean, where the game gives a range
    probability: float = 1
    catalyst: float = 0  # the part of a product that productivity ignores
    box: int | None = None  # the only fluid box that it uses, counted from 0 among the inputs or the outputs
    cargo: bool = False  # an ingredient that goes up with each rocket, so productivity does not spare it
    freshness: float | None = None  # of a product that starts the same whatever it was made of


class Item(Value):
    """An item or a fluid."""

    name: str
    fluid: bool = False
    stack_size: int = 1
    fuel_joules: float = 0
    fuel_category: str | None = None
    burnt_result: str | None = None
    places: str | None = None  # the entity that it builds
    spoils: bool = False
    spoil_ticks: int = 0
    spoils_into: str | None = None  # an egg hatches, and leaves nothing
    stays: bool = False  # never rides a belt, and counts where it is made: a rocket part, a rocket, or research
    launch_products: tuple[Amount, ...] = ()  # what the landing pad gets for one, where a silo launches it by itself
    shown_as: tuple[str, ...] = ()  # for one that the game does not have, such as research: the icons that stand for it

    @property
    def spoil_minutes(self) -> float:
        return self.spoil_ticks / 3600

    @property
    def hatches(self) -> bool:
        """Whether it spoils into something other than an item."""
        return self.spoils and self.spoils_into is None


class Quality(Value):
    name: str
    level: int
    beacon_power: float = 1  # multiplies a beacon's draw


class Module(Value):
    name: str
    category: str
    effect: Effect


class Recipe(Value):
    name: str
    categories: tuple[str, ...]
    seconds: float
    ingredients: tuple[Amount, ...]
    products: tuple[Amount, ...]
    allow_productivity: bool = False
    allow_quality: bool = True
    max_productivity: float = 3
    productivity_per_level: float = 0  # what one level of this recipe's productivity research adds
    hidden: bool = False
    surface_conditions: tuple[SurfaceCondition, ...] = ()
    set_as: str | None = None  # for a launch: the recipe that the silo is set to in the game


class Resource(Value):
    name: str
    category: str
    seconds: float
    products: tuple[Amount, ...]
    fluid: Amount | None = None  # what one mining cycle uses up


class Planet(Value):
    name: str
    properties: dict[str, float]
    resources: tuple[str, ...]  # the items and fluids that are mined, pumped or harvested there
    freezes: bool = False

    @property
    def day_ticks(self) -> int:
        return round(self.properties.get("day-night-cycle", 0))

    @property
    def sunlight(self) -> float:
        """The share of its rating that a solar panel gives at noon."""
        return self.properties.get("solar-power", 100) / 100


class Connection(Value):
    """Where a fluid box opens: a tile inside the entity, and the side of it, in quarter turns from north."""

    offset: Offset
    direction: int
    flow: Literal["input", "output", "input-output"] = "input-output"
    offsets: tuple[Offset, ...] = ()  # one per facing, where they are not plain turns of `offset`
    categories: tuple[str, ...] = ("default",)  # two connections join only if they share one


class FluidBox(Value):
    role: Literal["input", "output", "none"]
    volume: float
    connections: tuple[Connection, ...]
    filter: str | None = None


class Energy(Value):
    source: Literal["electric", "burner", "other", "none"] = "none"
    watts: float = 0  # while working
    drain: float = 0
    fuel_categories: tuple[str, ...] = ()
    effectivity: float = 1


class Heat(Value):
    """The heat side of a reactor, a heat pipe, or a machine that runs on heat."""

    connections: tuple[Connection, ...]
    watts: float = 0  # what a reactor gives off, without neighbours
    neighbour_bonus: float = 0
    joules_per_degree: float = 1e6
    max_temperature: float = 1000
    working_temperature: float = 0  # below which a machine takes no heat
    gradient: float = 1  # the degrees between two neighbours below which no heat flows
    radius: float = 0  # past its edge, within which it keeps things from freezing


class Prototype(Value):
    """Any entity. `type` is the game's own, such as `assembling-machine`."""

    name: str
    type: str
    width: int = 1
    height: int = 1
    energy: Energy = Field(default_factory=Energy)
    fluid_boxes: tuple[FluidBox, ...] = ()
    module_slots: int = 0
    allowed_effects: tuple[str, ...] = ()
    surface_conditions: tuple[SurfaceCondition, ...] = ()
    circuit_reach: float = 0
    heat: Heat | None = None
    heating_watts: float = 0  # what keeps it from freezing, where things do; 0 if it never freezes
    build_grid: int = 1  # it stands only at every so many tiles of the map


class Other(Prototype):
    """An entity of no kind below."""

    slots: int = 0  # of a platform hub, a landing pad or a collector
    per_tick: float = 0  # the fluid that a fusion reactor or generator turns over at full power
    max_watts: float = 0  # what a fusion generator or a solar panel gives
    stored_joules: float = 0  # of a full accumulator
    flow_watts: float = 0  # the most that an accumulator takes or gives
    fuel_categories: tuple[str, ...] = ()  # of a burner beside its energy source, as in a fusion reactor
    logistic_radius: float = 0  # half the side of the square that a roboport serves


class Machine(Prototype):
    """An assembler, furnace or rocket silo."""

    speed: float
    categories: tuple[str, ...]
    base_effect: Effect = Field(default_factory=Effect)
    uses_beacons: bool = True
    fixed_recipe: str | None = None
    parts_per_rocket: int = 0
    launch_seconds: float = 0  # the least time between two launches; the next rocket is built meanwhile
    launch_joules: float = 0  # what a launch takes on top of the working power
    launches_to_platforms: bool = False  # so it launches when a platform asks, and cargo gives no launch products
    drop: Offset | None = None  # where it puts its products by itself, as a recycler does


class Belt(Prototype):
    """A belt, an underground belt or a splitter."""

    speed: float  # tiles a tick
    underground: str | None = None  # a belt's tunnel of the same tier
    max_distance: int = 0  # of a tunnel's ends, centre to centre

    @property
    def lane_per_minute(self) -> float:
        return self.speed * 4 * 3600


class Inserter(Prototype):
    pickup: Offset
    drop: Offset
    rotation_speed: float
    extension_speed: float
    joules_per_rotation: float
    joules_per_movement: float
    bulk: bool = False
    hand_bonus: int = 0
    waits_for_full_hand: bool = False
    filter_count: int = 0


class Pipe(Prototype):
    """A pipe, a pipe-to-ground or a storage tank."""

    max_distance: int = 0


class Pump(Prototype):
    """A pump or an offshore pump."""

    per_tick: float


class Pole(Prototype):
    supply_distance: float  # half the side of its supply square
    wire_reach: float


class Beacon(Prototype):
    supply_distance: float  # past its edge
    effectivity: float
    profile: tuple[float, ...]  # the share that each of n beacons passes on, for n = 1, 2, ...
    effectivity_per_level: float = 0  # of quality


class Drill(Prototype):
    speed: float
    radius: float
    drop: Offset
    categories: tuple[str, ...]


class Boiler(Prototype):
    temperature: float
    input_per_tick: float  # at full power
    output_per_tick: float


class Generator(Prototype):
    per_tick: float
    max_watts: float


class Chest(Prototype):
    slots: int
    logistic_mode: str | None = None  # passive-provider, active-provider, storage, buffer or requester


class Lab(Prototype):
    speed: float
    inputs: tuple[str, ...]
    pack_drain: float = 1  # the share of a science pack that one unit of research uses up
