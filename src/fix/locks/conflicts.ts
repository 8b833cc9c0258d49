// The runs of steps that must stay in one piece once their blocking calls wait.
import type { Activation } from '../../flow/types.js';
import type { Model } from '../../handlers/types.js';
import { append } from '../../project/memo.js';
import type { TS } from '../../project/typescript.js';
import { areExclusive } from '../references/branches.js';
import type { Step, Steps } from './steps.js';
import { CHANGES, LOOKS, Use, type Resource } from './types.js';

/** The steps of one function, from the first to the last, that need a lock on a family of resources. */
export interface Claim {
  family: string;
  first: TS.Node;
  last: TS.Node;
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

/** Whether a run uses one resource twice, so that another request in between would make a difference. */
function isTorn(run: readonly Step[], resource: Resource, all: readonly Step[]): boolean {
  const useAt = (step: Step): number => step.uses.get(resource) ?? 0;
  return run.some((a, index) =>
    run.slice(index + 1).some((b) => {
      if (resource.kind !== 'state')
        return (useAt(a) | useAt(b)) & CHANGES && useAt(a) && useAt(b) && (useAt(a) | useAt(b)) !== Use.Append;
      const isOrdered =
        (useAt(a) === Use.Read && useAt(b) & CHANGES) || (useAt(a) === Use.Write && useAt(b) === Use.Read);
      const between = all.slice(all.indexOf(a), all.indexOf(b) + 1);
      return (
        isOrdered && !areExclusive(a.node, b.node) && between.some((it) => it.blocks && !areExclusive(b.node, it.node))
      );
    }),
  );
}

const claimOn = (family: string, run: readonly Step[]): Claim => ({
  family,
  first: run[0]!.node,
  last: run.at(-1)!.node,
});

export class Conflicts {
  /** What requests do with each family, taken together. */
  readonly #totals = new Map<string, number>();
  /** For each function, its analyses. */
  readonly #runs = new Map<TS.Node, Activation[]>();
  readonly #contended = new Set<string>();

  private constructor(private readonly steps: Steps) {}

  /** Every claim that the requests of a model need. */
  static claimsIn(model: Model, steps: Steps): Claim[] {
    const conflicts = new Conflicts(steps);
    for (const activation of model.activations) conflicts.#count(activation);
    for (const activation of model.activations) conflicts.#judge(activation);
    for (const family of steps.guarded.keys())
      if (conflicts.#totals.get(family)! & CHANGES) conflicts.#contended.add(family);
    const roots = model.handlers.flatMap((it) => it.roots);
    return [...conflicts.#contended].flatMap((family) => conflicts.#claimsOn(family, roots));
  }

  #count(activation: Activation): void {
    append(this.#runs, activation.node, activation);
    for (const { uses } of this.steps.of(activation))
      uses.forEach((use, { family }) => this.#totals.set(family, (this.#totals.get(family) ?? 0) | use));
  }

  /** Notes the families on which this function shows a conflict. */
  #judge(activation: Activation): void {
    const steps = this.steps.of(activation);
    for (const [resource, use] of this.steps.summaryOf(activation).uses) {
      const { kind, family, isFixed } = resource;
      const total = this.#totals.get(family)!;
      if (this.#contended.has(family) || !(total & CHANGES)) continue;
      // Of two writes of one file the older may land last, and a listing may show a file that is on its way in or out.
      const isRaced =
        kind !== 'state' &&
        ((isFixed && use & Use.Write) || (total & Use.List && total & (Use.Write | Use.Remove) && family !== 'files'));
      if (isRaced || runsOf(steps, (it) => it.uses.has(resource)).some((run) => isTorn(run, resource, steps)))
        this.#contended.add(family);
    }
  }

  /** Goes down from the handlers, and claims each run at the highest function that has more than one step of it. */
  #claimsOn(family: string, roots: readonly Activation[]): Claim[] {
    const total = this.#totals.get(family)!;
    const resourcesOf = ({ uses }: Pick<Step, 'uses'>): Resource[] =>
      [...uses.keys()].filter((it) => it.family === family);
    const useAt = (step: Pick<Step, 'uses'>): number =>
      resourcesOf(step).reduce((all, it) => all | step.uses.get(it)!, 0);
    const claims: Claim[] = [];
    const open = new Set(roots);
    for (const activation of open) {
      const steps = this.steps.of(activation);
      const enter = (step: Step): void => step.callees.forEach((callee) => open.add(callee));
      steps.filter((it) => it.waits && useAt(it)).forEach(enter);
      for (const run of runsOf(steps, (it) => useAt(it) !== 0)) {
        const use = run.reduce((all, it) => all | useAt(it), 0);
        const { kind } = resourcesOf(run[0]!)[0]!;
        const isWhole =
          run.length > 1 && (kind !== 'state' || run.flatMap(resourcesOf).some((it) => isTorn(run, it, steps)));
        // A reader is safe from a file that is replaced whole, but not from one that goes between two looks.
        const isExposed =
          kind === 'program' || (kind === 'file' && (use & Use.List || (isWhole && total & Use.Remove)));
        const needsLock = (step: Step): boolean => Boolean(useAt(step) & CHANGES || (useAt(step) & LOOKS && isExposed));
        if (isWhole && run.some(needsLock)) {
          claims.push(claimOn(family, run));
          continue;
        }
        for (const step of run) {
          // A function that also serves other resources, or only looks for other callers, is locked at this call.
          const isOwn = (callee: Activation): boolean =>
            this.#runs
              .get(callee.node)!
              .every((it) => useAt(this.steps.summaryOf(it)) === useAt(this.steps.summaryOf(callee)));
          const callees = step.callees.filter((it) => useAt(this.steps.summaryOf(it)));
          if (callees.length > 0 && (callees.every(isOwn) || !needsLock(step))) enter(step);
          else if (needsLock(step)) claims.push(claimOn(family, [step]));
        }
      }
    }
    return claims;
  }
}
