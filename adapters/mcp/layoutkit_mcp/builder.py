"""Builds a plan through factorio-mcp. The map is the only record of progress, so a second run resumes the first."""

from collections.abc import Callable, Mapping
from typing import Literal

from mcp import Client, MCPError
from pydantic import BaseModel

from layoutkit import Entity, Game, InputError, LayoutkitError, NoSolutionError, Tile
from layoutkit_mcp import scan as symbols
from layoutkit_mcp.remote import Remote
from layoutkit_mcp.steps import Work, batches

_HIDING = (symbols.SELF, symbols.PLAYER, symbols.UNNAMED)  # what lies beneath these cannot be seen
_IN_THE_WAY = {
    symbols.WATER: "water",
    symbols.UNEXPLORED: "unexplored ground",
    symbols.CLIFF: "a cliff",
    symbols.TREE: "a tree",
    symbols.ROCK: "a rock",
    symbols.ENEMY: "an enemy",
    **{arrow: f"a belt moving {direction.name.lower()}" for arrow, direction in symbols.ARROWS.items()},
}
_LISTED = 10

Status = Literal["built", "ready", "blocked", "failed"]


class BuildOutcome(BaseModel):
    """`ready` is a dry run with no objection; `blocked` means that this run built nothing."""

    status: Status
    total: int
    standing: int
    placed: int  # by this run
    problems: list[str]
    by_hand: list[str]

    def __str__(self) -> str:
        advice = {
            "built": "The factory is built.",
            "ready": "The dry run found nothing in the way.",
            "blocked": "Nothing was built. Clear what is listed or choose another origin, then run this again.",
            "failed": "The build stopped. Put right what is listed, then run the same command to resume.",
        }
        lines = [
            f"{self.standing} of {self.total} entities stand; {self.placed} were placed now. {advice[self.status]}"
        ]
        lines += [f"  {problem}" for problem in self.problems[:_LISTED]]
        lines += [f"  and {len(self.problems) - _LISTED} more"] * (len(self.problems) > _LISTED)
        return "\n".join(lines + [f"By hand: {chore}" for chore in self.by_hand])


async def build(
    work: Work, game: Game, server: Client, *, dry_run: bool, report: Callable[[str], None]
) -> BuildOutcome:
    """Connects `server`, and builds what is missing of `work`."""
    try:
        async with server as client:
            remote = Remote(client, (tool.name for tool in (await client.list_tools()).tools))
            if not remote.tools >= {"build_plan", "scan_area"}:
                raise InputError("That server has no build_plan and scan_area. Give factorio-mcp's command after --.")
            return await _RemoteBuilder(work, game, remote, report).run(dry_run)
    except* LayoutkitError as errors:
        raise _first(errors) from None
    except* OSError as errors:
        raise InputError(f"Cannot start the server: {_first(errors)}. Give its command after --.") from None
    except* MCPError as errors:
        raise NoSolutionError(
            f"The server stopped answering ({_first(errors)}). What was built stays: run the same command to resume."
        ) from None


def _first(error: BaseException) -> BaseException:
    return _first(error.exceptions[0]) if isinstance(error, BaseExceptionGroup) else error


class _RemoteBuilder:
    def __init__(self, work: Work, game: Game, remote: Remote, report: Callable[[str], None]) -> None:
        self._work, self._game, self._remote, self._report = work, game, remote, report
        self._by_hand = list(work.by_hand)
        self._seen: Mapping[Tile, str] = {}

    async def run(self, dry_run: bool) -> BuildOutcome:
        total = len(self._work.steps)
        todo = await self._missing()
        self._report(f"{total - len(todo)} of {total} entities already stand")
        problems = [problem for index in todo if (problem := self._obstacle(self._work.entities[index]))]
        problems = problems or await self._rehearse(todo)
        if problems or dry_run:
            return self._outcome("blocked" if problems else "ready", todo, todo, problems)
        problems = await self._finish_interrupted(todo) or await self._place(todo)
        left = await self._missing(trusting=not problems)
        problems = problems or [f"{_named(self._work.entities[index])} was placed but is gone" for index in left]
        return self._outcome("failed" if problems else "built", todo, left, problems)

    def _outcome(self, status: Status, before: list[int], after: list[int], problems: list[str]) -> BuildOutcome:
        total, placed = len(self._work.steps), len({*before} - {*after})
        return BuildOutcome(
            status=status,
            total=total,
            standing=total - len(after),
            placed=placed,
            problems=problems,
            by_hand=self._by_hand,
        )

    async def _missing(self, trusting: bool = False) -> list[int]:
        """The steps whose entities do not stand. `trusting` takes what the scan hides to be there."""
        entities = self._work.entities
        self._seen = await self._remote.survey(tile for entity in entities for tile in entity.tiles())
        missing: list[int] = []
        for index, entity in enumerate(entities):
            shown = {self._seen[tile] for tile in entity.tiles()}.difference(_HIDING)
            stands = shown == {self._look(entity)} if shown else trusting or await self._is_hidden_there(index)
            if not stands:
                missing.append(index)
        return missing

    def _look(self, entity: Entity) -> str:
        belt = self._game.belts.get(entity.name)
        return list(symbols.ARROWS)[entity.direction] if belt and belt.type == "transport-belt" else entity.name

    async def _is_hidden_there(self, index: int) -> bool:
        rehearsal = await self._remote.rehearse([self._work.steps[index]])
        return self._work.entities[index].name in rehearsal.objections.get(0, "")

    def _obstacle(self, entity: Entity) -> str | None:
        for tile in entity.tiles():
            if (shown := self._seen[tile]) not in (symbols.LAND, *_HIDING):
                return f"{_named(entity)}: {_IN_THE_WAY.get(shown, shown)} is in the way at {tile}"
        return None

    async def _rehearse(self, todo: list[int]) -> list[str]:
        steps = [self._work.steps[index] for index in todo]
        problems = []
        for batch in batches(steps):
            rehearsal = await self._remote.rehearse(steps[batch])
            if rehearsal.lacking:
                self._report(rehearsal.lacking)
            for place, why in rehearsal.objections.items():
                entity = self._work.entities[todo[batch][place]]
                if "recipe" in why or not self._touches_character(entity):  # who steps aside when the time comes
                    problems.append(f"{_named(entity)}: {why}")
        return problems

    def _touches_character(self, entity: Entity) -> bool:
        columns, rows = (
            range(entity.x - 1, entity.x + entity.width + 1),
            range(entity.y - 1, entity.y + entity.height + 1),
        )
        return any(self._seen.get((x, y)) == symbols.SELF for x in columns for y in rows)

    async def _finish_interrupted(self, todo: list[int]) -> list[str]:
        """A step can place its entity and then fail. Only the last one before a gap can be in that state."""
        missing = set(todo)
        for index in [gap - 1 for gap in (*todo, len(self._work.steps)) if gap and gap - 1 not in missing]:
            step, name = self._work.steps[index], _named(self._work.entities[index])
            if step.recipe and "set_recipe" not in self._remote.tools:
                self._by_hand.append(f"See that the {name} has the recipe {step.recipe}.")
            elif step.recipe:
                reply = await self._remote.job("set_recipe", x=step.x, y=step.y, recipe=step.recipe)
                if reply.failed:
                    return [f"{name}: {reply.text}"]
            if step.insert and not await self._top_up(index):
                items = ", ".join(f"{count} {item}" for item, count in step.insert.items())
                self._by_hand.append(f"See that the {name} got its {items}.")
        return []

    async def _top_up(self, index: int) -> bool:
        step = self._work.steps[index]
        if "insert_items" not in self._remote.tools:
            return False
        return not (await self._remote.job("insert_items", x=step.x, y=step.y, items=step.insert)).failed

    async def _place(self, todo: list[int]) -> list[str]:
        steps = [self._work.steps[index] for index in todo]
        for batch in batches(steps):
            self._report(f"Building {batch.start + 1} to {batch.stop} of {len(steps)}")
            reply = await self._remote.place(steps[batch])
            if reply.failed:
                return [reply.text]
        return []


def _named(entity: Entity) -> str:
    return f"{entity.name} at ({entity.x}, {entity.y})"
