"""`layoutkit-mcp extend`: reads the game, plans a factory for the base that is there, and builds it."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

import anyio
from mcp import Client

import layoutkit
from layoutkit import Control, InputError, Request, Tile
from layoutkit_mcp.builder import BuildOutcome, RemoteBuilder, connected
from layoutkit_mcp.live import live_fields
from layoutkit_mcp.steps import BUILDER_LIMITS, work_of


async def extend(
    asked: Request,
    server: Client,
    saved: Path,
    *,
    report: Callable[[str], None],
    centre: Tile | None = None,
    radius: int = 80,
    dry_run: bool = False,
    craft: bool = True,
) -> BuildOutcome:
    """What the request leaves out is read from the game. The plan is `saved` before building, so that it can resume."""
    game = layoutkit.load_game(asked.game)
    async with connected(server, report) as remote:
        live = await live_fields(remote, game, centre, radius, report) | dict.fromkeys(BUILDER_LIMITS, False)
        request = asked.changed(**{name: value for name, value in live.items() if name not in asked.model_fields_set})
        plan = await anyio.to_thread.run_sync(partial(layoutkit.plan_factory, request, control=Control(report=report)))
        work = work_of(plan, layoutkit.read_blueprint(plan.blueprint, game), game, (0, 0))
        try:
            saved.write_text(plan.model_dump_json(), encoding="utf-8")
        except OSError as error:
            raise InputError(f"Cannot write {saved}: {error.strerror}. Give another file with --out.") from None
        report(f"{plan}\nThe plan is in {saved}. If building stops, `layoutkit-mcp build` resumes from that file.")
        outcome = await RemoteBuilder(work, game, remote, report).run(dry_run, craft)
    feeds = [f"Feed {port.item} at ({port.x}, {port.y})." for port in plan.inputs if not port.joins]
    return outcome.model_copy(update={"by_hand": [*outcome.by_hand, *feeds], "plan": str(saved)})
