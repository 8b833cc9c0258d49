import { noBlockingCall } from './no-blocking-call.js';
import { noBusyLoop } from './no-busy-loop.js';
import { noCommandInjection } from './no-command-injection.js';
import { noPathTraversal } from './no-path-traversal.js';
import { noRawApiResult } from './no-raw-api-result.js';
import { noSerialDispatch } from './no-serial-dispatch.js';
import { noStdoutInStdio } from './no-stdout-in-stdio.js';
import { noSyncMetadata } from './no-sync-metadata.js';
import { noUnboundedConcurrency } from './no-unbounded-concurrency.js';
import { noUnboundedResult } from './no-unbounded-result.js';
import { noUnsafeRetry } from './no-unsafe-retry.js';
import { noUnvalidatedUrl } from './no-unvalidated-url.js';
import { requirePagination } from './require-pagination.js';
import { requireTimeout } from './require-timeout.js';
import type { Rule } from './rule.js';
import { inputRules } from './sets/inputs.js';
import { contractRules } from './sets/contracts.js';
import { servingRules } from './sets/serving.js';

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
  noSerialDispatch,
  noUnboundedConcurrency,
  noRawApiResult,
  requirePagination,
  noUnsafeRetry,
  ...servingRules,
  ...contractRules,
  ...inputRules,
];
