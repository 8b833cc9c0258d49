import type { Linter } from 'eslint';
import type { Settings } from '../project/types.js';
import { SettingsError, findRoot, readSettings } from '../project/workspace.js';
import { ruleModules } from './adapter.js';
import { fingerprint } from './fingerprint.js';
import { allRules, levelsOf, type Preset } from '../linter/levels.js';
import { NAMESPACE, packageName, ruleId, version } from '../linter/package.js';
import { parser } from './parser.js';
import type { LegacyConfig, Plugin } from './plugin.js';

/** ESLint fixes severities in its configuration, so the levels in the settings are read as that loads. */
function chosenLevels(): Settings['rules'] {
  try {
    return readSettings(findRoot(process.cwd())).rules;
  } catch (error) {
    // `no-invalid-settings` reports it.
    if (error instanceof SettingsError) return {};
    throw error;
  }
}

function common(preset: Preset): Pick<LegacyConfig, 'rules' | 'settings'> {
  const entries = [...levelsOf(preset, chosenLevels())].map(([name, severity]): [string, Linter.RuleEntry] => {
    const isStrict = preset === 'strict' && allRules.some((rule) => rule.name === name && rule.hasStrictOption);
    return [ruleId(name), isStrict ? [severity, { strict: true }] : severity];
  });
  return { rules: Object.fromEntries(entries), settings: { [NAMESPACE]: { fingerprint } } };
}

function flat(name: string, preset: Preset): Linter.Config {
  return { name: `${NAMESPACE}/${name}`, plugins: { [NAMESPACE]: plugin }, ...common(preset) };
}

export const plugin: Plugin = {
  meta: { name: packageName, version, namespace: NAMESPACE },
  rules: ruleModules,
  configs: {
    get recommended() {
      return flat('recommended', 'recommended');
    },
    get strict() {
      return flat('strict', 'strict');
    },
    get standalone() {
      const files = ['**/*.{js,mjs,cjs,jsx,ts,mts,cts,tsx}'];
      return { ...flat('standalone', 'recommended'), files, languageOptions: { parser: parser as Linter.Parser } };
    },
    get 'recommended-legacy'() {
      return { plugins: [NAMESPACE], ...common('recommended') };
    },
  },
};
