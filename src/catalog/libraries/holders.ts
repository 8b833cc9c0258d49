import type { Library } from '../types.js';

const wordsOf = (text: string): ReadonlySet<string> => new Set(text.split(' '));

/** The methods that libraries which keep a project's functions have in common. */
export const HOLDER_WORDS = {
  /** They add a function, which runs once the holder is fed. */
  listens: wordsOf('subscribe on once addListener process work consume pipe define observe'),
  feeds: wordsOf('next emit publish push add addBulk send dispatch enqueue write fire trigger post put createJob now'),
  /** They look at the holder or stop it, and run none of its functions. */
  idle: wordsOf(
    'close stop end destroy kill abort cancel shutdown dispose disconnect pause off unsubscribe removeListener ' +
      'removeAllListeners size length has peek clear reset idle running stats status getStatus getStats toString toJSON',
  ),
  /** They ask a container for an instance. */
  resolves: wordsOf('get getAsync resolve resolveAsync make inject'),
} as const;

const routers: Library = {
  name: 'tRPC and oRPC',
  docs: 'https://trpc.io/docs/server/server-side-calls',
  everything: { '{@trpc/server,@orpc/server}': { delivers: 'input' } },
};

const queues: Library = {
  name: 'BullMQ, Bull and Bee-Queue',
  docs: 'https://docs.bullmq.io/guide/workers',
  everything: { '{bull,bee-queue}': { delivers: 'data' } },
  api: {
    'bullmq.Worker': { consumes: true },
    'bullmq.Queue().{add,addBulk}': { feeds: 'bullmq.Worker', delivers: 'data' },
  },
};

const agentTools: Library = {
  name: 'AI SDK tools',
  docs: 'https://ai-sdk.dev/docs/reference/ai-sdk-core/tool',
  api: { 'ai.{tool,dynamicTool}': { returnsArgument: 0 } },
};

const containers: Library = {
  name: 'dependency injection containers',
  docs: 'https://github.com/microsoft/tsyringe#resolution',
  everything: { '{tsyringe,inversify,typedi,awilix,@nestjs/core,@needle-di/core}': { isContainer: true } },
};

export const DURABLE_OBJECT = {
  base: 'cloudflare:workers.DurableObject',
  id: 'cloudflare:workers.DurableObjectId()',
  makesId: wordsOf('idFromName idFromString newUniqueId'),
} as const;

const durableObjects: Library = {
  name: 'Durable Objects',
  docs: 'https://developers.cloudflare.com/durable-objects/api/namespace/',
  globals: { DurableObject: DURABLE_OBJECT.base },
  api: { [DURABLE_OBJECT.base]: {} },
};

export const holders: readonly Library[] = [routers, queues, agentTools, containers, durableObjects];
