// Which parts of a function never run in the same call, as the tools of a dispatcher do not.
import { contains } from '../../analysis/places.js';
import { ts, type TS } from '../../project/typescript.js';
import { isFunctionNode } from '../../syntax/nodes.js';
import { statementsAround } from '../kit/statements.js';

function endsWith(statements: readonly TS.Statement[], isEnd: (last: TS.Statement) => boolean): boolean {
  const last = statements.at(-1);
  return last !== undefined && (ts.isBlock(last) ? endsWith(last.statements, isEnd) : isEnd(last));
}

const isExit = (it: TS.Statement): boolean => ts.isReturnStatement(it) || ts.isThrowStatement(it);

/** Whether control never comes out at the end of these statements. */
export const alwaysExits = (statements: readonly TS.Statement[]): boolean => endsWith(statements, isExit);

/** The clauses that a `switch` may run together with one, by falling through. */
function runWith(clause: TS.CaseOrDefaultClause): TS.Node[] {
  const { clauses } = clause.parent;
  const isClosed = (it: TS.CaseOrDefaultClause): boolean =>
    endsWith(it.statements, (last) => isExit(last) || ts.isBreakStatement(last));
  const index = clauses.indexOf(clause);
  const first = clauses.findLastIndex((it, at) => at < index && isClosed(it)) + 1;
  const last = clauses.findIndex((it, at) => at >= index && isClosed(it));
  return clauses.slice(first, last < 0 ? undefined : last + 1);
}

/** The code beside a child that does not run where the child does. */
function alternativesTo(child: TS.Node): readonly TS.Node[] {
  const { parent } = child;
  if (ts.isCaseOrDefaultClause(child)) {
    const together = runWith(child);
    return child.parent.clauses.flatMap((it) => (together.includes(it) ? [] : it.statements));
  }
  if (ts.isConditionalExpression(parent) && child !== parent.condition)
    return [child === parent.whenTrue ? parent.whenFalse : parent.whenTrue];
  if (ts.isIfStatement(parent) && child !== parent.expression) {
    const other = child === parent.thenStatement ? parent.elseStatement : parent.thenStatement;
    const siblings = alwaysExits([child as TS.Statement]) ? (statementsAround(parent) ?? []) : [];
    return [...(other ? [other] : []), ...siblings.filter((it) => it.pos >= parent.end)];
  }
  const earlier = ts.isStatement(child) ? (statementsAround(child) ?? []).filter((it) => it.end <= child.pos) : [];
  return earlier.filter(ts.isIfStatement).flatMap((it) => (alwaysExits([it.thenStatement]) ? it.thenStatement : []));
}

/** The code of a node's function that does not run in a call that reaches the node. */
export function excludedBy(node: TS.Node): TS.Node[] {
  let excluded: TS.Node[] = [];
  for (let child = node; child.parent && !isFunctionNode(child); child = child.parent) {
    // Another iteration of a loop may take the other branch, and a label lets control jump past an exit.
    if (ts.isIterationStatement(child, false) || ts.isLabeledStatement(child)) excluded = [];
    excluded.push(...alternativesTo(child));
  }
  return excluded.filter((it) => !ts.isFunctionDeclaration(it));
}

export const areExclusive = (a: TS.Node, b: TS.Node): boolean => excludedBy(a).some((it) => contains(it, b));
