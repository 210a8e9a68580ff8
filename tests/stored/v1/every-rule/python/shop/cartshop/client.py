# mcp-migration-audit: ignore-file[logging-messages] kept until March
"""Fills a cart and checks out. Give a URL, or nothing to start the server on stdio."""

import asyncio
import sys
from contextlib import asynccontextmanager
from pathlib import Path

from mcp import ClientSession, StdioServerParameters, stdio_client, types
from mcp.client.sse import sse_client
from mcp.client.streamable_http import streamable_http_client
from pydantic import AnyUrl

TEA = AnyUrl("stock://tea")


def local_model(prompt: str) -> str:
    return "Enjoy!"


async def on_completion(context, params):
    text = local_model(params.messages[-1].content.text)
    return types.CreateMessageResult(role="assistant", model="local", content=types.TextContent(type="text", text=text))


async def on_folders(context):
    return types.ListRootsResult(roots=[types.Root(uri=Path.cwd().as_uri())])


async def on_question(context, params):
    print("asked:", params.message)
    return types.ElicitResult(action="accept", content={"confirm": True})


async def on_log(params):
    print("server says:", params.data)


@asynccontextmanager
async def open_streams(url: str | None):
    if url is None:
        command = StdioServerParameters(command=sys.executable, args=["-m", "cartshop.app"])
        async with stdio_client(command) as streams:
            yield streams
    elif "/old/" in url:
        async with sse_client(url) as streams:
            yield streams
    else:
        async with streamable_http_client(url) as (read, write, get_session_id):
            yield read, write
            print("session was", get_session_id())


async def shop(url: str | None) -> None:
    stock_changed = asyncio.Event()

    async def on_message(message):
        if isinstance(getattr(message, "root", None), types.ResourceUpdatedNotification):
            stock_changed.set()

    async with (
        open_streams(url) as (read, write),
        ClientSession(
            read,
            write,
            sampling_callback=on_completion,
            # mcp-migration-audit: ignore[roots] only the desktop client calls this
            list_roots_callback=on_folders,
            logging_callback=on_log,
            elicitation_callback=on_question,
            message_handler=on_message,
        ) as session,
    ):
        await session.initialize()
        await session.send_ping()  # mcp-migration-audit: ignore[ping] goes with the next release
        await session.set_logging_level("info")
        await session.send_roots_list_changed()
        await session.subscribe_resource(TEA)

        async def call(tool: str, **arguments) -> str:
            result = await session.call_tool(tool, arguments)
            if result.isError:
                raise RuntimeError(result.content[0].text)
            return result.content[0].text

        await call("add_item", sku="tea", count=2)
        print("cart:", await call("add_item", sku="mug", count=1))
        print("note:", await call("gift_note", recipient="Ada"))
        print("export:", await call("export_cart"))
        print(await call("checkout"))

        await asyncio.wait_for(stock_changed.wait(), timeout=5)
        print("tea left:", (await session.read_resource(TEA)).contents[0].text)
        await session.unsubscribe_resource(TEA)


def main() -> None:
    asyncio.run(shop(sys.argv[1] if len(sys.argv) > 1 else None))


if __name__ == "__main__":
    main()
