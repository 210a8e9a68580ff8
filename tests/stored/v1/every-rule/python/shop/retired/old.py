from mcp import ClientSession


async def check(session: ClientSession):
    await session.send_ping()
