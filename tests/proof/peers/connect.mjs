// Connects as a client of one era, lists the tools, and prints the outcome as one line of JSON.
// Usage: node connect.mjs modern|legacy URL | node connect.mjs modern|legacy COMMAND [ARGUMENT...]

import { eras } from './eras.mjs';

const [era, target, ...args] = process.argv.slice(2);
const { client, Http, Stdio } = await eras[era]();
const transport = target.startsWith('http://') ? new Http(new URL(target)) : new Stdio({ command: target, args });

try {
  await client.connect(transport);
  const { tools } = await client.listTools();
  console.log(JSON.stringify({ connected: true, detail: `${tools.length} tools` }));
} catch (error) {
  console.log(JSON.stringify({ connected: false, detail: String(error.message ?? error) }));
}
await client.close();
