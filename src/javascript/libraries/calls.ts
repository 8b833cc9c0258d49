import { idOf } from '../../analysis/domain/code.js';
import { peek } from '../../analysis/domain/objects.js';
import { onlyString } from '../../analysis/domain/text.js';
import {
  atomsOf,
  isFunction,
  isReference,
  merge,
  NOTHING,
  stringsOf,
  UNDEFINED,
  union,
  UNKNOWN,
} from '../../analysis/domain/values.js';
import { RecordedLibraryCall } from '../../analysis/events.js';
import { booleanOf } from '../../analysis/operations/comparisons.js';
import {
  confinedTo,
  DECLARED_SIZE,
  declaredSize,
  newLibraryValue,
  passedOn,
  recordLibraryCall,
  yielded,
} from '../../analysis/operations/libraries.js';
import { newRecord } from '../../analysis/state/heap.js';
import type { CallSite } from '../../analysis/state/memory.js';
import { comparedWithFolder } from '../../analysis/taint/folders.js';
import { judgeAddressForm, test } from '../../analysis/taint/guards.js';
import { both, forked, NO_GUARDS, Sanitizer } from '../../analysis/taint/sanitizers.js';
import { newSizeTaint } from '../../analysis/taint/taints.js';
import type { Atom, LibraryCall, LibraryValue, ObjectValue, Value } from '../../analysis/types.js';
import { SCHEMA_WORDS } from '../../catalog/libraries/schemas.js';
import { lastMemberOf } from '../../catalog/paths.js';
import { ts, type TS } from '../../project/typescript.js';
import { consumerOf } from '../../syntax/nodes.js';
import { nodeOf } from '../../syntax/places.js';
import type { Machine } from '../machine.js';
import { acceptedBy, parsedBy } from '../schemas/schemas.js';
import { inputGivenBy } from './client-data.js';
import { formOf, wrappedResult } from './forms.js';
import { functionsIn, runTransports } from './given.js';
import { runHeld } from './held.js';
import { noteChosen, noteHostOptions } from './input-options.js';

/** A tool's definition, given to a container or a logger, is stored and not run. */
function holdsNamedDefinition(object: ObjectValue): boolean {
  const records = [object, ...atomsOf(merge([...object.properties.values()].map((cell) => cell.value)), 'object')];
  return records.some(
    ({ properties }) => properties.has('name') && properties.has('description') && !properties.has('execute'),
  );
}

const FINAL_EVENTS = /^(?:close|end|exit|finish|error)$/;

/** Runs the functions among `args` as outside code would, and gives what they return. */
export function runCallbacks(
  machine: Machine,
  args: readonly Value[],
  received: readonly Value[],
  site: CallSite,
): Value {
  if (!args.some((value) => value.some(isReference))) return NOTHING;
  const given = merge(args);
  const direct = given.filter(isFunction);
  // A command has a name and a description too, and is run.
  const isStored = (object: ObjectValue): boolean => !site.library?.api.runsCommands && holdsNamedDefinition(object);
  // Long-lived objects are passed around for their data.
  const fresh = given.filter((atom) => atom.kind === 'object' && (!atom.shared || !machine.request) && !isStored(atom));
  const nested = functionsIn(fresh);
  if (direct.length === 0 && nested.length === 0) return NOTHING;
  const run = (): Value => {
    const transports = machine.request ? runTransports(machine, fresh, site) : NOTHING;
    machine.call(
      nested.filter((fn) => !transports.includes(fn)),
      UNKNOWN,
      [UNKNOWN, UNKNOWN, UNKNOWN],
      site,
    );
    return machine.call(direct, UNKNOWN, [...received, UNKNOWN, UNKNOWN, UNKNOWN], site);
  };
  const { frame } = machine;
  const { tasks } = machine.memory;
  if (!machine.request && site.node.parent && ts.isExpressionStatement(consumerOf(nodeOf(site)))) {
    // A route or a listener fires only once start-up has wired everything.
    const { guards, condition, loop } = frame;
    machine.postponed.push(
      tasks.carry(() => {
        machine.frame = frame;
        Object.assign(frame, { alive: true, guards, condition, loop });
        const { isAside, memory } = machine;
        const leads = (atom: Atom): boolean => atom.kind !== 'function' || memory.mayRegister(nodeOf(atom));
        machine.isAside = () => ![...direct, ...nested].some(leads);
        try {
          run();
        } finally {
          machine.isAside = isAside;
        }
      }),
    );
  } else if (FINAL_EVENTS.test(onlyString(args[0]) ?? '')) {
    const { condition } = frame;
    const finisher = (): void => {
      frame.condition = condition;
      run();
    };
    (frame.finishers ??= []).push(tasks.carry(finisher));
  } else return run();
  return NOTHING;
}

/** `schema.parse(x)` and its kin; undefined for any other method. */
export function parseWith(
  machine: Machine,
  schema: Value,
  method: string,
  value: Value,
  node: TS.Node,
): Value | undefined {
  const throws = SCHEMA_WORDS.parsers.has(method);
  if (!throws && !SCHEMA_WORDS.safeParsers.has(method)) return undefined;
  const data = parsedBy(machine, schema, value, node);
  const accepted = acceptedBy(machine, schema, value, node);
  if (throws) {
    // A promise that is dropped refuses nothing.
    if (!method.endsWith('Async') || ts.isAwaitExpression(node.parent))
      machine.frame.guards = both(machine.frame.guards, accepted);
    return data;
  }
  const success = booleanOf({ whenTrue: accepted, whenFalse: accepted === NO_GUARDS ? NO_GUARDS : forked(NO_GUARDS) });
  return newRecord(machine, node, { success, data, output: data, error: UNKNOWN, issues: UNKNOWN });
}

function receivedBy(machine: Machine, call: LibraryCall, data: Value): Value[] {
  const { api, callee } = call;
  if (api.callbackReceives) {
    return api.callbackReceives.map((path) => {
      const value = newLibraryValue(machine, path, call);
      return value.api.holds && machine.request ? [value, newSizeTaint(value.api.holds, call)] : [value];
    });
  }
  if (data.length > 0) return [UNKNOWN, data, api.process ? data : UNKNOWN];
  return machine.catalog.isKnown(callee.path) ? [] : [[newLibraryValue(machine, `${callee.path}(callback)`, call)]];
}

export function callLibrary(machine: Machine, target: LibraryValue, args: readonly Value[], node: TS.Node): Value {
  const callee = formOf(machine, target, args, node);
  const { api, path, origin } = callee;
  const [first = UNDEFINED] = args;
  if (api.schema) {
    // Some schemas are functions that parse.
    const method = origin && path.endsWith('.schema') ? 'parse' : lastMemberOf(path);
    const parsed = origin
      ? parseWith(machine, [callee], method, first, node)
      : parseWith(machine, first, method, args[1] ?? UNKNOWN, node);
    if (parsed) return parsed;
    // Building a schema does nothing that a rule asks about, and servers build thousands.
    const step = new RecordedLibraryCall(machine, callee, args, node);
    return [newLibraryValue(machine, `${/^[^.(]*/.exec(path)?.[0]}.schema`, step)];
  }

  const call = recordLibraryCall(machine, callee, args, node);
  if (api.request ?? api.process?.shell === 'option') noteChosen(machine, call);
  else noteHostOptions(machine, call);
  if (api.givesInput) return inputGivenBy(machine, api.givesInput, call);
  // No handler is known to depend on a consumer, so an edit to one starts afresh.
  if (api.consumes) machine.memory.tasks.seal();
  if (api.exits) machine.frame.neverReturns = true;
  if (api.registers) {
    machine.memory.registrations++;
    for (const fn of machine.request ? [] : atomsOf(functionsIn(merge(args), 1), 'function'))
      machine.memory.handedOver.add(nodeOf(fn));
    machine.memory.distinctRegistrations.add(`${idOf(node)} ${stringsOf(union(first, peek(first, 'name'))).join()}`);
  }
  if (api.returnsArgument !== undefined) return args.at(api.returnsArgument) ?? UNKNOWN;
  if (api.confinesPath) return confinedTo(first, args[1] ?? UNKNOWN);
  if (api.wraps) return wrappedResult(machine, api.wraps, args, node);
  if (api.classifiesAddress) return test(first, () => [Sanitizer.denylist, Sanitizer.denylist]);
  if (api.recognisesAddress) return test(first, judgeAddressForm);
  if (api.testsPath === 'absolute') return test(first, () => [Sanitizer.rooted, Sanitizer.unrooted]);
  if (api.testsPath) return test(comparedWithFolder(call), () => [Sanitizer.contained | Sanitizer.fenced, 0]);
  if (origin && /^content-length$/i.test(onlyString(first) ?? '')) return [declaredSize(DECLARED_SIZE.body, call)];

  const data = union(yielded(machine, call), passedOn(machine, call));
  const result = newLibraryValue(machine, api.returns ?? `${path}()`, call);
  const streamed =
    result.api.holds && machine.request && !api.yields ? [newSizeTaint(result.api.holds, call)] : NOTHING;
  const isIdle = api.callbacks === 'never' || (api.callbacks === 'apart' && machine.request !== undefined);
  if (api.registers || isIdle) return merge([[result], data]);

  const site: CallSite = { node, via: 'callback', library: call };
  const returned = runCallbacks(machine, args, receivedBy(machine, call, data), site);
  if (api.passes && data.some((atom) => atom.kind === 'text' || atom.kind === 'constant')) return data;
  if (api.returnsCallback && returned.length > 0) return returned;
  const wrapped = runHeld(machine, call, site);
  if (machine.catalog.isKnown(path)) return merge([[result], data, streamed]);
  const results = union(returned, wrapped).filter((atom) => atom.kind !== 'constant');
  return merge([[result], data, results]);
}
