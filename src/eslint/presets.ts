import type { Linter } from 'eslint';
import { allRules, levelsOf, type Preset } from '../linter/levels.js';
import { NAMESPACE, ruleId } from '../linter/package.js';
import type { Settings } from '../project/facts.js';
import { findRoot, readSettings, SettingsError } from '../project/workspace.js';
import { fingerprint } from './fingerprint.js';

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

/** The rules and settings of a preset, in flat and legacy configurations alike. */
export function configOf(preset: Preset): { rules: Linter.RulesRecord; settings: Record<string, unknown> } {
  const entries = [...levelsOf(preset, chosenLevels())].map(([name, severity]): [string, Linter.RuleEntry] => {
    const isStrict = preset === 'strict' && allRules.some((rule) => rule.name === name && rule.hasStrictOption);
    return [ruleId(name), isStrict ? [severity, { strict: true }] : severity];
  });
  return { rules: Object.fromEntries(entries), settings: { [NAMESPACE]: { fingerprint } } };
}
