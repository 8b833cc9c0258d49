import { format, resolveConfig } from 'prettier';

/** @type {import('eslint-doc-generator').GenerateOptions} */
export default {
  // Both have the rules of `recommended`.
  ignoreConfig: ['standalone', 'recommended-legacy'],
  ruleDocNotices: ['description', 'configs', 'fixableAndHasSuggestions'],
  ruleDocSectionInclude: ['What it reports', 'Why it hurts', 'Fix safety', 'Options', 'What it cannot see'],
  // It would forbid a section that says "None", or that names the settings which a rule reads.
  ruleDocSectionOptions: false,
  postprocess: async (text, filepath) => format(text, { ...(await resolveConfig(filepath)), filepath }),
};
