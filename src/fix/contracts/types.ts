import type { EntryGuard } from '../../analysis/syntax/contracts.js';
import type { Unheard } from '../../queries/emitters.js';
import type { HiddenFailure } from '../../queries/failures.js';
import type { SchemaFault } from '../../queries/schema-faults.js';
import type { TextOnly } from '../../queries/structured.js';
import type { FixPlan, FixScope } from '../types.js';

/** Where one takes a list, that has one place, once for each way to it. */
export interface ContractFixers {
  mendSchema(fault: SchemaFault, scope: FixScope): FixPlan;
  addStructuredContent(results: readonly [TextOnly, ...TextOnly[]], scope: FixScope): FixPlan;
  markAsError(failures: readonly [HiddenFailure, ...HiddenFailure[]], scope: FixScope): FixPlan;
  compareRealPaths(guard: EntryGuard, scope: FixScope): FixPlan;
  listenForError(unheard: Unheard, scope: FixScope): FixPlan;
}
