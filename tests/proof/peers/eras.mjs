// A real client of each era: SDK 1, and SDK 2 pinned to 2026-07-28 so that it cannot fall back.

const info = { name: 'proof', version: '1.0.0' };

export const eras = {
  async legacy(options) {
    const { Client } = await import('@modelcontextprotocol/sdk/client/index.js');
    const { StreamableHTTPClientTransport: Http } = await import('@modelcontextprotocol/sdk/client/streamableHttp.js');
    const { StdioClientTransport: Stdio } = await import('@modelcontextprotocol/sdk/client/stdio.js');
    return { client: new Client(info, options), Http, Stdio };
  },
  async modern(options) {
    const { Client, StreamableHTTPClientTransport: Http } = await import('@modelcontextprotocol/client');
    const { StdioClientTransport: Stdio } = await import('@modelcontextprotocol/client/stdio');
    const versionNegotiation = { mode: { pin: '2026-07-28' } };
    return { client: new Client(info, { ...options, versionNegotiation }), Http, Stdio };
  },
};
