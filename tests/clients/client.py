"""Lists a server's tools and calls some with the official Python client.

python client.py SERVER '[["tool", {"argument": 1}], ...]'
"""

import asyncio
import json
import os
import sys

from mcp import Client, StdioServerParameters


async def main(command: str, calls: str) -> None:
    server = StdioServerParameters(command=command, env=dict(os.environ))
    async with Client(server) as client:
        tools = [tool.name for tool in (await client.list_tools()).tools]
        results = []
        for name, arguments in json.loads(calls):
            result = await client.call_tool(name, arguments)
            results.append({"failed": result.is_error, "body": result.structured_content})
    print(json.dumps({"tools": tools, "results": results}))


asyncio.run(main(*sys.argv[1:]))
