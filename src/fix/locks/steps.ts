// Each analysed function as a row of steps, with a summary of what each step uses and whether it waits.
import { causedBy } from '../../analysis/call-graph.js';
import { onlyString } from '../../analysis/domain/text.js';
import type { Call, Summary } from '../../analysis/types.js';
import { LOCK } from '../../catalog/libraries/support.js';
import type { JsModel } from '../../handlers/model.js';
import { ts, type TS } from '../../project/typescript.js';
import { enclosingFunction, isAsync, isFunctionNode } from '../../syntax/nodes.js';
import { asNode, nodeOf } from '../../syntax/places.js';
import { memo } from '../../util/memo.js';
import { isLogger } from '../async/calls/loggers.js';
import { isHandedOn, isWaitedFor } from '../async/chain/waiting.js';
import { referencesTo } from '../kit/names.js';
import { accessesOf } from './files.js';
import { stateAccessesIn } from './state.js';
import { Use, type Resource, type Uses } from './types.js';

interface Effects {
  uses: Uses;
  /** It blocks, and so may come to wait. */
  blocks: boolean;
  /** It lets other requests in already, for longer than a file call does. */
  waits: boolean;
}

/** Whether a function gives a promise: it is async, or hands on the result of one that is. */
const givesPromise = ({ node, events }: Summary): boolean =>
  isAsync(asNode(node)) ||
  events.some((it) => it.kind === 'call' && isAsync(nodeOf(it.callee)) && isHandedOn(nodeOf(it)));

export interface Step extends Effects {
  node: TS.Node;
  callees: Summary[];
  /** It is a library call itself. */
  isCall: boolean;
  /** The entry of a map that it uses. */
  key?: string | undefined;
}

const add = (uses: Uses, resource: Resource, use: number): unknown =>
  uses.set(resource, (uses.get(resource) ?? 0) | use);

const isPartOfCaller = ({ via, library }: Call): boolean =>
  via === 'direct' || via === 'inline' || via === 'continuation' || library?.api.returnsCallback === true;

/** A command is taken to write a file that it names, where the code goes on to read that file. */
function withOutputs(steps: Step[]): Step[] {
  steps.forEach(({ uses }, index) => {
    for (const [resource, use] of uses) {
      const isOutput =
        use === Use.Named &&
        resource.kind === 'file' &&
        steps.slice(index + 1).some((it) => it.uses.get(resource)! & Use.Read);
      if (isOutput) uses.set(resource, Use.Named | Use.Write);
    }
  });
  return steps;
}

/** The timers that some code sets. Each runs beside the requests, as one of them does. */
const timersIn = (summaries: Iterable<Summary>): Summary[] =>
  [...summaries].flatMap(({ events }) =>
    events.flatMap((it) => (it.kind === 'call' && it.library?.api.callbacks === 'later' ? it.callee : [])),
  );

/** Where a lock's task lets the lock go. */
function releaseIn(task: TS.Node): number {
  const name = isFunctionNode(task) ? task.parameters[0]?.name : undefined;
  return (name && ts.isIdentifier(name) ? referencesTo(name)[0]?.pos : undefined) ?? Infinity;
}

export class Steps {
  /** For each family of resources that a lock in the code guards already, that lock's name. */
  readonly guarded = new Map<string, string>();
  readonly #steps = new Map<Summary, Step[]>();
  readonly #summaries = new Map<Summary, Effects>();

  private constructor(
    private readonly model: JsModel,
    /** Where each request and each timer starts. */
    readonly roots: readonly Summary[],
    /** All that they run. */
    readonly summaries: readonly Summary[],
    /** The task of each lock in the code, with that lock's name. */
    private readonly tasks: ReadonlyMap<Summary, string | undefined>,
    private readonly pauses: readonly TS.Node[],
  ) {}

  /** `pauses` are the places that come to wait beside the blocking calls, such as a loop. */
  static from(
    model: JsModel,
    handlers: readonly Summary[],
    startup: readonly Summary[],
    pauses: readonly TS.Node[],
  ): Steps {
    const roots = [...handlers, ...timersIn(causedBy([...handlers, ...startup]))];
    const summaries = [...causedBy(roots)];
    const tasks = new Map<Summary, string | undefined>();
    for (const event of summaries.flatMap(({ events }) => events))
      if (event.kind === 'call' && event.library?.callee.path === LOCK)
        tasks.set(event.callee, onlyString(event.library.args[0]));
    return new Steps(model, roots, summaries, tasks, pauses);
  }

  /** In the order in which they end. Those that a lock in the code guards are left out. */
  of(summary: Summary): Step[] {
    return memo(this.#steps, summary, () => {
      const steps = this.#find(summary);
      if (!this.tasks.has(summary)) return steps;
      const [name, release] = [this.tasks.get(summary), releaseIn(nodeOf(summary))];
      const names = new Set(this.tasks.values());
      for (const { family } of steps.flatMap(({ node, uses }) => (node.end <= release ? [...uses.keys()] : [])))
        if (name !== undefined) this.guarded.set(family, names.has(family) ? family : name);
      return steps.filter(({ node }) => node.end > release);
    });
  }

  effectsOf(summary: Summary): Effects {
    const known = this.#summaries.get(summary);
    if (known) return known;
    // A recursive call finds it as far as it has come.
    const effects: Effects = { uses: new Map(), blocks: false, waits: false };
    this.#summaries.set(summary, effects);
    for (const { uses, blocks, waits } of this.of(summary)) {
      uses.forEach((use, resource) => add(effects.uses, resource, use));
      effects.blocks ||= blocks;
      effects.waits ||= waits;
    }
    // A function that reads a variable and writes it is whole by itself, and its callers may call it at any time.
    for (const [resource, use] of effects.uses)
      if (resource.kind === 'state' && use & Use.Read && use !== Use.Read) effects.uses.set(resource, Use.Cache);
    return effects;
  }

  #find(summary: Summary): Step[] {
    const { model } = this;
    const steps = new Map<TS.Node, Step>();
    const stepAt = (node: TS.Node): Step =>
      memo(steps, node, () => ({ node, uses: new Map(), blocks: false, waits: false, callees: [], isCall: false }));
    if (isLogger(model, nodeOf(summary))) return [];
    for (const { node, resource, use, key } of stateAccessesIn(model, nodeOf(summary))) {
      add(stepAt(node).uses, resource, use);
      stepAt(node).key = key;
    }
    for (const pause of this.pauses) if (enclosingFunction(pause) === summary.node) stepAt(pause).blocks = true;
    for (const event of summary.events) {
      if (event.kind === 'call' && isPartOfCaller(event)) this.#addCall(stepAt(nodeOf(event)), event);
      if (event.kind !== 'library' && event.kind !== 'unfollowed') continue;
      const accesses = event.kind === 'library' ? accessesOf(model, event) : [];
      const blocks = event.kind === 'library' && event.api.blocks !== undefined;
      const isQuick = event.kind === 'library' && (event.api.file !== undefined || event.callee.path === LOCK);
      const waits = !blocks && !isQuick && isWaitedFor(nodeOf(event));
      if (accesses.length === 0 && !blocks && !waits) continue;
      const step = stepAt(nodeOf(event));
      for (const { resource, use } of accesses) add(step.uses, resource, use);
      step.blocks ||= blocks;
      step.waits ||= waits;
      step.isCall = true;
    }
    return withOutputs([...steps.values()].sort((a, b) => a.node.end - b.node.end || b.node.pos - a.node.pos));
  }

  #addCall(step: Step, call: Call): void {
    const { callee, library, via } = call;
    const node = nodeOf(call);
    const { uses, blocks, waits } = this.effectsOf(callee);
    const isTask = library?.callee.path === LOCK;
    uses.forEach((use, resource) => add(step.uses, resource, use));
    step.blocks ||= blocks || isTask;
    // Async calls that are not awaited one by one run side by side, and each must take its own lock.
    const isAside = (via === 'inline' && !isTask) || !(isWaitedFor(node) || isHandedOn(node));
    step.waits ||= waits || (givesPromise(callee) && isAside);
    step.callees.push(callee);
  }
}
