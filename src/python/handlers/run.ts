// Analyses each registered function as one request would run it.

import type { Selection } from '../../analysis/dispatch.js';
import { itemsOf, peek } from '../../analysis/domain/objects.js';
import {
  atomsOf,
  constant,
  definedPart,
  isFunction,
  nextId,
  NOTHING,
  NULL,
  stringsOf,
  union,
  unionOf,
} from '../../analysis/domain/values.js';
import { LIMITS } from '../../analysis/limits.js';
import type { Handler } from '../../analysis/model.js';
import { plainInput } from '../../analysis/operations/data.js';
import { inputMember } from '../../analysis/schemas/validated.js';
import { newRecord } from '../../analysis/state/heap.js';
import type { Request } from '../../analysis/state/memory.js';
import { newInput } from '../../analysis/taint/taints.js';
import type { Call, Closure, Summary, Value } from '../../analysis/types.js';
import { CONTEXT, ENVELOPES, PROVIDERS } from '../../catalog/python/frameworks.js';
import type { LowLevelParameter } from '../../catalog/python/types.js';
import { asAnnotated, instanceOf, isProvided } from '../interpreter/annotations.js';
import { bind } from '../interpreter/arguments.js';
import { given, withMode, type Arguments, type Machine, type Made, type Registered } from '../machine.js';
import { is, lastNameOf, parametersOf, type Callable } from '../syntax/nodes.js';
import { divertsStdout, placementOf } from './frameworks.js';

/** A handler, and what is needed to analyse it again. */
export interface Run extends Handler {
  listed: boolean;
  roots: Summary[];
  result: Value | undefined;
  request?: Request;
  /** The framework's own part, which calls the roots. */
  entry?: Summary;
  /** The function whose parameters the framework reads, under any wrappers. */
  readonly definition: Callable | undefined;
  readonly registered: Registered;
  readonly selection: Selection | undefined;
}

/** The function under a handler's wrappers, with the arguments that a bound method or a `partial` gives it. */
export function unwrapped(
  machine: Machine,
  [atom]: Value,
  depth = 0,
): { fn?: Closure; taken: number; named: string[] } {
  const inner =
    atom && depth < LIMITS.reentries
      ? (machine.memory.wrapped.get(atom) ?? (atom.kind === 'native' ? atom.target : undefined))
      : undefined;
  if (!inner) return { fn: atom?.kind === 'function' ? atom : undefined, taken: 0, named: [] };
  const { fn, taken, named } = unwrapped(machine, inner, depth + 1);
  const { positional = [], keywords = new Map<string, Value>() } = (atom as Made).bound ?? {};
  return { fn, taken: taken + positional.length, named: [...named, ...keywords.keys()] };
}

/** The arguments that the framework takes from the request, by the function's signature. */
function argumentsBySignature(machine: Machine, { callee, options }: Registered): Arguments {
  const { fn, taken, named } = unwrapped(machine, callee);
  const excluded = atomsOf(options.keywords.get('exclude_args') ?? NOTHING, 'object');
  named.push(...stringsOf(unionOf(excluded, itemsOf)));
  const input = plainInput(machine, 'args', []);
  if (!fn) return { ...given(), open: [input] };
  const definition = fn.node as Callable;
  const keywords = new Map<string, Value>();
  machine.frame.within(fn.scope, () => {
    for (const { node, fallback } of parametersOf(definition).slice(taken)) {
      const { arg, annotation } = node;
      if (named.includes(arg) || (is(fallback, 'Call') && PROVIDERS.test(lastNameOf(fallback.func)))) continue;
      if (annotation && isProvided(machine, annotation)) keywords.set(arg, machine.library(CONTEXT));
      else {
        const value = asAnnotated(machine, [inputMember(machine, input, arg, node)], { annotation, fallback });
        keywords.set(arg, fallback && is(fallback, 'Constant') && fallback.value === null ? union(value, NULL) : value);
      }
    }
  });
  return { ...given(), keywords, open: definition.args.kwarg ? [input] : NOTHING };
}

function argumentsByProtocol(machine: Machine, run: Run, parameters: readonly LowLevelParameter[]): Arguments {
  const { selection, kind, node } = run;
  const chosen = selection && constant(selection.selector);
  // The SDK checks the arguments against the schema that the server lists.
  const schema = selection?.entry ? atomsOf(peek([selection.entry], 'inputSchema'), 'object') : NOTHING;
  const values = {
    name: chosen ?? [{ ...newInput('name', ['name'], NOTHING), selects: kind === 'tool' || kind === 'prompt' }],
    uri: chosen ?? [plainInput(machine, 'uri', ['uri'])],
    arguments: [schema.length > 0 ? newInput('args', [], schema) : plainInput(machine, 'args', [])],
  };
  const whole = { context: machine.library(CONTEXT), params: newRecord(machine, node, values) };
  return given(...parameters.map((name) => ({ ...values, ...whole })[name]));
}

/** A low-level handler returns the bare list that the protocol has under one name. */
function asResult(machine: Machine, { method, node }: Run, value: Value): Value {
  const property = ENVELOPES[method ?? ''];
  const lists = atomsOf(value, 'object').filter(({ shape }) => shape === 'array');
  if (property === undefined || lists.length === 0) return value;
  return union(
    value.filter((atom) => !lists.some((it) => it === atom)),
    newRecord(machine, node, { [property]: lists }),
  );
}

/** A method that is registered in its class's body is called on an instance. */
function calleeOf(machine: Machine, { callee, event }: Registered): Value {
  const { fn, taken } = unwrapped(machine, callee);
  const isMethod =
    fn?.home &&
    taken === 0 &&
    is(fn.node.parent, 'ClassDef') &&
    parametersOf(fn.node as Callable)[0]?.node.arg === 'self';
  return isMethod ? [bind(machine, callee, given(instanceOf(machine, fn.home, event.node)))] : callee;
}

function modesOf(machine: Machine, registered: Registered): Value {
  const [outer] = registered.callee.flatMap((atom) => (atom.kind === 'native' ? atom.target : [atom]));
  const isPlain = !(outer?.kind === 'function' && is(outer.node, 'AsyncFunctionDef'));
  const modes = isPlain && placementOf(machine, registered) !== 'loop' ? withMode(machine, NOTHING, 'thread') : NOTHING;
  return divertsStdout(machine, registered) ? withMode(machine, modes, 'muted') : modes;
}

export function analyse(machine: Machine, run: Run): void {
  const { node, name, kind, method, selection } = run;
  const request: Request = {
    stored: new Set(),
    name: selection?.selector ?? name,
    firstId: nextId(),
    names: new Map(),
    module: undefined,
    modules: new Map(),
    lists: method?.endsWith('/list') === true,
  };
  const frame = machine.outerFrame(node.getSourceFile());
  const subject = name === undefined ? 'This handler' : `The ${kind} "${name}"`;
  machine.memory.epoch++;
  machine.during(request, () =>
    machine.attempt(frame, subject, node, () => {
      const registered = { ...run.registered, callee: calleeOf(machine, run.registered) };
      const { parameters } = registered.handles;
      const args = parameters
        ? argumentsByProtocol(machine, run, parameters)
        : argumentsBySignature(machine, registered);
      const callee = registered.callee.filter(isFunction);
      run.result = asResult(
        machine,
        run,
        machine.call(callee, args, { node, via: 'handler', modes: modesOf(machine, registered) }),
      );
    }),
  );
  Object.assign(run, { request, entry: frame.summary });
  const calls = frame.summary.events.filter((event): event is Call => event.kind === 'call' && event.via !== 'import');
  // Validators run first, and give no result.
  run.roots = [
    ...new Set(
      calls.toSorted((a, b) => Number(b.via === 'handler') - Number(a.via === 'handler')).map(({ callee }) => callee),
    ),
  ];
}

export function nameOfHandler(machine: Machine, { handles, options, callee, event }: Registered): string | undefined {
  if (handles.parameters) return undefined;
  const written = options.keywords.get('name') ?? (handles.kind === 'resource' ? undefined : options.positional[0]);
  const own =
    written && definedPart(written).length > 0
      ? definedPart(written)
      : machine.attribute(callee, '__name__', event.node);
  // A name that a setting may prefix is given as it is by default.
  const [name, other] = stringsOf(own);
  return name === undefined || other !== undefined
    ? undefined
    : (machine.memory.prefixes.get(event.callee.origin) ?? '') + name;
}

export function newRun(machine: Machine, registered: Registered, selection?: Selection): Run {
  const {
    handles: { kind, method, parameters },
    event,
    callee,
  } = registered;
  const definition = unwrapped(machine, callee).fn?.node as Callable | undefined;
  const run: Run = {
    kind,
    method,
    definition,
    registered,
    selection,
    name: selection?.name ?? nameOfHandler(machine, registered),
    node:
      selection?.node ??
      (definition && definition.getSourceFile() === event.node.getSourceFile() && event.node.end <= definition.pos
        ? definition
        : event.node),
    registration: event.node,
    listed: selection?.listed ?? kind !== 'request',
    bare: !parameters || method === 'resources/read',
    signal: undefined,
    isTimed: false,
    roots: [],
    result: undefined,
  };
  analyse(machine, run);
  return run;
}
