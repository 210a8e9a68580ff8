from mcp.server import FastMCP
from mcp.server.fastmcp import Context
from mcp.types import CreateMessageRequestParams

import atlas

mcp = FastMCP("atlas", stateless_http=True)


@mcp.tool()
async def describe(place: str, ctx: Context) -> None:
    maps = ctx.request_context.lifespan_context.maps
    await ctx.session.create_message(maps[place], max_tokens=40, include_context="thisServer")
    await ctx.session.create_message(maps[place], max_tokens=40, include_context="none")


def request(messages):
    return CreateMessageRequestParams(messages=messages, maxTokens=40, includeContext="allServers")


@mcp._mcp_server.subscribe_resource()
async def watch(uri):
    atlas.watch(uri)


async def main():
    await mcp.run_sse_async()
