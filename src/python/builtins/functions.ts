// The built-in functions, and those of the standard library that only move values about.

import { asConfigured, lengthByDefault } from '../../analysis/domain/defaults.js';
import { sizeOf } from '../../analysis/domain/objects.js';
import { HOLE, onlyString, spellings } from '../../analysis/domain/text.js';
import {
  atomsOf,
  constant,
  isInstance,
  isNullish,
  isReference,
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
import { booleanOf, isSelector, noteToolNames } from '../../analysis/operations/comparisons.js';
import { cutTo } from '../../analysis/operations/cuts.js';
import { lengthOfText, listMember } from '../../analysis/operations/data.js';
import { piecesOf } from '../../analysis/operations/texts.js';
import { fileOf } from '../../analysis/places.js';
import { newArray, newObject, newRecord } from '../../analysis/state/heap.js';
import { judgeAddressForm, numberTest, test, truthOf } from '../../analysis/taint/guards.js';
import { both, NO_GUARDS, Sanitizer } from '../../analysis/taint/sanitizers.js';
import { hasTag, inputsIn, isNumeric, isUnbounded, sanitized, tagged, taintsIn } from '../../analysis/taint/taints.js';
import type { Place, Value } from '../../analysis/types.js';
import { parentOf } from '../../catalog/paths.js';
import { folderOf } from '../../project/paths.js';
import { setAttribute } from '../interpreter/attributes.js';
import { bind } from '../interpreter/calls.js';
import { classesIn, lineageOf } from '../interpreter/classes.js';
import { truthIn } from '../interpreter/conditions.js';
import { elementsOf, keysIn, sliced, turnsOver } from '../interpreter/items.js';
import { dumped } from '../interpreter/models.js';
import { folderOfPackage } from '../interpreter/modules.js';
import { joinedLists, joinedTables } from '../interpreter/operators.js';
import { alike, argumentAt, given, made, type BuiltinCall, type Builtins, type Machine } from '../machine.js';
import { is, lastNameOf } from '../syntax/nodes.js';
import { asText, represented, serialised } from './formats.js';
import { PATH_FUNCTIONS } from './paths.js';
import { PATTERN_FUNCTIONS } from './patterns.js';

function lengthOf({ first }: BuiltinCall): Value {
  return unionOf(first, (atom) => {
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
function quantified({ machine, first, node }: BuiltinCall): Value {
  const outcome = booleanOf(truthIn(merge(elementsOf(machine, first, node))));
  return onlyConstant(outcome) ? PRIMITIVE : outcome;
}

function copyOfList({ machine, args, node }: BuiltinCall): Value {
  const [source] = args.positional;
  // Data of any size is as large in a list.
  if (source?.every((atom) => atom.kind === 'size')) return source;
  return [joinedLists(machine, source ? [source] : [], node)];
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

function isInstanceOf({ first, second = UNKNOWN, node }: BuiltinCall): Value {
  const wanted = classesIn(second);
  const [only] = first;
  if (first.length === 1 && only?.kind === 'object' && isInstance(only) && wanted.length === second.length)
    return constant(
      classesIn(only.inherits)
        .flatMap(lineageOf)
        .some((cls) => wanted.some((it) => it === cls)),
    );
  const written = is(node, 'Call') ? (node.args[1]?.getText() ?? '') : '';
  return /^\(?(?:(?:int|float|bool)[\s,|]*)+\)?$/.test(written) ? numberTest(first) : PRIMITIVE;
}

/** The names that a class gives its instances, or that a module has. */
function namesIn(value: Value): string[] {
  const holders = atomsOf(value, 'object').flatMap((it) => [
    it,
    ...classesIn(it.shape === 'class' ? [it] : it.inherits).flatMap(lineageOf),
  ]);
  return [...new Set(atomsOf(holders, 'object').flatMap(({ properties }) => [...properties.keys()]))].filter((name) =>
    /^(?!__)\w/.test(name),
  );
}

function getAttribute({ machine, first, second = UNKNOWN, args, node }: BuiltinCall): Value {
  const fallback = args.positional[2] ?? NOTHING;
  const known = keysIn(second);
  // The run that learns a dispatcher's names takes no branch of its own.
  const [prefix = '', suffix = ''] = spellings(second)[0]?.split(HOLE) ?? [];
  const fitting = known ?? namesIn(first).filter((name) => name.startsWith(prefix) && name.endsWith(suffix));
  if (isSelector(inputsIn(second))) {
    noteToolNames(
      machine,
      fitting.map((name) => name.slice(prefix.length, name.length - suffix.length)),
      node,
      { decisive: prefix + suffix !== '' },
    );
    return union(fallback, LATER);
  }
  const found = unionOf(fitting, (name) => machine.attribute(first, name, node));
  const isSure = known && found.length > 0 && found.every(isReference);
  return isSure ? found : merge([found, fallback, found.length > 0 ? NOTHING : UNKNOWN]);
}

function setting({ args }: BuiltinCall): Value {
  const fallback = argumentAt(args, 1, 'default');
  return fallback && !fallback.every(isNullish) ? union(asConfigured(SETTING), fallback) : SETTING;
}

function importByName({ machine, first, args, node }: BuiltinCall): Value {
  const home = onlyString(argumentAt(args, 1, 'package'));
  const modules = unionOf(spellings(first), (written) => {
    const name = home !== undefined && /^\.[^.]/.test(written) ? home + written : written;
    if (!name.includes(HOLE)) return machine.importModule(name, node);
    // Any module of the package that the start of the name spells out.
    const [owner] = name.startsWith(HOLE)
      ? []
      : atomsOf(machine.importModule(parentOf(name.split(HOLE)[0]!), node), 'object');
    const folder = owner && folderOfPackage(machine, owner);
    return folder ? unionOf(machine.project.modulesIn(folder), (it) => machine.attribute([owner], it, node)) : NOTHING;
  });
  if (modules.length === 0)
    machine.noteGap(node, 'The module that this loads could not be worked out, so it was not checked.');
  return modules.length > 0 ? modules : UNKNOWN;
}

function listModules({ machine, first, args, node }: BuiltinCall): Value {
  // Where the folder is worked out from `__file__`, it is taken for the caller's own.
  const own = atomsOf(first, 'object').flatMap((it) =>
    it.shape === 'module' ? (folderOfPackage(machine, it) ?? []) : [],
  );
  const prefix = onlyString(argumentAt(args, 1, 'prefix')) ?? '';
  const entries = (own.length > 0 ? own : [folderOf(fileOf(node))])
    .flatMap((folder) => machine.project.modulesIn(folder))
    .map((name): Value => {
      const entry = newArray(machine, node, [UNKNOWN, constant(prefix + name), PRIMITIVE], { exact: true });
      entry.properties.set('name', { value: constant(prefix + name) });
      return [entry];
    });
  return [newArray(machine, node, entries, { exact: true })];
}

const same = ({ first }: BuiltinCall): Value => first;

const FUNCTIONS: Builtins = {
  'builtins.len': lengthOf,
  ...alike('builtins.{str,bytes,format}', ({ first }: BuiltinCall) =>
    asText(first).map((atom) => (isUnknown(atom, 'any') ? PRIMITIVE[0]! : atom)),
  ),
  'builtins.repr': ({ first }) => represented(first),
  ...alike('builtins.{int,float,abs,round}', asNumber),
  'builtins.bool': ({ first }) => booleanOf(truthIn(first)),
  'builtins.min': smallest,
  'builtins.max': ({ args: { positional } }) =>
    positional.length < 2 ? UNKNOWN : union(PRIMITIVE, taintsIn(merge(positional))),
  ...alike('builtins.{any,all}', quantified),
  ...alike(
    'builtins.{list,tuple,set,frozenset,sorted,reversed,iter} collections.deque {queue,asyncio}.Queue',
    copyOfList,
  ),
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
  'collections.defaultdict': ({ machine, node }) => [newObject(machine, 'plain', node)],
  'builtins.enumerate': ({ machine, first, node }) => zipped(machine, node, [undefined, first]),
  'builtins.zip': ({ machine, args, node }) => zipped(machine, node, args.positional),
  'builtins.range': ({ machine, first, second, node }) => [
    { ...newArray(machine, node, [PRIMITIVE]), sizedBy: taintsIn(second ?? first).filter((it) => it.kind === 'input') },
  ],
  'builtins.map': ({ machine, first, second = UNKNOWN, site }) => {
    const items = turnsOver(machine, second, site.node).map((item) =>
      machine.call(first, given(item), { ...site, via: 'inline' }),
    );
    return [{ ...newArray(machine, site.node, items), sizedBy: sizeOf(second) }];
  },
  'builtins.filter': ({ machine, second = UNKNOWN, node }) => [
    { ...joinedLists(machine, [second], node), exact: false },
  ],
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
  'builtins.isinstance': isInstanceOf,
  'builtins.getattr': getAttribute,
  'builtins.setattr': ({ machine, first, second = UNKNOWN, args, node }) => {
    for (const name of keysIn(second) ?? [])
      setAttribute(machine, first, { name, node }, args.positional[2] ?? UNKNOWN);
    return NULL;
  },
  'builtins.dir': ({ machine, first, node }) => [newArray(machine, node, namesIn(first).map(constant))],
  'inspect.getmembers': ({ machine, first, node }) => {
    const pairs = namesIn(first).map((name): Value => [
      newArray(machine, node, [constant(name), machine.attribute(first, name, node)], { exact: true }),
    ]);
    return [newArray(machine, node, pairs)];
  },
  ...alike('{inspect,asyncio}.iscoroutinefunction', ({ first }: BuiltinCall) =>
    unionOf(first, (atom) => {
      const [fn] = atom.kind === 'native' ? atom.target : [atom];
      return fn?.kind === 'function' ? constant(is(fn.node, 'AsyncFunctionDef')) : PRIMITIVE;
    }),
  ),
  'builtins.type': ({ first }) =>
    union(
      atomsOf(first, 'object').flatMap(({ inherits }) => inherits),
      LATER,
    ),
  ...alike('builtins.vars dataclasses.asdict', ({ machine, first, node }: BuiltinCall) => dumped(machine, first, node)),
  ...alike('builtins.{hasattr,callable,issubclass,sum,hash,id,ord,chr,hex,divmod,pow}', () => PRIMITIVE),
  ...alike(
    'copy.{copy,deepcopy} dataclasses.replace textwrap.{dedent,indent,fill} functools.update_wrapper builtins.{staticmethod,classmethod}',
    same,
  ),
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
  'shlex.split': ({ machine, first, node }) =>
    piecesOf(machine, first, node, { separator: ' ', isLast: false, isCapped: false }),
  'shlex.join': ({ first }) =>
    union(
      PRIMITIVE,
      taintsIn(first).map((data) => tagged(data, 'quoted')),
    ),
  ...alike('importlib.import_module builtins.__import__', importByName),
  ...alike('pkgutil.{iter_modules,walk_packages}', listModules),
  'ipaddress.ip_address': ({ machine: { frame }, first }) => {
    // It raises an error unless the host is written as an address.
    const literal = taintsIn(first).filter((data) => !hasTag(data, 'address'));
    frame.guards = both(frame.guards, truthOf(test(literal, judgeAddressForm)).whenTrue ?? NO_GUARDS);
    return asText(first);
  },
};

let all: ReadonlyMap<string, Builtins[string]> | undefined;

export const builtinOf = (path: string): Builtins[string] | undefined =>
  (all ??= new Map(Object.entries({ ...FUNCTIONS, ...PATH_FUNCTIONS, ...PATTERN_FUNCTIONS }))).get(path);
