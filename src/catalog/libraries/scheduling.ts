import type { Library } from '../types.js';

const limiters: Library = {
  name: 'limiters and locks',
  docs: 'https://github.com/sindresorhus/p-limit',
  everything: {
    '{p-limit,throat,promise-limit,async-sema,semaphore,await-semaphore,@shopify/semaphore,async-mutex}': {
      limits: {},
    },
    '{await-lock,async-lock,p-mutex}': { limits: { mutex: true } },
    'p-queue': { limits: { option: 'concurrency', default: Infinity } },
    bottleneck: { limits: { option: 'maxConcurrent' } },
    '{p-throttle,p-ratelimit,limiter,fastq,dataloader}': { limits: { option: 'concurrency' } },
  },
  api: {
    '{async-mutex,await-semaphore}.Mutex': { limits: { mutex: true } },
    'async-mutex.{withTimeout,tryAcquire}': { returnsArgument: 0 },
  },
};

const mappers: Library = {
  name: 'bluebird, p-map, p-filter',
  docs: 'https://github.com/sindresorhus/p-map',
  everything: { '{p-map,p-filter}': { fansOut: { option: 'concurrency' } } },
  api: { 'bluebird{,.Promise}.{all,allSettled}': { combines: true } },
};

const timeouts: Library = {
  name: 'p-timeout',
  docs: 'https://github.com/sindresorhus/p-timeout',
  everything: { 'p-timeout': { timesOut: true } },
};

const retriers: Library = {
  name: 'retry libraries',
  docs: 'https://github.com/sindresorhus/p-retry',
  everything: {
    'p-retry': { retries: { conditionOption: 'shouldRetry' } },
    'exponential-backoff': { retries: { conditionOption: 'retry' } },
    'ts-retry-promise': { retries: { conditionOption: 'retryIf' } },
    '{async-retry,promise-retry}': { retries: {} },
  },
};

const identifiers: Library = {
  name: 'uuid, nanoid, ulid, cuid2',
  docs: 'https://github.com/uuidjs/uuid',
  everything: { '{nanoid,ulid,@paralleldrive/cuid2}': { makesId: true } },
  // Versions 3 and 5 are hashes of a name, and the same each time.
  api: { '{uuid.{v1,v4,v6,v7},crypto.randomUUID,crypto.webcrypto.randomUUID,Bun.randomUUIDv7}': { makesId: true } },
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

export const scheduling: readonly Library[] = [limiters, mappers, timeouts, retriers, identifiers, dispatchers];
