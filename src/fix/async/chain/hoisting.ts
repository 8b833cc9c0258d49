// Start-up code that must stay synchronous, such as a library's server factory, is handed what it waited for.
import type { JsModel } from '../../../handlers/model.js';
import { ts, type TS } from '../../../project/typescript.js';
import { declarationAt, declarationOf } from '../../../syntax/declarations.js';
import { consumerOf, enclosingFunction } from '../../../syntax/nodes.js';
import type { Draft } from '../../kit/draft.js';
import { addArgument } from '../../kit/options.js';
import { specifierFor } from '../../kit/shared-module.js';
import { isTyped } from '../../kit/style.js';
import { mentionsOf } from '../../references/definitions.js';
import { importOf } from '../../references/mentions.js';
import { canAwait } from './waiting.js';

/** The `const value = load()` that opens a function, and that becomes its last parameter. */
export interface Hoist {
  fn: TS.FunctionDeclaration;
  variable: TS.VariableDeclaration;
  callee: TS.Identifier;
  /** Each call of the function. One in a callback gets the value from ahead of the statement that passes it. */
  sites: { call: TS.CallExpression; ahead: TS.Statement | undefined }[];
}

function siteAt(call: TS.CallExpression): Hoist['sites'][number] {
  const fn = enclosingFunction(call);
  const isCallback =
    fn && ts.isArrowFunction(fn) && !canAwait(fn) && !ts.isBlock(fn.body) && ts.isCallOrNewExpression(consumerOf(fn));
  return { call, ahead: isCallback ? ts.findAncestor(fn, ts.isStatement) : undefined };
}

export function hoistAt(model: JsModel, node: TS.Node): Hoist | undefined {
  const [fn, variable] = [enclosingFunction(node), node.parent];
  if (!ts.isCallExpression(node) || node.arguments.length > 0 || !ts.isIdentifier(node.expression)) return undefined;
  if (!fn || !ts.isFunctionDeclaration(fn) || !fn.name || !ts.isVariableDeclaration(variable)) return undefined;
  const callee = node.expression;
  const opens =
    fn.body!.statements[0] === variable.parent.parent &&
    ts.isVariableDeclarationList(variable.parent) &&
    variable.parent.declarations.length === 1;
  const isStartUp = model.callsTo(fn).every(({ task }) => task !== undefined);
  const isTopLevel = declarationOf(callee) === declarationAt(fn.getSourceFile(), callee.text);
  if (!opens || !isStartUp || !isTopLevel || !ts.isIdentifier(variable.name)) return undefined;
  const calls = [...mentionsOf(model.project, fn.name).nodes].map(({ parent }) => parent);
  const takesValue = (call: TS.Node): call is TS.CallExpression =>
    ts.isCallExpression(call) &&
    call.arguments.length === fn.parameters.length &&
    (call.getSourceFile() === fn.getSourceFile() || importOf(callee) !== undefined);
  const isRequired = fn.parameters.every((it) => !(it.questionToken ?? it.initializer ?? it.dotDotDotToken));
  return isRequired && calls.every(takesValue) ? { fn, variable, callee, sites: calls.map(siteAt) } : undefined;
}

/** What the hoisted function is called at another place. */
function nameAt(draft: Draft, callee: TS.Identifier, at: TS.Node): string {
  const imported = importOf(callee);
  if (!imported || declarationAt(at, callee.text)) return callee.text;
  const module = draft.project.resolve(imported.specifier, callee.getSourceFile().fileName)!;
  const exported = imported.name === '*' ? 'default' : imported.name;
  return draft.import(at, specifierFor(draft.project, at.getSourceFile(), module), exported, callee.text);
}

export function writeHoist(draft: Draft, { fn, variable, callee, sites }: Hoist): void {
  const name = variable.name.getText();
  const statement = variable.parent.parent;
  const { text } = fn.getSourceFile();
  const afterBlanks = (offset: number): number => offset + /^\s*/.exec(text.slice(offset))![0].length;
  draft.replaceRange(fn, { start: afterBlanks(statement.pos), end: afterBlanks(statement.end) }, '');
  const type = isTyped(fn) ? `: ${variable.type?.getText() ?? `Awaited<ReturnType<typeof ${callee.text}>>`}` : '';
  const end = fn.parameters.at(-1)?.end ?? fn.parameters.pos;
  draft.replaceRange(fn, { start: end, end }, `${fn.parameters.length > 0 ? ', ' : ''}${name}${type}`);
  for (const { call, ahead } of sites) {
    const value = `await ${nameAt(draft, callee, call)}()`;
    const local = ahead && draft.freshName(enclosingFunction(ahead) ?? ahead.getSourceFile(), name);
    if (ahead) draft.before(ahead, `const ${local} = ${value}${draft.styleAt(call).semicolon}`);
    addArgument(draft, call, call.arguments.length, local ?? value);
  }
}
