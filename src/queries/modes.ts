import { declarationOf } from '../flow/declarations.js';
import { findInBody, literalName, perObject, unwrap } from '../flow/syntax.js';
import { ts, type TS } from '../project/typescript.js';
import { alwaysEnds, guardsOf, isJump, outwardFrom } from './branches.js';

/** `stdio`: it is true where the process serves over stdio. `other`: only where it does something else. */
type Mode = 'stdio' | 'other' | undefined;

const OTHER_TRANSPORT = /^(?:--)?(?:http|sse|streamable.?(?:http)?|http.?stream(?:able)?|ws|websocket|remote|cli)$/i;
const OTHER_COMMAND = /^(?:-h|-v|(?:--)?(?:help|version))$/i;
const STDIO_FLAG = /stdio|^(?:is|in)_?mcp|mcp_?mode/i;
const OTHER_FLAG =
  /^(?:is|use|in|show|wants?)?_?(?:tty|serverless|browser|http|sse|cli|interactive|help|version)_?(?:mode|transport|requested)?$/i;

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

/** Whether the conditions around a node name another transport, a terminal, or `--help` and its kin. */
export const isForOtherMode: (node: TS.Node) => boolean = perObject((node) =>
  guardsOf(node).some(([test, outcome]) =>
    typeof outcome === 'boolean' ? rulesOutStdio(test, outcome) : modeOfChoice(test, outcome) === 'other',
  ),
);

/** The options that a function spells out, as `new Logger({ enabled: false })` does. */
export function optionsIn(fn: TS.Node): [name: string, value: string][] {
  const options: [string, string][] = [];
  findInBody(fn, (node) => {
    if (
      ts.isPropertyAssignment(node) &&
      ts.isCallOrNewExpression(node.parent.parent) &&
      node.initializer.getWidth() < 80
    )
      options.push([literalName(node.name) ?? '', node.initializer.getText()]);
    return false;
  });
  return options;
}

const NAMES_CONSOLE = /^['"](?:console|stdout)['"]$/;

/**
 * Whether these options switch off the code at a node. One logger often serves two transports, each of which sets it
 * up in its own way, and its fields then seem to hold both settings.
 */
export function isSwitchedOff(node: TS.Node, options: ReadonlyMap<string, string>): boolean {
  return guardsOf(node).some(([test, outcome]) => {
    if (typeof outcome !== 'boolean') {
      const chosen = options.get(nameOf(test)) ?? options.get(`${nameOf(test)}s`) ?? '';
      return NAMES_CONSOLE.test(outcome.getText()) && /^\[?['"]/.test(chosen) && !/console|stdout/.test(chosen);
    }
    const field = ts.isPrefixUnaryExpression(test) ? test.operand : test;
    return (
      ts.isPropertyAccessExpression(field) && options.get(field.name.text) === String(outcome !== (field === test))
    );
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
