import type { LibraryCall } from '../../flow/types.js';
import { isRead } from '../../queries/work.js';

/** Whether it may change something outside the process. */
export const mayWrite = (call: LibraryCall): boolean =>
  call.api.request ? !isRead(call) : (call.api.process ?? call.api.query ?? call.api.vendor) !== undefined;
