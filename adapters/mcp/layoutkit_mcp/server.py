"""The protocol's side of the server: schemas, threads, progress, cancellation and errors."""

import base64
import json
import logging
import os
import time
from collections import deque
from collections.abc import Awaitable, Callable
from contextlib import suppress
from threading import Thread
from typing import Any

import anyio
from mcp import stdio_server, types
from mcp.server.context import ServerRequestContext
from mcp.server.lowlevel import Server

import layoutkit
from layoutkit import Control, InputError, LayoutkitError, TimedOutError
from layoutkit_mcp.answers import MAX_CHARACTERS, Answer, PictureAnswer
from layoutkit_mcp.schemas import input_schema, output_schema
from layoutkit_mcp.store import Store
from layoutkit_mcp.tools import TOOLS, Call, tool_named

_INSTRUCTIONS = (
    "Designs Factorio factories and proves their rate in a simulator. Rates are per minute; x grows east and y south. "
    "plan_factory and route answer with a summary and an id. With the id, get_build_steps gives steps for "
    "factorio-mcp's build_plan, get_blueprint the string to paste, and render a picture. "
    "Positions and directions may be written as factorio-mcp gives them."
)
_PATIENCE = 49.0  # seconds after which a call with no time_limit of its own is answered, whatever its state
_TICK, _HEARTBEAT = 0.25, 5.0  # seconds between looks at a call's progress, and between reports at the most

_log = logging.getLogger(__name__)


def serve() -> None:
    """Serves on standard input and output until the client leaves, and then ends the process."""
    anyio.run(_serve)
    os._exit(0)  # a thread may be deep in the compiler, which can neither be stopped nor survive a normal exit


async def _serve() -> None:
    server = make_server(Store())
    # From here on, the SDK sends anything else that is printed to standard error.
    async with stdio_server() as (reader, writer):
        Thread(target=_warm_up, daemon=True).start()
        await server.run(reader, writer, server.create_initialization_options())


def _warm_up() -> None:
    """A small factory and a small route load every kernel, and compile those that are not cached yet."""
    with suppress(LayoutkitError):
        layoutkit.plan_factory("plastic-bar", 30, inputs=["petroleum-gas"], effort="quick")
        layoutkit.route_nets({"grid": ["..."], "nets": [{"item": "coal", "from": [0, 0], "to": [2, 0]}]})


def make_server(store: Store) -> Server[Any]:
    async def list_tools(context: ServerRequestContext[Any], params: object) -> types.ListToolsResult:
        tools = [
            types.Tool(
                name=name,
                description=" ".join((tool.run.__doc__ or "").split()),
                input_schema=input_schema(tool.arguments, tool.arguments.listed),
                output_schema=output_schema(tool.answer),
                annotations=types.ToolAnnotations(read_only_hint=True, open_world_hint=False),
            )
            for name, tool in TOOLS.items()
        ]
        return types.ListToolsResult(tools=tools)

    async def call_tool(
        context: ServerRequestContext[Any], params: types.CallToolRequestParams
    ) -> types.CallToolResult:
        try:
            return _result(await _run(params.name, params.arguments or {}, store, context.session.report_progress))
        except LayoutkitError as error:
            return _error(str(error))
        except Exception as error:
            _log.exception("%s failed", params.name)
            return _error(
                f"{params.name} failed inside layoutkit ({error!r}). This is a bug; other arguments may work."
            )

    return Server("layoutkit", instructions=_INSTRUCTIONS, on_list_tools=list_tools, on_call_tool=call_tool)


async def _run(
    name: str, given: dict[str, Any], store: Store, send: Callable[[float, None, str], Awaitable[None]]
) -> Answer:
    """Runs a tool on a thread of its own. If the call is cancelled, so is the work."""
    tool = tool_named(name)
    given = _as_meant(given)
    arguments = layoutkit.validated(tool.arguments, given, name)
    news: deque[str] = deque(["Working"], maxlen=1)
    control = Control(report=news.append)
    outcome: Answer | Exception = TimedOutError(
        f"{name} had no answer after {_PATIENCE:g} s. On its first run layoutkit compiles for up to a minute, so call "
        'again. For a large job give a time_limit, and to plan_factory effort "quick".'
    )
    try:
        async with anyio.create_task_group() as group:
            group.start_soon(_relay, news, send)
            with anyio.move_on_after(None if given.get("time_limit") else _PATIENCE):
                try:
                    outcome = await anyio.to_thread.run_sync(
                        tool.run, arguments, Call(store, control), abandon_on_cancel=True
                    )
                except Exception as error:  # raised below, where the task group does not wrap it
                    outcome = error
            group.cancel_scope.cancel()
    finally:
        control.cancel.set()
    if isinstance(outcome, Exception):
        raise outcome
    return outcome


def _as_meant(given: dict[str, Any]) -> dict[str, Any]:
    """Some clients send null for what was left out, and lists and objects as JSON in a string."""
    meant = {name: value for name, value in given.items() if value is not None}
    for name, value in meant.items():
        if isinstance(value, str) and value.startswith(("[", "{")) and name != "blueprint":
            with suppress(ValueError, RecursionError):
                meant[name] = json.loads(value)
    options = meant.pop("options", {})
    if not isinstance(options, dict):
        raise InputError('`options` is an object of more arguments, such as {"seed": 2}. `describe` lists them.')
    if twice := options.keys() & meant.keys():
        raise InputError(f"{', '.join(sorted(twice))} is given both alone and in `options`. Give it once.")
    return meant | {name: value for name, value in options.items() if value is not None}


async def _relay(news: deque[str], send: Callable[[float, None, str], Awaitable[None]]) -> None:
    """Reports the seconds spent with the latest message, often enough that the client keeps waiting."""
    start = time.monotonic()
    sent_at, sent = start, ""
    while True:
        now, message = time.monotonic(), news[-1]
        if message != sent or now - sent_at >= _HEARTBEAT:
            await send(round(now - start, 2), None, message)
            sent_at, sent = now, message
        await anyio.sleep(_TICK)


def _result(answer: Answer) -> types.CallToolResult:
    answer = answer.shortened()
    content: list[types.ContentBlock] = [types.TextContent(text=answer.text())]
    if isinstance(answer, PictureAnswer):
        content.insert(0, types.ImageContent(data=base64.b64encode(answer.png).decode(), mime_type="image/png"))
    return types.CallToolResult(content=content, structured_content=answer.model_dump(mode="json", exclude_none=True))


def _error(message: str) -> types.CallToolResult:
    return types.CallToolResult(content=[types.TextContent(text=message[:MAX_CHARACTERS])], is_error=True)
