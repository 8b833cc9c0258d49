import { format, resolveConfig } from 'prettier';

const HARMS = ['Stalls', 'Overflows', 'Security', 'Protocol and life cycle', 'The run itself'];

let python = [];

/** The generator has no columns of one's own, so a rule that reads Python gets its mark beside its name. */
const withPython = (text) =>
  text.replace(/^(\| \[([\w-]+)\]\(\S+\))(?: 🐍)?/gmu, (_, link, name) =>
    python.includes(name) ? `${link} 🐍` : link,
  );

/** @type {import('eslint-doc-generator').GenerateOptions} */
export default {
  // Both have the rules of `recommended`.
  ignoreConfig: ['standalone', 'recommended-legacy'],
  ruleDocNotices: ['description', 'configs', 'fixableAndHasSuggestions'],
  ruleDocSectionInclude: ['What it reports', 'Why it hurts', 'Fix safety', 'Options', 'What it cannot see'],
  // It would forbid a section that says "None", or that names the settings which a rule reads.
  ruleDocSectionOptions: false,
  ruleListSplit(rules) {
    python = rules.filter(([, { meta }]) => meta.docs.readsPython).map(([name]) => name);
    return HARMS.map((title) => ({ title, rules: rules.filter(([, { meta }]) => meta.docs.category === title) }));
  },
  postprocess: async (text, filepath) =>
    format(filepath.endsWith('README.md') ? withPython(text) : text, { ...(await resolveConfig(filepath)), filepath }),
};
