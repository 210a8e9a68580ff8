"""Keeps sent messages so that a client can pick up a broken stream."""

from mcp.server.streamable_http import EventCallback, EventMessage, EventStore
from mcp.types import JSONRPCMessage


class MessageLog(EventStore):
    def __init__(self) -> None:
        self._entries: list[tuple[str, JSONRPCMessage | None]] = []

    async def store_event(self, stream_id: str, message: JSONRPCMessage | None) -> str:
        self._entries.append((stream_id, message))
        return str(len(self._entries) - 1)

    async def replay_events_after(self, after: str, send: EventCallback) -> str | None:
        if not after.isdecimal() or int(after) >= len(self._entries):
            return None
        start = int(after)
        wanted = self._entries[start][0]
        for number, (stream_id, message) in enumerate(self._entries[start + 1 :], start + 1):
            if stream_id == wanted and message is not None:
                await send(EventMessage(message, str(number)))
        return wanted
