import type { Project } from '../../project/types.js';
import { ts, type TS } from '../../project/typescript.js';
import { lastNameOf } from '../../queries/syntax.js';
import { declarationOf } from '../../syntax/declarations.js';
import { isVariableName } from '../../syntax/mentions.js';
import { enclosingFunction, isFunctionNode, literalName, unwrap } from '../../syntax/nodes.js';
import { walk, walkMatches } from '../kit/names.js';
import { perPair } from '../kit/per-pair.js';
import { actionsIn } from './body.js';
import { changesIn, isEnvironment } from './changes.js';
import { dottedName, importedAs, importOf, isFromLibrary, rootOf } from './mentions.js';
import { dependentsOf, loadsOf } from './modules.js';

/** The names of library calls that change the disk, the process or a library's defaults. */
const CHANGES_OUTSIDE =
  /^(?:(?:write|append|output|ensure|mkdir|copy|move|rename|remove|unlink|symlink|exec|spawn|config|loadEnv)\w*|(?:cp|rm)(?:Sync)?|chdir|umask|populate|set(?:Global|Default)\w+)$/;

/** The code behind an import: the declaration of that name or, failing that, the module and what it exports again. */
function codeBehind(project: Project, specifier: string, name: string, importer: TS.SourceFile): TS.Node[] {
  const file = project.resolve(specifier, importer.fileName);
  const source = file && /\.[cm]?[jt]sx?$/.test(file) ? project.source(file) : undefined;
  if (!source) return [];
  const declared = source.statements
    .flatMap((it): readonly TS.Node[] => (ts.isVariableStatement(it) ? it.declarationList.declarations : [it]))
    .filter((it) => literalName((it as TS.NamedDeclaration).name) === name);
  return declared.length > 0 ? declared : [source];
}

/** A module's top level, and every function that it may call. They are found by name, so that scripts count too. */
function* runOnLoad(project: Project, source: TS.SourceFile): Generator<TS.Node> {
  yield source;
  const named = new Set<TS.Node>();
  const met = new Set<TS.Declaration>();
  const bodies: TS.Node[] = [];
  const follow = ({ specifier, name }: { specifier: string; name: string }, at: TS.Node): void => {
    for (const code of codeBehind(project, specifier, name, at.getSourceFile())) named.add(code);
  };
  const note = (node: TS.Node): void => {
    if (!ts.isIdentifier(node)) {
      if (isFunctionNode(node)) bodies.push(node);
      const specifier = ts.isExportDeclaration(node) ? literalName(node.moduleSpecifier) : undefined;
      return specifier === undefined ? undefined : follow({ specifier, name: '*' }, node);
    }
    const declaration = isVariableName(node) ? declarationOf(node) : undefined;
    if (!declaration || met.has(declaration)) return;
    met.add(declaration);
    const imported = importedAs(declaration);
    if (imported) follow(imported, node);
    // A local is read with the function around it.
    else if (!enclosingFunction(declaration)) named.add(declaration);
  };
  const visit = (node: TS.Node): void => {
    if (ts.isCallOrNewExpression(node)) named.add(node);
    else if (!isFunctionNode(node)) ts.forEachChild(node, visit);
  };
  visit(source);
  for (const code of named) {
    walk(code, note);
    yield* bodies.splice(0);
  }
}

function changesOutside(project: Project, { expression }: TS.CallExpression): boolean {
  const callee = unwrap(expression);
  const imported = ts.isIdentifier(callee) ? importOf(callee)?.name : undefined;
  const name = imported === undefined || imported === '*' ? lastNameOf(callee) : imported;
  return CHANGES_OUTSIDE.test(name) && isFromLibrary(project, callee) && !/\bstd(?:err|out)\b/.test(callee.getText());
}

function handsOnEnvironment(body: TS.Node): boolean {
  let found = false;
  walkMatches(body, /\bprocess\.env\b(?![.[?])/g, (node) => void (found ||= dottedName(node) === 'process.env'));
  return found;
}

/** Whether loading a module changes something that a module which does not import it could see. */
const setsUp = perPair((project: Project, source: TS.SourceFile): boolean => {
  let [changesParameter, handsOn] = [false, false];
  const waiting = dependentsOf(project, source.fileName);
  const isShared = (target: TS.Expression): boolean => {
    const root = rootOf(target);
    if (!ts.isIdentifier(root)) return false;
    const declaration = declarationOf(root);
    if (!declaration || importedAs(declaration) || isEnvironment(declaration)) return true;
    changesParameter ||= ts.isParameter(declaration);
    const alias = ts.isVariableDeclaration(declaration) ? declaration.initializer : undefined;
    if (alias && /^global(?:This)?$/.test(unwrap(alias).getText())) return true;
    return !enclosingFunction(declaration) && !waiting.has(declaration.getSourceFile().fileName);
  };
  for (const body of runOnLoad(project, source)) {
    const { assignments, calls } = actionsIn(body);
    const targets = [...assignments.map(({ target }) => target), ...[...changesIn(body).values()].flat()];
    if (targets.some(isShared) || calls.some((call) => changesOutside(project, call))) return true;
    handsOn ||= handsOnEnvironment(body);
  }
  return changesParameter && handsOn;
});

/** Whether some module is imported after this one, or after one that waits for it, and does not wait itself. */
function isOvertaken(project: Project, file: string): boolean {
  const waiting = dependentsOf(project, file);
  const overtakes = (statement: TS.Statement): boolean => {
    const loads = ts.isImportDeclaration(statement) || ts.isExportDeclaration(statement);
    const specifier = loads ? literalName(statement.moduleSpecifier) : undefined;
    if (specifier === undefined || /^node:/.test(specifier) || /^\w+ type\b/.test(statement.getText())) return false;
    return !waiting.has(project.resolve(specifier, statement.getSourceFile().fileName) ?? '');
  };
  return [...waiting]
    .flatMap((it) => loadsOf(project, it))
    .some(
      (load) =>
        ts.isSourceFile(load.parent) && load.parent.statements.some((it) => it.pos >= load.end && overtakes(it)),
    );
}

/** Once a module awaits, it and its importers end after the modules that are imported next. Whether those could tell. */
export const delaysSetUp = perPair((project: Project, file: string): boolean =>
  [...dependentsOf(project, file)].some((dependent) => {
    const loads = loadsOf(project, dependent);
    if (loads.some((it) => ts.isImportDeclaration(it) && !it.importClause)) return true;
    const source = isOvertaken(project, dependent) ? project.source(dependent) : undefined;
    return source !== undefined && setsUp(project, source);
  }),
);
