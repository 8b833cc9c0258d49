import type { JsModel } from '../../handlers/model.js';
import { Draft } from '../kit/draft.js';
import { planOf } from '../kit/plan.js';
import type { FixScope } from '../types.js';
import { compareRealPaths } from './entry-guard.js';
import { markAsError } from './is-error.js';
import { listenForError } from './listener.js';
import { mendSchema } from './schema.js';
import { addStructuredContent } from './structured.js';
import type { ContractFixers } from './types.js';

export function contractFixersFor(model: JsModel): ContractFixers {
  const draft = (scope: FixScope): Draft => new Draft(model.project, scope);
  return {
    mendSchema: (fault, scope) => planOf(() => mendSchema(draft(scope), fault)),
    addStructuredContent: (results, scope) => planOf(() => addStructuredContent(draft(scope), results)),
    markAsError: (failures, scope) => planOf(() => markAsError(draft(scope), failures)),
    compareRealPaths: (guard, scope) => planOf(() => compareRealPaths(model, draft(scope), guard)),
    listenForError: (unheard, scope) => planOf(() => listenForError(draft(scope), unheard)),
  };
}
