import { describePlace } from '../../analysis/describe.js';
import { merge } from '../../analysis/domain/values.js';
import type { Call, Summary } from '../../analysis/types.js';
import type { JsModel } from '../../handlers/model.js';
import { ts, type TS } from '../../project/typescript.js';
import { declarationAt, declarationOf } from '../../syntax/declarations.js';
import { enclosingFunction, isFunctionNode, isWritten, unwrap } from '../../syntax/nodes.js';
import { asNode, nodeOf } from '../../syntax/places.js';
import { awaitingFix } from '../async/awaiting.js';
import { awaitKeywordAt, wait } from '../async/chain/waiting.js';
import { Draft } from '../kit/draft.js';
import { referencesTo } from '../kit/names.js';
import { isSimple } from '../kit/options.js';
import { Blocked, firstOf } from '../kit/plan.js';
import { braced, indentOf } from '../kit/style.js';
import { signalAt, signalProperty } from '../signal.js';
import type { Fix, FixScope } from '../types.js';
import { isInside, outerDependenciesOf, type OuterDependencies } from './closed.js';
import { runInWorker } from './helpers.js';
import { needsIdentity } from './identity.js';
import { refusePatched } from './patches.js';
import {
  changesOnlyItsOwn,
  isNumber,
  plainnessOf,
  plainnessOfType,
  plainnessOfValue,
  type Plainness,
} from './plain.js';
import { indented, regionAround } from './region.js';

const TITLE = 'Run it in a worker thread';
/** Packages that run where there are no threads. */
const EDGE_RUNTIMES = ['wrangler', 'agents', '@cloudflare/workers-types'];

const runsOf = (model: JsModel, fn: TS.Node): Summary[] => model.summaries.filter(({ node }) => node === fn);

/** The calls that requests make to a function, leaving out those from `within`. */
const callsFrom = (model: JsModel, fn: TS.Node, within: readonly TS.Node[]): Call[] =>
  runsOf(model, fn)
    .flatMap(({ callers }) => callers)
    .filter(
      (call) =>
        model.summaries.includes(call.summary) &&
        !within.some((outer) => ts.findAncestor(nodeOf(call), (it) => it === outer)),
    );

/** Starting a worker takes tens of milliseconds, which a loop around it would multiply. */
function refuseRepeated(calls: readonly Call[], seen = new Set<Summary>()): void {
  for (const { loop, summary, node } of calls) {
    if (loop ?? summary.recursive) throw new Blocked(`it is called repeatedly at ${describePlace(node)}`);
    if (seen.has(summary)) continue;
    seen.add(summary);
    refuseRepeated(summary.callers, seen);
  }
}

function checkData(
  needs: OuterDependencies,
  code: readonly TS.Node[],
  inputs: readonly (readonly [TS.Node, Plainness])[],
  { needsOriginal }: { needsOriginal: boolean },
): void {
  const [opaque] = inputs.find(([, plainness]) => !plainness) ?? [];
  if (opaque) throw new Blocked(`the data at ${describePlace(opaque)} may not survive being copied to a worker`);
  const isOwn = (declaration: TS.Node): boolean => isInside([...code, ...needs.functions], declaration);
  if (!inputs.some(([, plainness]) => plainness === 'data')) return;
  if (needsOriginal) throw new Blocked('it may return a part of its arguments, of which a worker has only copies');
  if (!changesOnlyItsOwn(needs, isOwn)) {
    throw new Blocked('it may change its arguments, of which a worker has only copies');
  }
}

/** The arguments after the task and its data. */
function optionsText(draft: Draft, model: JsModel, at: TS.Node, { functions }: OuterDependencies): string {
  if (EDGE_RUNTIMES.some((name) => model.project.packageOf(at.getSourceFile().fileName).dependencies.has(name))) {
    throw new Blocked('its runtime has no worker threads');
  }
  const names = functions.map((fn) => fn.name as TS.Identifier);
  const hidden = names.find((name) => declarationOf(name) !== declarationAt(at, name.text));
  if (hidden) throw new Blocked(`${hidden.text} is not in scope at ${describePlace(at)}`);
  const signal = signalAt(draft, model, at);
  const options = [
    ...(names.length > 0 ? [`uses: [${names.map(({ text }) => text).join(', ')}]`] : []),
    ...(signal === undefined ? [] : [signalProperty(signal)]),
  ];
  return options.length > 0 ? `, ${braced(options, draft.styleAt(at))}` : '';
}

/** `fib(n)` as `await runInWorker(fib, [n])`. The function itself stays as it is. */
function offloadCalls(model: JsModel, fn: TS.FunctionLikeDeclaration, scope: FixScope): Fix {
  if (!ts.isFunctionDeclaration(fn) && !ts.isVariableDeclaration(fn.parent))
    throw new Blocked('it is not a plain function');
  const needs = outerDependenciesOf([fn]);
  const [outer] = needs.variables;
  if (outer) throw new Blocked(`it uses ${outer.text} at ${describePlace(outer)}`);
  const calls = callsFrom(model, fn, [fn, ...needs.functions]);
  if (calls.length === 0) throw new Blocked('it is called by the framework');
  refuseRepeated(calls);
  refusePatched(model, [fn, ...needs.functions]);

  const draft = new Draft(model.project, scope);
  const sites = [...new Set(calls.map((call) => nodeOf(call)))];
  for (const site of sites) {
    const here = calls.filter(({ node }) => node === site);
    const isOnlyTarget = model
      .eventsAt(site)
      .every((it) => it.kind === 'call' && it.via === 'direct' && it.callee.node === fn);
    const callee = ts.isCallExpression(site) && !ts.isOptionalChain(site) ? unwrap(site.expression) : undefined;
    if (
      !ts.isCallExpression(site) ||
      !callee ||
      !isOnlyTarget ||
      !isSimple(callee) ||
      /\.(?:call|apply)$/.test(callee.getText()) ||
      site.arguments.some(ts.isSpreadElement)
    ) {
      throw new Blocked(`it is called indirectly at ${describePlace(site)}`);
    }
    if (scope === 'file' && site.getSourceFile() !== fn.getSourceFile())
      throw new Blocked(`it is called from ${describePlace(site)}`);
    const plainnessAt = (argument: TS.Expression, index: number): Plainness => {
      const parameter = fn.parameters[index];
      const value = merge(here.map(({ args }) => args[index] ?? []));
      const known =
        plainnessOfType(parameter?.type) ??
        plainnessOf(
          argument,
          here.map(({ summary }) => summary),
        ) ??
        plainnessOfValue(value);
      const uses = parameter && ts.isIdentifier(parameter.name) ? referencesTo(parameter.name) : [];
      return isNumber(uses, value) ? 'primitive' : known;
    };
    checkData(
      needs,
      [fn],
      site.arguments.map((argument, index) => [argument, plainnessAt(argument, index)] as const),
      { needsOriginal: needsIdentity(model, site) },
    );

    const options = optionsText(draft, model, site, needs);
    const head = `${draft.helper(site, runInWorker)}(${callee.getText()}, [`;
    draft.replaceRange(site, { start: site.getStart(), end: site.arguments.pos }, head);
    draft.replaceRange(site, { start: site.end - 1, end: site.end }, `]${options})`);
    wait(draft, site);
  }
  return awaitingFix(draft, model, sites, TITLE, {
    isCancelled: sites.some((it) => signalAt(draft, model, asNode(it)) !== undefined),
  });
}

/** The loop, with what prepares it, as the body of a task. */
function offloadRegion(model: JsModel, loop: TS.Statement, scope: FixScope): Fix {
  const { statements, needs, inputs, outputs, returns } = regionAround(loop);
  const fn = enclosingFunction(loop) as TS.Node;
  const runs = runsOf(model, fn);
  if (runs.some(({ recursive }) => recursive)) throw new Blocked('its function is recursive');
  refuseRepeated(runs.flatMap(({ callers }) => callers));
  refusePatched(model, [...statements, ...needs.functions]);
  const operands = model.loops.filter(({ node }) => node === loop).flatMap((it) => it.operands.flat());
  const plainnessOfInput = (input: TS.Identifier): Plainness => {
    const uses = needs.variables.filter((use) => use.text === input.text);
    return isNumber(uses, operands) ? 'primitive' : plainnessOf(input, runs);
  };
  const laterUses = [
    ...outputs.flatMap(referencesTo).filter((use) => !isInside(statements, use)),
    ...(returns ? model.callsTo(fn).map((call) => nodeOf(call)) : []),
  ];
  checkData(
    needs,
    statements,
    inputs.map((input) => [input, plainnessOfInput(input)] as const),
    { needsOriginal: laterUses.some((use) => needsIdentity(model, use)) },
  );

  const draft = new Draft(model.project, scope);
  const first = statements[0] as TS.Statement;
  const style = draft.styleAt(first);
  const [names, results] = [inputs.map(({ text }) => text).join(', '), outputs.map(({ text }) => text)];
  const result = results.length > 1 ? braced(results, style) : results[0];
  const isAssignedLater = outputs.flatMap(referencesTo).some((use) => !isInside(statements, use) && isWritten(use));
  // What the task returns is narrower than a declared type, and later assignments need the whole of that.
  const types = isAssignedLater ? outputs.flatMap(({ parent }) => (parent as TS.VariableDeclaration).type ?? []) : [];
  if (types.length > 0 && outputs.length > 1) throw new Blocked('its variables are assigned again after it');
  const declared = `${isAssignedLater ? 'let' : 'const'} ${result}${types.map((type) => `: ${type.getText()}`).join('')}`;
  const target = returns ? 'return ' : result ? `${declared} = ` : '';
  const margin = style.newline + indentOf(first);
  const body = [indented(statements, style.indent), ...(result ? [`return ${result}${style.semicolon}`] : [])];
  const task = `(${names}) => {${body.map((text) => margin + style.indent + text).join('')}${margin}}`;
  const call = `${draft.helper(first, runInWorker)}(${task}, [${names}]${optionsText(draft, model, first, needs)})`;
  const range = { start: first.getStart(), end: (statements.at(-1) as TS.Statement).end };
  draft.replaceRange(first, range, `${target}${awaitKeywordAt(first)} ${call}${style.semicolon}`);
  return awaitingFix(draft, model, statements, TITLE, { isCancelled: signalAt(draft, model, first) !== undefined });
}

/** The outermost loop statement around a node, within its function. */
function outermostLoop(node: TS.Node): TS.Statement | undefined {
  let loop: TS.Statement | undefined;
  for (let outer = node; outer.parent && !isFunctionNode(outer); outer = outer.parent) {
    if (ts.isIterationStatement(outer, false)) loop = outer;
  }
  return loop;
}

/** Moves the work at a node to a worker: its whole function, else its loop, else the loop that calls its function. */
export function offload(model: JsModel, node: TS.Node, scope: FixScope, depth = 0): Fix {
  const fn = ts.findAncestor(node, isFunctionNode);
  const loop = outermostLoop(node);
  if (!fn) throw new Blocked('it is not in a function');
  const [caller, ...others] = new Set(callsFrom(model, fn, [fn]).map((call) => call.node));
  const isNear = caller && (scope !== 'file' || caller.getSourceFile() === fn.getSourceFile());
  return firstOf(
    () => offloadCalls(model, fn, scope),
    ...(loop ? [() => offloadRegion(model, loop, scope)] : []),
    ...(isNear && others.length === 0 && depth < 4 ? [() => offload(model, asNode(caller), scope, depth + 1)] : []),
  );
}
