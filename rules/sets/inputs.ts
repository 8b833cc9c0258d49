import type { Rule } from '../rule.js';

export const inputRules: readonly Rule[] = [];
