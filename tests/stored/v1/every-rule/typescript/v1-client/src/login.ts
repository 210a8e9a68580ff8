import { auth, type OAuthClientProvider } from '@modelcontextprotocol/sdk/client/auth.js';
import { Client } from '@modelcontextprotocol/sdk/client/index.js';
import { StreamableHTTPClientTransport } from '@modelcontextprotocol/sdk/client/streamableHttp.js';
import { vault } from './vault.js';

const provider: OAuthClientProvider = {
  saveClientInformation: (info) => vault.put('client', info),
};

export const start = (serverUrl: string) => auth(provider, { serverUrl });
export const finish = (serverUrl: string, code: string) => auth(provider, { serverUrl, authorizationCode: code });

export async function run(url: URL, code: string) {
  const transport = new StreamableHTTPClientTransport(url, { authProvider: provider });
  await transport.finishAuth(code);
  const client = new Client({ name: 'batch', version: '1.0.0' });
  await client.connect(transport);
  return client.experimental.tasks.callToolStream({ name: 'export' });
}
