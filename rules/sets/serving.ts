import type { Rule } from '../rule.js';

export const servingRules: readonly Rule[] = [];
