from mcp import Client
from mcp.client.oauth import BrowserAuth

URL = "https://ferries.example/mcp"
login = BrowserAuth(URL)
dated = Client(URL, mode="2025-11-25")
