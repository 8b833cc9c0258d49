import type { Model } from '../analysis/model.js';
import { perObject } from '../project/memo.js';
import { ts, type TS } from '../project/typescript.js';
import { contains, isFunctionNode, isOperation, unwrap } from '../syntax/nodes.js';
import { isNegation, lastNameOf, referenceOf, testsEquality } from './syntax.js';

const statementsOf = (node: TS.Node): readonly TS.Statement[] =>
  ts.isBlock(node) || ts.isSourceFile(node) || ts.isCaseOrDefaultClause(node) ? node.statements : [];

/** The node and those around it, up to its function or file. */
export function* outwardFrom(node: TS.Node): Generator<TS.Node> {
  for (let inner = node; inner.parent; inner = inner.parent) {
    yield inner;
    if (isFunctionNode(inner.parent)) return;
  }
}

/** Whether every path through a statement comes to one that `isEnd` accepts. */
export function alwaysEnds(statement: TS.Node | undefined, isEnd: (statement: TS.Node) => boolean): boolean {
  if (!statement) return false;
  const ends = (inner: TS.Node | undefined): boolean => alwaysEnds(inner, isEnd);
  if (ts.isBlock(statement)) return statement.statements.some(ends);
  if (ts.isIfStatement(statement)) return ends(statement.thenStatement) && ends(statement.elseStatement);
  if (!ts.isTryStatement(statement)) return isEnd(statement);
  const { tryBlock, catchClause, finallyBlock } = statement;
  return ends(finallyBlock) || (ends(tryBlock) && (!catchClause || ends(catchClause.block)));
}

export const isJump = (node: TS.Node): boolean => ts.isReturnStatement(node) || ts.isThrowStatement(node);

const MAX_EXIT_DEPTH = 2;

/** Whether a statement ends the process, by itself or through a function that always does. */
export function exits(model: Model, statement: TS.Node, depth = 0): boolean {
  const written =
    ts.isExpressionStatement(statement) || ts.isReturnStatement(statement) ? statement.expression : undefined;
  // Code that is meant to be tested is handed its way out.
  if (written && ts.isCallExpression(written) && ['exit', 'onExit'].includes(lastNameOf(written.expression)))
    return true;
  const [event] = written ? model.eventsAt(ts.isAwaitExpression(written) ? written.expression : written) : [];
  if (event?.kind === 'library') return event.api.exits === true;
  if (event?.kind !== 'call' || event.via !== 'direct' || depth >= MAX_EXIT_DEPTH) return false;
  const { node } = event.callee;
  const last = isFunctionNode(node) && node.body ? statementsOf(node.body).at(-1) : undefined;
  return alwaysEnds(last, (inner) => exits(model, inner, depth + 1));
}

/** Whether control always comes to an end after this node, and before it gets to `goal`. */
export function endsAfter(node: TS.Node, isEnd: (statement: TS.Node) => boolean, goal?: TS.Node): boolean {
  for (const inner of outwardFrom(node)) {
    if (goal && contains(inner, goal)) return false;
    if (isEnd(inner)) return true;
    for (const next of statementsOf(inner.parent)) {
      if (next.pos < inner.end) continue;
      if (goal && contains(next, goal)) return false;
      if (alwaysEnds(next, isEnd)) return true;
    }
  }
  return false;
}

/** What a condition that comes out this way says of a variable: that it is true, or which string it is or is not. */
function factsOf(condition: TS.Expression, outcome: boolean): [subject: string, value: string][] {
  const node = unwrap(condition);
  if (isNegation(node)) return factsOf(node.operand, !outcome);
  const subject = referenceOf(ts.isBinaryExpression(node) ? node.left : node);
  if (subject === undefined) return [];
  if (!ts.isBinaryExpression(node)) return [[subject, String(outcome)]];
  const equality = testsEquality(node);
  if (equality === undefined || !ts.isStringLiteralLike(node.right)) return [];
  const { text } = node.right;
  return equality === outcome
    ? [
        [`${subject} is ${text}`, 'true'],
        [`${subject} is`, text],
      ]
    : [[`${subject} is ${text}`, 'false']];
}

/** Whether one node needs a condition to hold and the other needs it to fail, or they need two values of one thing. */
function contradict(a: TS.Node, b: TS.Node): boolean {
  const factsAt = (node: TS.Node): [subject: string, value: string][] =>
    guardsOf(node).flatMap(([test, outcome]) => (typeof outcome === 'boolean' ? factsOf(test, outcome) : []));
  const facts = new Map(factsAt(b));
  return facts.size > 0 && factsAt(a).some(([subject, value]) => (facts.get(subject) ?? value) !== value);
}

/** Whether no run of their function passes both nodes. */
export function areExclusive(model: Model, a: TS.Node, b: TS.Node): boolean {
  if (contains(a, b) || contains(b, a)) return false;
  if (contradict(a, b)) return true;
  const [first, second] = a.pos < b.pos ? [a, b] : [b, a];
  const common = ts.findAncestor(first, (outer) => contains(outer, second));
  if (!common) return false;
  if (ts.isIfStatement(common)) return !contains(common.expression, first);
  if (ts.isConditionalExpression(common)) return !contains(common.condition, first);
  if (ts.isCaseBlock(common)) return true;
  return endsAfter(first, (statement) => isJump(statement) || exits(model, statement), second);
}

/** The statements such as `if (done) return`, whose condition is false for all that follows them. */
const earlyExitsIn: (list: TS.Node) => TS.IfStatement[] = perObject((list) =>
  statementsOf(list).filter(
    (one): one is TS.IfStatement => ts.isIfStatement(one) && alwaysEnds(one.thenStatement, isJump),
  ),
);

/** What must be so for control to get somewhere: how a condition came out, or which case was taken. */
type Guard = readonly [test: TS.Expression, outcome: boolean | TS.Expression];

function guardsAt(node: TS.Node): Guard[] {
  const { parent } = node;
  if (ts.isIfStatement(parent))
    return node === parent.expression ? [] : [[parent.expression, node === parent.thenStatement]];
  if (ts.isConditionalExpression(parent))
    return node === parent.condition ? [] : [[parent.condition, node === parent.whenTrue]];
  if (ts.isCaseClause(node)) return [[node.parent.parent.expression, node.expression]];
  if (isOperation(parent, ts.SyntaxKind.AmpersandAmpersandToken))
    return node === parent.right ? [[parent.left, true]] : [];
  return earlyExitsIn(parent).flatMap((exit): Guard[] => (exit.end <= node.pos ? [[exit.expression, false]] : []));
}

export const guardsOf = (node: TS.Node): Guard[] => [...outwardFrom(node)].flatMap(guardsAt);
