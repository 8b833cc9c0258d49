import { fragileGuardsOf } from '../src/queries/entry-guards.js';
import type { Rule } from './rule.js';

const messages = {
  link: 'This test takes `process.argv[1]` for the file, but `npx` and a global install start it through a link, so the command exits without serving. Compare real paths.',
};

export const noFragileEntryGuard: Rule<keyof typeof messages> = {
  name: 'no-fragile-entry-guard',
  description: 'Disallow an entry guard that keeps a command from starting through a link',
  severity: 'error',
  preset: 'recommended',
  fixable: true,
  hasSuggestions: true,
  messages,
  check: ({ model, fixers }) =>
    fragileGuardsOf(model).map((guard) => ({
      node: guard.test,
      messageId: 'link',
      data: {},
      cost: 92,
      fix: (scope) => fixers.compareRealPaths(guard, scope),
    })),
};
