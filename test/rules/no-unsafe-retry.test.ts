import { SERVER, testSamples, tool } from '../support/marked.js';

const IMPORTS = `${SERVER}import { randomUUID } from 'node:crypto';
import axios from 'axios';
import axiosRetry from 'axios-retry';
import ky from 'ky';
import pRetry from 'p-retry';
import { Client } from '@modelcontextprotocol/sdk/client/index.js';
const ORDERS = 'https://example.org/orders';
async function retry(work) {
  for (let attempt = 0; ; attempt++) {
    try { return await work(); } catch (error) { if (attempt === 3) throw error; }
  }
}
`;
const given = (body: string, outside = '') => IMPORTS + outside + tool('ids: z.array(z.string())', body);

testSamples('no-unsafe-retry', {
  'loops, recursion and libraries': given(
    `await retry(() => fetch(ORDERS, { method: 'POST' })); // ! request
    await pRetry(() => axios.patch(ORDERS)); // ! request
    await retry(() => new Client({}).callTool({ name: 'pay' })); // ! tool
    await ky.post(ORDERS, { retry: { methods: ['post'] } }); // ! request
    await api.post(ORDERS); // ! request
    await order(3);
    while (true) {
      try {
        await axios.post(ORDERS); // ! request
        break;
      } catch (error) { if (error.code !== 'ETIMEDOUT' && error.status !== 429) throw error; }
    }`,
    `const api = axios.create();
    axiosRetry(api, { retries: 3 });
    async function order(left) {
      try {
        return await fetch(ORDERS, { method: 'POST' }); // ! request
      } catch (error) { if (left === 0) throw error; return order(left - 1); }
    }\n`,
  ),
  'a new key for each attempt': given(
    `await retry(() => fetch(ORDERS, { method: 'POST', headers: { 'Idempotency-Key': randomUUID() } })); // ! freshKey`,
  ),
  'a key that is a hash of the order': given(
    `await retry(() => fetch(ORDERS, { method: 'POST', headers: { 'Idempotency-Key': v5(args.ids[0], v5.URL) } }));
    await retry(() => fetch(ORDERS, { method: 'POST', headers: { 'Idempotency-Key': v4() } })); // ! freshKey`,
    `import { v4, v5 } from 'uuid';\n`,
  ),
  "each client's own setting": given(
    `await got.post(ORDERS, { retry: { methods: ['POST'] } }); // ! request
    await ofetch(ORDERS, { method: 'POST', retry: 3 }); // ! request
    await superagent.post(ORDERS).retry(3); // ! request
    await request({ url: ORDERS, method: 'POST', retryConfig: { httpMethodsToRetry: ['POST'] } }); // ! request
    await request({ url: ORDERS, method: 'POST', retry: true });
    await ofetch(ORDERS, { method: 'POST', retry: 0 });`,
    `import { request } from 'gaxios'; import got from 'got'; import { ofetch } from 'ofetch';
    import superagent from 'superagent';\n`,
  ),
  'a wrapper that retries every method': given(
    `await request('GET'); await request('POST');`,
    `const request = (method) => retry(() => fetch(ORDERS, { method })); // ! request\n`,
  ),
  'requests that may be repeated': given(`
    await retry(() => fetch(ORDERS));
    await retry(() => axios.put(ORDERS));
    await retry(() => axios.post('https://example.org/search'));
    await ky.post(ORDERS, { retry: 3 });
    const key = randomUUID();
    await retry(() => fetch(ORDERS, { method: 'POST', headers: { 'Idempotency-Key': key } }));`),
  'retries of what was refused': given(
    `await pRetry(() => axios.post(ORDERS), { shouldRetry: ({ error }) => error.status === 429 });
    await api.post(ORDERS);
    await careful('POST');
    for (let attempt = 0; attempt < 3; attempt++) {
      const reply = await fetch(ORDERS, { method: 'POST' });
      if (reply.status !== 429) break;
    }
    for (let attempt = 0; attempt < 3; attempt++) {
      try { return await axios.post(ORDERS); } catch (error) { if (!isRateLimit(error)) throw error; }
    }`,
    `const api = axios.create();
    axiosRetry(api, { retryCondition: axiosRetry.isIdempotentRequestError });
    const isRateLimit = (error) => error.response?.status === 429;
    async function careful(method) {
      for (let attempt = 0; attempt < (method === 'GET' ? 3 : 1); attempt++) {
        try { return await fetch(ORDERS, { method }); } catch {}
      }
    }\n`,
  ),
  'loops that are no retries': given(`
    for (const id of args.ids) { try { await axios.post(ORDERS, { id }); } catch {} }
    for (let at = 0; at < args.ids.length; at++) { try { await axios.post(ORDERS, { at }); } catch {} }`),
});
