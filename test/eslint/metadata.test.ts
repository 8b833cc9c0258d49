import { Linter } from 'eslint';
import eslintPlugin from 'eslint-plugin-eslint-plugin';
import { expect, test } from 'vitest';
import plugin from '../../src/eslint/plugin.js';

const config: any = [
  eslintPlugin.configs['rules-recommended'],
  {
    rules: {
      'eslint-plugin/require-meta-docs-description': ['error', { pattern: '^(Disallow|Require) ' }],
      'eslint-plugin/require-meta-docs-recommended': 'error',
      'eslint-plugin/require-meta-docs-url': 'error',
      // These read the reports, which are built outside `create`.
      'eslint-plugin/no-unused-message-ids': 'off',
      'eslint-plugin/require-meta-has-suggestions': 'off',
    },
  },
];

// One adapter builds every rule at run time, so eslint-plugin-eslint-plugin finds none in the source.
const complaintsAbout = ({ meta }: any) =>
  new Linter()
    .verify(`export default { meta: ${JSON.stringify(meta)}, create(context) {} };`, config)
    .map(({ ruleId, message }) => `${ruleId}: ${message}`);

test.each(Object.entries(plugin.rules))('%s satisfies eslint-plugin-eslint-plugin', (_, rule) => {
  expect(complaintsAbout(rule)).toEqual([]);
});

test('a rule that lacks metadata would not', () => {
  const rule = plugin.rules['require-timeout']!;
  const lacking = { ...rule, meta: { ...rule.meta, defaultOptions: undefined } };
  expect(complaintsAbout(lacking)).toEqual([expect.stringContaining('require-meta-default-options')]);
});
