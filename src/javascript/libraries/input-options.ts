// A library that is given the input, or a copy of it, as its options reads members that the project's code never names.
import { originsOf } from '../../analysis/domain/objects.js';
import { atomsOf, NOTHING } from '../../analysis/domain/values.js';
import { siftedBy } from '../../analysis/operations/comparisons.js';
import { allowsMember, isRecord } from '../../analysis/schemas/shapes.js';
import { inputMember } from '../../analysis/schemas/validated.js';
import { isAbsent, withdrawal } from '../../analysis/taint/guards.js';
import { both, EXACT, guarded, Sanitizer, type Guards } from '../../analysis/taint/sanitizers.js';
import { sanitizationOf } from '../../analysis/taint/taints.js';
import type { Atom, Chosen, InputTaint, LibraryCall, ObjectValue, Value } from '../../analysis/types.js';
import { CREDENTIALS } from '../../catalog/heuristics.js';
import type { TS } from '../../project/typescript.js';
import { nodeOf } from '../../syntax/places.js';
import type { Machine } from '../machine.js';

/** Notes that this path has taken a member out of the input, or out of a copy. `*` is any that is copied key by key. */
export function withdraw(
  { frame }: Machine,
  { subject }: InputTaint,
  name: string,
  { isCopy }: { isCopy: boolean },
): void {
  const member = `${subject}.${name}`;
  frame.guards = both(frame.guards, guarded([withdrawal(member, { isCopy })], EXACT));
  // This is what stays where the path joins one on which it was not sent.
  if (name !== '*') frame.guards = both(frame.guards, guarded([member], Sanitizer.absent));
}

function isWithdrawn(guards: Guards, { subject }: InputTaint, name: string, { isCopy }: { isCopy: boolean }): boolean {
  const member = `${subject}.${name}`;
  const isTaken = ({ fromCopy }: { fromCopy: boolean }): boolean =>
    guards.subjects.has(withdrawal(member, { isCopy: fromCopy }));
  return (
    isTaken({ fromCopy: false }) ||
    (isCopy && isTaken({ fromCopy: true })) ||
    (name !== '*' && isAbsent(guards, member))
  );
}

const MAX_DEPTH = 4;

const isWhole = (atom: Atom): atom is InputTaint => atom.kind === 'input' && atom.tags.every((tag) => tag === 'parsed');

export const copiedInto = ({ others }: ObjectValue): InputTaint[] =>
  others.value.filter(isWhole).filter(({ path }) => path.at(-1) === '*');

/** The inputs from which a value takes the properties that it does not set itself. */
function sourcesOf(machine: Machine, value: Value, name: string, guards: Guards, depth = 0): InputTaint[] {
  return value.flatMap((atom) => {
    if (atom.kind !== 'object') return isWhole(atom) ? [atom] : [];
    if (atom.shape !== 'plain' || atom.properties.has(name) || depth >= MAX_DEPTH) return [];
    // Keys and values have one subject, so what a test has shown of the keys is known of the values.
    const sifted = siftedBy(machine, [name]);
    const copied = copiedInto(atom).flatMap(({ sanitized, parent }) =>
      parent && !((sanitized?.sanitizers ?? 0) & sifted) && !isWithdrawn(guards, parent, '*', { isCopy: true })
        ? [parent]
        : [],
    );
    const sources = [...sourcesOf(machine, atom.fallback, name, guards, depth + 1), ...copied];
    return sources.filter((input) => !isWithdrawn(guards, input, name, { isCopy: true }));
  });
}

const holdsInput = (atom: Atom): boolean =>
  atom.kind === 'object' ? atom.fallback.length + atom.others.value.length > 0 : atom.kind === 'input';

/** The members that give the address, and the inputs that are thereby known to be no address themselves. */
function chooseAddress(machine: Machine, call: LibraryCall, chosen: Chosen): void {
  const { api, args, guards } = call;
  const node = nodeOf(call);
  const places = api.request?.url ?? [];
  const named = places.filter((place) => place.length > 1);
  for (const [index, [position, name = '']] of named.entries()) {
    const argument = args.at(position) ?? NOTHING;
    const mayBeAddress = places.some((place) => place[0] === position && place.length === 1);
    for (const input of sourcesOf(machine, argument, name, guards)) {
      const isOptions = !mayBeAddress || !argument.includes(input) || isRecord(input);
      const isGone = isWithdrawn(guards, input, name, { isCopy: false });
      if (isOptions || isGone) chosen.records.push(input);
      // The first name overrides the others, which then count only where the schema offers them.
      const allowed = !isGone && allowsMember(input, name);
      if (!allowed || (allowed === 'unnamed' && index > 0)) continue;
      const member = inputMember(machine, input, name, node);
      // Without a schema, only a check of its member shows that it is no string.
      if (!isOptions && !sanitizationOf(member, guards)) continue;
      chosen.records.push(input);
      chosen.address.push({ name, member });
    }
  }
}

function membersOf(machine: Machine, layers: readonly Value[], name: string, node: TS.Node): InputTaint[] {
  const { guards } = machine.frame;
  const members: InputTaint[] = [];
  for (const options of layers) {
    for (const input of sourcesOf(machine, options, name, guards))
      if (!isWithdrawn(guards, input, name, { isCopy: false }) && allowsMember(input, name))
        members.push(inputMember(machine, input, name, node));
    if (atomsOf(options, 'object').some(({ properties }) => properties.has(name))) break;
  }
  return members;
}

/** Notes the options that say where a request goes, or whether there is a shell, and that the caller chooses. */
export function noteChosen(machine: Machine, call: LibraryCall): void {
  const { api, args, callee } = call;
  const node = nodeOf(call);
  const configurations = originsOf(callee).flatMap(({ api: { configures }, args: given }) =>
    configures === undefined ? [] : [given.at(configures) ?? NOTHING],
  );
  if (![...args, ...configurations].some((value) => value.some(holdsInput))) return;
  const copied = atomsOf([...args, ...configurations].flat(), 'object').flatMap(copiedInto);
  const chosen: Chosen = { address: [], records: [], copied, options: new Map() };
  call.chosen = chosen;
  chooseAddress(machine, call, chosen);
  const positions = (api.request ?? api.process)?.options ?? [];
  // An earlier position may also hold an address or a list of arguments.
  const own = positions.flatMap((position, index) =>
    (args.at(position) ?? NOTHING).filter(
      (atom) => atom.kind !== 'input' || index === positions.length - 1 || isRecord(atom),
    ),
  );
  const names = api.request ? (api.request.client.bases ?? []).map(({ option }) => option) : ['shell'];
  for (const name of names) chosen.options.set(name, membersOf(machine, [own, ...configurations], name, node));
}

/** Notes the hosts that the input's schema offers, where a copy of it is given to any library beside a secret. */
export function noteHostOptions(machine: Machine, call: LibraryCall): void {
  const isCopyWithSecret = (atom: Atom): boolean =>
    atom.kind === 'object' && holdsInput(atom) && [...atom.properties.keys()].some((it) => CREDENTIALS.secret.test(it));
  const copies = call.args.find((value) => value.some(isCopyWithSecret));
  if (!copies) return;
  const options = new Map<string, Value>();
  for (const name of CREDENTIALS.hosts) {
    const isOffered = sourcesOf(machine, copies, name, call.guards).some((it) => allowsMember(it, name) === 'named');
    if (isOffered) options.set(name, membersOf(machine, [copies], name, nodeOf(call)));
  }
  call.chosen = { address: [], records: [], copied: NOTHING, options };
}
