"""The factorio-mcp server, as the builder needs it. Its results are plain text, which is read only here."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any

import anyio
from mcp import Client
from mcp.types import TextContent

from layoutkit import NoSolutionError, Tile
from layoutkit_mcp.scan import read_scan
from layoutkit_mcp.steps import BuildStep

_WAIT_SECONDS = 600  # the longest that the server allows
_SCAN_SIDE = 241  # likewise
_NEWS = re.compile(r"\n\n(?:Events since|New chat)")  # what the server appends to any result
_OBJECTION = re.compile(r"^\s*step (\d+)(?: \S+ at \([^)]*\))?: (.*)", re.MULTILINE)


@dataclass(frozen=True, slots=True)
class Reply:
    text: str
    failed: bool


@dataclass(frozen=True, slots=True)
class Rehearsal:
    objections: dict[int, str]  # by place in the batch
    lacking: str  # the server's line on items that the character does not carry


class Remote:
    def __init__(self, client: Client, tools: Iterable[str]) -> None:
        self._client = client
        self.tools = frozenset(tools)

    async def survey(self, tiles: Iterable[Tile]) -> dict[Tile, str]:
        """For these tiles and others near them: the name of the building there, or else the scan's symbol."""
        wanted = list(tiles)
        left, top = min(x for x, _ in wanted), min(y for _, y in wanted)
        squares: dict[Tile, list[Tile]] = {}
        for x, y in wanted:
            squares.setdefault(((x - left) // _SCAN_SIDE, (y - top) // _SCAN_SIDE), []).append((x, y))
        seen: dict[Tile, str] = {}
        for square in squares.values():
            xs, ys = zip(*square, strict=True)
            radius = max((max(xs) - min(xs) + 1) // 2, (max(ys) - min(ys) + 1) // 2, 5)
            reply = await self._call("scan_area", x=min(xs) + radius, y=min(ys) + radius, radius=radius, scale=1)
            if reply.failed:
                raise NoSolutionError(f"The game could not be scanned: {reply.text}")
            scan = read_scan(reply.text)
            seen |= {t: "." if scan.resource(symbol) else scan.building(symbol) or symbol for t, symbol in scan.cells()}
        return seen

    async def rehearse(self, steps: Sequence[BuildStep]) -> Rehearsal:
        reply = await self._call("build_plan", steps=_json(steps), dry_run=True)
        findings = re.split(r"^(?:Inserters|Layout warnings):", reply.text, flags=re.MULTILINE)[0]
        objections = {int(number) - 1: why for number, why in _OBJECTION.findall(findings)}
        if reply.failed and not objections:
            raise NoSolutionError(f"The server refused the dry run: {reply.text}")
        lacking = re.search(r"^Missing from .*", findings, re.MULTILINE)
        return Rehearsal(objections, lacking[0] if lacking else "")

    async def place(self, steps: Sequence[BuildStep]) -> Reply:
        reply = await self.job("build_plan", steps=_json(steps), stop_on_error=True)
        placed = re.search(r"placed (\d+)/(\d+)", reply.text)
        return Reply(reply.text, reply.failed or not placed or placed[1] != placed[2])

    async def job(self, tool: str, **arguments: Any) -> Reply:
        """Runs a job to its end, however long the walk."""
        reply = await self._call(tool, **arguments, wait_s=_WAIT_SECONDS)
        while not reply.failed and (running := re.match(r"Job #(\d+) \S+ (?:is still|queued)", reply.text)):
            await anyio.sleep(0.1)
            reply = await self._call("job_wait", job_id=int(running[1]))
        return reply

    async def _call(self, tool: str, **arguments: Any) -> Reply:
        result = await self._client.call_tool(tool, arguments, read_timeout_seconds=_WAIT_SECONDS + 60)
        text = "\n".join(block.text for block in result.content if isinstance(block, TextContent))
        return Reply(_NEWS.split(text)[0].removeprefix(f"Error executing tool {tool}: "), result.is_error)


def _json(steps: Sequence[BuildStep]) -> list[dict[str, Any]]:
    return [step.model_dump(exclude_none=True) for step in steps]
