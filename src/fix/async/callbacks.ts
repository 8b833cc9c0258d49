import { calleeText, describePlace } from '../../handlers/describe.js';
import type { Model } from '../../handlers/types.js';
import { TEST_FILE, TEST_FOLDER } from '../../project/conventions.js';
import { perObject } from '../../project/memo.js';
import { ts, type TS } from '../../project/typescript.js';
import { consumerOf, enclosingFunction, findInBody, literalName, unwrap } from '../../syntax/nodes.js';
import { Blocked } from '../kit/plan.js';
import { rootOf } from './mentions.js';
import { CONTINUATION } from './waits.js';

export type Fn = TS.FunctionLikeDeclaration;

const loadedIn = perObject((model: Model) => new Set<TS.Node>(model.startup.map(({ node }) => node)));

/** Whether the model has been through the function, or the file's top level, that holds a node. */
export function hasRun(model: Model, node: TS.Node): boolean {
  const fn = enclosingFunction(node);
  if (!fn) return loadedIn(model).has(node.getSourceFile());
  return model.callsTo(fn).length > 0 || (ts.isConstructorDeclaration(fn) && model.callsTo(fn.parent).length > 0);
}

export const isTestFile = (file: string): boolean =>
  TEST_FILE.test(file) ||
  file.split('/').some((name) => TEST_FOLDER.test(name) || /^(?:tests?|specs?|e2e)$/.test(name));

const TEST_RUNNER = /^(?:it|test|before|after|(?:before|after)(?:Each|All))$/;
const TIMER = /^(?:setTimeout|setImmediate|setInterval|queueMicrotask|nextTick)$/;
const LISTENER = /^(?:on|once|addListener|addEventListener|createServer|watch|watchFile)$/;
const ROUTE = /^(?:get|post|put|patch|delete|all|use|listen|close|action)$/;
/** The process ends when their listeners return. */
export const LAST_EVENT = /^(?:exit|uncaughtExceptionMonitor)$/;

/** What may differ where a call outside the project is given a callback that turns async. */
export function judgeCallback(model: Model, call: TS.CallExpression | TS.NewExpression, fn: Fn): string | undefined {
  const callee = unwrap(call.expression);
  const name = literalName(ts.isPropertyAccessExpression(callee) ? callee.name : callee) ?? '';
  const event = call.arguments?.[0] && ts.isStringLiteralLike(call.arguments[0]) ? call.arguments[0].text : '';
  const isTest = isTestFile(call.getSourceFile().fileName) && TEST_RUNNER.test(literalName(rootOf(callee)) ?? '');
  if (CONTINUATION.test(name) || (isTest && !fn.parameters.some((it) => it.name.getText() === 'done'))) {
    return undefined;
  }
  if (name === 'Promise' && catchesAll(fn)) return undefined;
  // A timer that has fired cannot be cleared, so a wait in its callback matters only where something clears it.
  const user = consumerOf(call);
  const runsFreely = name === 'setInterval' || ts.isExpressionStatement(user) || ts.isPropertyAccessExpression(user);
  if (/^set(?:Timeout|Interval)$/.test(name) && runsFreely) return undefined;
  const isHeard =
    (LISTENER.test(name) && !(LAST_EVENT.test(event) && literalName(rootOf(callee)) === 'process')) || TIMER.test(name);
  const isRoute = ROUTE.test(name) && model.eventsAt(call).some(({ kind }) => kind === 'library');
  if (/^(?:mocked|spyOn|stub|expect)$/.test(name)) throw new Blocked(`a test mocks it at ${describePlace(call)}`);
  if (!isHeard && !isRoute) throw new Blocked(`called back by \`${calleeText(call)}\` at ${describePlace(call)}`);
  // A dispatcher written by hand may answer in any order, so long as nothing ends the process under it.
  const dispatches = model.handlers.some(
    ({ roots, result }) => !result && roots.some(({ node }) => leadsTo(model, fn, node)),
  );
  const exits = /\.on\(\s*['"](?:close|end)['"][^]{0,200}?process\.exit/.test(call.getSourceFile().text);
  if (dispatches && /^(?:line|message)$/.test(event) && !exits) return undefined;
  return `\`${calleeText(call)}\` at ${describePlace(call)} does not wait for its callback, which now ends later`;
}

/** What an async executor throws rejects nothing, and ends the process. */
function catchesAll({ body }: Fn): boolean {
  const [only, second] = body && ts.isBlock(body) ? body.statements : [];
  const handler = only && !second && ts.isTryStatement(only) ? only.catchClause : undefined;
  return handler !== undefined && !findInBody(handler, ts.isThrowStatement);
}

function leadsTo(model: Model, from: TS.Node, to: TS.Node): boolean {
  const callers = new Set([to]);
  for (const node of callers) for (const { activation } of model.callsTo(node)) callers.add(activation.node);
  return callers.has(from);
}
