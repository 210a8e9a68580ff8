import { Journal } from './store.js';
import { openTransport } from './transport.js';

export const transport = openTransport({ eventStore: new Journal() });
export const forgetful = openTransport({ eventStore: undefined });
