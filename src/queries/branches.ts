import { declarationOf } from '../flow/declarations.js';
import { contains, isFunctionNode, isOperation, literalName, perObject, unwrap } from '../flow/syntax.js';
import type { Model } from '../handlers/types.js';
import { ts, type TS } from '../project/typescript.js';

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

/** Whether no run of their function passes both nodes. */
export function areExclusive(model: Model, a: TS.Node, b: TS.Node): boolean {
  if (contains(a, b) || contains(b, a)) return false;
  const [first, second] = a.pos < b.pos ? [a, b] : [b, a];
  const common = ts.findAncestor(first, (outer) => contains(outer, second));
  if (!common) return false;
  if (ts.isIfStatement(common)) return !contains(common.expression, first);
  if (ts.isConditionalExpression(common)) return !contains(common.condition, first);
  if (ts.isCaseBlock(common)) return true;
  return endsAfter(first, (statement) => isJump(statement) || exits(model, statement), second);
}

/** `stdio`: it is true where the process serves over stdio. `other`: only where it does something else. */
type Mode = 'stdio' | 'other' | undefined;

const OTHER_TRANSPORT = /^(?:--)?(?:http|sse|streamable.?(?:http)?|http.?stream(?:able)?|ws|websocket|remote|cli)$/i;
const OTHER_COMMAND = /^(?:-h|-v|(?:--)?(?:help|version))$/i;
const STDIO_FLAG = /stdio|^(?:is|in)_?mcp|mcp_?mode/i;
const OTHER_FLAG =
  /^(?:is|use|in|show|wants?)?_?(?:tty|http|sse|cli|interactive|help|version)_?(?:mode|transport|requested)?$/i;

const nameOf = (node: TS.Node): string => literalName(ts.isPropertyAccessExpression(node) ? node.name : node) ?? '';

function modeOfChoice(subject: TS.Node, choice: TS.Node): Mode {
  const name = nameOf(choice);
  if (/^(?:--)?stdio$/i.test(name)) return 'stdio';
  const names = OTHER_TRANSPORT.test(name)
    ? /transport|mode|\barg/i
    : OTHER_COMMAND.test(name) && /arg|command|cmd|flag/i;
  return names && names.test(subject.getText()) ? 'other' : undefined;
}

const MAX_ALIASES = 2;

/** Whether a condition that comes out this way shows that the process does not serve over stdio. */
function rulesOutStdio(condition: TS.Expression, outcome: boolean, depth = 0): boolean {
  const node = unwrap(condition);
  const judge = (mode: Mode, holds = outcome): boolean => mode === (holds ? 'other' : 'stdio');
  if (ts.isPrefixUnaryExpression(node)) return rulesOutStdio(node.operand, !outcome, depth);
  if (ts.isBinaryExpression(node)) {
    const operator = node.operatorToken.getText();
    const sides = [node.left, node.right];
    if (operator === '&&' || operator === '||')
      return sides[(operator === '&&') === outcome ? 'some' : 'every']((side) => rulesOutStdio(side, outcome, depth));
    if (!/^[=!]==?$/.test(operator)) return false;
    const holds = outcome === operator.startsWith('=');
    if (/^['"]?(?:true|1)['"]?$/.test(node.right.getText())) return rulesOutStdio(node.left, holds, depth);
    return judge(modeOfChoice(node.left, node.right) ?? modeOfChoice(node.right, node.left), holds);
  }
  if (ts.isCallExpression(node) && node.arguments[0]) return judge(modeOfChoice(node.expression, node.arguments[0]));
  const name = nameOf(ts.isCallExpression(node) ? node.expression : node);
  if (STDIO_FLAG.test(name) || OTHER_FLAG.test(name)) return judge(STDIO_FLAG.test(name) ? 'stdio' : 'other');
  const declaration = ts.isIdentifier(node) && depth < MAX_ALIASES ? declarationOf(node) : undefined;
  const initializer = declaration && ts.isVariableDeclaration(declaration) ? declaration.initializer : undefined;
  return initializer !== undefined && rulesOutStdio(initializer, outcome, depth + 1);
}

/** The end of the first statement, such as `if (isStdio) return`, that a stdio server does not get past. */
const barrierIn: (list: TS.Node) => number = perObject(
  (list) =>
    statementsOf(list).find(
      (one) => ts.isIfStatement(one) && alwaysEnds(one.thenStatement, isJump) && rulesOutStdio(one.expression, false),
    )?.end ?? Infinity,
);

function isOtherArm(node: TS.Node): boolean {
  const { parent } = node;
  if (ts.isIfStatement(parent))
    return node !== parent.expression && rulesOutStdio(parent.expression, node === parent.thenStatement);
  if (ts.isConditionalExpression(parent))
    return node !== parent.condition && rulesOutStdio(parent.condition, node === parent.whenTrue);
  if (ts.isCaseClause(node)) return modeOfChoice(node.parent.parent.expression, node.expression) === 'other';
  if (isOperation(parent, ts.SyntaxKind.AmpersandAmpersandToken))
    return node === parent.right && rulesOutStdio(parent.left, true);
  return node.pos >= barrierIn(parent);
}

/** Whether the conditions around a node name another transport, a terminal, or `--help` and its kin. */
export const isForOtherMode: (node: TS.Node) => boolean = perObject((node) => [...outwardFrom(node)].some(isOtherArm));

/** Whether it lies in a branch that tests the command line and then returns, as a subcommand does. */
export function isInSubcommand(node: TS.Node): boolean {
  return [...outwardFrom(node)].some((inner) => {
    const { parent } = inner;
    const isArm = ts.isIfStatement(parent) && inner === parent.thenStatement && alwaysEnds(inner, isJump);
    const isCase = ts.isCaseClause(inner) && inner.statements.some((one) => alwaysEnds(one, isJump));
    const test = isArm ? parent.expression : isCase ? inner.parent.parent.expression : undefined;
    return test !== undefined && /\barg[sv]?\b|command\b|\bcmd\b|['"]--\w/i.test(test.getText());
  });
}

/** Whether it runs only where its file is the program, and not where the file is imported. */
export function isMainOnly(node: TS.Node): boolean {
  return [...outwardFrom(node)].some(
    ({ parent }) =>
      ts.isIfStatement(parent) &&
      /require\.main|import\.meta|argv\[1\]|module\.parent|main|entry|direct/i.test(parent.expression.getText()),
  );
}
