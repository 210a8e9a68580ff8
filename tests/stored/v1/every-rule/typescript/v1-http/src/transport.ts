import { StreamableHTTPServerTransport } from '@modelcontextprotocol/sdk/server/streamableHttp.js';

export function openTransport(options) {
  return new StreamableHTTPServerTransport({
    sessionIdGenerator: () => crypto.randomUUID(),
    enableJsonResponse: false,
    allowedHosts: ['localhost'],
    eventStore: options.eventStore,
  });
}

export const polling = () => new StreamableHTTPServerTransport({ sessionIdGenerator: undefined, retryInterval: 500 });
