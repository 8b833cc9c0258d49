// Reaching definitions for shared flags: whether a handler has set one that keeps an event from happening.

import { withCallers } from '../analysis/call-graph.js';
import { Evaluator } from '../analysis/conditions/evaluator.js';
import { ALWAYS, decisionsBeyond, decisionsOf } from '../analysis/conditions/paths.js';
import { onlyConstant } from '../analysis/domain/values.js';
import type { Handler, Model } from '../analysis/model.js';
import { inputsIn } from '../analysis/taint/taints.js';
import type { Call, Decision, Event, PathCondition, Place, Storage, Summary, Term, Write } from '../analysis/types.js';
import { append, perObject } from '../util/memo.js';
import { startupSummariesOf } from './dispatchers.js';

/** `restores` gives the flag a value that is not known, as code does that puts back what it found. */
type Effect = 'prevents' | 'allows' | 'restores';

/** A place in a function, on one path through it. */
type Point = Pick<Event, 'node' | 'summary' | 'condition'>;

/** Every assignment that was seen, by the key of its variable or member. */
export const assignmentsIn: (model: Model) => ReadonlyMap<string, Write[]> = perObject((model) => {
  const writes = new Map<string, Write[]>();
  for (const summary of new Set([...model.summaries, ...startupSummariesOf(model)]))
    for (const write of summary.writes) append(writes, write.target.key, write);
  return writes;
});

export const storageIn = (term: Term): Storage | undefined => ('storage' in term ? term.storage : undefined);

/** A variable or a member that one decision reads. */
class Flag {
  readonly #paths = new Evaluator();
  readonly #effects = new Map<Summary, Effect | undefined>();

  constructor(
    private readonly key: string,
    private readonly decision: Decision,
    /** The summaries that assign it, or lead to one that does. */
    private readonly writers: ReadonlySet<Summary>,
  ) {}

  /** Whether, on every way from the handler to the decision, the flag has a value that decides otherwise. */
  prevents({ roots }: Handler, own: ReadonlySet<Summary>): boolean {
    if (!roots.some((root) => this.writers.has(root))) return false;
    const points = new Set<Point | Call>([{ ...this.decision, condition: this.decision }]);
    for (const point of points) {
      const effect = this.#reaching(point.summary, point.condition, point.node);
      // A timer fires once the function that set it has ended.
      const isLate = 'via' in point && point.library?.api.callbacks === 'later';
      if (effect === 'allows' || (isLate && roots.some((root) => this.#effectOf(root) !== 'prevents'))) return false;
      if (effect === 'prevents') continue;
      if (roots.includes(point.summary)) return false;
      for (const call of point.summary.callers) if (own.has(call.summary)) points.add(call);
    }
    return true;
  }

  #effectOfWrite({ value }: Write): Effect {
    const known = onlyConstant(value);
    if (!known) return inputsIn(value).length > 0 ? 'allows' : 'restores';
    const evaluator = new Evaluator((term) => (storageIn(term)?.key === this.key ? known : undefined));
    return evaluator.mayHold({ ...this.decision, previous: ALWAYS }) ? 'allows' : 'prevents';
  }

  /** What a call leaves behind; undefined where that is what it found. */
  #effectOf(summary: Summary): Effect | undefined {
    if (!this.#effects.has(summary)) {
      this.#effects.set(summary, undefined);
      const effect = this.#reaching(summary, summary.exits.at(-1)?.condition ?? ALWAYS);
      // A setter that is handed the earlier value restores for its caller; any other function, for itself.
      const isSetter = this.#writesOf(summary).length === 1;
      this.#effects.set(summary, effect === 'restores' && !isSetter ? undefined : effect);
    }
    return this.#effects.get(summary);
  }

  #writesOf({ writes }: Summary): Write[] {
    return writes.filter(({ target }) => target.key === this.key);
  }

  /** The last change on a path that counts before `goal`, or before the function ends. */
  #reaching(summary: Summary, path: PathCondition, goal?: Place): Effect | undefined {
    if (!this.writers.has(summary)) return undefined;
    const calls = summary.events.filter((it): it is Call => it.kind === 'call' && this.writers.has(it.callee));
    const changes = [...this.#writesOf(summary), ...calls]
      .filter(({ node, condition }) => (!goal || node.end <= goal.pos) && this.#paths.mayHold(condition, path))
      .sort((a, b) => b.node.end - a.node.end);
    for (const change of changes) {
      const effect = 'callee' in change ? this.#effectOf(change.callee) : this.#effectOfWrite(change);
      // A branch that a setting or the flag itself decides is taken to be meant. One that the caller decides is not.
      const branches = decisionsBeyond(change.condition, path).filter((it) => !summary.language.isCatch(it));
      const isChosen = branches.some(({ isTainted }) => isTainted);
      if (!effect || (effect === 'prevents' && isChosen)) continue;
      return effect === 'prevents' || isChosen || branches.length === 0 ? effect : 'restores';
    }
    return undefined;
  }
}

function flagsAt(model: Model, decision: Decision): Flag[] {
  const keys = new Set<string | undefined>();
  new Evaluator((term) => void keys.add(storageIn(term)?.key)).mayHold({ ...decision, previous: ALWAYS });
  return [...keys].flatMap((key) => {
    const writes = key === undefined ? undefined : assignmentsIn(model).get(key);
    return writes ? new Flag(key!, decision, withCallers(writes.map(({ summary }) => summary))) : [];
  });
}

/** Whether a handler sets a flag that keeps all these events from happening, as it may in code shared with a command. */
export function preventedBy(model: Model, events: readonly Event[]): (handler: Handler) => boolean {
  const flags = perObject((event: Event) => decisionsOf(event.condition).flatMap((it) => flagsAt(model, it)));
  return (handler) => {
    if (events.every((event) => flags(event).length === 0)) return false;
    const own = model.summariesOf(handler);
    const reached = events.filter(({ summary }) => own.has(summary));
    return reached.length > 0 && reached.every((event) => flags(event).some((flag) => flag.prevents(handler, own)));
  };
}
