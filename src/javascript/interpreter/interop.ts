import { exactList, itemsOf, peek, settled } from '../../analysis/domain/objects.js';
import { onlyString } from '../../analysis/domain/text.js';
import { atomsOf, merge, numbersOf, UNDEFINED, union, unionOf, UNKNOWN } from '../../analysis/domain/values.js';
import { newObject, newRecord, opened } from '../../analysis/state/heap.js';
import type { Atom, Value } from '../../analysis/types.js';
import type { TS } from '../../project/typescript.js';
import { defineExport } from '../builtins/accessors.js';
import { spreadInto } from '../builtins/objects.js';
import type { Machine } from '../machine.js';
import { decorate, marksInput } from './decorators.js';

const isEsModule = (atom: Atom): boolean =>
  atom.kind === 'library' ||
  atom.kind === 'guess' ||
  atom.kind === 'unknown' ||
  (atom.kind === 'object' && (atom.shape === 'module' || atom.properties.has('__esModule')));

/** What `import *` gives for these exports: a CommonJS module is also its own default. */
export function asNamespace(machine: Machine, exports: Value, node: TS.Node): Value {
  return exports.map((atom) => {
    if (isEsModule(atom)) return atom;
    const namespace = newObject(machine, 'module', node);
    namespace.properties.set('default', { value: [atom] });
    namespace.fallback = [atom];
    return namespace;
  });
}

type Helper = (machine: Machine, args: readonly Value[], node: TS.Node) => Value;

const namespaceOf: Helper = (machine, [exports = UNKNOWN], node) => asNamespace(machine, exports, node);

const runAsync: Helper = (machine, args, node) => {
  const [self = UNDEFINED, given = UNDEFINED] = args;
  return machine.call(args.at(-1) ?? UNKNOWN, self, exactList(given)?.items ?? [], { node, via: 'direct' });
};

const reExport: Helper = (machine, [source = UNKNOWN, target = UNDEFINED]) => {
  machine.memory.tasks.seal();
  for (const exports of atomsOf(target, 'object')) opened(machine, exports).fallback = union(exports.fallback, source);
  return UNDEFINED;
};

const mergeInto: Helper = (machine, [target = UNKNOWN, ...sources], node) => {
  for (const object of atomsOf(target, 'object'))
    for (const source of sources) spreadInto(machine, object, source, node);
  return target;
};

/** esbuild's `__export(target, { name: () => value })`. */
const defineExports: Helper = (machine, [target = UNKNOWN, getters = UNKNOWN], node) => {
  for (const exports of atomsOf(target, 'object')) {
    opened(machine, exports).properties.set('__esModule', { value: UNKNOWN });
    for (const [name, cell] of atomsOf(getters, 'object')[0]?.properties ?? [])
      defineExport(machine, exports, name, () => settled(cell), node);
  }
  return UNDEFINED;
};

const applyDecorators: Helper = (machine, [list = UNKNOWN, target = UNKNOWN, key], node) => {
  const decorators = unionOf(atomsOf(list, 'object'), itemsOf);
  const [inputAt] = numbersOf(peek(atomsOf(decorators, 'object'), 'inputAt'));
  for (const object of atomsOf(target, 'object')) {
    const [owner] = object.shape === 'class' ? [object] : atomsOf(object.inherits, 'object');
    if (owner) decorate(machine, owner, onlyString(key), decorators, inputAt, node);
  }
  return target;
};

const firstArgument: Helper = (_machine, [first = UNKNOWN]) => first;

/** What tsc, esbuild and Babel put in place of syntax. Their bodies are too dynamic to read. */
const HELPERS: Readonly<Record<string, Helper>> = {
  __importDefault: namespaceOf,
  __importStar: namespaceOf,
  __toESM: namespaceOf,
  _interopRequireDefault: namespaceOf,
  _interopRequireWildcard: namespaceOf,
  __toCommonJS: firstArgument,
  __name: firstArgument,
  __rest: firstArgument,
  __objRest: firstArgument,
  __asyncValues: firstArgument,
  __awaiter: runAsync,
  __async: runAsync,
  __generator: (machine, [self = UNDEFINED, body = UNKNOWN], node) =>
    union(UNKNOWN, machine.member(machine.call(body, self, [UNKNOWN], { node, via: 'direct' }), '1', node)),
  __exportStar: reExport,
  __reExport: (machine, [target = UNKNOWN, source = UNKNOWN], node) => reExport(machine, [source, target], node),
  __export: defineExports,
  __assign: mergeInto,
  __spreadValues: mergeInto,
  __spreadProps: mergeInto,
  __require: (machine, [specifier = UNKNOWN], node) => machine.importValue(specifier, node),
  __decorate: applyDecorators,
  __metadata: () => UNDEFINED,
  __param: (machine, [inputAt = UNKNOWN, ...decorators], node) =>
    marksInput(merge(decorators)) ? newRecord(machine, node, { inputAt }) : UNDEFINED,
};

/** The value of a call of a compiler's helper; undefined for any other function. */
export function compilerHelper(
  machine: Machine,
  name: string,
  args: readonly Value[],
  node: TS.Node,
): Value | undefined {
  return name.startsWith('_') && Object.hasOwn(HELPERS, name) ? HELPERS[name]!(machine, args, node) : undefined;
}
