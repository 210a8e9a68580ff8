// What a server recipe promises, where `verify` cannot see it. Each scenario gets a connected caller, once for each era.

import assert from 'node:assert/strict';

const STOCK = 'shop://stock';

/** Nothing beyond what `drive.mjs` asks of every server. */
export async function serves() {}

export async function announcesTools(caller) {
  if (caller.era === 'modern') await caller.client.listen({ toolsListChanged: true });
  await Promise.all([caller.notice('notifications/tools/list_changed'), caller.call('unlock')]);
}

/** The stock changes when `restock` is called, or by itself on a server that has no tools. */
export async function announcesStock(caller) {
  const { tools } = caller.client.getServerCapabilities();
  if (caller.era === 'modern') await caller.client.listen({ resourceSubscriptions: [STOCK] });
  // A server that takes no subscriptions still tells the caller of `restock`.
  else await caller.client.subscribeResource({ uri: STOCK }).catch((error) => assert.equal(error.code, -32601));
  const [notice] = await Promise.all([caller.notice('notifications/resources/updated'), tools && caller.call('restock')]);
  assert.equal(notice.uri, STOCK);
}

export async function allowsTheClientsHeaders(caller) {
  const needed = ['authorization', 'mcp-protocol-version', 'mcp-method', 'mcp-name'];
  const { status, headers } = await caller.repeatFirstRequest({
    method: 'OPTIONS',
    headers: {
      origin: 'https://app.example',
      'access-control-request-method': 'POST',
      'access-control-request-headers': needed.join(', '),
    },
  });
  assert.ok(status < 300, `the preflight got ${status}`);
  const allowed = headers['access-control-allow-headers'].toLowerCase().split(/, */);
  assert.deepEqual(needed.filter((name) => !allowed.includes(name)), []);
}

export async function asksBeforeOrdering(caller) {
  assert.equal(await caller.call('checkout'), 'Not ordered.');
  caller.answer = { action: 'accept', content: { confirm: true } };
  assert.match(await caller.call('checkout'), /^Order \d+$/);
  assert.deepEqual(caller.questions.map(({ message }) => message), ['Place the order?', 'Place the order?']);
}

export async function sendsThePaymentLink(caller) {
  assert.equal(await caller.call('checkout'), 'Not paid.');
  assert.deepEqual(caller.questions.map(({ mode }) => mode), ['url']);
}

export async function refusesAMissingResource(caller) {
  await assert.rejects(caller.client.readResource({ uri: 'stock://none' }), { code: -32602 });
}

export async function exportsAsATask(caller) {
  if (caller.era === 'legacy') return;
  const { TasksClientExtension } = await import('@modelcontextprotocol/client/ext/tasks');
  const tasks = new TasksClientExtension();
  await caller.as('alice').connect({ extensions: [tasks] });
  const { task } = await tasks.callTool({ name: 'export' });
  assert.match(JSON.stringify(await tasks.waitFor(task.taskId)), /Exported\./);
}

/** Eve's token is valid, so it is the recipe that refuses her. */
export async function turnsAwayTheBanned(caller) {
  await assert.rejects(async () => (await caller.as('eve').connect()).call('greet'));
}

export async function readsTheLogLevel(caller) {
  if (caller.era === 'legacy') await caller.client.setLoggingLevel('warning');
  const _meta = caller.era === 'modern' ? { 'io.modelcontextprotocol/logLevel': 'warning' } : undefined;
  assert.equal(await caller.call('log_level', {}, _meta), 'Some(Warning)');
}

export async function reportsHealth(caller) {
  const response = await fetch(new URL('/healthz', caller.url), { headers: { authorization: 'Bearer alice' } });
  assert.equal(await response.text(), 'ok');
}

export async function keepsNotes(caller) {
  await caller.call('add_note', { text: `from ${caller.era}` });
  const later = await caller.as('alice').connect();
  assert.match(await later.call('list_notes'), new RegExp(`from ${caller.era}`));
}

export async function tellsUsersApart(caller) {
  assert.equal(await caller.call('my_orders'), 'Orders of alice');
  assert.equal(await (await caller.as('bob').connect()).call('my_orders'), 'Orders of bob');
}

export async function keepsACartForItsOwner(caller) {
  const item = { cart_id: await caller.call('open_cart'), sku: 'tea', count: 1 };
  await (await caller.as('alice').connect()).call('set_item', item);
  await assert.rejects((await caller.as('bob').connect()).call('set_item', item), /unknown or expired/i);
}

export async function addsToACart(caller) {
  await caller.call('add_item', { cart_id: caller.era, sku: 'tea' });
  assert.equal(await caller.call('add_item', { cart_id: caller.era, sku: 'milk' }), 'tea, milk');
}

export async function takesAnOptionalHandle(caller) {
  const coupon = { code: 'TEA', session_id: await caller.call('create_session') };
  await caller.call('choose_coupon', coupon);
  await assert.rejects((await caller.as('bob').connect()).call('choose_coupon', coupon), /unknown session/);
  const withoutHandle = caller.call('choose_coupon', { code: 'TEA' });
  await (caller.era === 'legacy' ? withoutHandle : assert.rejects(withoutHandle, /create_session/));
}

export async function ordersOnce(caller) {
  const first = await caller.call('checkout', { order_key: caller.era });
  assert.equal(await caller.call('checkout', { order_key: caller.era }), first);
  assert.notEqual(await caller.call('checkout', { order_key: `${caller.era} again` }), first);
}

export async function mintsRandomHandles(caller) {
  const [first, second] = [await caller.call('open_cart'), await caller.call('open_cart')];
  // A counter or the clock changes only the last few characters.
  assert.ok([...first].filter((letter, at) => letter !== second[at]).length > 12, `${first}, then ${second}`);
}

export async function holdsNoStream(caller) {
  assert.ok(!caller.client.getServerCapabilities().tools.listChanged);
  if (caller.era === 'modern') await assert.rejects(caller.client.listen({ toolsListChanged: true }));
}

export async function signsItsState(caller) {
  assert.equal(await caller.call('pay'), 'Charged 5');
  if (caller.era === 'legacy') return;
  const { requestState } = await caller.client.callTool({ name: 'pay' }, { allowInputRequired: true });
  const payWith = (state) => caller.client.callTool({ name: 'pay', requestState: state });
  assert.equal((await payWith(requestState)).content[0].text, 'Charged 5');
  await assert.rejects(payWith('{"price":1}'), { code: -32602 });
}
