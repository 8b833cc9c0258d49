import { peek } from '../analysis/domain/objects.js';
import { definedPart, NOTHING, stringsOf } from '../analysis/domain/values.js';
import type { Handler, Model } from '../analysis/model.js';
import { causedBy, withCallers } from '../analysis/trace.js';
import type { Activation, Call, Event, LibraryCall, Value } from '../analysis/types.js';
import { append, perObject } from '../project/memo.js';
import { ts, type TS } from '../project/typescript.js';
import { enclosingFunction, isOperation, literalName } from '../syntax/nodes.js';
import { areExclusive, endsAfter, exits, guardsOf } from './branches.js';
import { packageAt } from './calls.js';
import { dispatcherRunsOf, handWrittenTools, modulesOf, startupActivationsOf, startupRunsOf } from './dispatchers.js';
import { isForOtherMode, isInSubcommand, isMainOnly, isSwitchedOff, optionsIn } from './modes.js';
import { sequelsIn, type Sequel } from './statuses.js';
import { referenceOf } from './syntax.js';
import { findDeep } from './waiting.js';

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
type Step = Pick<Event, 'node' | 'activation'>;

const STDIN = /^(?:(?:process|Bun|Deno)\.)?stdin\b(?!\.isTTY)/;

function stdinReadsIn(source: TS.SourceFile): TS.Node[] {
  const reads: TS.Node[] = [];
  const visit = (node: TS.Node): void => {
    if (ts.isImportDeclaration(node)) return;
    if (!ts.isIdentifier(node) && !ts.isPropertyAccessExpression(node)) return ts.forEachChild(node, visit);
    if (STDIN.test(referenceOf(node) ?? '')) reads.push(node);
    else ts.forEachChild(node, (child) => void (child !== (node as TS.NamedDeclaration).name && visit(child)));
  };
  if (source.text.includes('stdin')) visit(source);
  return reads;
}

/** Where a dispatcher or a transport written by hand takes its messages from stdin. */
function handWrittenSteps(model: Model): Step[] {
  const readers = withCallers(dispatcherRunsOf(model, handWrittenTools(model)));
  const stepsAt = (node: TS.Node): Step[] =>
    startupRunsOf(model, enclosingFunction(node) ?? node.getSourceFile()).map((activation) => ({ node, activation }));
  const files = new Set([...readers].map(({ node }) => node.getSourceFile()));
  const transports = [...modulesOf(model).keys()]
    .flatMap((source) =>
      source.getSourceFile().text.includes('onmessage') ? stdinReadsIn(source.getSourceFile()) : [],
    )
    .flatMap((read) => ts.findAncestor(read, ts.isClassLike) ?? [])
    .filter((cls) => findDeep(cls, (node) => literalName(node) === 'onmessage'));
  return [
    ...[...files].flatMap(stdinReadsIn).flatMap(stepsAt),
    ...transports
      .flatMap((cls) => [cls, ...cls.members.filter(ts.isConstructorDeclaration)])
      .flatMap((maker) => model.callsTo(maker)),
  ];
}

const registers = (event: Event): boolean => event.kind === 'library' && event.api.registers !== undefined;

const makesServer: (activation: Activation) => boolean = perObject((activation) =>
  [...causedBy([activation])].some(({ events }) => events.some(registers)),
);

/** What each variable or field of a file is set to, other than nothing. */
const assignmentsIn: (source: TS.SourceFile) => Map<string, TS.Expression[]> = perObject((source) => {
  const values = new Map<string, TS.Expression[]>();
  findDeep(source, (node) => {
    const isDeclared = ts.isVariableDeclaration(node) || ts.isPropertyDeclaration(node);
    const [target, value] = isOperation(node, ts.SyntaxKind.EqualsToken)
      ? [node.left, node.right]
      : isDeclared
        ? [node.name, node.initializer]
        : [];
    if (target && value && value.kind !== ts.SyntaxKind.NullKeyword && referenceOf(value) !== 'undefined')
      append(values, (ts.isPropertyDeclaration(node) ? 'this.' : '') + target.getText(), value);
    return false;
  });
  return values;
});

/** Whether a timer or a signal leads to it, and so it may run while the server serves. */
const isListener: (activation: Activation) => boolean = perObject((activation) =>
  [...withCallers([activation])].some(({ callers }) => callers.some(({ library }) => library?.api.callbacks)),
);

/** The code that runs in a process which serves over stdio. */
export class StdioProcess {
  /** No library frames its messages, so the project's own code must write them to stdout. */
  readonly isHandWritten: boolean;
  /** For each activation that leads to serving, the steps in it that do. */
  readonly #steps = new Map<Activation, Step[]>();
  readonly #folders = new Set<string>();
  readonly #answers = new Map<Activation, boolean>();
  readonly #sequel: (event: Event) => Sequel;
  /** What the code on the way to serving switches on and off. */
  readonly #options: ReadonlyMap<string, TS.Expression>;

  constructor(private readonly model: Model) {
    this.#sequel = sequelsIn(model, (activation) => this.#steps.get(activation));
    const written = handWrittenSteps(model);
    const steps = [...written, ...[...startupActivationsOf(model)].flatMap(({ events }) => events.filter(servesStdio))];
    this.isHandWritten = written.length > 0;
    const climbed = new Set<Call>();
    for (const step of steps) {
      const { activation, node } = step;
      append(this.#steps, activation, step);
      this.#folders.add(packageAt(model, node).folder);
      for (const call of activation.callers) {
        if (climbed.has(call) || (call.via === 'import' && isMainOnly(node))) continue;
        climbed.add(call);
        steps.push(call);
      }
    }
    this.#options = new Map([...new Set(steps.map(({ activation }) => activation.node))].flatMap(optionsIn));
    // A function that only outside code calls still has its module run first.
    const tops = steps.flatMap(({ node }) => modulesOf(model).get(node.getSourceFile()) ?? []);
    for (const activation of [...this.#steps.keys(), ...tops]) this.#answers.set(activation, true);
    const served = this.exists ? model.handlers.filter((handler) => this.serves(handler)) : [];
    for (const root of served.flatMap(({ roots }) => roots)) this.#answers.set(root, true);
    // A failed search may have passed a root before it was known.
    for (const [activation, answer] of this.#answers) if (!answer) this.#answers.delete(activation);
  }

  get exists(): boolean {
    return this.#steps.size > 0;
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

  has(event: Event): boolean {
    return this.#admits(event) && this.#runs(event.activation);
  }

  /** Whether it needs something that only other code makes, as `if (httpServer) …` in a shared shutdown does. */
  lacksWhatItNeeds({ node }: Event): boolean {
    const guards: TS.Expression[] = [];
    for (let place: TS.Node | undefined = node; place; place = enclosingFunction(place))
      for (const [test, outcome] of guardsOf(place)) if (outcome === true) guards.push(test);
    return guards.some((test) => {
      const made = assignmentsIn(node.getSourceFile()).get(test.getText()) ?? [];
      const runs = made.map((value) => this.model.eventsAt(ts.isAwaitExpression(value) ? value.expression : value));
      return runs.length > 0 && runs.every((events) => events.length > 0 && !events.some((event) => this.has(event)));
    });
  }

  /** A call that leads to these events from code which serves nothing, and whose output someone may read. */
  otherUseOf(events: readonly Event[]): TS.Node | undefined {
    const pending = new Set(events.map((event) => event.activation));
    for (const activation of pending) {
      if (this.#steps.has(activation) || makesServer(activation)) continue;
      for (const call of activation.callers) {
        if (call.via === 'handler' || call.via === 'import') continue;
        const isOutsideRequests = startupActivationsOf(this.model).has(call.activation);
        if (isOutsideRequests && !this.has(call) && !makesServer(call.callee)) return call.node;
        pending.add(call.activation);
      }
    }
    return undefined;
  }

  // One node has an event for each analysis of its function, and these answers hold for them all.
  readonly #isOff = perObject((node: TS.Node) => isForOtherMode(node) || isSwitchedOff(node, this.#options));
  readonly #isInSubcommand = perObject(isInSubcommand);
  readonly #exitsAfter = perObject((node: TS.Node) => endsAfter(node, (statement) => exits(this.model, statement)));

  /** Whether the event can happen where its activation runs in this process. */
  #admits(event: Event): boolean {
    const { model } = this;
    const { node, activation } = event;
    const steps = this.#steps.get(activation);
    if (steps?.includes(event)) return true;
    if (this.#isOff(node)) return false;
    if (event.kind === 'call' && event.library?.api.runsCommands) return false;
    // `commands[name]()` runs one command.
    const isRival = (step: Step): boolean => step.node === node && event.kind === 'call' && event.via === 'direct';
    if (steps) return !steps.some(isRival) && steps.some((step) => !areExclusive(model, node, step.node));
    if (!startupActivationsOf(model).has(activation)) return true;
    const sequel = this.#sequel(event);
    if (sequel ? sequel === 'stops' : this.#isInSubcommand(node)) return false;
    return !this.#exitsAfter(node) || isListener(activation);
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
