import { rules } from '../../rules/index.js';
import type { Rule } from '../../rules/rule.js';
import type { Settings } from '../project/facts.js';

export type Preset = Rule['preset'];
export type Severity = Rule['severity'];

/** What a preset needs to know of a rule. */
export type RuleInfo = Omit<Rule, 'check'>;

export const unanalysedCode: RuleInfo = {
  name: 'no-unanalysed-code',
  description: 'Disallow code that mcp-lint had to skip, so that silence means clean',
  severity: 'warn',
  preset: 'recommended',
  messages: {},
};

export const invalidSettings: RuleInfo = {
  name: 'no-invalid-settings',
  description: 'Disallow a settings file that mcp-lint cannot use',
  severity: 'error',
  preset: 'recommended',
  messages: {},
};

export const allRules: readonly RuleInfo[] = [...rules, unanalysedCode, invalidSettings];

/** The rules that are on, by name. A level in the settings wins over the preset. */
export function levelsOf(preset: Preset, chosen: Settings['rules']): Map<string, Severity> {
  const levels = new Map<string, Severity>();
  for (const rule of allRules) {
    const inPreset = preset === 'strict' || rule.preset === 'recommended';
    const level = chosen[rule.name] ?? (inPreset ? rule.severity : 'off');
    if (level !== 'off') levels.set(rule.name, level);
  }
  return levels;
}
