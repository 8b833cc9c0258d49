import { originsOf, peek, peekPath } from '../analysis/domain/objects.js';
import { atomsOf, definedPart, isUnknown, merge, NOTHING } from '../analysis/domain/values.js';
import type { Atom, LibraryCall, Value } from '../analysis/types.js';
import { ARGUMENT } from '../catalog/heuristics.js';
import { REQUEST } from '../catalog/libraries/fetch.js';
import { requestsIn } from './calls.js';

/** The objects that a call's own options may be. */
function ownOptions({ api, args, node, summary }: LibraryCall): Value {
  const positions = (api.request ?? api.process)?.options ?? args.keys();
  const written = summary.language.argumentsOf(node);
  const last = api.request?.options.at(-1) ?? api.process?.options.at(-1);
  return merge(
    [...positions].map((position) => {
      // In a position that may also be a URL or an argument list, an unknown value is options only if it is named so.
      const takesUnknown = position === last || ARGUMENT.mayBeOptions.test(written[position]?.getText() ?? '');
      const isOptions = (atom: Atom): boolean =>
        atom.kind === 'object'
          ? atom.shape === 'plain'
          : takesUnknown && (isUnknown(atom, 'any') || (atom.kind === 'library' && atom.path !== REQUEST));
      return (args.at(position) ?? NOTHING).filter(isOptions);
    }),
  );
}

/** The calls that made a call's receiver, and those that made a client which it or they were given. */
export function ancestorsOf(call: LibraryCall): LibraryCall[] {
  const origins = originsOf(call.callee);
  const given = [call, ...origins].flatMap(({ api: { clientAt }, args }) => {
    if (!clientAt) return [];
    const [position, name] = clientAt;
    const argument = args[position] ?? NOTHING;
    return atomsOf(name === undefined ? argument : peekPath(argument, name), 'library').flatMap(originsOf);
  });
  return [...origins, ...given];
}

/** The calls that configured the client of this call, the nearest first, each with its options. */
export function configurationsOf(own: LibraryCall): { call: LibraryCall; options: Value }[] {
  const request = requestsIn(own.args[0]);
  return [...request, ...ancestorsOf(own)].flatMap((call) => {
    const position = request.includes(call) ? 1 : call.api.configures;
    return position === undefined ? [] : [{ call, options: definedPart(call.args.at(position) ?? NOTHING) }];
  });
}

/** What a dotted option may be set to on the call itself. */
export const ownOptionOf = (call: LibraryCall, name: string): Value => definedPart(peekPath(ownOptions(call), name));

/** What a dotted option may be set to, on the call or else on its client. Empty where it is surely not set. */
export function optionOf(call: LibraryCall, name: string): Value {
  for (const options of [ownOptions(call), ...configurationsOf(call).map((one) => one.options)]) {
    const value = definedPart(peekPath(options, name));
    if (value.length > 0) return value;
  }
  return NOTHING;
}

/** What an option of Node's `spawn` may be set to, wherever the call's library takes those. */
export function spawnOptionOf(call: LibraryCall, name: string): Value {
  const under = call.api.process?.spawnOptions;
  return optionOf(call, under === undefined ? name : `${under}.${name}`);
}

/** What the code that made the client writes out for this dotted option. */
export const spelledOption = (call: LibraryCall, name: string): Value =>
  configurationsOf(call).flatMap(({ options }) =>
    name.split('.').reduce((value, step) => definedPart(peek(atomsOf(value, 'object'), step)), options),
  );
