import httpx


class Remote:
    def __init__(self, url):
        self.url, self.session = url, None

    def request(self, method, params=None):
        headers = {"MCP-Protocol-Version": "2025-06-18"}
        headers["Mcp-Session-Id"] = self.session
        return httpx.post(self.url, headers=headers, json={"jsonrpc": "2.0", "id": 1, "method": method, "params": params})

    def start(self):
        reply = self.request("initialize", {"protocolVersion": "2025-06-18"})
        self.session = reply.headers.get("Mcp-Session-Id")
        self.request("ping")
        self.request("logging/setLevel", {"level": "info"})
        self.request("resources/subscribe", {"uri": "notes://all"})
        return self.request("tools/list")

    def notices(self):
        headers = {
            "Accept": "text/event-stream",
            "Mcp-Session-Id": self.session,
        }
        return httpx.stream("GET", self.url, headers=headers)

    def message_url(self, events):
        for event in events:
            if event.event == "endpoint":
                return event.data


def completions(url):
    return httpx.get(url, headers={"Accept": "text/event-stream", "Api-Version": "2025-03-26"})
