import { perObject } from '../project/memo.js';
import { ts, type TS } from '../project/typescript.js';
import { literalName, unwrap } from '../syntax/nodes.js';
import { alwaysEnds, guardsOf, isJump, outwardFrom } from './branches.js';
import { findAllInBody, initializerOf, isNegation, lastNameOf, testsEquality } from './syntax.js';

/** `stdio`: it is true where the process serves over stdio. `other`: only where it does something else. */
type Mode = 'stdio' | 'other' | undefined;

const OTHER_TRANSPORT = /^(?:--)?(?:http|sse|streamable.?(?:http)?|http.?stream(?:able)?|ws|websocket|remote|cli)$/i;
const OTHER_COMMAND = /^(?:-h|-v|(?:--)?(?:help|version))$/i;
const STDIO_FLAG = /stdio|^(?:is|in)_?mcp|mcp_?mode/i;
const OTHER_FLAG =
  /^(?:is|use|in|show|wants?)?_?(?:tty|serverless|browser|http|sse|cli|interactive|help|version)_?(?:mode|transport|requested)?$/i;
const TEST_FLAG = /^(?:VITEST|JEST_WORKER_ID)$/;

function modeOfChoice(subject: TS.Node, choice: TS.Node): Mode {
  const name = lastNameOf(choice);
  if (/^(?:--)?stdio$/i.test(name)) return 'stdio';
  if (name === 'test') return /env/i.test(subject.getText()) ? 'other' : undefined;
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
    const equality = testsEquality(node);
    if (equality === undefined) return false;
    const holds = outcome === equality;
    if (node.right.kind === ts.SyntaxKind.TrueKeyword || ['true', '1'].includes(literalName(node.right) ?? ''))
      return rulesOutStdio(node.left, holds, depth);
    return judge(modeOfChoice(node.left, node.right) ?? modeOfChoice(node.right, node.left), holds);
  }
  if (ts.isCallExpression(node) && node.arguments[0]) return judge(modeOfChoice(node.expression, node.arguments[0]));
  const name = lastNameOf(ts.isCallExpression(node) ? node.expression : node);
  if (TEST_FLAG.test(name)) return judge('other');
  if (STDIO_FLAG.test(name) || OTHER_FLAG.test(name)) return judge(STDIO_FLAG.test(name) ? 'stdio' : 'other');
  const initializer = depth < MAX_ALIASES ? initializerOf(node) : undefined;
  return initializer !== undefined && rulesOutStdio(initializer, outcome, depth + 1);
}

/** Whether the conditions around a node name another transport, a terminal, a test run, or `--help` and its kin. */
export const isForOtherMode: (node: TS.Node) => boolean = perObject((node) =>
  guardsOf(node).some(([test, outcome]) =>
    typeof outcome === 'boolean' ? rulesOutStdio(test, outcome) : modeOfChoice(test, outcome) === 'other',
  ),
);

/** The options that a function spells out, as `new Logger({ enabled: false })` does. */
export const optionsIn = (fn: TS.Node): [name: string, value: TS.Expression][] =>
  findAllInBody(fn, ts.isPropertyAssignment)
    .filter(({ parent }) => ts.isCallOrNewExpression(parent.parent))
    .map(({ name, initializer }) => [lastNameOf(name), initializer]);

const namesConsole = (node: TS.Node): boolean => ts.isStringLiteral(node) && ['console', 'stdout'].includes(node.text);

/**
 * Whether these options switch off the code at a node. One logger often serves two transports, each of which sets it
 * up in its own way, and its fields then seem to hold both settings.
 */
export function isSwitchedOff(node: TS.Node, options: ReadonlyMap<string, TS.Expression>): boolean {
  return guardsOf(node).some(([test, outcome]) => {
    if (typeof outcome !== 'boolean') {
      const chosen = options.get(lastNameOf(test)) ?? options.get(`${lastNameOf(test)}s`);
      const choices = !chosen ? [] : ts.isArrayLiteralExpression(chosen) ? [...chosen.elements] : [chosen];
      return (
        namesConsole(outcome) &&
        choices.length > 0 &&
        choices.every((one) => ts.isStringLiteral(one) && !namesConsole(one))
      );
    }
    const field = isNegation(test) ? test.operand : test;
    const off = outcome === (field === test) ? ts.SyntaxKind.FalseKeyword : ts.SyntaxKind.TrueKeyword;
    return ts.isPropertyAccessExpression(field) && options.get(field.name.text)?.kind === off;
  });
}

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
