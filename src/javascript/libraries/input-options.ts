// A library that is given the input, or a copy of it, as its options reads members that the project's code never names.
import { originsOf } from '../../analysis/domain/objects.js';
import { atomsOf, NOTHING } from '../../analysis/domain/values.js';
import { allowsMember, isRecord } from '../../analysis/schemas/shapes.js';
import { isAbsent, withdrawal } from '../../analysis/taint/guards.js';
import { both, checked, EXACT, Sanitizer, type Checks } from '../../analysis/taint/sanitizers.js';
import { clearanceOf } from '../../analysis/taint/taints.js';
import type { Atom, Chosen, Input, LibraryCall, ObjectValue, Value } from '../../analysis/types.js';
import type { TS } from '../../project/typescript.js';
import { nodeOf } from '../../syntax/places.js';
import type { Machine } from '../machine.js';
import { inputMember } from '../schemas/schemas.js';

/** Notes that this path has taken a member out of the input, or out of a copy. `*` is any that is copied key by key. */
export function withdraw({ frame }: Machine, { subject }: Input, name: string, { isCopy }: { isCopy: boolean }): void {
  const member = `${subject}.${name}`;
  frame.checks = both(frame.checks, checked([withdrawal(member, { isCopy })], EXACT));
  // This is what stays where the path joins one on which it was not sent.
  if (name !== '*') frame.checks = both(frame.checks, checked([member], Sanitizer.absent));
}

function isWithdrawn(checks: Checks, { subject }: Input, name: string, { isCopy }: { isCopy: boolean }): boolean {
  const member = `${subject}.${name}`;
  const isTaken = ({ fromCopy }: { fromCopy: boolean }): boolean =>
    checks.subjects.has(withdrawal(member, { isCopy: fromCopy }));
  return (
    isTaken({ fromCopy: false }) ||
    (isCopy && isTaken({ fromCopy: true })) ||
    (name !== '*' && isAbsent(checks, member))
  );
}

const SIFTED = { address: Sanitizer.notAddress, setting: Sanitizer.notSetting, none: 0 };

/** What is known of a key of the input that has none of these names. */
export const siftedBy = ({ catalog }: Machine, names: readonly string[]): number =>
  names.reduce((sanitizers, name) => sanitizers | SIFTED[catalog.choices.get(name) ?? 'none'], 0);

const MAX_DEPTH = 4;

const isWhole = (atom: Atom): atom is Input => atom.kind === 'input' && atom.tags.every((tag) => tag === 'parsed');

export const copiedInto = ({ others }: ObjectValue): Input[] =>
  others.value.filter(isWhole).filter(({ path }) => path.at(-1) === '*');

/** The inputs from which a value takes the properties that it does not set itself. */
function sourcesOf(machine: Machine, value: Value, name: string, checks: Checks, depth = 0): Input[] {
  return value.flatMap((atom) => {
    if (atom.kind !== 'object') return isWhole(atom) ? [atom] : [];
    if (atom.shape !== 'plain' || atom.properties.has(name) || depth >= MAX_DEPTH) return [];
    // Keys and values have one subject, so what a test has shown of the keys is known of the values.
    const sifted = siftedBy(machine, [name]);
    const copied = copiedInto(atom).flatMap(({ cleared, parent }) =>
      parent && !((cleared?.sanitizers ?? 0) & sifted) && !isWithdrawn(checks, parent, '*', { isCopy: true })
        ? [parent]
        : [],
    );
    const sources = [...sourcesOf(machine, atom.fallback, name, checks, depth + 1), ...copied];
    return sources.filter((input) => !isWithdrawn(checks, input, name, { isCopy: true }));
  });
}

const holdsInput = (atom: Atom): boolean =>
  atom.kind === 'object' ? atom.fallback.length + atom.others.value.length > 0 : atom.kind === 'input';

/** The members that give the address, and the inputs that are thereby known to be no address themselves. */
function chooseAddress(machine: Machine, call: LibraryCall, chosen: Chosen): void {
  const { api, args, checks } = call;
  const node = nodeOf(call);
  const places = api.request?.url ?? [];
  const named = places.filter((place) => place.length > 1);
  for (const [index, [position, name = '']] of named.entries()) {
    const argument = args.at(position) ?? NOTHING;
    const mayBeAddress = places.some((place) => place[0] === position && place.length === 1);
    for (const input of sourcesOf(machine, argument, name, checks)) {
      const isOptions = !mayBeAddress || !argument.includes(input) || isRecord(input);
      const isGone = isWithdrawn(checks, input, name, { isCopy: false });
      if (isOptions || isGone) chosen.records.push(input);
      // The first name overrides the others, which then count only where the schema offers them.
      const allowed = !isGone && allowsMember(input, name);
      if (!allowed || (allowed === 'unnamed' && index > 0)) continue;
      const member = inputMember(machine, input, name, node);
      // Without a schema, only a check of its member shows that it is no string.
      if (!isOptions && !clearanceOf(member, checks)) continue;
      chosen.records.push(input);
      chosen.address.push({ name, member });
    }
  }
}

function membersOf(machine: Machine, layers: readonly Value[], name: string, node: TS.Node): Input[] {
  const { checks } = machine.frame;
  const members: Input[] = [];
  for (const options of layers) {
    for (const input of sourcesOf(machine, options, name, checks))
      if (!isWithdrawn(checks, input, name, { isCopy: false }) && allowsMember(input, name))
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
