import { noBrokenSchema } from '../no-broken-schema.js';
import { noFragileEntryGuard } from '../no-fragile-entry-guard.js';
import { requireErrorListener } from '../require-error-listener.js';
import { requireIsError } from '../require-is-error.js';
import { requireStructuredContent } from '../require-structured-content.js';
import type { Rule } from '../rule.js';

export const contractRules: readonly Rule[] = [
  noBrokenSchema,
  requireStructuredContent,
  requireIsError,
  noFragileEntryGuard,
  requireErrorListener,
];
