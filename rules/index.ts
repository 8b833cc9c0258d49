import { noBlockingCall } from './no-blocking-call.js';
import { noBusyLoop } from './no-busy-loop.js';
import { noCommandInjection } from './no-command-injection.js';
import { noPathTraversal } from './no-path-traversal.js';
import { noStdoutInStdio } from './no-stdout-in-stdio.js';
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
  noStdoutInStdio,
  noCommandInjection,
  noPathTraversal,
];
