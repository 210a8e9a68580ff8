from fastmcp import Client


async def main():
    async with Client("https://shop.example/mcp") as client:
        await client.call_tool("checkout")
        await client.session.call_tool("checkout")
        await client.session.call_tool("checkout", allow_input_required=True)
