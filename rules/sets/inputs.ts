import { noArgumentRegexp } from '../no-argument-regexp.js';
import { noCodeInjection } from '../no-code-injection.js';
import { noSqlInjection } from '../no-sql-injection.js';
import { noUnboundedRead } from '../no-unbounded-read.js';
import { requireCancellation } from '../require-cancellation.js';
import type { Rule } from '../rule.js';

export const inputRules: readonly Rule[] = [
  noSqlInjection,
  noCodeInjection,
  noArgumentRegexp,
  noUnboundedRead,
  requireCancellation,
];
