import type { Model } from '../../handlers/types.js';
import { ts, type TS } from '../../project/typescript.js';
import { Draft } from '../kit/draft.js';
import { globalAt } from '../kit/names.js';
import type { Fix, FixScope } from '../types.js';
import { canAwait, frameOf } from './chain.js';
import { removeLeftovers } from './leftovers.js';
import { isLogAt } from './sites.js';
import { rewriteOf } from './twins.js';

/** Whether it writes a line of a log from a synchronous function, whose callers need not wait for the disk. */
export const isLogLine = (model: Model, node: TS.Node): boolean =>
  ts.isExpressionStatement(node.parent) && isLogAt(model, node) && !canAwait(frameOf(node));

/** Starts the write and goes on. An `await` before every use of a logger would change far more. */
export function detachLogLine(model: Model, node: TS.Node, scope: FixScope): Fix {
  const draft = new Draft(model.project, scope);
  const keepsName = rewriteOf(model, node).write(draft, false, true);
  if (!keepsName && ts.isCallExpression(node)) removeLeftovers(draft, [node]);
  draft.wrap(node, '', `.catch(${globalAt(node, 'console')}.error)`);
  return {
    safety: 'unsafe',
    title: 'Write the log without waiting',
    caveat: 'Lines may change places, the last are lost if the process exits at once, and a failure goes to stderr',
    edits: draft.edits(),
  };
}
