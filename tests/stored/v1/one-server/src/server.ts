import { Server } from "@modelcontextprotocol/sdk/server/index.js";

const server = new Server({ name: "shop", version: "1" });

export async function checkout() {
  await server.elicitInput({ message: "Pay?" });
  await server.elicitInput({ message: "Gift wrap?" });
  await server.listRoots();
  await server.createMessage({ messages: [] });
  await server.ping(); // mcp-migration-audit: ignore[ping] goes with the next release
}
