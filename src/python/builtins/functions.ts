// The built-in functions, and those of the standard library that only move values about.

import { asConfigured, lengthByDefault } from '../../analysis/domain/defaults.js';
import { sizeOf } from '../../analysis/domain/objects.js';
import {
  atomsOf,
  constant,
  definedPart,
  isNullish,
  isString,
  isTaint,
  isUnknown,
  LATER,
  merge,
  NOTHING,
  NULL,
  onlyConstant,
  PRIMITIVE,
  SETTING,
  union,
  unionOf,
  UNKNOWN,
} from '../../analysis/domain/values.js';
import { booleanOf } from '../../analysis/operations/comparisons.js';
import { cutTo } from '../../analysis/operations/cuts.js';
import { lengthOfText, listMember } from '../../analysis/operations/data.js';
import { piecesOf } from '../../analysis/operations/texts.js';
import { newArray, newObject, newRecord } from '../../analysis/state/heap.js';
import { judgeAddressForm, test, truthOf } from '../../analysis/taint/guards.js';
import { both, NO_GUARDS, Sanitizer } from '../../analysis/taint/sanitizers.js';
import {
  hasTag,
  inputsIn,
  isNumeric,
  isUnbounded,
  mapTaints,
  sanitized,
  tagged,
  taintsIn,
  withGuards,
} from '../../analysis/taint/taints.js';
import type { Place, Value } from '../../analysis/types.js';
import { bind } from '../interpreter/arguments.js';
import { mapped } from '../interpreter/callbacks.js';
import { faultTest, noteFaults, noteParsed, ofEveryItem } from '../interpreter/checks.js';
import { truthIn } from '../interpreter/conditions.js';
import { elementsOf, sliced } from '../interpreter/items.js';
import { joinedLists, joinedTables } from '../interpreter/operators.js';
import { PYTHON } from '../language/index.js';
import { awaitedFuture } from '../libraries/threads.js';
import { alike, argumentAt, given, made, type BuiltinCall, type Builtins, type Machine } from '../machine.js';
import { is, lastNameOf } from '../syntax/nodes.js';
import { asText, joined, represented, serialised } from './formats.js';
import { PATH_FUNCTIONS } from './paths.js';
import { PATTERN_FUNCTIONS } from './patterns.js';
import { REFLECTION } from './reflection.js';

/** Whether a length is asked for only to see if there is anything. */
const asksIfEmpty = (length: Place): boolean =>
  PYTHON.isOnlyTested(length) ||
  (is(length.parent, 'Compare') &&
    /^(?:(?:[=!]=|>) *0|(?:>=|<) *1)$/.test(length.parent.getText().slice(length.getText().length).trim()));

function lengthOf({ first, node }: BuiltinCall): Value {
  return unionOf(first, (atom) => {
    const faults = atom.kind === 'object' ? faultTest(atom) : undefined;
    if (faults && asksIfEmpty(node)) return faults;
    if (isTaint(atom)) return [tagged(atom, 'length')];
    if (atom.kind === 'text') return lengthOfText(atom);
    return atom.kind === 'object' ? (lengthByDefault([atom]) ?? listMember(atom, 'length')!) : PRIMITIVE;
  });
}

function asNumber({ first }: BuiltinCall): Value {
  const numbers = unionOf(first, (atom) => {
    if (atom.kind === 'constant')
      return Number.isNaN(Number(atom.value)) || isNullish(atom) ? NOTHING : constant(Number(atom.value));
    const inputs = taintsIn(atom.kind === 'object' ? NOTHING : [atom]).filter(
      (data) => data.kind === 'input' || isNumeric(data),
    );
    return inputs.length > 0 ? inputs.map((data) => tagged(data, 'number')) : PRIMITIVE;
  });
  return numbers.length > 0 ? numbers : PRIMITIVE;
}

/** `min(n, cap)` is no larger than the cap. */
function smallest({ machine, args: { positional } }: BuiltinCall): Value {
  const isOpen = (value: Value): boolean =>
    taintsIn(value).some((data) => data.kind === 'size' || isUnbounded(data, machine.frame.guards));
  const caps = positional.filter((value) => !isOpen(value));
  if (positional.length < 2 || caps.length === 0) return positional.length < 2 ? UNKNOWN : merge(positional);
  return union(
    PRIMITIVE,
    inputsIn(merge(positional)).map((input) =>
      sanitized(input, { sanitizers: Sanitizer.bounded | (hasTag(input, 'length') ? Sanitizer.short : 0), limit: 0 }),
    ),
  );
}

/** `any` and `all` test each item as one turn would. The items may be none at all. */
const quantified =
  (unanimous: 'whenTrue' | 'whenFalse') =>
  ({ machine, first, node }: BuiltinCall): Value => {
    const truth = truthIn(merge(elementsOf(machine, first, node)));
    const outcome = booleanOf({ ...truth, [unanimous]: truth[unanimous] && ofEveryItem(truth[unanimous]) });
    return onlyConstant(outcome) ? PRIMITIVE : outcome;
  };

function copyOfList({ machine, args, node }: BuiltinCall): Value {
  const [source] = args.positional;
  // Data of any size is as large in a list.
  if (source?.every((atom) => atom.kind === 'size')) return source;
  const copy = joinedLists(machine, source ? [source] : [], node);
  for (const list of atomsOf(source ?? NOTHING, 'object')) noteFaults(machine, copy, truthIn([list]).whenFalse);
  return [copy];
}

function zipped(machine: Machine, node: Place, columns: readonly (Value | undefined)[]): Value {
  const [main = NOTHING] = columns.filter((column) => column !== undefined);
  const row = (element: Value): Value => {
    const cells = columns.map((column) =>
      column === main ? element : column ? merge(elementsOf(machine, column, node)) : PRIMITIVE,
    );
    return [newArray(machine, node, cells, { exact: true })];
  };
  return [{ ...newArray(machine, node, elementsOf(machine, main, node).map(row)), sizedBy: sizeOf(main) }];
}

function setting({ args }: BuiltinCall): Value {
  const fallback = argumentAt(args, 1, 'default');
  return fallback && !fallback.every(isNullish) ? union(asConfigured(SETTING), fallback) : SETTING;
}

const same = ({ first }: BuiltinCall): Value => first;

const FUNCTIONS: Builtins = {
  'builtins.len': lengthOf,
  ...alike('builtins.{str,bytes,format}', ({ first }: BuiltinCall) =>
    asText(first).map((atom) =>
      isUnknown(atom, 'any') || (atom.kind === 'constant' && !isString(atom)) ? PRIMITIVE[0]! : atom,
    ),
  ),
  'builtins.repr': ({ first }) => represented(first),
  ...alike('builtins.{abs,round}', asNumber),
  ...alike('builtins.{int,float}', (call: BuiltinCall) => (noteParsed(call.machine, call.first), asNumber(call))),
  'builtins.bool': ({ first }) => booleanOf(truthIn(first)),
  'builtins.min': smallest,
  'builtins.max': ({ args: { positional } }) =>
    positional.length < 2 ? UNKNOWN : union(PRIMITIVE, taintsIn(merge(positional))),
  'builtins.all': quantified('whenTrue'),
  'builtins.any': quantified('whenFalse'),
  ...alike('builtins.{list,tuple,set,frozenset,sorted,reversed,iter} asyncio.Queue', copyOfList),
  'collections.deque'(call) {
    const limit = definedPart(argumentAt(call.args, 1, 'maxlen') ?? NOTHING);
    return limit.length > 0 ? sliced(call.machine, copyOfList(call), [NULL, limit], call.node) : copyOfList(call);
  },
  // With no values it is a set that keeps its order.
  'builtins.dict.fromkeys': (call) => (call.second ? UNKNOWN : copyOfList(call)),
  'itertools.chain': ({ machine, args, node }) => [joinedLists(machine, [...args.positional, args.rest], node)],
  'itertools.islice': ({ machine, first, args, node }) => sliced(machine, first, [NULL, args.positional.at(-1)], node),
  ...alike('builtins.dict collections.OrderedDict types.SimpleNamespace', ({ machine, args, node }: BuiltinCall) => {
    if (args.keywords.size === 0 && args.positional[0]?.every(isTaint)) return args.positional[0];
    return [
      joinedTables(
        machine,
        [...args.positional, newRecord(machine, node, Object.fromEntries(args.keywords), args.open)],
        node,
      ),
    ];
  }),
  'collections.defaultdict': ({
    machine,
    args: {
      positional: [factory],
    },
    site,
  }) => [
    {
      ...newObject(machine, 'plain', site.node),
      others: { value: factory ? union(machine.call(factory, given(), site), LATER) : NOTHING },
    },
  ],
  ...alike(
    'cachetools.{,TTL,LRU,LFU}Cache weakref.Weak{Key,Value}Dictionary threading.local',
    ({ machine, node }: BuiltinCall) => [newObject(machine, 'plain', node)],
  ),
  // It gives any of the values that it was set to.
  'contextvars.ContextVar': ({ machine, args, node }) => [
    newArray(machine, node, [args.keywords.get('default') ?? NOTHING]),
  ],
  'builtins.enumerate': ({ machine, first, node }) => zipped(machine, node, [undefined, first]),
  'builtins.zip': ({ machine, args, node }) => zipped(machine, node, args.positional),
  'builtins.range': ({ machine, first, second, node }) => [
    { ...newArray(machine, node, [PRIMITIVE]), sizedBy: taintsIn(second ?? first).filter((it) => it.kind === 'input') },
  ],
  'builtins.map': ({ machine, first, second = UNKNOWN, site }) => [
    { ...newArray(machine, site.node, mapped(machine, first, second, site)), sizedBy: sizeOf(second) },
  ],
  'builtins.filter': ({ machine, first, second = UNKNOWN, site }) => {
    const { whenTrue = NO_GUARDS } = truthIn(merge(mapped(machine, first, second, site)));
    const kept = joinedLists(machine, [second], site.node);
    return [{ ...kept, exact: false, items: kept.items.map((item) => withGuards(item, whenTrue)) }];
  },
  ...alike('builtins.{next,anext}', ({ machine, first, second = NOTHING, node }: BuiltinCall) =>
    union(
      merge(
        elementsOf(
          machine,
          first.filter((atom) => atom.kind !== 'size'),
          node,
        ),
      ).filter((atom) => atom.kind !== 'size'),
      union(second, LATER),
    ),
  ),
  ...alike('builtins.{hasattr,sum,hash,id,ord,chr,hex,divmod,pow}', () => PRIMITIVE),
  ...alike(
    'copy.{copy,deepcopy} dataclasses.replace textwrap.{dedent,indent,fill} functools.update_wrapper builtins.{staticmethod,classmethod}',
    same,
  ),
  'asyncio.wrap_future': ({ first }) => awaitedFuture(first),
  'typing.cast': ({ second = UNKNOWN }) => second,
  'textwrap.shorten': ({ machine, first }) => cutTo(machine, first, 0),
  'enum.auto': ({ node }) =>
    is(node.parent, 'Assign') ? constant(lastNameOf(node.parent.targets[0]!).toLowerCase()) : PRIMITIVE,
  'functools.partial': ({ machine, first, args }) => [
    bind(machine, first, { ...args, positional: args.positional.slice(1) }),
  ],
  'functools.wraps': ({ machine, first: original }) => [
    made(original, ({ positional: [wrapper = UNKNOWN] }) => {
      for (const atom of wrapper) machine.memory.wrapped.set(atom, original);
      return wrapper;
    }),
  ],
  ...alike('os.{getenv,environ.get}', setting),
  ...alike('{json,orjson}.dumps yaml.{dump,safe_dump}', ({ first }: BuiltinCall) => serialised(first)),
  'shlex.split'({ machine, first, node }) {
    const asOneWord = { sanitizers: Sanitizer.unspaced, limit: 0 };
    const line = mapTaints(first, (data) => (hasTag(data, 'quoted') ? sanitized(data, asOneWord) : data));
    return piecesOf(machine, line, node, { separator: ' ', isLast: false, isCapped: false });
  },
  // Its quotes are for a program's own parser, and keep nothing from a shell.
  'subprocess.list2cmdline': (call) => joined(call, constant(' ')),
  'shlex.join': ({ first }) =>
    union(
      PRIMITIVE,
      taintsIn(first).map((data) => tagged(data, 'quoted')),
    ),
  'ipaddress.ip_address': ({ machine: { frame }, first }) => {
    // It raises an error unless the host is written as an address. Any text may follow an IPv6 one, as in `::1%;id`.
    const literal = taintsIn(first).filter((data) => !hasTag(data, 'address'));
    frame.guards = both(frame.guards, truthOf(test(literal, judgeAddressForm)).whenTrue ?? NO_GUARDS);
    return asText(first);
  },
};

let all: ReadonlyMap<string, Builtins[string]> | undefined;

export const builtinOf = (path: string): Builtins[string] | undefined =>
  (all ??= new Map(Object.entries({ ...FUNCTIONS, ...REFLECTION, ...PATH_FUNCTIONS, ...PATTERN_FUNCTIONS }))).get(path);
