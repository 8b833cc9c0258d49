// What every fix that adds an `await` ends with: the call chain, the locks, and the verdict.
import type { JsModel } from '../../handlers/model.js';
import type { TS } from '../../project/typescript.js';
import type { Draft } from '../kit/draft.js';
import { fileIn, placeIn } from '../kit/place.js';
import { Blocked } from '../kit/plan.js';
import { locksFor, type Lock } from '../locks/index.js';
import { clocksSharedWith, writeUniqueNames } from '../locks/temporary.js';
import { checkLock, writeLocks } from '../locks/write.js';
import { proveWait } from '../proof/index.js';
import { CANCEL_CAVEAT } from '../signal.js';
import type { Fix } from '../types.js';
import { allOf, judgedFix, SAFE, unproven, type Verdict } from '../verdict.js';
import { testsWithFakeServer } from './calls/mocks.js';
import { Chain } from './chain/chain.js';
import { wait } from './chain/waiting.js';

/** What a fix knows of itself. */
export interface AwaitingOptions {
  /** The calls, among its nodes, that it has yet to await. */
  unawaited?: readonly TS.Node[];
  /** Code that it removes. */
  replaced?: readonly TS.Node[];
  /** How the new code itself differs, which makes the fix unsafe. */
  risk?: string | undefined;
  /** The tests whose mocks the new code gets past. */
  mocks?: readonly string[];
  isCancelled?: boolean;
  /** Its locks, where it has found them already. */
  locks?: readonly Lock[];
}

const capitalised = (text: string): string => text.charAt(0).toUpperCase() + text.slice(1);

const unless = (reason: string | undefined): Verdict => (reason === undefined ? SAFE : unproven(reason));

/** What stops only the code that shares a lock with these nodes is not said of the nodes themselves. */
function chainAbove(model: JsModel, nodes: readonly TS.Node[], locked: readonly TS.Node[]): Chain {
  try {
    return Chain.above(model, nodes, locked);
  } catch (error) {
    if (!(error instanceof Blocked) || locked.length === 0) throw error;
    Chain.above(model, nodes, []);
    throw new Blocked(`other code would have to wait for its lock, and cannot: ${error.message}`);
  }
}

/** Ends a draft that waits at some nodes. Throws `Blocked` where their callers cannot. */
export function awaitingFix(
  draft: Draft,
  model: JsModel,
  nodes: readonly TS.Node[],
  title: string,
  known: AwaitingOptions = {},
): Fix {
  const { project } = model;
  const { unawaited = [], replaced = [], mocks = [] } = known;
  const proof = proveWait(model, nodes, replaced);
  // A request that shares nothing needs no lock.
  const locks = known.locks ?? (proof.safe ? [] : locksFor(model, nodes));
  const spans = locks.flatMap((lock) => lock.spans);
  for (const lock of locks) checkLock(model, lock);
  const chain = chainAbove(
    model,
    nodes,
    spans.map((span) => span.nodes[0]!),
  );
  const home = nodes[0]!.getSourceFile().fileName;
  const other = draft.scope === 'file' ? [...chain.files].find((it) => it !== home) : undefined;
  if (other) throw new Blocked(`${fileIn(project, other)} would have to change too`);

  const clocks = proof.safe ? [] : clocksSharedWith(model, nodes);
  if (draft.scope !== 'preview') {
    writeUniqueNames(draft, clocks);
    writeLocks(draft, chain, locks, () => {
      for (const node of unawaited) if (!chain.returns(node)) wait(draft, node);
      chain.write(draft);
    });
  }
  const handlers = [...chain.functions].filter((fn) => model.callsTo(fn).some(({ via }) => via === 'handler'));
  const fakes = handlers.flatMap((fn) => testsWithFakeServer(project, fn.getSourceFile().fileName));
  const tests = [...new Set([...mocks, ...fakes])]
    .map((it) => fileIn(project, it))
    .sort()
    .join(', ');
  const unfixableInTests = [...chain.unfixableInTests].map((it) => placeIn(project, it)).join(', ');
  const risks = [
    known.risk,
    chain.caveat,
    tests ? `the mocks in ${tests} expect synchronous code, and must follow by hand` : undefined,
    unfixableInTests ? `the test code at ${unfixableInTests} must follow by hand` : undefined,
  ].filter((it) => it !== undefined);
  const verdict = allOf(
    () => proof,
    () => unless(risks[0]),
  );
  const differences = [
    'Other requests now run during the wait',
    ...(locks.length > 0
      ? [
          `A lock keeps them apart on ${locks
            .map(({ name }) => name)
            .sort()
            .join('; ')}`,
        ]
      : []),
    ...(known.isCancelled ? [CANCEL_CAVEAT] : []),
    ...(clocks.length > 0 ? ['Temporary files that were named by the clock now get random names'] : []),
    ...risks.slice(proof.safe ? 1 : 0).map(capitalised),
  ];
  const fix = judgedFix(title, verdict, differences, draft.edits());
  return chain.functions.size > 0 || spans.length > 0 ? { ...fix, retypes: true } : fix;
}
