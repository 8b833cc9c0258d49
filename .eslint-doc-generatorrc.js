import { basename } from 'node:path';
import { format, resolveConfig } from 'prettier';
import plugin from './dist/src/bundle/plugin.js';

const HARMS = ['Stalls', 'Overflows', 'Security', 'Protocol and life cycle', 'The run itself'];

const readsPython = (name) => plugin.rules[name]?.meta.docs.readsPython;

/** The generator has no columns of one's own, so a rule that reads Python gets its mark beside its name. */
const withPython = (text) =>
  text.replace(/^(\| \[([\w-]+)\]\(\S+\))(?: 🐍)?/gmu, (_, link, name) => (readsPython(name) ? `${link} 🐍` : link));

const withPythonNotice = (text, name) =>
  readsPython(name)
    ? text.replace('<!-- end auto', '🐍 This rule reads [Python](../python.md#rules) too.\n\n$&')
    : text;

/** @type {import('eslint-doc-generator').GenerateOptions} */
export default {
  // Both have the rules of `recommended`.
  ignoreConfig: ['standalone', 'recommended-legacy'],
  ruleDocNotices: ['description', 'configs', 'fixableAndHasSuggestions'],
  ruleDocSectionInclude: ['What it reports', 'Why it hurts', 'Fix safety', 'Options', 'What it cannot see'],
  // It would forbid a section that says "None", or that names the settings which a rule reads.
  ruleDocSectionOptions: false,
  ruleListSplit: (rules) =>
    HARMS.map((title) => ({ title, rules: rules.filter(([, { meta }]) => meta.docs.category === title) })),
  postprocess: async (text, filepath) =>
    format(filepath.endsWith('README.md') ? withPython(text) : withPythonNotice(text, basename(filepath, '.md')), {
      ...(await resolveConfig(filepath)),
      filepath,
    }),
};
