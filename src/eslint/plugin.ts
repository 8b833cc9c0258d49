import { createRequire } from 'node:module';
import type { ESLint, Linter } from 'eslint';
import { compiledAtOnce } from '../project/tuning.js';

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

/** `presets.ts` and all that it imports, which the build wraps in a function so that compiling it runs nothing. */
type Body = (moduleUrl: string) => Plugin;

const body = compiledAtOnce(() => createRequire(import.meta.url)('./plugin-body.cjs') as Body);
const plugin: Plugin = body(import.meta.url);

export default plugin;
// These type what `require` gives.
export const meta: Plugin['meta'] = plugin.meta;
export const rules: Plugin['rules'] = plugin.rules;
export const configs: Plugin['configs'] = plugin.configs;
/** @internal What `require` gives. TypeScript before 5.6 cannot parse this, so the declarations leave it out. */
export { plugin as 'module.exports' };
