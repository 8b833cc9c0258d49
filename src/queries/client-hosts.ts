// The address that a library's client is made for, where the requests are the library's own.

import { causedBy } from '../analysis/call-graph.js';
import { peek } from '../analysis/domain/objects.js';
import { concat } from '../analysis/domain/text.js';
import { atomsOf, constant, isUnknown, merge, NOTHING, unionOf } from '../analysis/domain/values.js';
import type { Model } from '../analysis/model.js';
import { inputsIn } from '../analysis/taint/taints.js';
import type { LibraryCall, ObjectValue, Value } from '../analysis/types.js';
import { CREDENTIALS } from '../catalog/heuristics.js';

/** A caller who sends both the host and the secret gives away nothing of the server's. */
function isServersOwn(secret: Value): boolean {
  if (secret.some((atom) => isUnknown(atom, 'setting'))) return true;
  return inputsIn(secret).length === 0 && secret.some((atom) => atom.kind !== 'constant' && !isUnknown(atom, 'later'));
}

const secretsIn = (value: Value): Value[] =>
  atomsOf(value, 'object').flatMap(({ properties }) =>
    [...properties].flatMap(([name, cell]) => (CREDENTIALS.secret.test(name) ? [cell.value] : [])),
  );

const hasSecret = (record: ObjectValue): boolean => secretsIn([record]).some(isServersOwn);

function hostsBesideSecret({ api, args, chosen }: LibraryCall): Value {
  if (api.prints ?? api.query ?? api.process ?? api.registers ?? api.passes) return NOTHING;
  const records = atomsOf(args.flat(), 'object').filter((it) => it.shape === 'plain' && hasSecret(it));
  if (records.length === 0) return NOTHING;
  return unionOf(CREDENTIALS.hosts, (name) => {
    const written = records.map(({ properties }) => properties.get(name)?.value ?? NOTHING);
    const value = merge([...written, chosen?.options.get(name) ?? NOTHING]);
    // A host may be given with its scheme or without.
    return name.startsWith('host') && value.length > 0 ? merge([value, concat([constant('//'), value])]) : value;
  });
}

/** Whether the caller's own secret was stored over each of the server's, as a tool that configures a connection does. */
export function hasCallersSecret(model: Model, call: LibraryCall): boolean {
  if (call.api.request ?? call.api.connects) return false;
  const secrets = secretsIn(call.args.flat()).filter(isServersOwn);
  const replaces = (secret: Value, stored: Value): boolean =>
    !isServersOwn(stored) &&
    inputsIn(stored).some(({ subject }) => inputsIn(secret).some((it) => it.subject === subject));
  const isReplaced = (secret: Value): boolean =>
    inputsIn(secret).length > 0 &&
    model.summaries.some(({ writes }) =>
      writes.some(({ value }) =>
        [value.filter(({ kind }) => kind !== 'object'), ...secretsIn(value)].some((stored) => replaces(secret, stored)),
      ),
    );
  return secrets.every(isReplaced);
}

/** Every value that can decide which server a client talks to. */
export function serverAddressOf(call: LibraryCall): Value {
  const { api, args } = call;
  if (!api.connects) return hostsBesideSecret(call);
  const [position, ...names] = api.connects;
  return names.reduce((value: Value, name) => peek(value, name), args[position] ?? NOTHING);
}

/** The library calls that no handler causes. Those of a route that builds a server for each request are among them. */
export const startupCallsOf = (model: Model): LibraryCall[] =>
  [...causedBy(model.startup)].flatMap(({ events }) => events.filter((event) => event.kind === 'library'));
