import type { Library } from '../types.js';
import { SUPPORT } from './support.js';

export const DEADLINE = `${SUPPORT}.deadline`;
export const EXPLAIN_TIMEOUT = `${SUPPORT}.explainTimeout`;
export const REPORT_TIMEOUTS = `${SUPPORT}.reportTimeouts`;

/** The functions that the fix of `require-timeout` writes into a project. */
export const deadlineSupport: Library = {
  name: "mcp-lint's support code for deadlines",
  docs: 'https://nodejs.org/api/globals.html#static-method-abortsignaltimeoutdelay',
  api: {
    [DEADLINE]: {},
    [`${SUPPORT}.{noAnswer,unlessTimed}`]: {},
    [EXPLAIN_TIMEOUT]: { returnsArgument: 0 },
    [REPORT_TIMEOUTS]: { returnsArgument: 0 },
  },
};
