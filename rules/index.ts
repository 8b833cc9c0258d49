import { noBlockingCall } from './no-blocking-call.js';
import { noBusyLoop } from './no-busy-loop.js';
import { noSyncMetadata } from './no-sync-metadata.js';
import { noUnboundedResult } from './no-unbounded-result.js';
import { noUnvalidatedUrl } from './no-unvalidated-url.js';
import { requireTimeout } from './require-timeout.js';
import type { Rule } from './rule.js';

export const rules: readonly Rule[] = [
  noBlockingCall,
  noSyncMetadata,
  noBusyLoop,
  requireTimeout,
  noUnvalidatedUrl,
  noUnboundedResult,
];
