"""The factorio-mcp server, as the builder needs it. Its results are plain text, which is read only here."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import anyio
from mcp import Client
from mcp.types import TextContent

from layoutkit import Entity, Game, NoSolutionError, Rect, Tile
from layoutkit_mcp.exports import on_the_map, read_export
from layoutkit_mcp.scan import read_scan
from layoutkit_mcp.steps import BuildStep

_WAIT_SECONDS = 600  # the longest that the server allows
_SCAN_SIDE = 241  # likewise
_EXPORT_SIDE = 200
_INSPECTED_AT_ONCE, _DESCRIBED_AT_ONCE = 16, 10
_UNLOCKED = re.compile(r"^([\w-]+): .*\brecipe [^;\n]*, unlocked(?:;|$)", re.MULTILINE)
_NEWS = re.compile(r"\n\n(?:Events since|New chat|ALERTS)")  # what the server appends to any result
_NOTICE = re.compile(r"\[factorio-mcp\] [^\n]*?still matters\.\s*")  # and what it puts before one after a rollback
_COUNT = re.compile(r"([\w@-]+) x(\d+)")
_OBJECTION = re.compile(r"^\s*step (\d+)(?: \S+ at \([^)]*\))?: (.*)", re.MULTILINE)


@dataclass(frozen=True, slots=True)
class Reply:
    text: str
    failed: bool


@dataclass(frozen=True, slots=True)
class Rehearsal:
    objections: dict[int, str]  # by place in the batch
    lacking: Counter[str]  # for this batch alone


class Remote:
    def __init__(self, client: Client, tools: Iterable[str], report: Callable[[str], None]) -> None:
        self._client, self._report = client, report
        self.tools = frozenset(tools)

    async def survey(self, tiles: Iterable[Tile]) -> dict[Tile, str]:
        """For these tiles and others near them: the name of the building there, or else the scan's symbol."""
        seen: dict[Tile, str] = {}
        for xs, ys in _squares(tiles, _SCAN_SIDE):
            radius = max((max(xs) - min(xs) + 1) // 2, (max(ys) - min(ys) + 1) // 2, 5)
            seen |= read_scan(await self.scan((min(xs) + radius, min(ys) + radius), radius)).looks()
        return seen

    async def scan(self, centre: Tile | None, radius: int) -> str:
        return await self._read("scan_area", **dict(zip("xy", centre or (), strict=False)), radius=radius, scale=1)

    async def export_text(self, area: Rect) -> str:
        return await self._read("export_blueprint", **_corners(*area))

    async def inspect(self, tiles: Sequence[Tile]) -> list[str]:
        points = [{"x": x + 0.5, "y": y + 0.5} for x, y in tiles]
        starts = range(0, len(points), _INSPECTED_AT_ONCE)
        return [await self._read("inspect_entity", targets=points[n : n + _INSPECTED_AT_ONCE]) for n in starts]

    async def unlocked(self, recipes: Sequence[str]) -> tuple[str, ...]:
        starts = range(0, len(recipes), _DESCRIBED_AT_ONCE)
        texts = [await self._read("describe_prototype", names=recipes[n : n + _DESCRIBED_AT_ONCE]) for n in starts]
        return tuple(name for name in _UNLOCKED.findall("\n".join(texts)) if name in recipes)

    async def export(self, tiles: Iterable[Tile], seen: Mapping[Tile, str], game: Game) -> list[Entity] | None:
        """What stands on and among these tiles, with its settings. None if the server cannot tell."""
        if "export_blueprint" not in self.tools:
            return None
        entities: list[Entity] = []
        for xs, ys in _squares(tiles, _EXPORT_SIDE):
            x1, y1, x2, y2 = min(xs), min(ys), max(xs), max(ys)
            reply = await self._call("export_blueprint", **_corners(x1, y1, x2, y2))
            within = {(x, y): look for (x, y), look in seen.items() if x1 <= x <= x2 and y1 <= y <= y2}
            if reply.failed or not (layout := on_the_map(read_export(reply.text, game), within, game)):
                return None
            entities += layout.entities
        return entities

    async def inventory(self) -> Counter[str] | None:
        if "check_inventory" not in self.tools or (reply := await self._call("check_inventory")).failed:
            return None
        return _counts(reply.text.partition(" Equipped:")[0])

    async def rehearse(self, steps: Sequence[BuildStep]) -> Rehearsal:
        reply = await self._call("build_plan", steps=_json(steps), dry_run=True)
        findings = re.split(r"^(?:Inserters|Layout warnings):", reply.text, flags=re.MULTILINE)[0]
        objections = {int(number) - 1: why for number, why in _OBJECTION.findall(findings)}
        if reply.failed and not objections:
            raise NoSolutionError(f"The server refused the dry run: {reply.text}")
        lacking = re.search(r"^Missing from .*", findings, re.MULTILINE)
        return Rehearsal(objections, _counts(lacking[0] if lacking else ""))

    async def place(self, steps: Sequence[BuildStep], *, craft: bool) -> Reply:
        reply = await self.job("build_plan", steps=_json(steps), stop_on_error=True, auto_craft=craft)
        placed = re.search(r"placed (\d+)/(\d+)", reply.text)
        return Reply(reply.text, reply.failed or not placed or placed[1] != placed[2])

    async def job(self, tool: str, **arguments: Any) -> Reply:
        """Runs a job to its end, however long the walk."""
        reply, pause = await self._call(tool, **arguments, wait_s=_WAIT_SECONDS), 0.0
        while not reply.failed and (running := re.match(r"Job #(\d+) \S+ (?:is still|queued)", reply.text)):
            await anyio.sleep(pause)
            reply, pause = await self._call("job_wait", job_id=int(running[1])), 0.1
        return reply

    async def _read(self, tool: str, **arguments: Any) -> str:
        reply = await self._call(tool, **arguments)
        if reply.failed:
            raise NoSolutionError(f"The game could not be read with {tool}: {reply.text}")
        return reply.text

    async def _call(self, tool: str, **arguments: Any) -> Reply:
        result = await self._client.call_tool(tool, arguments, read_timeout_seconds=_WAIT_SECONDS + 60)
        text = "\n".join(block.text for block in result.content if isinstance(block, TextContent))
        text = _NEWS.split(text)[0].removeprefix(f"Error executing tool {tool}: ")
        if notice := _NOTICE.match(text):
            self._report("The game was rolled back to an earlier save, so some of what was built may be gone")
            text = text[notice.end() :]
        return Reply(text, result.is_error)


def _corners(left: int, top: int, right: int, bottom: int) -> dict[str, float]:
    return {"x1": left + 0.1, "y1": top + 0.1, "x2": right + 0.9, "y2": bottom + 0.9}


def _squares(tiles: Iterable[Tile], side: int) -> Iterator[tuple[tuple[int, ...], ...]]:
    """The xs and the ys of the tiles in each square."""
    wanted = list(tiles)
    left, top = min(x for x, _ in wanted), min(y for _, y in wanted)
    squares: dict[Tile, list[Tile]] = {}
    for x, y in wanted:
        squares.setdefault(((x - left) // side, (y - top) // side), []).append((x, y))
    return (tuple(zip(*square, strict=True)) for square in squares.values())


def _counts(text: str) -> Counter[str]:
    return Counter({item: int(count) for item, count in _COUNT.findall(text)})


def _json(steps: Sequence[BuildStep]) -> list[dict[str, Any]]:
    return [step.model_dump(exclude_none=True) for step in steps]
