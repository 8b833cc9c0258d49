import { refresh } from '../analysis/calls/refresh.js';
import { atomsOf, constant, nextId, PRIMITIVE, unionOf, UNKNOWN } from '../analysis/domain/values.js';
import { leave } from '../analysis/events.js';
import type { Handler } from '../analysis/model.js';
import { plainInput } from '../analysis/operations/data.js';
import { newRecord } from '../analysis/state/heap.js';
import type { Request } from '../analysis/state/memory.js';
import { Scope } from '../analysis/state/scope.js';
import { newInput } from '../analysis/taint/taints.js';
import type { InputTaint, Place, Summary, Value } from '../analysis/types.js';
import { REQUEST_CONTEXT, TIMED_CONTEXT } from '../catalog/frameworks/sdk.js';
import type { Parameter } from '../catalog/registration.js';
import { bind } from '../javascript/interpreter/bindings.js';
import { guessedIn } from '../javascript/interpreter/guesses.js';
import { clientInput } from '../javascript/libraries/client-data.js';
import type { Machine } from '../javascript/machine.js';
import { declareAll } from '../javascript/objects/variables.js';
import { ts, type TS } from '../project/typescript.js';
import { enclosingFunction } from '../syntax/nodes.js';
import { nodeOf } from '../syntax/places.js';
import { forget } from '../util/memo.js';
import type { Registered } from './registrations.js';

/** One way of calling a registered function. */
export interface Variant {
  readonly name: string | undefined;
  readonly node: Place;
  readonly listed: boolean;
  /** The name or URI that the request asks for. Without one, the run finds out which the dispatcher knows. */
  readonly selector?: string;
  /** As in `Request`. */
  readonly rivals?: readonly string[];
  /** The module that computed imports load. */
  readonly module?: string;
}

/** A handler, and what is needed to analyse it again. */
export interface Run extends Handler {
  listed: boolean;
  roots: Summary[];
  result: Value | undefined;
  request: Request | undefined;
  /** The framework's own part, which calls the roots. */
  entry?: Summary;
  /** When it was first analysed, as `Memory.epoch` counts. */
  readonly epoch: number;
  readonly registered: Registered;
  readonly variant: Variant;
}

const openRecord = (machine: Machine, node: TS.Node, properties: Record<string, Value>): Value =>
  newRecord(machine, node, properties, UNKNOWN);

function requestValue(machine: Machine, run: Run): Value {
  const { method, variant } = run;
  const node = nodeOf(run);
  const input = (name: string, path: string[] = [name]): InputTaint => plainInput(machine, name, path);
  const chosen = variant.selector === undefined ? undefined : constant(variant.selector);
  const params = {
    name: chosen ?? [{ ...newInput('name', ['name'], []), selects: run.kind === 'tool' || run.kind === 'prompt' }],
    uri: chosen ?? [input('uri')],
    arguments: [input('args', [])],
    _meta: [clientInput(machine, { name: '_meta' })],
  };
  // A table's entry may be given the request, or only its parameters.
  const own = run.registered.written?.bindings.size === 0 ? params : {};
  const envelope = { jsonrpc: constant('2.0'), method: method === undefined ? PRIMITIVE : constant(method) };
  // A method that the protocol does not define has parameters of its own.
  const isOwn =
    run.kind === 'request' && !/^(?:tools|prompts|resources|logging|tasks)\/|^initialize$/.test(method ?? '');
  const parameters = newRecord(machine, node, params, isOwn ? [input('params', [])] : UNKNOWN);
  return openRecord(machine, node, { ...own, ...envelope, params: parameters });
}

function argumentFor(machine: Machine, run: Run, parameter: Parameter, position: number): Value {
  const { module } = run.variant;
  switch (parameter) {
    case 'input': {
      const schema = unionOf(run.registered.schema, (atom) =>
        atom.kind === 'guess' && module ? guessedIn(machine, atom, module, nodeOf(run)) : [atom],
      );
      const subject = position === 0 ? 'args' : `argument ${position}`;
      return [schema.length > 0 ? newInput(subject, [], schema) : plainInput(machine, subject, [])];
    }
    case 'uri':
      return [{ kind: 'url', href: [plainInput(machine, 'uri', ['uri'])], base: undefined }];
    case 'request':
      return requestValue(machine, run);
    case 'context':
      return machine.library(run.registered.timed ? TIMED_CONTEXT : REQUEST_CONTEXT);
    case 'other':
      return UNKNOWN;
  }
}

function giveRequest(machine: Machine, run: Run, given: Map<TS.Node, Value>): void {
  const request = requestValue(machine, run);
  for (const [binding, { around, part }] of run.registered.written?.bindings ?? []) {
    const whole = around.reduceRight((inner, name) => openRecord(machine, binding, { [name]: inner }), request);
    given.set(binding, part === undefined ? whole : machine.member(request, part, binding));
  }
}

function runStatement(machine: Machine, statement: TS.Statement): void {
  const { parent } = statement;
  if (ts.isForOfStatement(parent) && ts.isVariableDeclarationList(parent.initializer)) {
    declareAll(machine, parent, machine.frame.scope);
    bind(machine, parent.initializer.declarations[0]!.name, UNKNOWN);
  }
  machine.execute(statement);
  leave(machine);
}

const subjectOf = ({ kind, name }: Run): string =>
  name === undefined ? 'This handler' : `The ${kind === 'request' ? 'handler' : kind} "${name}"`;

function takeGuessedName(machine: Machine, run: Run): void {
  const [{ guessedName, node }, { module }] = [run.registered, run.variant];
  const [name] = guessedName && module ? atomsOf(guessedIn(machine, guessedName, module, node), 'constant') : [];
  if (typeof name?.value === 'string') Object.assign(run, { name: name.value, node: name.node ?? run.node });
}

/** Analyses a handler as one request would run it. */
function analyse(machine: Machine, run: Run): void {
  const { callee, self, parameters, written } = run.registered;
  const given = written && new Map<TS.Node, Value>();
  const lists = run.method?.endsWith('/list') === true;
  const request: Request = {
    stored: new Set(),
    name: run.variant.selector ?? run.name,
    rivals: run.variant.rivals,
    firstId: nextId(),
    names: new Map(),
    module: run.variant.module,
    modules: new Map(),
    lists,
    given,
  };
  const statement = written?.statement;
  const surroundings = statement && machine.memory.watched.get(statement);
  const owner = (statement && enclosingFunction(statement)) ?? run.node.getSourceFile();
  const frame = machine.outerFrame(owner, new Scope(surroundings?.scope), surroundings?.home);
  machine.during(request, () =>
    machine.attempt(frame, subjectOf(run), run.node, () => {
      takeGuessedName(machine, run);
      if (given) giveRequest(machine, run, given);
      if (statement) return runStatement(machine, statement);
      const args = parameters.map((parameter, position) => argumentFor(machine, run, parameter, position));
      const result = machine.call(callee, self, args, { node: run.node, via: 'handler' });
      run.result = written ? undefined : result;
    }),
  );
  [run.request, run.entry] = [request, frame.summary];
  const called = frame.summary.events.flatMap((event) =>
    event.kind === 'call' && event.via !== 'import' ? event.callee : [],
  );
  run.roots = statement ? [frame.summary] : [...new Set(called)];
}

export function newRun(machine: Machine, registered: Registered, variant: Variant): Run {
  const { kind, method, bare, signal, parameters } = registered;
  const position = parameters.indexOf('context');
  const run: Run = {
    kind,
    method,
    // The empty string is what code falls back on where it has no name.
    name: variant.name === '' ? undefined : variant.name,
    node: variant.node,
    registration: registered.event?.node,
    declaration: registered.declaration,
    listed: variant.listed,
    bare: bare === true,
    signal: signal !== undefined && position >= 0 ? { parameter: position, path: signal } : undefined,
    isTimed: registered.timed === true,
    roots: [],
    result: undefined,
    request: undefined,
    epoch: machine.memory.epoch,
    registered,
    variant,
  };
  analyse(machine, run);
  return run;
}

/** Analyses again whatever read shared state before another handler put something of use there. */
export function catchUp(machine: Machine, runs: readonly Run[]): void {
  machine.memory.epoch++;
  const outdated = refresh(machine);
  const behind = runs.filter(({ entry }) => entry && outdated.has(entry));
  for (const run of behind) analyse(machine, run);
  forget(behind);
  machine.memory.outdated.clear();
}
