// The functions with which code looks at classes, attributes and modules.

import { HOLE, onlyString, spellings } from '../../analysis/domain/text.js';
import {
  atomsOf,
  constant,
  FALSE,
  isFunction,
  isInstance,
  isNullish,
  isReference,
  LATER,
  merge,
  NOTHING,
  NULL,
  PRIMITIVE,
  TRUE,
  union,
  unionOf,
  UNKNOWN,
} from '../../analysis/domain/values.js';
import { isSelector, noteToolNames } from '../../analysis/operations/comparisons.js';
import { newLibraryValue } from '../../analysis/operations/libraries.js';
import { fileOf } from '../../analysis/places.js';
import { newArray, store } from '../../analysis/state/heap.js';
import { numberTest } from '../../analysis/taint/guards.js';
import { inputsIn } from '../../analysis/taint/taints.js';
import type { Atom, Value } from '../../analysis/types.js';
import { parentOf } from '../../catalog/paths.js';
import { folderOf } from '../../project/paths.js';
import { setAttribute } from '../interpreter/attributes.js';
import { keysIn } from '../interpreter/items.js';
import { classesIn, lineageOf } from '../interpreter/lineage.js';
import { dumped } from '../interpreter/models.js';
import { folderOfPackage } from '../interpreter/modules.js';
import { alike, apiOf, argumentAt, type BuiltinCall, type Builtins } from '../machine.js';
import { is } from '../syntax/nodes.js';

function isInstanceOf({ first, second = UNKNOWN, node }: BuiltinCall): Value {
  const wanted = classesIn(second);
  const [only] = first;
  if (first.length === 1 && only?.kind === 'object' && isInstance(only) && wanted.length === second.length)
    return constant(
      classesIn(only.inherits)
        .flatMap(lineageOf)
        .some((cls) => wanted.some((it) => it === cls)),
    );
  // A function, or `None`, is no string.
  const isOther = (atom: Atom): boolean => isFunction(atom) || isNullish(atom);
  if (first.every(isOther) && second.every((atom) => atom.kind === 'library' && apiOf(atom).schemaType)) return FALSE;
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
  // Every method of a vendor's client sends a request, whatever its name.
  const any = known ? [] : atomsOf(first, 'library').filter(({ api }) => api.otherMembers);
  const found = union(
    unionOf(fitting, (name) => machine.attribute(first, name, node)),
    any.map(({ api, origin }) => newLibraryValue(machine, api.otherMembers!, origin)),
  );
  const isSure = known && found.length > 0 && found.every(isReference);
  return isSure ? found : merge([found, fallback, found.length > 0 ? NOTHING : UNKNOWN]);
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

export const REFLECTION: Builtins = {
  'builtins.isinstance': isInstanceOf,
  'builtins.getattr': getAttribute,
  ...alike('builtins.{setattr,object.__setattr__}', ({ machine, first, second = UNKNOWN, args, node }: BuiltinCall) => {
    const [names, value = UNKNOWN] = [keysIn(second), args.positional[2]];
    for (const name of names ?? []) setAttribute(machine, first, { name, node }, value);
    if (!names) for (const object of atomsOf(first, 'object')) store(machine, object, object.others, value);
    return NULL;
  }),
  ...alike('builtins.callable inspect.isroutine', ({ first }: BuiltinCall) =>
    unionOf(first, (atom) => (isFunction(atom) ? TRUE : atom.kind === 'constant' ? FALSE : PRIMITIVE)),
  ),
  'builtins.issubclass': ({ first, second = UNKNOWN }) =>
    unionOf(first, (atom) => {
      const [cls] = classesIn([atom]);
      const isKnown = cls && classesIn(second).length === second.length;
      return isKnown ? constant(lineageOf(cls).some((it) => second.includes(it))) : PRIMITIVE;
    }),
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
  ...alike('importlib.import_module builtins.__import__', importByName),
  ...alike('pkgutil.{iter_modules,walk_packages}', listModules),
};
