from mcp import Client


async def tools():
    async with Client("https://ferries.example/mcp", mode="2026-07-28") as client:
        return await client.list_tools()
