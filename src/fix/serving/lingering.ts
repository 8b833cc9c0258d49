// Lets a stdio server end with its client: by a timer that no longer holds it, or by an exit when stdin ends.

import { describePlace } from '../../analysis/describe.js';
import { fileOf } from '../../analysis/places.js';
import type { LibraryCall, Place } from '../../analysis/types.js';
import type { JsModel } from '../../handlers/model.js';
import { ts, type TS } from '../../project/typescript.js';
import { packageAt } from '../../queries/calls.js';
import type { Lingering } from '../../queries/serving/handles.js';
import { pacesLoop } from '../../queries/serving/repeats.js';
import { routesOf } from '../../queries/serving/routes.js';
import type { StdioProcess } from '../../queries/stdio.js';
import { declarationAt } from '../../syntax/declarations.js';
import { outwardFrom } from '../../syntax/expressions.js';
import { nodeOf } from '../../syntax/places.js';
import { Draft } from '../kit/draft.js';
import { fileIn } from '../kit/place.js';
import { Blocked, planOf } from '../kit/plan.js';
import { isTyped, quoted } from '../kit/style.js';
import { unanalysedProgramOf } from '../programs.js';
import { importedAs } from '../references/mentions.js';
import type { Fix, FixPlan, FixScope } from '../types.js';
import { allOf, judgedFix, SAFE, unproven, type Verdict } from '../verdict.js';
import { onlyTidiesMemory } from './tidying.js';

type Calls = readonly [LibraryCall, ...LibraryCall[]];

interface Ending {
  readonly nodes: readonly TS.Node[];
  readonly signal: string | undefined;
}

/** Another program may need the timer to stay alive, or run where a timer is a number. */
function runsOnlyInServer(model: JsModel, timer: Place, stdio: StdioProcess): Verdict {
  const isHosted =
    routesOf(model).all.some(({ mount }) => !mount) || packageAt(model, timer).dependencies.has('wrangler');
  if (isHosted) return unproven('the server also runs under a host, whose timers may have no unref');
  const other = stdio.otherUseOf(model.eventsAt(timer));
  if (other) return unproven(`code that does not serve starts it too, at ${describePlace(other)}`);
  const program = unanalysedProgramOf(model, fileOf(timer));
  return program === undefined ? SAFE : unproven(`${fileIn(model.project, program)} loads it too`);
}

function unref(model: JsModel, calls: Calls, { stdio }: Lingering, scope: FixScope): Fix {
  const node = nodeOf(calls[0]);
  const { isDeno, dependencies } = packageAt(model, node);
  if (isDeno) throw new Blocked("Deno's timers may be numbers, which have no unref");
  const draft = new Draft(model.project, scope);
  draft.wrap(node, '', '.unref()');
  const verdict = allOf(
    () => onlyTidiesMemory(model, calls),
    () => runsOnlyInServer(model, node, stdio),
  );
  const fix = judgedFix(
    'Unref the timer',
    verdict,
    ['The process may end before the timer has run again'],
    draft.edits(),
  );
  // The DOM's types take a timer for a number.
  return isTyped(node) && !dependencies.has('@types/node') ? { ...fix, retypes: true } : fix;
}

/** The transports that a handle outlives, and a signal that each of their processes listens for. */
function endingOf(model: JsModel, [handle]: Calls, { transports, signalFor }: Lingering): Ending {
  const near = transports.filter(({ node }) => packageAt(model, node) === packageAt(model, handle.node));
  const own = near.length > 0 ? near : transports;
  const signals = new Set(own.map(signalFor));
  return {
    nodes: [...new Set(own.map((call) => nodeOf(call)))],
    signal: signals.size === 1 ? [...signals][0] : undefined,
  };
}

function exitAtEnd(model: JsModel, [handle]: Calls, { nodes, signal }: Ending, scope: FixScope): Fix {
  if (nodes.length === 0) throw new Blocked('the server reads stdin by hand');
  if (scope === 'file' && nodes.some((node) => fileOf(node) !== fileOf(handle.node)))
    throw new Blocked(`the transport is made in another file, at ${describePlace(nodes[0]!)}`);
  const draft = new Draft(model.project, scope);
  for (const node of nodes) {
    const way = [...outwardFrom(node)];
    const statement = way.find(ts.isStatement);
    const isChosen = way.slice(0, way.indexOf(statement!)).some(ts.isConditionalExpression);
    if (!statement || isChosen || ts.isClassDeclaration(statement))
      throw new Blocked(`the transport at ${describePlace(node)} is not made by a statement of its own`);
    const own = declarationAt(node, 'process');
    if (own && !/^(?:node:)?process$/.test(importedAs(own)?.specifier ?? ''))
      throw new Blocked('`process` is a variable there');
    const style = draft.styleAt(node);
    const ending =
      signal === undefined ? 'process.exit(0)' : `process.emit(${quoted(signal, style)}, ${quoted(signal, style)})`;
    draft.before(statement, `process.stdin.once(${quoted('end', style)}, () => ${ending})${style.semicolon}`);
  }
  return {
    safety: 'unsafe',
    title: signal === undefined ? 'Exit when stdin ends' : `Run the ${signal} listener when stdin ends`,
    caveat: 'Calls that are still running when stdin ends get no answer, and their work is cut off',
    edits: draft.edits(),
  };
}

export function fixLingering(model: JsModel, calls: Calls, server: Lingering, scope: FixScope): FixPlan {
  const ending = endingOf(model, calls, server);
  const exit = (): Fix => exitAtEnd(model, calls, ending, scope);
  const { keepsAlive } = calls[0].api;
  // A function that sleeps may have other callers, who need its timer to hold the process.
  if ((keepsAlive !== 'interval' && keepsAlive !== 'timeout') || calls.some(pacesLoop)) return planOf(exit);
  const plan = planOf(() => unref(model, calls, server, scope), exit);
  if (!('fixes' in plan)) return plan;
  const [first] = plan.fixes;
  if (first!.safety === 'safe') return { fixes: [first!] };
  // The server's own shutdown may save what the timer would have.
  return ending.signal === undefined ? plan : { fixes: plan.fixes.toReversed() };
}
