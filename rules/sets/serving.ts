import { noSharedServer } from '../no-shared-server.js';
import { requireExitOnStdinClose } from '../require-exit-on-stdin-close.js';
import { requireHostCheck } from '../require-host-check.js';
import { requireSessionExpiry } from '../require-session-expiry.js';
import type { Rule } from '../rule.js';

export const servingRules: readonly Rule[] = [
  noSharedServer,
  requireExitOnStdinClose,
  requireHostCheck,
  requireSessionExpiry,
];
