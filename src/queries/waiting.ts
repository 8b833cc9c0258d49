import type { Activation, Event } from '../analysis/types.js';
import { perObject } from '../project/memo.js';
import { ts, type TS } from '../project/typescript.js';
import { declarationOf } from '../syntax/declarations.js';
import { consumerOf, contains, enclosingFunction, findInBody, isFunctionNode } from '../syntax/nodes.js';

/** The first node at or under `root` that passes the test, nested functions included. */
export function findDeep(root: TS.Node, test: (node: TS.Node) => boolean): TS.Node | undefined {
  return test(root) ? root : ts.forEachChild(root, (child) => findDeep(child, test));
}

/** What becomes of a promise: the `await` that waits for it, or that its function hands it back or lets it run on. */
export type Fate = TS.AwaitExpression | 'returned' | 'dropped';

function fateOfVariable(declaration: TS.VariableDeclaration): Fate {
  const { name } = declaration;
  let fate: Fate = 'dropped';
  findInBody(enclosingFunction(declaration) ?? declaration.getSourceFile(), (node) => {
    const isUse = ts.isIdentifier(node) && node.pos >= declaration.end && node.text === name.getText();
    if (isUse && declarationOf(node) === declaration) fate = fateOf(node);
    return fate !== 'dropped';
  });
  return fate;
}

export const fateOf: (node: TS.Node) => Fate = perObject((node) => {
  const consumer = consumerOf(node);
  if (ts.isAwaitExpression(consumer)) return consumer;
  if (ts.isReturnStatement(consumer) || isFunctionNode(consumer)) return 'returned';
  if (ts.isVariableDeclaration(consumer)) return fateOfVariable(consumer);
  if (ts.isConditionalExpression(consumer) && contains(consumer.condition, node)) return 'dropped';
  return ts.isExpression(consumer) && !ts.isVoidExpression(consumer) ? fateOf(consumer) : 'dropped';
});

const isWaitedFor = ({ node }: Event): boolean => fateOf(node) !== 'dropped';

/** Whether it waits for the disk, the network, a process or a timer, or for something that could not be followed. */
export function takesTime(event: Event): boolean {
  if (event.kind !== 'library') return event.kind === 'unfollowed' && typeof fateOf(event.node) === 'object';
  const { api, callee } = event;
  if (api.blocks ?? api.prints ?? api.schema) return false;
  const isWork = api.request ?? api.vendor ?? api.process ?? api.query ?? api.file ?? callee.path === 'Promise';
  return (
    Boolean(isWork) || (typeof fateOf(event.node) === 'object' && !api.passes && !callee.path.startsWith('Promise.'))
  );
}

/** The events that must end before the promise of one of these events, or of their callees, settles. */
export function awaitedUnder(events: readonly Event[]): Event[] {
  const found = [...events];
  const seen = new Set<Activation>();
  for (const event of found) {
    if (event.kind !== 'call' || event.via === 'import' || seen.has(event.callee)) continue;
    seen.add(event.callee);
    for (const inner of event.callee.events) if (inner.kind !== 'loop' && isWaitedFor(inner)) found.push(inner);
  }
  return found;
}

/** Whether the activation's promise waits for anything slow. */
export const isSlow = ({ events }: Activation): boolean => awaitedUnder(events.filter(isWaitedFor)).some(takesTime);
