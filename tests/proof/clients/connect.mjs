// Connects as a client of one era, lists the tools, and prints the outcome as one line of JSON.
// Usage: node connect.mjs modern|legacy URL | node connect.mjs modern|legacy COMMAND [ARGUMENT...]

const [era, target, ...args] = process.argv.slice(2);
const info = { name: 'proof', version: '1.0.0' };

const clients = {
  async modern() {
    const { Client, StreamableHTTPClientTransport: Http } = await import('@modelcontextprotocol/client');
    const { StdioClientTransport: Stdio } = await import('@modelcontextprotocol/client/stdio');
    return { client: new Client(info, { versionNegotiation: { mode: { pin: '2026-07-28' } } }), Http, Stdio };
  },
  async legacy() {
    const { Client } = await import('@modelcontextprotocol/sdk/client/index.js');
    const { StreamableHTTPClientTransport: Http } = await import('@modelcontextprotocol/sdk/client/streamableHttp.js');
    const { StdioClientTransport: Stdio } = await import('@modelcontextprotocol/sdk/client/stdio.js');
    return { client: new Client(info), Http, Stdio };
  },
};

const { client, Http, Stdio } = await clients[era]();
const transport = target.startsWith('http://') ? new Http(new URL(target)) : new Stdio({ command: target, args });

try {
  await client.connect(transport);
  const { tools } = await client.listTools();
  console.log(JSON.stringify({ connected: true, detail: `${tools.length} tools` }));
} catch (error) {
  console.log(JSON.stringify({ connected: false, detail: String(error.message ?? error) }));
}
await client.close();
