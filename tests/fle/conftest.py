from importlib.util import find_spec

import pytest

from layoutkit import Direction, Entity, Factory, Layout, load_game, write_blueprint


@pytest.fixture(scope="session")
def server():
    if find_spec("fle") is None:
        pytest.skip("the fle extra is not installed")
    from layoutkit_fle import stand_in

    with stand_in() as game:
        yield game


@pytest.fixture
def lab(server):
    """The stand-in at the start of a lab task."""
    from fle.eval.tasks.task_factory import TaskFactory

    from layoutkit_fle import ServerConditions, install

    server.impose(ServerConditions())
    TaskFactory.create_task("iron_plate_throughput").setup(server.instance)
    server.instance.reset(reset_position=True)
    install(server.instance, clock=server.clock)
    return server


@pytest.fixture
def tools(lab):
    """What an agent's program sees."""
    return lab.instance.namespace


@pytest.fixture
def lua(lab):
    """Evaluates a Lua expression in the game, where `at(name, x, y)` finds an entity."""
    prelude = "local function at(name, x, y) return game.surfaces[1].find_entity(name, {x, y}) end"
    return lambda expression: lab.instance.rcon_client.send_command(f"/sc {prelude} rcon.print({expression})")


@pytest.fixture
def factory_of():
    """A factory from rows of a name, a north-west tile, a direction and other fields."""
    game = load_game()

    def entity(name, x, y, facing="north", fields=None):
        kind, direction = game.entities[name], Direction[facing.upper()]
        size = (kind.height, kind.width) if direction % 2 else (kind.width, kind.height)
        return Entity(name, x, y, *size, direction, **(fields or {}))

    def factory(*rows, wires=(), **fields):
        layout = Layout(tuple(entity(*row) for row in rows), wires)
        return Factory(blueprint=write_blueprint(layout, game), **fields)

    return factory
