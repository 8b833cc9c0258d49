import type { ESLint, Linter } from 'eslint';
import type { Preset } from '../linter/levels.js';
import { NAMESPACE, packageName, version } from '../linter/package.js';
import { ruleModules } from './adapter.js';
import { parser } from './parser.js';
import { configOf } from './presets.js';

/** The form of a preset for `.eslintrc`. */
export interface LegacyConfig {
  plugins: string[];
  rules: Linter.RulesRecord;
  settings: Record<string, unknown>;
}

export interface Plugin {
  meta: { name: string; version: string; namespace: string };
  rules: NonNullable<ESLint.Plugin['rules']>;
  configs: {
    recommended: Linter.Config;
    strict: Linter.Config;
    /** `recommended` with file patterns and a parser, for a project that has no TypeScript parser. */
    standalone: Linter.Config;
    'recommended-legacy': LegacyConfig;
  };
}

const plugin: Plugin = {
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
      return { plugins: [NAMESPACE], ...configOf('recommended') };
    },
  },
};

function flat(name: string, preset: Preset): Linter.Config {
  return { name: `${NAMESPACE}/${name}`, plugins: { [NAMESPACE]: plugin }, ...configOf(preset) };
}

export default plugin;
// These type what `require` gives.
export const meta: Plugin['meta'] = plugin.meta;
export const rules: Plugin['rules'] = plugin.rules;
export const configs: Plugin['configs'] = plugin.configs;
/** @internal What `require` gives. TypeScript before 5.6 cannot parse this, so the declarations leave it out. */
export { plugin as 'module.exports' };
