// Lists a server's tools with the real client of each era, and prints a JSON table of each one's error or null.
// Usage: node connect.mjs URL | node connect.mjs COMMAND [ARGUMENT...]

import { Caller, eras } from './caller.mjs';

const errors = {};
for (const era of Object.keys(eras)) {
  const caller = new Caller(era, process.argv.slice(2));
  try {
    await caller.connect();
    await caller.client.listTools();
    errors[era] = null;
  } catch (error) {
    errors[era] = String(error);
  }
}
// Open streams would keep the process alive.
process.stdout.write(JSON.stringify(errors), () => process.exit(0));
