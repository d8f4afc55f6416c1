"""Builds a plan through factorio-mcp. The map is the only record of progress, so a second run resumes the first."""

from collections import Counter
from collections.abc import AsyncIterator, Callable, Mapping
from contextlib import asynccontextmanager
from typing import Literal

from mcp import Client, MCPError
from pydantic import BaseModel

from layoutkit import Entity, Game, InputError, LayoutkitError, NoSolutionError, Tile
from layoutkit_mcp import scan as symbols
from layoutkit_mcp.exports import look_of
from layoutkit_mcp.remote import Remote
from layoutkit_mcp.steps import MAX_STEPS, Work, batches, uses_fluid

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

Status = Literal["built", "ready", "short", "blocked", "failed"]


class BuildOutcome(BaseModel):
    """`ready` is a dry run with no objection; `short` and `blocked` mean that this run built nothing."""

    status: Status
    total: int
    standing: int
    placed: int  # by this run
    lacking: dict[str, int]  # what the character did not carry at the start
    problems: list[str]
    by_hand: list[str]
    plan: str | None = None  # the file of a plan that was made in this run

    def __str__(self) -> str:
        advice = {
            "built": "The factory is built.",
            "ready": "The dry run found nothing in the way.",
            "short": f"Nothing is in the way, but the character lacks {_listed(self.lacking)}. Craft or fetch that.",
            "blocked": "Nothing was built. Clear what is listed or choose another origin, then run this again.",
            "failed": "The build stopped. Put right what is listed, then run the same command to resume.",
        }
        if self.plan:
            advice["failed"] = f"The build stopped. Put right what is listed, then resume with `build {self.plan}`."
            advice["blocked"] = "Nothing was built. Clear what is listed, then run this again."
        lines = [
            f"{self.standing} of {self.total} entities stand; {self.placed} were placed now. {advice[self.status]}"
        ]
        lines += [f"  {problem}" for problem in self.problems[:_LISTED]]
        lines += [f"  and {len(self.problems) - _LISTED} more"] * (len(self.problems) > _LISTED)
        return "\n".join(lines + [f"By hand: {chore}" for chore in self.by_hand])


async def build(
    work: Work, game: Game, server: Client, *, dry_run: bool, report: Callable[[str], None], craft: bool = True
) -> BuildOutcome:
    """Connects `server`, and builds what is missing of `work`. With `craft`, it hand-crafts what it lacks."""
    async with connected(server, report) as remote:
        return await RemoteBuilder(work, game, remote, report).run(dry_run, craft)


@asynccontextmanager
async def connected(server: Client, report: Callable[[str], None]) -> AsyncIterator[Remote]:
    """Whatever goes wrong with the server becomes an error of ours."""
    try:
        async with server as client:
            remote = Remote(client, (tool.name for tool in (await client.list_tools()).tools), report)
            if not remote.tools >= {"build_plan", "scan_area"}:
                raise InputError("That server has no build_plan and scan_area. Give factorio-mcp's command after --.")
            yield remote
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


class RemoteBuilder:
    def __init__(self, work: Work, game: Game, remote: Remote, report: Callable[[str], None]) -> None:
        self._work, self._game, self._remote, self._report = work, game, remote, report
        self._by_hand = list(work.by_hand)
        self._seen: Mapping[Tile, str] = {}
        self._lacking = Counter[str]()

    async def run(self, dry_run: bool, craft: bool) -> BuildOutcome:
        total = len(self._work.steps)
        todo = await self._missing()
        self._report(f"{total - len(todo)} of {total} entities already stand")
        found = await self._read_back(todo)
        problems = [problem for index in todo if (problem := self._obstacle(index))]
        problems = problems or self._differences(found, mending=True) or await self._rehearse(todo)
        if problems or dry_run or (self._lacking and not craft):
            return self._outcome("blocked" if problems else "short" if self._lacking else "ready", todo, todo, problems)
        if self._lacking:
            self._report(f"The character lacks {_listed(self._lacking)}, and will craft what it can")
        unturned = [
            index
            for index in self._work.rotations.keys() - set(todo)
            if index not in found or found[index].direction != self._work.entities[index].direction
        ]
        problems = await self._finish_interrupted(todo) or await self._turn(unturned) or await self._place(todo, craft)
        left = await self._missing(trusting=not problems)
        problems = problems or [f"{_named(self._work.entities[index])} was placed but is gone" for index in left]
        if not problems and not (found := await self._read_back(left)):
            self._by_hand.append("Look over the recipes and directions, which the server could not read back.")
        problems = problems or self._differences(found, mending=False)
        return self._outcome("failed" if problems else "built", todo, left, problems)

    async def _read_back(self, missing: list[int]) -> dict[int, Entity]:
        """What really stands for each step that seems done. A scan shows neither recipes nor most directions."""
        done = {index: self._work.entities[index] for index in set(range(len(self._work.steps))) - set(missing)}
        tiles = [tile for entity in done.values() for tile in entity.tiles()]
        exported = await self._remote.export(tiles, self._seen, self._game) if done else None
        standing = {(entity.name, entity.x, entity.y): entity for entity in exported or ()}
        return {index: standing[e.name, e.x, e.y] for index, e in done.items() if (e.name, e.x, e.y) in standing}

    def _differences(self, found: Mapping[int, Entity], *, mending: bool) -> list[str]:
        """While `mending`, without those that an interrupted run leaves behind and this one puts right."""
        problems = []
        for index, entity in sorted(found.items()):
            wanted, recipe = self._work.entities[index], self._work.steps[index].recipe
            turns = (entity.direction - wanted.direction) % _facings(wanted, self._game)
            if recipe and entity.recipe != recipe and not (mending and entity.recipe is None):
                problems.append(f"{_named(wanted)} has the recipe {entity.recipe or 'none'}, not {recipe}")
            elif entity.tunnel != wanted.tunnel:
                problems.append(f"{_named(wanted)} is an {entity.tunnel}, not an {wanted.tunnel}")
            elif turns and not (mending and index in self._work.rotations):
                ways = entity.direction.name.lower(), wanted.direction.name.lower()
                problems.append(f"{_named(wanted)} faces {ways[0]}, not {ways[1]}")
        return problems

    def _outcome(self, status: Status, before: list[int], after: list[int], problems: list[str]) -> BuildOutcome:
        total, placed = len(self._work.steps), len({*before} - {*after})
        return BuildOutcome(
            status=status,
            total=total,
            standing=total - len(after),
            placed=placed,
            lacking=dict(self._lacking),
            problems=problems,
            by_hand=self._by_hand,
        )

    async def _missing(self, trusting: bool = False) -> list[int]:
        """The steps whose entities do not stand. `trusting` takes what the scan hides to be there."""
        entities = self._work.entities
        self._seen = await self._remote.survey(tile for entity in entities for tile in entity.tiles())
        missing: list[int] = []
        for index, entity in enumerate(entities):
            shown = {self._seen[tile] for tile in entity.tiles()}.difference(symbols.HIDING)
            look = look_of(entity, self._game)
            stands = shown == {look} if shown else trusting or await self._is_hidden_there(index)
            if not stands:
                missing.append(index)
        return missing

    async def _is_hidden_there(self, index: int) -> bool:
        rehearsal = await self._remote.rehearse([self._work.steps[index]])
        return self._work.entities[index].name in rehearsal.objections.get(0, "")

    def _obstacle(self, index: int) -> str | None:
        entity, old = self._work.entities[index], self._work.removals.get(index)
        if old and "deconstruct" not in self._remote.tools:
            return f"{_named(entity)}: the server has no deconstruct, to take up the {_named(old)}"
        for tile in entity.tiles():
            replaced = look_of(old, self._game) if old and tile in old.tiles() else None
            if (shown := self._seen[tile]) not in (symbols.LAND, *symbols.HIDING, replaced):
                return f"{_named(entity)}: {_IN_THE_WAY.get(shown, shown)} is in the way at {tile}"
        return None

    async def _rehearse(self, todo: list[int]) -> list[str]:
        problems = []
        for start in range(0, len(todo), MAX_STEPS):
            batch = todo[start : start + MAX_STEPS]
            rehearsal = await self._remote.rehearse([self._work.steps[index] for index in batch])
            self._lacking += rehearsal.lacking
            for place, why in rehearsal.objections.items():
                entity = self._work.entities[batch[place]]
                is_character = "recipe" not in why and ("blocked by" not in why or "blocked by character" in why)
                is_replaced = (old := self._work.removals.get(batch[place])) and f"blocked by {old.name}" in why
                # The character steps aside when the time comes.
                if not (is_replaced or (is_character and self._touches_character(entity))):
                    problems.append(f"{_named(entity)}: {why}")
        # A dry run counts the whole inventory anew for each batch.
        if (carried := await self._remote.inventory()) is not None:
            needed = Counter(self._work.steps[index].item for index in todo)
            self._lacking = sum((Counter(self._work.steps[i].insert or {}) for i in todo), needed) - carried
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
                self._by_hand.append(f"See that the {name} got its {_listed(step.insert)}.")
        return []

    async def _top_up(self, index: int) -> bool:
        step = self._work.steps[index]
        if "insert_items" not in self._remote.tools:
            return False
        return not (await self._remote.job("insert_items", x=step.x, y=step.y, items=step.insert)).failed

    async def _place(self, todo: list[int], craft: bool) -> list[str]:
        done = 0
        for batch in batches(self._work, todo):
            self._report(f"Building {done + 1} to {done + len(batch)} of {len(todo)}")
            done += len(batch)
            if (stand := self._work.stands[self._work.stops[batch[0]]]) and "walk_to" in self._remote.tools:
                await self._remote.job("walk_to", **stand.model_dump())  # if that fails, the steps may still be reached
            if problems := await self._take_up(batch):
                return problems
            reply = await self._remote.place([self._work.steps[index] for index in batch], craft=craft)
            if problems := [reply.text] if reply.failed else await self._turn(batch):
                return problems
        return []

    async def _take_up(self, batch: list[int]) -> list[str]:
        """The server takes the nearest building, so it is asked only for a belt that is sure to stand."""
        for index in filter(self._work.removals.__contains__, batch):
            old, step = self._work.removals[index], self._work.steps[index]
            shown = (await self._remote.survey(old.tiles()))[old.x, old.y]
            hidden = (await self._remote.rehearse([step])).objections.get(0, "") if shown in symbols.HIDING else ""
            if shown == look_of(old, self._game) or f"blocked by {old.name}" in hidden:
                reply = await self._remote.job("deconstruct", x=old.centre[0], y=old.centre[1])
                if reply.failed:
                    return [f"{_named(old)} could not be taken up: {reply.text}"]
        return []

    async def _turn(self, placed: list[int]) -> list[str]:
        for index in filter(self._work.rotations.__contains__, placed):
            reply = await self._remote.job("rotate_entity", **self._work.rotations[index].model_dump())
            if reply.failed:
                return [f"{_named(self._work.entities[index])} could not be turned: {reply.text}"]
        return []


def _facings(entity: Entity, game: Game) -> int:
    """How many ways to face make a difference to this entity."""
    kind = game.entities.get(entity.name)
    if kind is None or kind.type == "pipe" or (entity.name in game.machines and not uses_fluid(entity, game)):
        return 1
    if kind.type in ("generator", "storage-tank"):
        return 2
    return 4 if kind.fluid_boxes or any(entity.name in t for t in (game.belts, game.inserters, game.drills)) else 1


def _named(entity: Entity) -> str:
    return f"{entity.name} at ({entity.x}, {entity.y})"


def _listed(counts: Mapping[str, int]) -> str:
    return ", ".join(f"{count} {item}" for item, count in counts.items())
