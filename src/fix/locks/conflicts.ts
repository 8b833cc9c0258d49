// The runs of steps that must stay in one piece once their blocking calls wait.
import { contains } from '../../analysis/places.js';
import type { Summary } from '../../analysis/types.js';
import type { JsModel } from '../../handlers/model.js';
import { ts, type TS } from '../../project/typescript.js';
import { alwaysExits, areExclusive } from '../references/branches.js';
import type { Step, Steps } from './steps.js';
import { CHANGES, Use, type Resource } from './types.js';

/** The steps of one function, from the first to the last, that need a lock on a family of resources. */
export interface Conflict {
  family: string;
  first: TS.Node;
  last: TS.Node;
  /** The one entry of a map that all of them use. */
  key: string | undefined;
}

/** The steps that nothing came between, since no real wait parts them and no branch excludes them. */
function runsOf(steps: readonly Step[], counts: (step: Step) => boolean): Step[][] {
  const runs: Step[][] = [];
  let open: Step[][] = [];
  for (const step of steps) {
    if (step.waits) open = open.filter((run) => areExclusive(run[0]!.node, step.node));
    else if (counts(step)) {
      const run = open.find((it) => it.some(({ node }) => !areExclusive(node, step.node)));
      if (run) run.push(step);
      else open.push(runs[runs.push([step]) - 1]!);
    }
  }
  return runs;
}

/**
 * The later blocking steps of which a flag speaks: those in the branch of `if (!loaded) { loaded = true; … }`, or after an
 * early return. It says nothing of what follows a real wait.
 */
function flaggedBy({ node: test }: Step, change: Step, all: readonly Step[]): Step[] {
  const guard = ts.findAncestor(test, ts.isStatement);
  if (!guard || !ts.isIfStatement(guard)) return [];
  const { node } = change;
  const isRaised = ts.isBinaryExpression(node) && node.right.kind === ts.SyntaxKind.TrueKeyword;
  const { end } = contains(guard, node) ? guard : isRaised && alwaysExits([guard.thenStatement]) ? guard.parent : node;
  const later = all.slice(all.indexOf(change) + 1).filter((it) => it.node.end <= end && !areExclusive(node, it.node));
  const wait = later.findIndex(({ waits }) => waits);
  return later.slice(0, wait < 0 ? undefined : wait).filter(({ blocks }) => blocks);
}

/** Whether a run uses one resource twice, so that another request in between would make a difference. */
function isTorn(run: readonly Step[], resource: Resource, all: readonly Step[]): boolean {
  const useAt = (step: Step): number => step.uses.get(resource) ?? 0;
  return run.some((a, index) =>
    run.slice(index + 1).some((b) => {
      if (resource.kind !== 'state')
        return (useAt(a) | useAt(b)) & CHANGES && useAt(a) && useAt(b) && (useAt(a) | useAt(b)) !== Use.Append;
      const isOrdered =
        (useAt(a) === Use.Read && useAt(b) & CHANGES) || (useAt(a) & (Use.Write | Use.Update) && useAt(b) === Use.Read);
      const between = [...all.slice(all.indexOf(a), all.indexOf(b) + 1), ...flaggedBy(a, b, all)];
      return (
        isOrdered && !areExclusive(a.node, b.node) && between.some((it) => it.blocks && !areExclusive(b.node, it.node))
      );
    }),
  );
}

const conflictOn = (family: string, run: readonly Step[]): Conflict => ({
  family,
  first: run[0]!.node,
  last: run.at(-1)!.node,
  key: run.every(({ key }) => key === run[0]!.key) ? run[0]!.key : undefined,
});

/** The changes of files that lead straight to a step. What git commits must be what this request wrote. */
function editsBefore(step: Step, steps: readonly Step[]): Step[] {
  const edits = (it: Step): boolean => [...it.uses].some(([{ kind }, use]) => kind === 'file' && use & CHANGES);
  const run = runsOf(steps, (it) => it === step || edits(it)).find((it) => it.includes(step)) ?? [];
  return run.slice(0, Math.max(0, run.indexOf(step)));
}

/** The families on which some function shows a conflict. `totals` is what requests do with each, taken together. */
function contendedIn(steps: Steps, totals: ReadonlyMap<string, number>): Set<string> {
  const contended = new Set([...steps.guarded.keys()].filter((family) => totals.get(family)! & CHANGES));
  for (const summary of steps.summaries) {
    const own = steps.of(summary);
    for (const [resource, use] of steps.effectsOf(summary).uses) {
      const { kind, family, isFixed } = resource;
      const total = totals.get(family)!;
      if (contended.has(family) || !(total & CHANGES)) continue;
      // Of two writes of one file the older may land last, and a listing may show a file on its way in or out.
      const isListed = total & Use.List && total & (Use.Write | Use.Remove) && family !== 'files';
      const isRaced = kind !== 'state' && ((isFixed && use & Use.Write) || isListed);
      if (isRaced || runsOf(own, (it) => it.uses.has(resource)).some((run) => isTorn(run, resource, own)))
        contended.add(family);
    }
  }
  return contended;
}

/** Finds where one family's lock must be taken: around each run, at the lowest function that holds all of it. */
class Placement {
  readonly #found = new Map<Summary, Conflict[] | undefined>();

  constructor(
    private readonly model: JsModel,
    private readonly steps: Steps,
    private readonly family: string,
    private readonly total: number,
  ) {}

  /** Undefined where the function also serves other resources, so that its callers must take the lock. */
  below(summary: Summary): Conflict[] | undefined {
    if (!this.#found.has(summary)) {
      this.#found.set(summary, []);
      this.#found.set(summary, this.#find(summary));
    }
    return this.#found.get(summary);
  }

  #resourcesOf({ uses }: Pick<Step, 'uses'>): Resource[] {
    return [...uses.keys()].filter(({ family }) => family === this.family);
  }

  #useAt(step: Pick<Step, 'uses'>): number {
    return this.#resourcesOf(step).reduce((all, it) => all | step.uses.get(it)!, 0);
  }

  #find(summary: Summary): Conflict[] | undefined {
    const steps = this.steps.of(summary);
    const [own, inner]: [Conflict[], Conflict[]] = [[], []];
    const uses = (step: Step): boolean => this.#useAt(step) !== 0;
    for (const run of [...runsOf(steps, uses), ...steps.filter((it) => it.waits && uses(it)).map((it) => [it])]) {
      const resources = run.flatMap((it) => this.#resourcesOf(it));
      const { kind } = resources[0]!;
      const isWhole = run.length > 1 && (kind !== 'state' || resources.some((it) => isTorn(run, it, steps)));
      // A reader is safe from a file that is replaced whole, but not from one that goes between two looks. Of a path that
      // is not known, the model sees no such conflict.
      const isExposed = (use: number): boolean =>
        kind === 'program'
          ? use !== Use.Named
          : kind === 'file' &&
            this.family !== 'files' &&
            Boolean(use & Use.List || (isWhole && this.total & Use.Remove));
      const needsLock = (step: Step): boolean => (this.#useAt(step) & CHANGES) !== 0 || isExposed(this.#useAt(step));
      const edits =
        kind === 'program' && run.some((it) => this.#useAt(it) & CHANGES) ? editsBefore(run[0]!, steps) : [];
      // Calls that were asynchronous before are left as they are.
      const isOurs = kind === 'state' || run.some(({ blocks }) => blocks);
      if (!isOurs) continue;
      if ((isWhole || edits.length > 0) && run.some(needsLock)) {
        const flagged = kind === 'state' ? flaggedBy(run[0]!, run.at(-1)!, steps) : [];
        own.push({ ...conflictOn(this.family, [...edits, ...run]), last: [...run, ...flagged].at(-1)!.node });
        continue;
      }
      for (const step of run) {
        const below = step.callees.filter((it) => this.#useAt(this.steps.effectsOf(it))).map((it) => this.below(it));
        if (below.length > 0 && below.every((it) => it !== undefined)) inner.push(...below.flat());
        else if (below.length > 0 || needsLock(step)) own.push(conflictOn(this.family, [step]));
      }
    }
    return own.length > 0 && this.#isGeneral(summary) ? undefined : [...new Set([...own, ...inner])];
  }

  /** Whether other callers make the function use other files or commands, as a `readJson` or a `git` helper is. */
  #isGeneral(summary: Summary): boolean {
    const effects = this.steps.effectsOf(summary);
    const calls = this.model.callsTo(summary.node).filter(({ task }) => task === undefined);
    if (this.#resourcesOf(effects)[0]?.kind === 'state' || calls.some(({ via }) => via !== 'direct')) return false;
    return calls.some(({ callee }) => (this.#useAt(this.steps.effectsOf(callee)) & ~Use.Named) === 0);
  }
}

/** Every conflict among the requests of a model. */
export function conflictsIn(model: JsModel, steps: Steps): Conflict[] {
  const totals = new Map<string, number>();
  for (const { uses } of steps.summaries.flatMap((it) => steps.of(it)))
    uses.forEach((use, { family }) => totals.set(family, (totals.get(family) ?? 0) | use));
  return [...contendedIn(steps, totals)].flatMap((family) => {
    const placement = new Placement(model, steps, family, totals.get(family)!);
    return [...new Set(steps.roots.flatMap((root) => placement.below(root) ?? []))];
  });
}
