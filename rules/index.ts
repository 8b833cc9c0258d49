import { noArgumentRegexp } from './no-argument-regexp.js';
import { noBlockingCall } from './no-blocking-call.js';
import { noBrokenSchema } from './no-broken-schema.js';
import { noBusyLoop } from './no-busy-loop.js';
import { noCodeInjection } from './no-code-injection.js';
import { noCommandInjection } from './no-command-injection.js';
import { noFragileEntryGuard } from './no-fragile-entry-guard.js';
import { noPathTraversal } from './no-path-traversal.js';
import { noRawApiResult } from './no-raw-api-result.js';
import { noSerialDispatch } from './no-serial-dispatch.js';
import { noSharedServer } from './no-shared-server.js';
import { noSqlInjection } from './no-sql-injection.js';
import { noStdoutInStdio } from './no-stdout-in-stdio.js';
import { noSyncMetadata } from './no-sync-metadata.js';
import { noUnboundedConcurrency } from './no-unbounded-concurrency.js';
import { noUnboundedRead } from './no-unbounded-read.js';
import { noUnboundedResult } from './no-unbounded-result.js';
import { noUnsafeRetry } from './no-unsafe-retry.js';
import { noUnvalidatedUrl } from './no-unvalidated-url.js';
import { requireCancellation } from './require-cancellation.js';
import { requireErrorListener } from './require-error-listener.js';
import { requireExitOnStdinClose } from './require-exit-on-stdin-close.js';
import { requireHostCheck } from './require-host-check.js';
import { requireIsError } from './require-is-error.js';
import { requirePagination } from './require-pagination.js';
import { requireSessionExpiry } from './require-session-expiry.js';
import { requireStructuredContent } from './require-structured-content.js';
import { requireTimeout } from './require-timeout.js';
import type { Rule } from './rule.js';

/** The rules, by the harm that they prevent. */
export const rulesByHarm: Readonly<Record<string, readonly Rule[]>> = {
  Stalls: [noBlockingCall, noSyncMetadata, noBusyLoop, requireTimeout, noSerialDispatch, requireCancellation],
  Overflows: [noUnboundedResult, noUnboundedRead, noUnboundedConcurrency, noRawApiResult, requirePagination],
  Security: [
    noUnvalidatedUrl,
    noCommandInjection,
    noPathTraversal,
    noSqlInjection,
    noCodeInjection,
    noArgumentRegexp,
    requireHostCheck,
  ],
  'Protocol and life cycle': [
    noStdoutInStdio,
    noBrokenSchema,
    requireStructuredContent,
    requireIsError,
    noUnsafeRetry,
    noSharedServer,
    requireSessionExpiry,
    requireExitOnStdinClose,
    noFragileEntryGuard,
    requireErrorListener,
  ],
};

export const rules: readonly Rule[] = Object.values(rulesByHarm).flat();
