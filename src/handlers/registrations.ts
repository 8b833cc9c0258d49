import { basename, extname, join } from 'node:path/posix';
import { dependsOnSetting } from '../analysis/domain/defaults.js';
import { onlyString, spellings } from '../analysis/domain/text.js';
import {
  atomsOf,
  constant,
  definedPart,
  isFunction,
  isUnknown,
  mayBeUnknown,
  merge,
  NOTHING,
  stringsOf,
  UNDEFINED,
} from '../analysis/domain/values.js';
import type { Declaration } from '../analysis/model.js';
import type { Atom, Constant, Event, Guess, LibraryCall, LibraryWrite, ObjectValue, Value } from '../analysis/types.js';
import type { ArgumentPath, FolderConvention, HandlerKind, Parameter, Registration } from '../catalog/registration.js';
import { pairsOf } from '../javascript/builtins/objects.js';
import { instancesOf } from '../javascript/interpreter/annotations.js';
import { readExport } from '../javascript/interpreter/guesses.js';
import { exportsOf } from '../javascript/interpreter/modules.js';
import type { Machine } from '../javascript/machine.js';
import { anyMember } from '../javascript/objects/members.js';
import type { Package } from '../project/facts.js';
import { ts, type TS } from '../project/typescript.js';
import { hasModifier, isOperation } from '../syntax/nodes.js';
import { asNode, nodeOf } from '../syntax/places.js';
import { perObject } from '../util/memo.js';

/** A function that a framework will call, before it has been analysed. */
export interface Registered {
  readonly kind: HandlerKind;
  readonly name: string | undefined;
  readonly method: string | undefined;
  /** Where it is named or, failing that, registered. */
  readonly node: TS.Node;
  /** Tells the handlers of one server from those of another. */
  readonly server: unknown;
  readonly callee: Value;
  readonly self: Value;
  readonly parameters: readonly Parameter[];
  readonly schema: Value;
  readonly signal?: string;
  /** The framework aborts that signal after a time. */
  readonly timed?: boolean;
  readonly bare?: true;
  readonly auxiliary?: true;
  /** One call registered it under any of several names, so its function may be any of theirs. */
  readonly isAmbiguous?: boolean;
  /** Its name is an export of whichever module a computed import loads. */
  readonly guessedName?: Guess;
  /** For a dispatcher written by hand. */
  readonly written?: Written;
  /** The call or assignment that registered it. */
  readonly event?: Event;
  readonly declaration?: Declaration;
}

export interface Written {
  /** The variables that hold the request: for each, the members that lead down to it, or the part of it that it is. */
  readonly bindings: ReadonlyMap<TS.Node, { around: readonly string[]; part?: string }>;
  /** The statement that handles one message, where that is not a whole function. */
  readonly statement?: TS.Statement;
}

/** What stands at a registration, in the order of a call's arguments. */
interface Site {
  readonly args: readonly Value[];
  readonly node: TS.Node;
  readonly server?: unknown;
  readonly call?: LibraryCall;
  readonly defaultName?: string;
}

const KINDS: Readonly<Record<string, HandlerKind>> = {
  'tools/call': 'tool',
  'prompts/get': 'prompt',
  'resources/read': 'resource',
};
export const kindOf = (method: string | undefined): HandlerKind => KINDS[method ?? ''] ?? 'request';

/** Requests that a server sends, so that only a client handles them. */
const CLIENT_METHOD = /^(?:sampling|elicitation|roots)\//;

function valueAt(machine: Machine, { args, node }: Site, [index, ...names]: ArgumentPath): Value {
  const step = (value: Value, name: string): Value => {
    if (definedPart(value).length === 0) return UNDEFINED;
    return name === '*' ? anyMember(machine, value, node) : machine.member(value, name, node);
  };
  return names.reduce(step, args.at(index) ?? UNDEFINED);
}

/** Annotations, which may stand in the same place, are all constants. */
function isSchema(atom: Atom): boolean {
  if (atom.kind !== 'object') return atom.kind === 'library' || atom.kind === 'guess';
  const values = [...atom.properties.values()].flatMap((cell) => cell.value);
  return values.length === 0 || values.some((value) => value.kind !== 'constant');
}

function schemaOf(machine: Machine, site: Site, places: readonly ArgumentPath[] = []): Value | undefined {
  const values = places.map((place) => definedPart(valueAt(machine, site, place)));
  const named = values.find((value, index) => value.length > 0 && places[index]!.length > 1);
  return named ?? values.find((value) => value.some(isSchema)) ?? values.find((value) => mayBeUnknown(value, 'any'));
}

const kebabCase = (text: string): string =>
  text
    .replace(/([a-z\d])([A-Z])/g, '$1-$2')
    .replace(/[\s_]+/g, '-')
    .toLowerCase();
const stemOf = (file: string): string => basename(file, extname(file));

const isCode = (atom: Atom): boolean => isFunction(atom) || atom.kind === 'guess';

/** A name that only a prefix or a suffix from a setting keeps from being known. */
function spelledPartOf(name: Value): string | undefined {
  const parts = new Set(
    spellings(definedPart(name)).map((text) => /^\0*[_.-]?(\w[\w.-]*[a-z\d])\0*$/i.exec(text)?.[1]),
  );
  return name.some(({ kind }) => kind === 'text') && parts.size === 1 ? [...parts][0] : undefined;
}

/** Whether it is written as in `name || 'unnamed'`. */
function isFallback({ node }: Constant): boolean {
  const parent = node && asNode(node).parent;
  return parent !== undefined && isOperation(parent, ts.SyntaxKind.BarBarToken) && parent.right === node;
}

/** The names in a value. What stands in for a computed name that came out empty is seldom any tool's. */
function namesIn(value: Value): Constant[] {
  const isComputed = value.some((atom) => atom.kind === 'text') && !value.some(dependsOnSetting);
  return atomsOf(value, 'constant').filter(
    (atom) => typeof atom.value === 'string' && atom.value && !(isComputed && isFallback(atom)),
  );
}

function read(machine: Machine, row: Registration, site: Site, callee: Value): Registered[] {
  const at = (place: ArgumentPath): Value => valueAt(machine, site, place);
  const methodValue = row.method ? at(row.method) : NOTHING;
  const method = onlyString(methodValue) ?? atomsOf(methodValue, 'library').find(({ api }) => api.method)?.api.method;
  if (CLIENT_METHOD.test(method ?? '')) return [];
  if (row.onlyWhen && !onlyString(at(row.onlyWhen.at))?.startsWith(row.onlyWhen.startsWith)) return [];
  const schema = schemaOf(machine, site, row.schema);
  const isFixed =
    row.whenString && at(row.whenString.at).some((atom) => atom.kind === 'text' || stringsOf([atom]).length > 0);
  const names = (row.name ?? []).map((place) => namesIn(at(place))).find((found) => found.length > 0);
  const { call, args } = site;
  const common = {
    declaration:
      call?.api.declares && !row.auxiliary ? { call, args, isAmbiguous: (names?.length ?? 0) > 1 } : undefined,
    kind: row.method && !row.auxiliary ? kindOf(method) : row.kind,
    method,
    server: site.server,
    callee,
    self: row.handler.length > 1 ? at(row.handler.slice(0, -1) as unknown as ArgumentPath) : UNDEFINED,
    parameters: isFixed ? row.whenString!.parameters : schema ? row.parameters : (row.withoutSchema ?? row.parameters),
    schema: schema ?? NOTHING,
    signal: row.signal,
    timed: row.timeout && definedPart(at(row.timeout)).length > 0,
    bare: row.bare,
    auxiliary: row.auxiliary,
  };
  if (names)
    return names.map((atom) => ({
      ...common,
      name: String(atom.value),
      node: asNode(atom.node ?? site.node),
      isAmbiguous: names.length > 1,
    }));
  const given = merge((row.name ?? []).map(at));
  const [guessedName] = atomsOf(given, 'guess');
  const name = row.namedByFile
    ? kebabCase(stemOf(site.node.getSourceFile().fileName))
    : (site.defaultName ?? spelledPartOf(given));
  return [{ ...common, name, guessedName, node: site.node }];
}

/** A framework that looks for its callback among the arguments ignores the options that follow it. */
function upToCallback(site: Site): Site {
  const last = site.args.findLastIndex((value) => value.some(isFunction));
  const isOptions = (value: Value): boolean => definedPart(value).every((atom) => atom.kind === 'object');
  return last >= 0 && site.args.slice(last + 1).every(isOptions)
    ? { ...site, args: site.args.slice(0, last + 1) }
    : site;
}

/** Applies the rows whose handler is a function or, where none is, the first whose handler is something unknown. */
function apply(machine: Machine, rows: readonly Registration[], site: Site): Registered[] {
  const matches = rows.flatMap((row) => {
    const container = row.each && valueAt(machine, site, row.each.slice(0, -1) as unknown as ArgumentPath);
    const sites = container
      ? pairsOf(machine, container, site.node).map(([key, value]) => ({
          ...site,
          args: [value],
          defaultName: onlyString(key),
        }))
      : [row.handler.join() === '-1' ? upToCallback(site) : site];
    return sites.flatMap((one) => {
      // Definitions that met in one value are still separate tools.
      const [definition = NOTHING, ...rest] = one.args;
      const apart = row.handler[0] === 0 && row.handler.length > 1 && atomsOf(definition, 'object').length > 1;
      return (
        apart ? atomsOf(definition, 'object').map((object) => ({ ...one, args: [[object], ...rest] })) : [one]
      ).map((each) => ({
        row,
        site: each,
        callee: valueAt(machine, each, row.handler),
      }));
    });
  });
  const followed = matches.filter(({ callee }) => callee.some(isCode));
  const isVague = (atom: Atom): boolean => isUnknown(atom, 'any') || (atom.kind === 'library' && !atom.api.schema);
  const lost = matches.filter(({ row, callee }) => !row.auxiliary && callee.some(isVague)).slice(0, 1);
  return (followed.length > 0 ? followed : lost).flatMap(({ row, site: one, callee }) =>
    read(machine, row, one, callee),
  );
}

function libraryBases(cls: ObjectValue): Value {
  const bases = new Set(cls.inherits);
  for (const base of bases) if (base.kind === 'object') for (const outer of base.inherits) bases.add(outer);
  return [...bases].filter((base) => base.kind !== 'object');
}

/** The classes that a framework takes for handlers by their base class. */
export function subclassesIn({ memory: { classes } }: Machine): { cls: ObjectValue; rows: Registration[] }[] {
  const extended = new Set([...classes.values()].flatMap((cls) => cls.inherits));
  return [...classes.values()].flatMap((cls) => {
    const rows = atomsOf(libraryBases(cls), 'library').flatMap(({ api }) => api.subclasses ?? []);
    if (rows.length === 0 || extended.has(cls) || hasModifier(nodeOf(cls), ts.SyntaxKind.AbstractKeyword)) return [];
    return { cls, rows };
  });
}

function fromClasses(machine: Machine): Registered[] {
  const subclasses = subclassesIn(machine).flatMap(({ cls, rows }) =>
    apply(machine, rows, { args: [instancesOf(machine, cls).slice(0, 1)], node: nodeOf(cls) }).filter(({ callee }) =>
      callee.some(isCode),
    ),
  );
  const methods = machine.memory.decorated.flatMap(({ owner, name, decorator, inputAt }) => {
    const self = instancesOf(machine, owner).slice(0, 1);
    const site = {
      args: [machine.member(self, name, nodeOf(decorator)), ...decorator.args],
      node: nodeOf(decorator),
      defaultName: name,
    };
    const parameters =
      inputAt === undefined
        ? undefined
        : [...Array<Parameter>(inputAt).fill('other'), 'input' as const, 'context' as const];
    return apply(machine, [decorator.api.decorates!], site).map((one) => ({
      ...one,
      self,
      parameters: parameters ?? one.parameters,
    }));
  });
  return [...subclasses, ...methods];
}

/** The folder of a convention in one package, where its settings may have moved it. */
function folderIn(machine: Machine, owner: Package, { folder, movedBy }: FolderConvention): string {
  const file =
    movedBy &&
    ['ts', 'js', 'mjs']
      .map((end) => `${owner.folder}/${movedBy.file}.${end}`)
      .find((path) => machine.project.files.includes(path));
  const module = file === undefined ? undefined : readExport(machine, file);
  const moved =
    module && onlyString(valueAt(machine, { args: [exportsOf(module)], node: nodeOf(module.summary) }, movedBy!.at));
  return join(owner.folder, moved ?? folder, '/');
}

function fromFolders(machine: Machine): Registered[] {
  const { catalog, project } = machine;
  return catalog.folders.flatMap((convention) => {
    const { dependency, registration } = convention;
    const folderOf = perObject((owner: Package) => folderIn(machine, owner, convention));
    return project.files.flatMap((file) => {
      const owner = project.packageOf(file);
      const module =
        owner.dependencies.has(dependency) && file.startsWith(folderOf(owner)) ? readExport(machine, file) : undefined;
      if (!module) return [];
      const args = [exportsOf(module)];
      const place = atomsOf(
        valueAt(machine, { args, node: nodeOf(module.summary) }, registration.handler),
        'function',
      )[0]?.node;
      return apply(machine, [registration], {
        args,
        node: asNode(place ?? module.summary.node),
        defaultName: stemOf(file),
      });
    });
  });
}

/** The handlers that a framework finds by their folder, their base class or a decorator. */
export const registeredByConvention = (machine: Machine): Registered[] => [
  ...fromFolders(machine),
  ...fromClasses(machine),
];

export function registeredIn(machine: Machine, events: readonly Event[]): Registered[] {
  return events.flatMap((event) => {
    const rows = event.kind === 'library' ? event.api.registers : event.kind === 'write' && event.target.api.registers;
    if (!rows) return [];
    const [node, { summary }] = [nodeOf(event), event];
    const site =
      event.kind === 'library'
        ? { args: event.args, node, server: event.callee.origin ?? summary, call: event }
        : { args: [(event as LibraryWrite).value], node };
    const origin = event.kind === 'library' && rows.some(({ replaces }) => replaces) ? event.callee.origin : undefined;
    const [replaced] = origin ? registeredIn(machine, [origin]) : [];
    return apply(machine, rows, site).map((registered) => ({
      ...registered,
      ...(replaced && registered.schema.length === 0 && { parameters: replaced.parameters, schema: replaced.schema }),
      event,
    }));
  });
}

/** A handler that the settings name, or that is passed to a function that they name. */
export function registeredBySettings(
  machine: Machine,
  name: Value | string,
  callee: Value,
  self: Value,
  node: TS.Node,
): Registered[] {
  const row: Registration = { kind: 'tool', name: [[0]], handler: [1], parameters: ['input', 'context'], bare: true };
  return apply(machine, [row], { args: [typeof name === 'string' ? constant(name) : name, callee], node }).map(
    (one) => ({ ...one, self }),
  );
}
