import type { Call, LibraryCall, Loop } from '../../analysis/types.js';
import type { FixPlan, FixScope } from '../types.js';

export interface InputFixers {
  /** `giver` is the call that is written with the query's text: `sink` itself, or a call of a helper that leads to it. */
  bindParameters(giver: Call | LibraryCall, sink: LibraryCall, scope: FixScope): FixPlan;
  /** These take the events of one node. */
  escapePattern(calls: readonly [LibraryCall, ...LibraryCall[]], scope: FixScope): FixPlan;
  passSignal(calls: readonly [LibraryCall, ...LibraryCall[]], scope: FixScope): FixPlan;
  checkSignal(loops: readonly [Loop, ...Loop[]], scope: FixScope): FixPlan;
}
