import { ts, type TS } from '../../project/typescript.js';
import { declarationAt } from '../../syntax/declarations.js';
import { literalName } from '../../syntax/nodes.js';
import { outlineOf } from '../../syntax/outline.js';
import { append } from '../../util/memo.js';
import { packagePath } from '../libraries/packages.js';
import type { Machine } from '../machine.js';

/** A declaration in the project, a whole module, or the path of something in a library. */
export type TypeTarget = TS.Node | string | undefined;

/** A file's tree, on whose text the model depends from now on. */
export function seek({ memory, project }: Machine, file: string): TS.SourceFile | undefined {
  memory.sought.add(file);
  return project.source(file);
}

function moduleOf(machine: Machine, node: TS.Node, specifier: TS.Node | undefined): TypeTarget {
  const name = literalName(specifier);
  if (name === undefined) return undefined;
  const { fileName } = node.getSourceFile();
  const file = machine.project.resolve(name, fileName);
  if (file !== undefined) {
    machine.memory.imported.add(file);
    return seek(machine, file);
  }
  const names = machine.project.libraryNamesOf(name, fileName);
  return names[0]!.startsWith('.') ? undefined : packagePath(machine, names);
}

function exported(machine: Machine, module: TypeTarget, name: string, seen: Set<TS.Node>): TypeTarget {
  if (typeof module === 'string') return name === 'default' ? module : machine.catalog.canonical(`${module}.${name}`);
  if (!module || !ts.isSourceFile(module) || seen.has(module)) return undefined;
  seen.add(module);
  const { types } = outlineOf(module);
  if (types.has(name)) return types.get(name);
  let fromLibrary: string | undefined;
  for (const statement of module.statements) {
    if (
      name === 'default' &&
      ts.isClassDeclaration(statement) &&
      ts.getCombinedModifierFlags(statement) & ts.ModifierFlags.Default
    )
      return statement;
    if (name === 'default' && ts.isExportAssignment(statement) && ts.isIdentifier(statement.expression))
      return local(machine, statement, statement.expression.text, seen);
    if (!ts.isExportDeclaration(statement)) continue;
    const { exportClause, moduleSpecifier } = statement;
    const element =
      exportClause && ts.isNamedExports(exportClause)
        ? exportClause.elements.find((one) => one.name.text === name)
        : undefined;
    if (exportClause && !element) continue;
    const original = element?.propertyName?.text ?? name;
    const found = moduleSpecifier
      ? exported(machine, moduleOf(machine, statement, moduleSpecifier), original, seen)
      : local(machine, statement, original, seen);
    if (element || typeof found === 'object') return found;
    fromLibrary ??= found;
  }
  return fromLibrary;
}

function local(machine: Machine, place: TS.Node, name: string, seen: Set<TS.Node>): TypeTarget {
  const own = outlineOf(place.getSourceFile()).types.get(name);
  if (own) return own;
  const declaration = declarationAt(place, name);
  const statement = declaration && ts.findAncestor(declaration, ts.isImportDeclaration);
  if (!statement)
    return declaration
      ? undefined
      : (machine.catalog.globalPath(name) ?? (machine.catalog.isKnown(name) ? name : undefined));
  const module = moduleOf(machine, statement, statement.moduleSpecifier);
  if (ts.isNamespaceImport(declaration)) return module;
  return exported(
    machine,
    module,
    ts.isImportSpecifier(declaration) ? (declaration.propertyName ?? declaration.name).text : 'default',
    seen,
  );
}

function resolve(machine: Machine, name: TS.Node, start?: TypeTarget): TypeTarget {
  if (ts.isIdentifier(name))
    return start ? exported(machine, start, name.text, new Set()) : local(machine, name, name.text, new Set());
  if (ts.isQualifiedName(name))
    return exported(machine, resolve(machine, name.left, start), name.right.text, new Set());
  if (ts.isPropertyAccessExpression(name))
    return exported(machine, resolve(machine, name.expression), name.name.text, new Set());
  return undefined;
}

/** What a type that is written as a name refers to. */
export function targetOf(machine: Machine, type: TS.TypeNode): TypeTarget {
  const { typeTargets } = machine.memory;
  if (!typeTargets.has(type)) {
    let target: TypeTarget;
    if (ts.isTypeReferenceNode(type)) target = resolve(machine, type.typeName);
    else if (ts.isExpressionWithTypeArguments(type)) target = resolve(machine, type.expression);
    else if (ts.isImportTypeNode(type) && type.qualifier && ts.isLiteralTypeNode(type.argument)) {
      const module = moduleOf(machine, type, type.argument.literal);
      target = module && resolve(machine, type.qualifier, module);
    }
    typeTargets.set(type, target);
  }
  return typeTargets.get(type);
}

export function heritageOf(node: TS.ClassLikeDeclaration | TS.InterfaceDeclaration): TS.ExpressionWithTypeArguments[] {
  return node.heritageClauses?.flatMap((clause) => clause.types) ?? [];
}

/** A file that does not match this has no subtypes. */
export const INHERITS = /\b(?:extends|implements)\b/;

/** The project's classes that extend or implement a type, at any remove. */
export function subtypesOf(machine: Machine, target: TS.Node | string): readonly TS.ClassLikeDeclaration[] {
  if (!machine.memory.subtypes) {
    const subtypes = (machine.memory.subtypes = new Map<TS.Node | string, TS.ClassLikeDeclaration[]>());
    for (const cls of machine.project.filesMatching(INHERITS).flatMap((file) => classesIn(machine, file))) {
      const ancestors = new Set<TS.Node>([cls]);
      for (const ancestor of ancestors) {
        if (ancestor !== cls) subtypes.set(ancestor, [...(subtypes.get(ancestor) ?? []), cls]);
        if (!ts.isClassLike(ancestor) && !ts.isInterfaceDeclaration(ancestor)) continue;
        for (const base of heritageOf(ancestor)) {
          const found = targetOf(machine, base);
          if (typeof found === 'object') ancestors.add(found);
          else if (found !== undefined) append(subtypes, found, cls);
        }
      }
    }
  }
  return machine.memory.subtypes.get(target) ?? [];
}

function classesIn(machine: Machine, file: string): readonly TS.ClassLikeDeclaration[] {
  const source = machine.project.text(file)?.includes('class') && seek(machine, file);
  return source ? outlineOf(source).classes : [];
}
