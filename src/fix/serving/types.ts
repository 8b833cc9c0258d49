import type { LibraryCall } from '../../analysis/types.js';
import type { Lingering } from '../../queries/serving/handles.js';
import type { FixPlan, FixScope } from '../types.js';

export interface ServingFixers {
  /** `calls` are those of one timer, listener or watcher. */
  endWithStdin(calls: readonly [LibraryCall, ...LibraryCall[]], server: Lingering, scope: FixScope): FixPlan;
}
