// The fix of a blocking call: its awaited form, together with the calls that must change at the same time.
import { causedBy } from '../../analysis/call-graph.js';
import type { Handler } from '../../analysis/model.js';
import { compareNodes } from '../../analysis/places.js';
import type { Place } from '../../analysis/types.js';
import type { JsModel } from '../../handlers/model.js';
import { calleeText } from '../../javascript/language/names.js';
import type { TS } from '../../project/typescript.js';
import { asNode, nodeOf } from '../../syntax/places.js';
import { memo, perObject } from '../../util/memo.js';
import { Draft } from '../kit/draft.js';
import { namesVariable } from '../kit/names.js';
import { perPair } from '../kit/per-pair.js';
import { placeIn } from '../kit/place.js';
import { attempt, Blocked, planOf, valueOrThrow, type Outcome } from '../kit/plan.js';
import { isReadBack, locksFor, type Lock } from '../locks/index.js';
import { proveWait } from '../proof/index.js';
import { rootOf } from '../references/mentions.js';
import type { Fix, FixPlan, FixScope } from '../types.js';
import { awaitingFix } from './awaiting.js';
import { substitutionFor, writeSubstitution, type Substitution } from './calls/counterparts.js';
import { removeLeftovers } from './calls/leftovers.js';
import { isLogger } from './calls/loggers.js';
import { testsThatMock } from './calls/mocks.js';
import { rewriteOf } from './calls/rewrite.js';
import { blockingCallsAt, type Rewrite } from './calls/sites.js';
import { Chain } from './chain/chain.js';

/** A call's new form, if it has one and its callers can wait. */
const conversionAt = perPair((model: JsModel, node: TS.Node): Outcome<Rewrite> =>
  attempt(() => {
    const rewrite = rewriteOf(model, node);
    const logger = [...Chain.above(model, [node]).functions].find((fn) => isLogger(model, fn));
    if (!logger) return rewrite;
    const place = placeIn(model.project, logger);
    throw new Blocked(`the whole program would have to await the logger at ${place}; write its lines to a stream`);
  }),
);

/** A call that blocks for long and has no fix, in one handler's requests. */
const unfixableSlowCallOf = perPair(
  (model: JsModel, handler: Handler): Place | undefined =>
    [...causedBy(handler.roots)]
      .flatMap(({ events }) => events)
      .find(
        (it) =>
          it.kind === 'library' &&
          /^(?:process|network|cpu)$/.test(it.api.blocks ?? '') &&
          !substitutionFor(model, nodeOf(it)) &&
          !conversionAt(model, nodeOf(it)).ok,
      )?.node,
);

/** A file call gains nothing from a wait while every tool that makes it goes on blocking for far longer. */
function refuseBesideSlowerCall(model: JsModel, { site: { calls } }: Rewrite): void {
  if (!calls[0]!.api.file) return;
  const blockers = (model.reachOf(calls.map((it) => it.summary))?.handlers ?? []).map((it) =>
    unfixableSlowCallOf(model, it),
  );
  const [first] = blockers;
  if (first && !blockers.includes(undefined))
    throw new Blocked(
      `\`${calleeText(asNode(first))}\` at ${placeIn(model.project, asNode(first))} blocks the same requests for longer, and stays`,
    );
}

/** The working directory belongs to the whole process, and no lock keeps other requests from using it. */
function checkDirectory(model: JsModel, { site: { calls } }: Rewrite): void {
  const changes = model.usesOf('process.chdir').filter(({ task }) => task === undefined);
  const handlers = changes.length > 0 ? (model.reachOf(calls.map((it) => it.summary))?.handlers ?? []) : [];
  const change = changes.find(({ summary }) => handlers.some((it) => model.summariesOf(it).has(summary)));
  if (change)
    throw new Blocked(
      `the request changes the working directory at ${placeIn(model.project, nodeOf(change))}; pass \`cwd\` instead`,
    );
}

/** A request that is proven to share nothing needs no lock. */
const locksAt = perPair((model: JsModel, node: TS.Node): Lock[] =>
  proveWait(model, [node]).safe ? [] : locksFor(model, [node]),
);

/** The calls that change with one: those on its descriptor, and all that use what its locks guard. */
function groupAround(model: JsModel, start: Rewrite): { rewrites: Rewrite[]; locks: Lock[] } {
  const rewrites = new Set([start]);
  const locks = new Set<Lock>();
  for (const { site, companions = [] } of rewrites) {
    const own = locksAt(model, site.node);
    for (const lock of own) locks.add(lock);
    for (const node of [...companions, ...own.flatMap(({ users }) => [...users])]) {
      const other = conversionAt(model, node);
      if (other.ok) rewrites.add(other.value);
      // A blocking read is safe beside the others. A blocking write could tear a read that is under way.
      else if (companions.includes(node) || blockingCallsAt(model, node)[0]!.api.file?.puts === 'whole')
        throw new Blocked(
          `\`${calleeText(node)}\` at ${placeIn(model.project, node)} must change with it, but ${other.reason}`,
        );
    }
  }
  return { rewrites: [...rewrites].sort((a, b) => compareNodes(a.site.node, b.site.node)), locks: [...locks] };
}

function fixGroup(model: JsModel, rewrites: readonly Rewrite[], locks: readonly Lock[], scope: FixScope): Fix {
  const draft = new Draft(model.project, scope);
  const written = rewrites.map((rewrite) => {
    const { node, calls } = rewrite.site;
    const isLocked = locks.some(({ inside }) => inside.has(node));
    const writes = calls[0]!.api.file?.writes === true;
    return { node, ...rewrite.write(draft, { isLocked, isReadBack: writes && isReadBack(model, calls) }) };
  });
  const renamed = written.filter(({ node, name }) => !namesVariable(name, rootOf(node.expression).getText()));
  removeLeftovers(
    draft,
    renamed.map(({ node }) => node),
  );
  const nodes = written.map(({ node }) => node);
  const names = [...new Set(written.map(({ name }) => name.replace(/^.*\./, '')))].slice(0, 3).join(', ');
  const title = `Await ${scope === 'preview' ? 'the asynchronous form' : names}${locks.length > 0 ? ', under a lock' : ''}`;
  const fix = awaitingFix(draft, model, nodes, title, {
    unawaited: written.filter(({ isAwaited }) => !isAwaited).map(({ node }) => node),
    risk: rewrites.find(({ caveat }) => caveat)?.caveat,
    mocks: rewrites.flatMap(({ site }) =>
      testsThatMock(model.project, site.node.getSourceFile().fileName, site.module, site.path),
    ),
    isCancelled: written.some(({ isCancelled }) => isCancelled),
    locks,
  });
  return { ...fix, covers: nodes };
}

/** The findings of one group share one fix, which is planned once for each scope. */
const groupFixesIn = perObject<JsModel, Map<string, Outcome<Fix>>>(() => new Map());

function convert(model: JsModel, node: TS.Node, scope: FixScope): Fix {
  const rewrite = valueOrThrow(conversionAt(model, node));
  checkDirectory(model, rewrite);
  refuseBesideSlowerCall(model, rewrite);
  const { rewrites, locks } = groupAround(model, rewrite);
  const key = [
    scope,
    ...rewrites.map(({ site }) => `${site.node.getSourceFile().fileName}:${site.node.pos}:${site.node.end}`),
  ].join();
  return valueOrThrow(memo(groupFixesIn(model), key, () => attempt(() => fixGroup(model, rewrites, locks, scope))));
}

/** Calls the project's own async counterpart of a function above the blocking call, which then stays as it is. */
function substitute(model: JsModel, node: TS.Node, substitution: Substitution, scope: FixScope): Fix {
  const {
    counterpart: { name },
    calls,
  } = substitution;
  if (scope === 'file' && calls.some((it) => it.getSourceFile() !== node.getSourceFile()))
    throw new Blocked('its callers lie in other files');
  const draft = new Draft(model.project, scope);
  writeSubstitution(draft, substitution);
  const risk = `only its name says that \`${name}\` does the same`;
  return awaitingFix(draft, model, calls, `Await the project's own ${name}`, { unawaited: calls, risk });
}

export function fixBlockingCall(model: JsModel, node: TS.Node, scope: FixScope): FixPlan {
  return planOf(() => {
    const substitution = substitutionFor(model, node);
    // Under a lock the call stays the one that the model has seen.
    return substitution && locksAt(model, node).length === 0
      ? substitute(model, node, substitution, scope)
      : convert(model, node, scope);
  });
}
