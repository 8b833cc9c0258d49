// Calls that the catalog describes.

import { peek } from '../../analysis/domain/objects.js';
import { concat, onlyString } from '../../analysis/domain/text.js';
import {
  definedPart,
  isInstance,
  isUnknownPrimitive,
  merge,
  NOTHING,
  PRIMITIVE,
  union,
  unionOf,
  UNKNOWN,
} from '../../analysis/domain/values.js';
import { RecordedLibraryCall } from '../../analysis/events.js';
import { plainInput } from '../../analysis/operations/data.js';
import {
  DECLARED_SIZE,
  declaredSize,
  newLibraryValue,
  passedOn,
  recordLibraryCall,
  yielded,
} from '../../analysis/operations/libraries.js';
import { newRecord } from '../../analysis/state/heap.js';
import { test } from '../../analysis/taint/guards.js';
import { Sanitizer } from '../../analysis/taint/sanitizers.js';
import { subjectOfClientData } from '../../analysis/taint/sources.js';
import { mapTaints, sizeTaintsIn, tagged, taintsIn } from '../../analysis/taint/taints.js';
import type { LibraryCall, LibraryValue, Place, Value } from '../../analysis/types.js';
import { lastMemberOf, parentOf, rootOf } from '../../catalog/paths.js';
import { FRAMEWORK_IMPORT } from '../../catalog/python/frameworks.js';
import { isVendorRoot } from '../../catalog/python/index.js';
import { CONTENT } from '../../catalog/python/standard.js';
import { REPLY, type PythonApi } from '../../catalog/python/types.js';
import { isCollectionMethod } from '../builtins/collections.js';
import { isStringMethod } from '../builtins/data.js';
import { noteMount, noteServer, register } from '../handlers/registrations.js';
import { callUnknown, runCallbacks } from '../interpreter/callbacks.js';
import { noteParsed } from '../interpreter/checks.js';
import { entered, takeModes } from '../interpreter/contexts.js';
import { apiOf, hasMode, modesAt, type Arguments, type Machine, type Site } from '../machine.js';
import { is } from '../syntax/nodes.js';
import { eventArguments, formOf } from './forms.js';
import { runGiven } from './threads.js';
import { setLibraryAttribute } from './values.js';

/** A record of the protocol's, such as `TextContent(…)`, is as plain as a dictionary. */
function recordOf(machine: Machine, api: PythonApi, args: Arguments, node: Place): Value {
  const named = (api.parameters ?? []).flatMap((name, index): [string, Value][] =>
    args.positional[index] ? [[name, args.positional[index]]] : [],
  );
  return newRecord(machine, node, Object.fromEntries([...named, ...args.keywords]), args.open);
}

/** The data that a call hands on. A path that holds none stays as it was. */
function handedOn(machine: Machine, call: LibraryCall, args: Arguments): Value {
  const first = args.positional[0] ?? merge(args.keywords.values());
  const data = passedOn(machine, new RecordedLibraryCall(machine, call.callee, [first], call.node));
  if (apiOf(call).encodesInput) return mapTaints(data, (it) => (it.kind === 'input' ? tagged(it, 'encoded') : it));
  if (call.api.passes !== 'normalised') return data;
  return union(
    data,
    definedPart(first).flatMap((atom) =>
      taintsIn([atom]).length > 0
        ? []
        : atom.kind === 'constant' || isUnknownPrimitive(atom)
          ? [atom]
          : concat([[atom], PRIMITIVE]),
    ),
  );
}

/** Whether a library may call the functions that it is given. A framework calls none while it is set up. */
const callsBack = ({ request }: Machine, { api, callee: { known, path } }: LibraryCall): boolean =>
  known ? api.vendor !== undefined : api.callbacks !== 'never' && (!!request || !FRAMEWORK_IMPORT.test(path));

/** The data of any size in a buffer or a table: what it was made from, and what was written to it. */
function contentOf(machine: Machine, maker: LibraryCall): Value {
  const { loads } = apiOf(maker);
  if (!loads) return unionOf([maker, ...maker.uses], ({ args }) => sizeTaintsIn(merge(args)));
  const isCut = loads.unless.some((name) => definedPart(peek(maker.args.at(-1)!, name)).length > 0);
  const { callee, args, node } = maker;
  const read = new RecordedLibraryCall(machine, { ...callee, api: { ...callee.api, yields: loads.what } }, args, node);
  return isCut ? NOTHING : yielded(machine, read);
}

function resultOf(machine: Machine, call: LibraryCall, args: Arguments, site: Site): Value {
  const { callee } = call;
  const api = apiOf(call);
  const [first = UNKNOWN] = call.args;
  if (api.handles) return register(machine, call, api.handles, args);
  if (api.framework) noteServer(machine, call, args);
  if (api.adoptsServer) noteMount(machine, args);
  if (api.runs) return runGiven(machine, call, api.runs, args, site);
  if (api.enters) return (takeModes(machine, first), entered(machine, first, call.node));
  if (api.parses) noteParsed(machine, first);
  if (api.givesContent && !api.file)
    return union(PRIMITIVE, callee.origin ? contentOf(machine, callee.origin) : NOTHING);
  if (api.returnsArgument !== undefined) return call.args[api.returnsArgument] ?? UNKNOWN;
  if (api.givesInput) return [plainInput(machine, subjectOfClientData(api.givesInput), [api.givesInput.name])];
  if (api.testsPath === 'absolute') return test(first, () => [Sanitizer.rooted, Sanitizer.unrooted]);
  if (api.measures === true && api.returns === undefined) return [declaredSize(DECLARED_SIZE.file, call)];
  if (callee.origin && /^content-length$/i.test(onlyString(first) ?? ''))
    return [declaredSize(DECLARED_SIZE.body, call)];

  const data = union(yielded(machine, call), api.passes ? handedOn(machine, call, args) : NOTHING);
  if (data.length > 0 && api.returns === undefined) return data;
  if (api.givesText) return PRIMITIVE;
  if (api.givesOwn) return UNKNOWN;
  const result = newLibraryValue(machine, api.returns ?? `${callee.path}()`, call);
  return merge([
    [result],
    data,
    callsBack(machine, call) ? runCallbacks(machine, args, { ...site, library: call }) : NOTHING,
  ]);
}

/** A function of a vendor's package that has no row may send a request. One that is awaited holds up nobody. */
function isUncharted({ known, path }: LibraryValue, { node }: Site): boolean {
  if (known || !isVendorRoot(rootOf(path)) || is(node.parent, 'Await')) return false;
  const name = lastMemberOf(path);
  return /^[a-z]/.test(name) && !isStringMethod(name) && !isCollectionMethod(name) && !CONTENT.methods.has(name);
}

export function callLibrary(machine: Machine, target: LibraryValue, args: Arguments, site: Site): Value {
  const { node } = site;
  if (apiOf(target).isRecord) return recordOf(machine, target.api, args, node);
  if (target.path === REPLY) return union([target], runCallbacks(machine, args, site));
  // An error, or a built-in function that nothing depends on.
  if (!target.known && target.path.startsWith('builtins.')) return UNKNOWN;
  if (isUncharted(target, site)) return callUnknown(machine, UNKNOWN, args, site);
  if (apiOf(target).mayWait && !hasMode(modesAt(machine, site), 'thread'))
    return callUnknown(machine, UNKNOWN, args, site);
  let callee = formOf(machine, target, args, site);
  const api = apiOf(callee);
  // A pool of threads is there before the call, and limits it.
  if (api.runs?.thread && !callee.origin)
    callee = { ...callee, origin: new RecordedLibraryCall(machine, callee, [], node) };
  const call = recordLibraryCall(machine, callee, eventArguments(machine, api, args, node), node);
  if (api.exits) machine.frame.neverReturns = true;
  // An adapter of the project's own may give every request a timeout.
  if (api.extendsClient && callee.origin && args.positional.some((value) => value.some(isInstance)))
    setLibraryAttribute(
      machine,
      newLibraryValue(machine, parentOf(callee.path), callee.origin),
      api.extendsClient,
      UNKNOWN,
      node,
    );
  return resultOf(machine, call, args, site);
}
