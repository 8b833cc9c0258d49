import type { Place } from '../../../analysis/types.js';
import { LOCK } from '../../../catalog/libraries/support.js';
import type { JsModel } from '../../../handlers/model.js';
import { calleeText } from '../../../javascript/language/names.js';
import { ts, type TS } from '../../../project/typescript.js';
import { enclosingFunction, findInBody, literalName, unwrap } from '../../../syntax/nodes.js';
import { perObject } from '../../../util/memo.js';
import { placeIn } from '../../kit/place.js';
import { Blocked } from '../../kit/plan.js';
import { rootOf } from '../../references/mentions.js';
import { isTestFile } from '../../references/modules.js';
import { CONTINUATION } from './promises.js';

export type Fn = TS.FunctionLikeDeclaration;

const loadedIn = perObject((model: JsModel) => new Set<Place>(model.startup.map(({ node }) => node)));

/** Whether the model has been through the function, or the file's top level, that holds a node. */
export function hasRun(model: JsModel, node: TS.Node): boolean {
  const fn = enclosingFunction(node);
  if (!fn) return loadedIn(model).has(node.getSourceFile());
  return model.callsTo(fn).length > 0 || (ts.isConstructorDeclaration(fn) && model.callsTo(fn.parent).length > 0);
}

const TEST_RUNNER = /^(?:it|test|before|after|(?:before|after)(?:Each|All))$/;
const TIMER = /^(?:setTimeout|setImmediate|setInterval|queueMicrotask|nextTick)$/;
const LISTENER = /^(?:on|once|addListener|addEventListener|createServer|watch|watchFile)$/;
const ROUTE = /^(?:get|post|put|patch|delete|all|use|listen|close|action)$/;
/** The process ends when their listeners return. */
const LAST_EVENT = /^(?:exit|uncaughtExceptionMonitor)$/;

/** What may differ where a call outside the project is given a callback that turns async. */
export function judgeCallback(model: JsModel, call: TS.CallExpression | TS.NewExpression, fn: Fn): string | undefined {
  const callee = unwrap(call.expression);
  const name = literalName(ts.isPropertyAccessExpression(callee) ? callee.name : callee) ?? '';
  const event = call.arguments?.[0] && ts.isStringLiteralLike(call.arguments[0]) ? call.arguments[0].text : '';
  const { fileName } = call.getSourceFile();
  const runner = isTestFile(model.project, fileName) ? (literalName(rootOf(callee)) ?? '') : '';
  // Of the common runners, only Vitest waits for the function that declares a suite.
  const isSuite = runner === 'describe' && model.project.packageOf(fileName).dependencies.has('vitest');
  const isTest = isSuite || (TEST_RUNNER.test(runner) && name !== 'describe');
  const isAwaited = model.eventsAt(call).some((it) => it.kind === 'library' && it.callee.path === LOCK);
  if (isAwaited || CONTINUATION.test(name) || (isTest && !fn.parameters.some((it) => it.name.getText() === 'done'))) {
    return undefined;
  }
  if (name === 'Promise' && catchesAll(fn)) return undefined;
  const isHeard =
    (LISTENER.test(name) && !(LAST_EVENT.test(event) && literalName(rootOf(callee)) === 'process')) || TIMER.test(name);
  const isRoute = ROUTE.test(name) && model.eventsAt(call).some(({ kind }) => kind === 'library');
  if (!isHeard && !isRoute)
    throw new Blocked(`called back by \`${calleeText(call)}\` at ${placeIn(model.project, call)}`);
  return `\`${calleeText(call)}\` at ${placeIn(model.project, call)} does not wait for its callback, which now ends later`;
}

/** What an async executor throws rejects nothing, and ends the process. */
function catchesAll({ body }: Fn): boolean {
  const [only, second] = body && ts.isBlock(body) ? body.statements : [];
  const handler = only && !second && ts.isTryStatement(only) ? only.catchClause : undefined;
  return handler !== undefined && !findInBody(handler, ts.isThrowStatement);
}
