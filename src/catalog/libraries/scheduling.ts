import type { Library } from '../types.js';

const limiters: Library = {
  name: 'limiters and locks',
  docs: 'https://github.com/sindresorhus/p-limit',
  everything: {
    '{p-limit,throat,promise-limit,async-sema,semaphore,await-semaphore,@shopify/semaphore}': { limits: {} },
    '{async-mutex,await-lock,async-lock,p-mutex}': { limits: { default: 1 } },
    'p-queue': { limits: { option: 'concurrency', default: Infinity } },
    bottleneck: { limits: { option: 'maxConcurrent' } },
    '{p-throttle,p-ratelimit,limiter,fastq,dataloader}': { limits: { option: 'concurrency' } },
  },
};

const mappers: Library = {
  name: 'p-map, p-filter',
  docs: 'https://github.com/sindresorhus/p-map',
  everything: { '{p-map,p-filter}': { fansOut: { option: 'concurrency' } } },
};

const retriers: Library = {
  name: 'retry libraries',
  docs: 'https://github.com/sindresorhus/p-retry',
  everything: { '{p-retry,async-retry,promise-retry,exponential-backoff,ts-retry-promise}': { retries: 'callback' } },
  api: { 'axios-retry': { retries: 'client' } },
};

const dispatchers: Library = {
  name: 'transports and JSON-RPC servers',
  docs: 'https://github.com/shogowada/json-rpc-2.0',
  api: {
    '{mcp-v1,mcp-v2}.{,WebStandard}StreamableHTTPServerTransport().handleRequest': { dispatches: true },
    '{tmcp.McpServer().receive,json-rpc-2.0.JSONRPCServer().receive,json-rpc-2.0.JSONRPCServer().receiveJSON}': {
      dispatches: true,
    },
  },
};

export const scheduling: readonly Library[] = [limiters, mappers, retriers, dispatchers];
