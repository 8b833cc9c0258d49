import { causedBy, withCallers } from '../analysis/call-graph.js';
import { Evaluator } from '../analysis/conditions/evaluator.js';
import { allOf, ALWAYS, anyOf, decisionsOf, literal } from '../analysis/conditions/paths.js';
import { peek } from '../analysis/domain/objects.js';
import { definedPart, isNullish, NOTHING, onlyConstant, stringsOf } from '../analysis/domain/values.js';
import type { Handler, Model } from '../analysis/model.js';
import { contains, fileOf } from '../analysis/places.js';
import type { Call, Event, Exit, LibraryCall, Place, Summary, Term, Value, Write } from '../analysis/types.js';
import { MODE } from '../catalog/heuristics.js';
import { append, perObject } from '../util/memo.js';
import { giversOf, isIndirect, makersOf } from './callbacks.js';
import { packageAt } from './calls.js';
import { dispatcherRunsOf, handWrittenTools, modulesOf, startupRunsOf, startupSummariesOf } from './dispatchers.js';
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
type Step = Pick<Event, 'node' | 'summary' | 'condition'>;

/** Where a dispatcher or a transport written by hand takes its messages from stdin. */
function handWrittenSteps(model: Model): Step[] {
  const modules = [...modulesOf(model).values()];
  const readers = withCallers(dispatcherRunsOf(model, handWrittenTools(model)));
  const files = new Set([...readers].map(({ node }) => fileOf(node)));
  const reads = modules.flatMap(({ node, language }) =>
    files.has(fileOf(node)) ? language.messages.stdinReadsIn(node) : [],
  );
  // A read is no event, but the call that it is part of has the same condition.
  const stepAt = (node: Place, summary: Summary): Step => ({
    node,
    summary,
    condition: summary.events.find((event) => contains(event.node, node))?.condition ?? ALWAYS,
  });
  return [
    ...reads.flatMap(({ node, owner }) => startupRunsOf(model, owner).map((summary) => stepAt(node, summary))),
    ...modules
      .flatMap(({ node, language }) => language.messages.stdinTransportsIn(node))
      .flatMap((it) => model.callsTo(it)),
  ];
}

/** For each summary that leads to one of these steps, the steps in it that do. */
function stepsLeadingTo(first: readonly Step[]): Map<Summary, Step[]> {
  const bySummary = new Map<Summary, Step[]>();
  const evaluator = new Evaluator();
  const steps = new Set(first);
  for (const step of steps) {
    append(bySummary, step.summary, step);
    // A file that serves only where it is the program does not serve for its importers.
    const isMainOnly = (): boolean => decisionsAbout(MODE.entryGuard, step.condition, evaluator).length > 0;
    for (const call of step.summary.callers) if (call.via !== 'import' || !isMainOnly()) steps.add(call);
  }
  return bySummary;
}

const registers = (event: Event): boolean => event.kind === 'library' && event.api.registers !== undefined;

const makesServer: (summary: Summary) => boolean = perObject((summary) =>
  [...causedBy([summary])].some(({ events }) => events.some(registers)),
);

/** Whether a timer or a signal leads to it, and so it may run while the server serves. */
const isListener: (summary: Summary) => boolean = perObject((summary) =>
  [...withCallers([summary])].some(({ callers }) => callers.some(({ library }) => library?.api.callbacks)),
);

/** Undefined where no code serves over stdio. */
export const stdioProcessOf: (model: Model) => StdioProcess | undefined = perObject((model) => {
  const written = handWrittenSteps(model);
  const framed = [...startupSummariesOf(model)].flatMap(({ events }) => events.filter(servesStdio));
  const steps = stepsLeadingTo([...written, ...framed]);
  if (steps.size === 0) return undefined;
  const plain = stdioEvaluator();
  const setUp = [...steps].flatMap(([{ events }, own]) =>
    events.filter(({ condition }) => own.some((step) => plain.mayHold(condition, step.condition))),
  );
  const evaluator = stdioEvaluator(optionsGivenTo(setUp));
  return new StdioProcess(model, steps, evaluator, written.length > 0 ? 'by hand' : 'by a library').start();
});

/** How many callers up the value that a function returns is followed. */
const MAX_WRAPPERS = 3;

/** The code that runs in a process which serves over stdio. */
export class StdioProcess {
  readonly #answers = new Map<Summary, boolean>();
  readonly #serving = new Map<Summary, Term>();
  readonly #endings = new Map<Summary, boolean>();
  readonly #foreign = new Map<Call, boolean>();
  readonly #folders = new Set<string>();
  readonly #plain = new Evaluator();
  /** Takes a variable for unset if only other code assigns it, as `httpServer` is in a shutdown that both transports share. */
  readonly #needs = new Evaluator((term) => {
    const storage = storageIn(term);
    const writes = storage && !storage.isInitialised ? assignmentsIn(this.model).get(storage.key) : undefined;
    const made = writes?.filter(({ value }) => !value.every(isNullish)) ?? [];
    const isElsewhere = (write: Write): boolean => !onlyConstant(write.value) && !this.has(write);
    return made.length > 0 && made.every(isElsewhere) ? literal(undefined) : undefined;
  });

  constructor(
    private readonly model: Model,
    private readonly steps: ReadonlyMap<Summary, readonly Step[]>,
    private readonly evaluator: Evaluator,
    /** Where no library frames its messages, the project's own code must write them to stdout. */
    readonly framing: 'by hand' | 'by a library',
  ) {}

  /** Marks the code that surely runs: the way to serving, and the handlers that are served. */
  start(): this {
    const { model } = this;
    for (const summary of this.steps.keys()) {
      this.#folders.add(packageAt(model, summary.node).folder);
      // A function that only outside code calls still has its module run first.
      this.#answers.set(summary, true).set(modulesOf(model).get(summary.node.getSourceFile()) ?? summary, true);
    }
    for (const { roots } of model.handlers.filter((handler) => this.serves(handler)))
      for (const root of roots) this.#answers.set(root, true);
    // A failed search may have passed a root before it was known.
    for (const [summary, answer] of this.#answers) if (!answer) this.#answers.delete(summary);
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
    return this.#admits(event) && this.#runs(event.summary);
  }

  /** Whether it, or the call that was given it as a callback, runs only with something that this process never makes. */
  lacksWhatItNeeds({ condition, summary }: Event, depth = 0): boolean {
    if (!this.#needs.mayHold(condition)) return true;
    const isLacking = (call: Call): boolean => call.via !== 'direct' && this.lacksWhatItNeeds(call, depth + 1);
    return depth < MAX_WRAPPERS && summary.callers.length > 0 && summary.callers.every(isLacking);
  }

  /** A call that leads to these events from code which serves nothing, and whose output someone may read. */
  otherUseOf(events: readonly Event[]): Place | undefined {
    const pending = new Set(events.map((event) => event.summary));
    for (const summary of pending) {
      if (this.steps.has(summary) || makesServer(summary)) continue;
      for (const call of summary.callers) {
        if (call.via === 'handler' || call.via === 'import') continue;
        const isOutsideRequests = startupSummariesOf(this.model).has(call.summary);
        if (isOutsideRequests && !this.has(call) && !makesServer(call.callee)) return call.node;
        pending.add(call.summary);
      }
    }
    return undefined;
  }

  /** Whether the event can happen where its summary runs in this process. */
  #admits(event: Event | Write): boolean {
    const { node, summary, condition } = event;
    const steps = this.steps.get(summary);
    if (steps?.includes(event)) return true;
    const call = 'via' in event ? event : undefined;
    if (call?.library?.api.runsCommands || !this.evaluator.mayHold(condition)) return false;
    // `commands[name]()` runs one command.
    if (call?.via === 'direct' && steps?.some((step) => step.node === node)) return false;
    if (!startupSummariesOf(this.model).has(summary)) return true;
    if (!this.#mayServe(summary, condition, 0) || this.#isOtherProgram(event)) return false;
    return (
      steps !== undefined || (!this.#isSubcommand(event) && (!this.#endsProcessAfter(event) || isListener(summary)))
    );
  }

  /** Whether it runs only where its file is the program, and that file serves nothing. */
  #isOtherProgram({ node, summary, condition }: Step): boolean {
    const isImported = !this.steps.has(summary) && modulesOf(this.model).get(node.getSourceFile()) === summary;
    return isImported && decisionsAbout(MODE.isProgram, condition, this.#plain).length > 0;
  }

  /** The condition under which a summary goes on to serve. */
  #servesWhen(summary: Summary): Term {
    if (!this.#serving.has(summary)) {
      this.#serving.set(summary, ALWAYS);
      const ways = this.steps.get(summary)?.map((step) => {
        const { callee } = step as Partial<Call>;
        return callee && 'events' in callee ? allOf(step.condition, this.#servesWhen(callee)) : step.condition;
      });
      this.#serving.set(summary, ways ? anyOf(ways) : ALWAYS);
    }
    return this.#serving.get(summary)!;
  }

  /** Whether the process can still serve where a condition holds, given what its callers do with what it returns. */
  #mayServe(summary: Summary, condition: Term, depth: number): boolean {
    if (this.steps.has(summary)) {
      const serves = this.#servesWhen(summary);
      // Where the assumptions rule out serving itself, they are wrong about this code.
      return (
        this.evaluator.mayHold(condition, serves) ||
        (!this.evaluator.mayHold(serves) && this.#plain.mayHold(condition, serves))
      );
    }
    const { callers } = summary;
    const isOpen =
      condition === ALWAYS || depth >= MAX_WRAPPERS || callers.length !== 1 || callers[0]!.via !== 'direct';
    return isOpen || this.#mayServe(callers[0]!.summary, allOf(condition, callers[0]!.condition), depth + 1);
  }

  /** Whether it lies in a branch that tests the command line and then returns something that is not known. */
  #isSubcommand({ summary, condition }: Step): boolean {
    const [branch] = decisionsAbout(MODE.subcommand, condition, this.evaluator);
    const exits = branch ? summary.exits.filter((exit) => this.evaluator.mayHold(condition, exit.condition)) : [];
    const isKnown = ({ value }: Exit): boolean =>
      value.every((atom) => atom.kind === 'constant' && atom.value !== undefined);
    return (
      branch !== undefined &&
      !exits.every(isKnown) &&
      exits.every((exit) => decisionsOf(exit.condition).includes(branch))
    );
  }

  /** Whether every path from here ends the process. */
  #endsProcessAfter({ node, summary, condition }: Step): boolean {
    const endings = summary.events.filter((event) => event.node.end >= node.end && this.#endsProcess(event));
    return endings.length > 0 && this.evaluator.implies(condition, anyOf(endings.map((it) => it.condition)));
  }

  #endsProcess(event: Event): boolean {
    if (event.kind !== 'call') return event.kind === 'library' && event.api.exits === true;
    const { callee, via, fate } = event;
    if (via !== 'direct' || (fate === 'dropped' && callee.language.isAsync(callee.node))) return false;
    if (!this.#endings.has(callee)) {
      this.#endings.set(callee, false);
      const endings = callee.events.filter((inner) => this.#endsProcess(inner)).map(({ condition }) => condition);
      this.#endings.set(callee, endings.length > 0 && this.evaluator.implies(ALWAYS, anyOf(endings)));
    }
    return this.#endings.get(callee)!;
  }

  /** Whether its callee is only made, or only handed in, by code that this process does not run. */
  #callsForeignHook(call: Call): boolean {
    if (!this.#foreign.has(call)) {
      this.#foreign.set(call, false);
      if (!isIndirect(call)) return false;
      const isForeign = (summary: Summary): boolean => !makesServer(summary) && !this.#runs(summary);
      const [makers, givers] = [makersOf(this.model, call), giversOf(this.model, call)];
      const isMadeElsewhere = makers.length > 0 && makers.every(isForeign);
      this.#foreign.set(call, isMadeElsewhere || (givers.length > 0 && !givers.some((giver) => this.has(giver))));
    }
    return this.#foreign.get(call)!;
  }

  #runs(start: Summary): boolean {
    const seen = new Set([start]);
    for (const summary of seen) {
      const answer = this.#answers.get(summary);
      if (answer) {
        this.#answers.set(start, true);
        return true;
      }
      if (answer === undefined)
        for (const call of summary.callers)
          if (this.#admits(call) && !this.#callsForeignHook(call)) seen.add(call.summary);
    }
    for (const summary of seen) this.#answers.set(summary, false);
    return false;
  }
}
