import type { Model } from '../../handlers/types.js';
import { ts } from '../../project/typescript.js';
import { Draft } from '../kit/draft.js';
import type { Fix, FixScope } from '../types.js';
import { canAwait, frameOf } from './chain.js';
import { removeLeftovers } from './leftovers.js';
import type { Operation } from './operations.js';
import { rewriteOf } from './twins.js';

/** Whether it writes a line of a log from a synchronous function, whose callers need not wait for the disk. */
export const isLogLine = ({ isLog, node }: Operation): boolean =>
  isLog && ts.isExpressionStatement(node.parent) && !canAwait(frameOf(node));

/** Starts the write and goes on. An `await` before every use of a logger would change far more. */
export function detachLogLine(model: Model, { node, calls }: Operation, scope: FixScope): Fix {
  const draft = new Draft(model.project, scope);
  const keepsName = rewriteOf(model, node, calls).write(draft, false, true);
  if (!keepsName && ts.isCallExpression(node)) removeLeftovers(draft, [node]);
  draft.wrap(node, '', '.catch(console.error)');
  return {
    safety: 'unsafe',
    title: 'Write the log without waiting',
    caveat: 'Lines may change places, the last are lost if the process exits at once, and a failure goes to stderr',
    edits: draft.edits(),
  };
}
