import { causedBy, withCallers } from '../analysis/call-graph.js';
import { Evaluator } from '../analysis/conditions/evaluator.js';
import { allOf, ALWAYS, anyOf, decisionsOf, literal } from '../analysis/conditions/paths.js';
import { peek } from '../analysis/domain/objects.js';
import { definedPart, isNullish, NOTHING, onlyConstant, stringsOf } from '../analysis/domain/values.js';
import type { Handler, Model } from '../analysis/model.js';
import { contains, fileOf } from '../analysis/places.js';
import type { Activation, Call, Event, Exit, LibraryCall, Place, Term, Value, Write } from '../analysis/types.js';
import { MODE } from '../catalog/heuristics.js';
import { append, perObject } from '../util/memo.js';
import { packageAt } from './calls.js';
import { dispatcherRunsOf, handWrittenTools, modulesOf, startupActivationsOf, startupRunsOf } from './dispatchers.js';
import { assignmentsIn, storageIn } from './flags.js';
import { decisionsAbout, optionsGivenTo, stdioEvaluator } from './modes.js';

export const isStdout = (value: Value): boolean => value.some((atom) => atom.kind === 'library' && atom.api.isStdout);

function servesStdio(event: Event): event is LibraryCall {
  const serves = event.kind === 'library' ? event.api.servesStdio : undefined;
  if (!serves || event.kind !== 'library') return false;
  if (serves === true) {
    const output = definedPart(event.args[1] ?? NOTHING).filter((atom) => atom.kind === 'library');
    return output.length === 0 || isStdout(output);
  }
  const [position, ...path] = serves.unless.at;
  const chosen = stringsOf(path.reduce((value, name) => peek(value, name), event.args[position] ?? NOTHING));
  return chosen.length === 0 || chosen.includes(serves.unless.isNot);
}

/** A step on the way to serving. */
type Step = Pick<Event, 'node' | 'activation' | 'condition'>;

/** Where a dispatcher or a transport written by hand takes its messages from stdin. */
function handWrittenSteps(model: Model): Step[] {
  const modules = [...modulesOf(model).values()];
  const readers = withCallers(dispatcherRunsOf(model, handWrittenTools(model)));
  const files = new Set([...readers].map(({ node }) => fileOf(node)));
  const reads = modules.flatMap(({ node, language }) =>
    files.has(fileOf(node)) ? language.messages.stdinReadsIn(node) : [],
  );
  // A read is no event, but the call that it is part of has the same condition.
  const stepAt = (node: Place, activation: Activation): Step => ({
    node,
    activation,
    condition: activation.events.find((event) => contains(event.node, node))?.condition ?? ALWAYS,
  });
  return [
    ...reads.flatMap(({ node, owner }) => startupRunsOf(model, owner).map((activation) => stepAt(node, activation))),
    ...modules
      .flatMap(({ node, language }) => language.messages.stdinTransportsIn(node))
      .flatMap((it) => model.callsTo(it)),
  ];
}

/** For each activation that leads to one of these steps, the steps in it that do. */
function stepsLeadingTo(first: readonly Step[]): Map<Activation, Step[]> {
  const byActivation = new Map<Activation, Step[]>();
  const evaluator = new Evaluator();
  const steps = new Set(first);
  for (const step of steps) {
    append(byActivation, step.activation, step);
    // A file that serves only where it is the program does not serve for its importers.
    const isMainOnly = (): boolean => decisionsAbout(MODE.entryGuard, step.condition, evaluator).length > 0;
    for (const call of step.activation.callers) if (call.via !== 'import' || !isMainOnly()) steps.add(call);
  }
  return byActivation;
}

const registers = (event: Event): boolean => event.kind === 'library' && event.api.registers !== undefined;

const makesServer: (activation: Activation) => boolean = perObject((activation) =>
  [...causedBy([activation])].some(({ events }) => events.some(registers)),
);

/** Whether a timer or a signal leads to it, and so it may run while the server serves. */
const isListener: (activation: Activation) => boolean = perObject((activation) =>
  [...withCallers([activation])].some(({ callers }) => callers.some(({ library }) => library?.api.callbacks)),
);

/** Undefined where no code serves over stdio. */
export function stdioProcessOf(model: Model): StdioProcess | undefined {
  const written = handWrittenSteps(model);
  const framed = [...startupActivationsOf(model)].flatMap(({ events }) => events.filter(servesStdio));
  const steps = stepsLeadingTo([...written, ...framed]);
  if (steps.size === 0) return undefined;
  const plain = stdioEvaluator();
  const setUp = [...steps].flatMap(([{ events }, own]) =>
    events.filter(({ condition }) => own.some((step) => plain.mayHold(condition, step.condition))),
  );
  const evaluator = stdioEvaluator(optionsGivenTo(setUp));
  return new StdioProcess(model, steps, evaluator, written.length > 0 ? 'by hand' : 'by a library').start();
}

/** How many callers up the value that a function returns is followed. */
const MAX_WRAPPERS = 3;

/** The code that runs in a process which serves over stdio. */
export class StdioProcess {
  readonly #answers = new Map<Activation, boolean>();
  readonly #serving = new Map<Activation, Term>();
  readonly #exiting = new Map<Activation, boolean>();
  readonly #folders = new Set<string>();
  readonly #plain = new Evaluator();
  /** Knows that what only other code makes is not there, as `httpServer` is not in a shared shutdown. */
  readonly #needs = new Evaluator((term) => {
    const storage = storageIn(term);
    const writes = storage && !storage.isInitialised ? assignmentsIn(this.model).get(storage.key) : undefined;
    const made = writes?.filter(({ value }) => !value.every(isNullish)) ?? [];
    const isElsewhere = (write: Write): boolean => !onlyConstant(write.value) && !this.has(write);
    return made.length > 0 && made.every(isElsewhere) ? literal(undefined) : undefined;
  });

  constructor(
    private readonly model: Model,
    private readonly steps: ReadonlyMap<Activation, readonly Step[]>,
    private readonly evaluator: Evaluator,
    /** Where no library frames its messages, the project's own code must write them to stdout. */
    readonly framing: 'by hand' | 'by a library',
  ) {}

  /** Marks the code that surely runs: the way to serving, and the handlers that are served. */
  start(): this {
    const { model } = this;
    for (const activation of this.steps.keys()) {
      this.#folders.add(packageAt(model, activation.node).folder);
      // A function that only outside code calls still has its module run first.
      this.#answers
        .set(activation, true)
        .set(modulesOf(model).get(activation.node.getSourceFile()) ?? activation, true);
    }
    for (const { roots } of model.handlers.filter((handler) => this.serves(handler)))
      for (const root of roots) this.#answers.set(root, true);
    // A failed search may have passed a root before it was known.
    for (const [activation, answer] of this.#answers) if (!answer) this.#answers.delete(activation);
    return this;
  }

  /** Whether this process loads the handler's file, by an import or by a convention. */
  serves({ node, roots }: Handler): boolean {
    return [node, ...roots.map((root) => root.node)].some((place) => {
      const module = modulesOf(this.model).get(place.getSourceFile());
      if (!module) return false;
      const isDiscovered = module.callers.length === 0 && this.#folders.has(packageAt(this.model, place).folder);
      return this.#runs(module) || (isDiscovered && !makesServer(module));
    });
  }

  has(event: Event | Write): boolean {
    return this.#admits(event) && this.#runs(event.activation);
  }

  /** Whether it, or the call that was given it as a callback, runs only with something that this process never makes. */
  lacksWhatItNeeds({ condition, activation }: Event, depth = 0): boolean {
    if (!this.#needs.mayHold(condition)) return true;
    const isLacking = (call: Call): boolean => call.via !== 'direct' && this.lacksWhatItNeeds(call, depth + 1);
    return depth < MAX_WRAPPERS && activation.callers.length > 0 && activation.callers.every(isLacking);
  }

  /** A call that leads to these events from code which serves nothing, and whose output someone may read. */
  otherUseOf(events: readonly Event[]): Place | undefined {
    const pending = new Set(events.map((event) => event.activation));
    for (const activation of pending) {
      if (this.steps.has(activation) || makesServer(activation)) continue;
      for (const call of activation.callers) {
        if (call.via === 'handler' || call.via === 'import') continue;
        const isOutsideRequests = startupActivationsOf(this.model).has(call.activation);
        if (isOutsideRequests && !this.has(call) && !makesServer(call.callee)) return call.node;
        pending.add(call.activation);
      }
    }
    return undefined;
  }

  /** Whether the event can happen where its activation runs in this process. */
  #admits(event: Event | Write): boolean {
    const { node, activation, condition } = event;
    const steps = this.steps.get(activation);
    if (steps?.includes(event)) return true;
    const call = 'via' in event ? event : undefined;
    if (call?.library?.api.runsCommands || !this.evaluator.mayHold(condition)) return false;
    // `commands[name]()` runs one command.
    if (call?.via === 'direct' && steps?.some((step) => step.node === node)) return false;
    if (!startupActivationsOf(this.model).has(activation)) return true;
    if (!this.#mayServe(activation, condition, 0)) return false;
    return steps !== undefined || (!this.#isSubcommand(event) && (!this.#exitsAfter(event) || isListener(activation)));
  }

  /** The condition under which an activation goes on to serve. */
  #servesWhen(activation: Activation): Term {
    if (!this.#serving.has(activation)) {
      this.#serving.set(activation, ALWAYS);
      const ways = this.steps.get(activation)?.map((step) => {
        const { callee } = step as Partial<Call>;
        return callee && 'events' in callee ? allOf(step.condition, this.#servesWhen(callee)) : step.condition;
      });
      this.#serving.set(activation, ways ? anyOf(ways) : ALWAYS);
    }
    return this.#serving.get(activation)!;
  }

  /** Whether the process can still serve where a condition holds, given what its callers do with what it returns. */
  #mayServe(activation: Activation, condition: Term, depth: number): boolean {
    if (this.steps.has(activation)) {
      const serves = this.#servesWhen(activation);
      // Where the assumptions rule out serving itself, they are wrong about this code.
      return (
        this.evaluator.mayHold(condition, serves) ||
        (!this.evaluator.mayHold(serves) && this.#plain.mayHold(condition, serves))
      );
    }
    const { callers } = activation;
    const isOpen =
      condition === ALWAYS || depth >= MAX_WRAPPERS || callers.length !== 1 || callers[0]!.via !== 'direct';
    return isOpen || this.#mayServe(callers[0]!.activation, allOf(condition, callers[0]!.condition), depth + 1);
  }

  /** Whether it lies in a branch that tests the command line and then returns something that is not known. */
  #isSubcommand({ activation, condition }: Step): boolean {
    const [branch] = decisionsAbout(MODE.subcommand, condition, this.evaluator);
    const exits = branch ? activation.exits.filter((exit) => this.evaluator.mayHold(condition, exit.condition)) : [];
    const isKnown = ({ value }: Exit): boolean =>
      value.every((atom) => atom.kind === 'constant' && atom.value !== undefined);
    return (
      branch !== undefined &&
      !exits.every(isKnown) &&
      exits.every((exit) => decisionsOf(exit.condition).includes(branch))
    );
  }

  /** Whether every path from here ends the process. */
  #exitsAfter({ node, activation, condition }: Step): boolean {
    const exits = activation.events.filter((event) => event.node.end >= node.end && this.#exits(event));
    return exits.length > 0 && this.evaluator.implies(condition, anyOf(exits.map((exit) => exit.condition)));
  }

  #exits(event: Event): boolean {
    if (event.kind !== 'call') return event.kind === 'library' && event.api.exits === true;
    const { callee, via, fate } = event;
    if (via !== 'direct' || (fate === 'dropped' && callee.language.isAsync(callee.node))) return false;
    if (!this.#exiting.has(callee)) {
      this.#exiting.set(callee, false);
      const exits = callee.events.filter((inner) => this.#exits(inner)).map(({ condition }) => condition);
      this.#exiting.set(callee, exits.length > 0 && this.evaluator.implies(ALWAYS, anyOf(exits)));
    }
    return this.#exiting.get(callee)!;
  }

  #runs(start: Activation): boolean {
    const seen = new Set([start]);
    for (const activation of seen) {
      const answer = this.#answers.get(activation);
      if (answer) {
        this.#answers.set(start, true);
        return true;
      }
      if (answer === undefined)
        for (const call of activation.callers) if (this.#admits(call)) seen.add(call.activation);
    }
    for (const activation of seen) this.#answers.set(activation, false);
    return false;
  }
}
