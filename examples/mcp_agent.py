"""The calls that an agent makes to layoutkit's MCP server, from a name to steps that it can build.

    python examples/mcp_agent.py

Needs the `mcp` extra. No model and no game are involved: this script makes the choices that a model would.
"""

import os
import sys

import anyio
from mcp import Client, StdioServerParameters

SERVER = StdioServerParameters(command=sys.executable, args=["-m", "layoutkit_mcp"], env=dict(os.environ))


async def show_progress(seconds, total, message):
    print(f"  {seconds:4.0f} s  {message}", file=sys.stderr)


async def main():
    async with Client(SERVER) as client:

        async def call(tool, **arguments):
            result = await client.call_tool(tool, arguments, progress_callback=show_progress)
            if result.is_error:
                sys.exit(result.content[0].text)
            return result.structured_content

        item = (await call("look_up", name="red science"))["name"]
        # The long limit leaves room for the compiling that a first run does.
        plates = ["iron-plate", "copper-plate"]
        plan = await call("plan_factory", target=item, rate=30, inputs=plates, effort="quick", time_limit=300)
        print(f"{plan['id']}: {plan['width']} x {plan['height']} tiles, simulated {plan['simulated_per_minute']}")

        # Each page has a place for factorio-mcp's walk_to, and the `steps` of one call to its build_plan.
        pages = [await call("get_build_steps", id=plan["id"], origin=[20, 0])]
        for page in range(2, pages[0]["pages"] + 1):
            pages.append(await call("get_build_steps", id=plan["id"], origin=[20, 0], page=page))
        print(f"{sum(len(page['steps']) for page in pages)} steps to build, such as {pages[0]['steps'][0]}")

        # Bring each input from a bus at x = 0 to its port.
        nets = [
            {"item": port["item"], "from": [0, 4 * row, "east"], "to": plan["id"]}
            for row, port in enumerate(plan["inputs"])
        ]
        plans = {plan["id"]: [20, 0]}
        route = await call("route", area=[0, -5, 60, 40], plans=plans, nets=nets, method="astar", time_limit=300)
        print(f"{route['id']}: the feeding belts need {route['bill']}")


anyio.run(main)
