// Plays scenarios against servers, with a client of each era, and prints a JSON list of each one's fault or null.
// Usage: node drive.mjs '[{"scenario": NAME, "target": [URL] or [COMMAND, ARGUMENT...]}, ...]'

import assert from 'node:assert/strict';
import { Caller, eras } from './caller.mjs';
import * as scenarios from './scenarios.mjs';

/** What holds for every server, whichever recipe it has. */
async function serves(caller) {
  await caller.connect();
  if (!caller.client.getServerCapabilities().tools) return;
  // At once, which a shared server fails; and above the 100 kB that `express.json()` takes by default.
  const _meta = { 'shop.example/padding': 'x'.repeat(200_000) };
  await Promise.all([1, 2, 3].map(() => caller.client.request({ method: 'tools/list', params: { _meta } }, caller.anyResult)));
}

async function guardsItsRoute(caller) {
  const stranger = caller.as(undefined);
  await assert.rejects(stranger.connect(), 'a caller with no token was let in');
  assert.equal(stranger.sent[0].status, 401);

  const { status } = await caller.repeatFirstRequest({ headers: { host: 'other.example' } });
  assert.ok([403, 421].includes(status), `a foreign Host got ${status}`);
}

async function faultOf({ scenario, target }) {
  for (const era of Object.keys(eras)) {
    const caller = new Caller(era, target, 'alice');
    try {
      await serves(caller);
      if (caller.url) await guardsItsRoute(caller);
      await scenarios[scenario](caller);
    } catch (error) {
      return `with the ${era} client: ${error.stack}`;
    }
  }
  return null;
}

const faults = [];
for (const job of JSON.parse(process.argv[2])) faults.push(await faultOf(job));
// Open streams would keep the process alive.
process.stdout.write(JSON.stringify(faults), () => process.exit(0));
