import { contains } from '../analysis/places.js';
import type { JsModel } from '../handlers/model.js';
import { readLoopAround } from '../javascript/language/messages.js';
import { ts, type TS } from '../project/typescript.js';
import type { FanOut } from '../queries/fan-out.js';
import { declarationOf } from '../syntax/declarations.js';
import { findDeep } from '../syntax/expressions.js';
import { isVariableName } from '../syntax/mentions.js';
import { findInBody } from '../syntax/nodes.js';
import { outlineOf } from '../syntax/outline.js';
import { asNode } from '../syntax/places.js';
import { Draft } from './kit/draft.js';
import type { Helper } from './kit/helper.js';
import { addArgument, addProperty, literalIn, propertyIn } from './kit/options.js';
import { Blocked, planOf } from './kit/plan.js';
import { braced, indentOf, startsLine } from './kit/style.js';
import type { FixPlan, FixScope } from './types.js';

const AT_A_TIME = 8;

const LIMIT_CONCURRENCY: Helper = {
  name: 'limitConcurrency',
  code: `
/** Makes calls of \`work\` take turns, so that at most \`limit\` of them run at a time. */
function limitConcurrency<Args extends unknown[], Result>(limit: number, work: (...args: Args) => Result) {
  const waiting: (() => void)[] = [];
  let running = 0;
  return async (...args: Args): Promise<Awaited<Result>> => {
    if (running < limit) running++;
    else await new Promise<void>((resolve) => waiting.push(resolve));
    try {
      return await work(...args);
    } finally {
      const next = waiting.shift();
      if (next) next();
      else running--;
    }
  };
}`,
};

function limitMapper(draft: Draft, call: TS.CallExpression, option: string): void {
  const text = `${option}: ${AT_A_TIME}`;
  const options = call.arguments[2];
  if (!options) return addArgument(draft, call, 2, braced([text], draft.styleAt(call)));
  const literal = literalIn(options);
  if (!literal) throw new Blocked('its options are not written in the call');
  const written = propertyIn(literal, option);
  if (written) draft.replace(written, text);
  else addProperty(draft, literal, text);
}

/** Wraps the callback that starts each item's work. The list of promises, and so the order of results, stays as it is. */
export function fixFanOut({ project }: JsModel, fanOut: FanOut, scope: FixScope): FixPlan {
  const [starter, { event }] = [asNode(fanOut.starter), fanOut];
  return planOf(() => {
    const draft = new Draft(project, scope);
    if (!ts.isCallExpression(starter)) throw new Blocked('a loop starts the work');
    if (starter.getSourceFile() !== event.node.getSourceFile() && scope === 'file')
      throw new Blocked('another file starts the work');
    const name = starter.expression.getText();
    const callback = starter.arguments[name === 'Array.from' ? 1 : 0];
    if (event.kind === 'library' && event.api.fansOut) limitMapper(draft, starter, event.api.fansOut.option);
    else if (
      callback &&
      /(?:\.map|^Array\.from)$/.test(name) &&
      !findInBody(callback, (node) => ts.isPropertyAccessExpression(node) && node.name.text === 'push')
    )
      draft.wrap(callback, `${draft.helper(starter, LIMIT_CONCURRENCY)}(${AT_A_TIME}, `, ')');
    else throw new Blocked('its callback does not give back one promise for each item');
    return {
      safety: 'unsafe',
      title: `Run ${AT_A_TIME} at a time`,
      caveat: 'A long list takes longer, and a deadline that all items share may now run out.',
      edits: draft.edits(),
    };
  });
}

const START_REQUEST: Helper = {
  name: 'startRequest',
  code: `
const requestsInFlight = new Set<Promise<unknown>>();

/** Starts \`work\` without waiting for it to end. It waits only while too many requests are running. */
async function startRequest(work: () => Promise<unknown>): Promise<void> {
  while (requestsInFlight.size >= 64) await Promise.race(requestsInFlight);
  const request: Promise<unknown> = work()
    .catch((error: unknown) => {
      console.error(error);
    })
    .finally(() => requestsInFlight.delete(request));
  requestsInFlight.add(request);
}`,
};

/** The jumps under a statement that leave it. */
function jumpsOutOf(statement: TS.Node): TS.Node[] {
  const jumps: TS.Node[] = [];
  findInBody(statement, (node) => {
    const isTarget = (outer: TS.Node): boolean =>
      ts.isIterationStatement(outer, false) || (ts.isBreakStatement(node) && ts.isSwitchStatement(outer));
    const leaves = ts.isBreakOrContinueStatement(node)
      ? node.label !== undefined || ts.findAncestor(node, isTarget)!.pos < statement.pos
      : ts.isReturnStatement(node) || ts.isYieldExpression(node);
    if (leaves) jumps.push(node);
    return false;
  });
  return jumps;
}

/** Moves the rest of the loop's body, from the `await` on, into a function that the loop starts and does not wait for. */
export function fixSerialLoop({ project }: JsModel, wait: TS.Node, scope: FixScope): FixPlan {
  return planOf(() => {
    const draft = new Draft(project, scope);
    const body = readLoopAround(wait)?.statement;
    const statements = body && ts.isBlock(body) ? body.statements : body ? [body] : [];
    const moved = statements.filter((statement) => statement.end >= wait.end);
    const [first, last] = [moved[0], moved.at(-1)];
    if (!first || !last) throw new Blocked('no loop body holds the request');
    const jumps = moved.flatMap(jumpsOutOf);
    if (jumps.some((jump) => !ts.isContinueStatement(jump) || jump.label))
      throw new Blocked('the request can end the loop');
    if (moved.some((statement) => sharesWithLoop(statement, body!)))
      throw new Blocked('the next iteration depends on what follows the request');

    const { newline, indent, semicolon } = draft.styleAt(first);
    const source = first.getSourceFile();
    const start = first.getStart();
    let text = source.text.slice(start, last.end);
    for (const jump of jumps.toReversed())
      text = `${text.slice(0, jump.getStart() - start)}return${text.slice(jump.getStart() - start + 'continue'.length)}`;
    // Indenting would change what a template that spans lines says.
    const keepsIndent = moved.some((statement) =>
      findDeep(statement, (node) => ts.isTemplateLiteral(node) && node.getText().includes('\n')),
    );
    const margin = newline + indentOf(first);
    const inner = keepsIndent ? text : text.replace(/\n(?=[^\r\n])/g, `\n${indent}`);
    const block = startsLine(first) ? `{${margin}${indent}${inner}${margin}}` : `{ ${text} }`;
    draft.replaceRange(
      first,
      { start, end: last.end },
      `await ${draft.helper(first, START_REQUEST)}(async () => ${block})${semicolon}`,
    );
    return {
      safety: 'manual',
      title: 'Handle requests concurrently',
      caveat: 'Requests now overlap, so state that tools share needs a lock of its own. Errors go to stderr.',
      edits: draft.edits(),
    };
  });
}

/** Whether a statement assigns a variable from outside the loop's body, or reads one that later iterations assign. */
function sharesWithLoop(statement: TS.Statement, body: TS.Statement): boolean {
  const changed = outlineOf(body.getSourceFile()).assignedInLoop.get(body.parent);
  const isShared = (node: TS.Node): boolean => {
    const declaration =
      ts.isIdentifier(node) && changed?.has(node.text) && isVariableName(node) ? declarationOf(node) : undefined;
    return declaration !== undefined && !contains(body, declaration);
  };
  return findDeep(statement, isShared) !== undefined;
}
