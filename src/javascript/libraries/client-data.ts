// The taint of what a client sends besides a handler's arguments.

import { peek } from '../../analysis/domain/objects.js';
import { onlyString } from '../../analysis/domain/text.js';
import { NOTHING } from '../../analysis/domain/values.js';
import { plainInput } from '../../analysis/operations/data.js';
import { inputMember } from '../../analysis/schemas/validated.js';
import { subjectOfClientData } from '../../analysis/taint/sources.js';
import { newInput, withGuards } from '../../analysis/taint/taints.js';
import type { InputTaint, LibraryCall, Value } from '../../analysis/types.js';
import type { ClientData } from '../../catalog/types.js';
import { nodeOf } from '../../syntax/places.js';
import type { Machine } from '../machine.js';

/** `call` is the one that asked the client for it, if any did. */
export function clientInput(machine: Machine, data: ClientData, call?: LibraryCall): InputTaint {
  const [subject, path] = [subjectOfClientData(data), [data.name]];
  if (!data.schema || !call) return plainInput(machine, subject, path);
  const [position, ...names] = data.schema;
  const schema = names
    .reduce((value: Value, name) => peek(value, name), call.args[position] ?? NOTHING)
    .filter(({ kind }) => kind === 'object' || kind === 'library');
  return newInput(subject, path, schema);
}

/** What a call such as `request.header(name)` gives. */
export function inputGivenBy(machine: Machine, data: ClientData, call: LibraryCall): Value {
  const whole = clientInput(machine, data, call);
  const [key] = data.byKey ? call.args : [];
  const input = key ? inputMember(machine, whole, onlyString(key) ?? '*', nodeOf(call)) : whole;
  return withGuards([input], machine.frame.guards);
}
