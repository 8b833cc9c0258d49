import { peek } from '../../analysis/domain/objects.js';
import { constant, NOTHING, stringsOf, union, unionOf, UNKNOWN } from '../../analysis/domain/values.js';
import { leave, link } from '../../analysis/events.js';
import { newObject, newRecord } from '../../analysis/state/heap.js';
import { Scope } from '../../analysis/state/scope.js';
import type { ObjectValue, OwnObject, Value } from '../../analysis/types.js';
import { AUTO_IMPORTS_MODULE } from '../../project/toolchains.js';
import type { Project } from '../../project/types.js';
import { ts, type TS } from '../../project/typescript.js';
import { declarationsIn } from '../../syntax/declarations.js';
import { hasModifier, literalName } from '../../syntax/nodes.js';
import { memo } from '../../util/memo.js';
import { packagePath } from '../libraries/packages.js';
import type { Machine, Module } from '../machine.js';
import { declareAll } from '../objects/variables.js';
import { guessModule, readExport } from './guesses.js';
import { asNamespace } from './interop.js';
import { seek } from './type-names.js';

/** Specifiers that name no package: what they do not resolve to is missing, not a library. */
const LOCAL_SPECIFIER = /^(?:[./#~$]|@\/)/;

export function exportsOf(module: Module): Value {
  const { namespace, holder } = module;
  return namespace.properties.size > 0 || namespace.fallback.length > 0 ? [namespace] : peek([holder], 'exports');
}

export function importValue(machine: Machine, specifier: Value, node: TS.Node): Value {
  if (specifier.some((atom) => atom.kind !== 'constant')) return guessModule(machine, specifier, node);
  return unionOf(stringsOf(specifier), (name) => {
    const { fileName } = node.getSourceFile();
    const file = machine.project.resolve(name, fileName);
    if (file === undefined) {
      const names = machine.project.libraryNamesOf(name, fileName);
      if (!LOCAL_SPECIFIER.test(names[0]!)) return machine.library(packagePath(machine, names));
      return memo(machine.memory.missing, name, (): Value => [{ kind: 'unknown', sort: 'any', missing: name }]);
    }
    const module = machine.load(file);
    if (module) link(machine, module.summary, [], { node, via: 'import' });
    return module ? exportsOf(module) : UNKNOWN;
  });
}

/** The export that a framework gives to a file under this name, with no import. */
export function autoImported(machine: Machine, name: string, node: TS.Node): Value | undefined {
  const found = machine.project.autoImportOf(name, node.getSourceFile().fileName);
  if (!found) return undefined;
  const module = readExport(machine, found.file, found.name);
  if (module) link(machine, module.summary, [], { node, via: 'import' });
  return module ? machine.member(exportsOf(module), found.name, node) : UNKNOWN;
}

function isTypeOnly(node: TS.ImportDeclaration | TS.ExportDeclaration): boolean {
  if (ts.isExportDeclaration(node)) return node.isTypeOnly;
  const clause = node.importClause;
  if (clause?.phaseModifier === ts.SyntaxKind.TypeKeyword) return true;
  const named =
    clause?.namedBindings && !clause.name && ts.isNamedImports(clause.namedBindings) ? clause.namedBindings : undefined;
  return named !== undefined && named.elements.length > 0 && named.elements.every((element) => element.isTypeOnly);
}

/** The names that a statement declares with `export` before it. */
function exportedNames(statement: TS.Statement, container: TS.SourceFile | TS.ModuleBlock): string[] {
  if (!hasModifier(statement, ts.SyntaxKind.ExportKeyword)) return [];
  if (!ts.isVariableStatement(statement))
    return [literalName((statement as TS.DeclarationStatement).name) ?? []].flat();
  const simple = statement.declarationList.declarations.map(({ name }) => literalName(name));
  if (simple.every((name) => name !== undefined)) return simple;
  return [...declarationsIn(container)].flatMap(([name, { pos }]) =>
    statement.pos <= pos && pos < statement.end ? name : [],
  );
}

/** Exports are the variables themselves, so they are there before the module has run, as an import cycle needs. */
export function declareExports(container: TS.SourceFile | TS.ModuleBlock, scope: Scope, namespace: OwnObject): void {
  const share = (exported: string, local: string): void => {
    const cell = scope.variables.get(local);
    if (cell) namespace.properties.set(exported, cell);
  };
  for (const statement of container.statements) {
    const isDefault = hasModifier(statement, ts.SyntaxKind.DefaultKeyword);
    const names = exportedNames(statement, container);
    if ((isDefault && names.length === 0) || (ts.isExportAssignment(statement) && !statement.isExportEquals)) {
      if (!scope.variables.has('default')) scope.variables.set('default', { value: NOTHING });
      share('default', 'default');
    }
    for (const name of names) share(isDefault ? 'default' : name, name);
    if (
      ts.isExportDeclaration(statement) &&
      !statement.moduleSpecifier &&
      statement.exportClause &&
      ts.isNamedExports(statement.exportClause)
    ) {
      for (const { name, propertyName } of statement.exportClause.elements)
        share(name.text, (propertyName ?? name).text);
    }
  }
}

function linkImport(
  machine: Machine,
  node: TS.ImportDeclaration | TS.ExportDeclaration,
  { scope, namespace }: Module,
): () => void {
  let imported: Value | undefined;
  const source = (): Value =>
    (imported ??= machine.atStartup(() =>
      asNamespace(machine, machine.importValue(constant(literalName(node.moduleSpecifier)), node), node),
    ));
  const isAutomatic = literalName(node.moduleSpecifier) === AUTO_IMPORTS_MODULE;
  const lazily = (name: string | undefined) => (): Value =>
    name === undefined
      ? source()
      : ((isAutomatic ? autoImported(machine, name, node) : undefined) ?? machine.member(source(), name, node));
  const define = (local: string, name: string | undefined): void => {
    const cell = ts.isImportDeclaration(node) ? scope.variables.get(local) : undefined;
    if (cell) cell.lazy = lazily(name);
    else namespace.properties.set(local, { value: NOTHING, lazy: lazily(name) });
  };
  const clause = ts.isImportDeclaration(node) ? node.importClause : undefined;
  const bindings = ts.isImportDeclaration(node) ? clause?.namedBindings : node.exportClause;
  if (clause?.name) define(clause.name.text, 'default');
  if (bindings && 'name' in bindings) define(bindings.name.text, undefined);
  else
    for (const element of bindings?.elements ?? [])
      if (!element.isTypeOnly) define(element.name.text, (element.propertyName ?? element.name).text);
  const isStar = ts.isExportDeclaration(node) && !bindings;
  // Until its source has loaded, a module that only re-exports must not pass for CommonJS.
  if (isStar) namespace.properties.set('__esModule', { value: UNKNOWN });
  return () => {
    const value = source();
    if (isStar) namespace.fallback = union(namespace.fallback, value);
  };
}

/** A module whose names are declared, and whose imports have yet to run. */
interface Opened {
  readonly source: TS.SourceFile;
  readonly module: Module;
  readonly imports: { file: string | undefined; link: () => void }[];
}

/** The imports and re-exports that load a module, each with its file if the project has it. */
export function importsRunBy(
  project: Project,
  { statements, fileName }: TS.SourceFile,
): { statement: TS.ImportDeclaration | TS.ExportDeclaration; file: string | undefined }[] {
  return statements.flatMap((statement) => {
    const isImport = ts.isImportDeclaration(statement) || ts.isExportDeclaration(statement);
    if (!isImport || !statement.moduleSpecifier || isTypeOnly(statement)) return [];
    return { statement, file: project.resolve(literalName(statement.moduleSpecifier) ?? '', fileName) };
  });
}

/** Gives a module the variables that it lacks, and its exports. */
export function declareModule(machine: Machine, source: TS.SourceFile, module: Module): Opened['imports'] {
  declareAll(machine, source, module.scope, (name) => !module.scope.variables.has(name));
  declareExports(source, module.scope, module.namespace);
  return importsRunBy(machine.project, source).map(({ file, statement }) => ({
    file,
    link: linkImport(machine, statement, module),
  }));
}

function open(machine: Machine, source: TS.SourceFile): Opened {
  const { memory } = machine;
  const commonJs = new Scope(undefined);
  const scope = new Scope(commonJs);
  const frame = machine.outerFrame(source, scope);
  const exports = [newObject(machine, 'plain', source)];
  const holder = newRecord(machine, source, { exports }, UNKNOWN)[0] as ObjectValue;
  commonJs.variables.set('module', { value: [holder] }).set('exports', { value: exports });
  const namespace = newObject(machine, 'module', source);
  const loading = memory.tasks.current!;
  const module: Module = { summary: frame.summary, scope, holder, namespace, frame, loading, tasks: new Map() };
  memory.modules.set(source.fileName, module);

  let imports: Opened['imports'] = [];
  machine.attempt(frame, 'This file', source, () => {
    memory.learn(source);
    imports = declareModule(machine, source, module);
  });
  return { source, module, imports };
}

/** Runs a top-level statement as a task. */
export function executeTask(machine: Machine, module: Module, statement: TS.Statement, order?: number): void {
  const { tasks } = machine.memory;
  const task = tasks.add(statement, order);
  module.tasks.set(statement, task);
  const { condition } = module.frame;
  tasks.within(task, () => machine.execute(statement));
  // One that may end the process is part of the path conditions of all that follow it.
  if (module.frame.condition !== condition) task.isSealed = true;
  task.condition = module.frame.condition;
  if (!module.frame.alive) module.endsEarly = true;
}

function unopened(machine: Machine, file: string | undefined): TS.SourceFile | undefined {
  if (file === undefined || machine.memory.modules.has(file)) return undefined;
  machine.memory.imported.add(file);
  return seek(machine, file);
}

/** Runs each module after its imports. A chain of imports may be longer than the call stack is deep. */
function run(machine: Machine, root: Opened): void {
  const waiting = [root];
  for (let current = waiting.at(-1); current; current = waiting.at(-1)) {
    const { source, module, imports } = current;
    const { frame } = module;
    machine.frame = frame;
    const next = unopened(machine, imports[0]?.file);
    if (next) waiting.push(open(machine, next));
    else if (imports.length > 0) imports.shift()!.link();
    else {
      waiting.pop();
      machine.attempt(frame, 'This file', source, () => {
        for (const statement of source.statements) if (frame.alive) executeTask(machine, module, statement);
        leave(machine);
      });
    }
  }
}

/** Runs a module's top level, once. */
export function load(machine: Machine, file: string): Module | undefined {
  const source = unopened(machine, file);
  if (!source) return machine.memory.modules.get(file);
  const { tasks } = machine.memory;
  const work = (): Module => {
    const root = open(machine, source);
    machine.attempt(root.module.frame, 'This file', source, () => run(machine, root));
    return root.module;
  };
  return tasks.within(tasks.add(), () => machine.atStartup(work));
}
