import type { Library } from '../types.js';

export const sentry: Library = {
  name: 'Sentry',
  docs: 'https://github.com/getsentry/sentry-javascript',
  api: { '@sentry/{core,core/server,node,bun,deno,cloudflare,nextjs}.wrapMcpServerWithSentry': { returnsArgument: 0 } },
};
