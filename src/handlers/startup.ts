import { FRAMEWORK_PACKAGES } from '../catalog/catalog.js';
import { SERVER } from '../catalog/heuristics.js';
import { packageNameOf } from '../catalog/paths.js';
import type { Machine } from '../javascript/machine.js';
import type { Project } from '../project/types.js';
import { ts, type TS } from '../project/typescript.js';
import { declarationOf } from '../syntax/declarations.js';
import { enclosingFunction, functionName, hasModifier, literalName, unwrap } from '../syntax/nodes.js';
import { nodeOf } from '../syntax/places.js';
import { perObject } from '../util/memo.js';
import { deadCodeIn, isMentioned } from './dead-code.js';
import { EntryPoints, leadingTo } from './entry-points.js';
import { findDispatches, type Dispatch } from './hand-written.js';
import { distinctNamesOf, functionsNamed, suspectsOf, withImporters, withImports, type Source } from './sources.js';

type Fn = TS.FunctionLikeDeclaration;

/** Where a project's servers may start, as its syntax alone tells. */
export interface Start {
  /** The files that may register or dispatch, or that the settings may name. */
  readonly suspects: readonly Source[];
  /** The folders of the packages that use an MCP framework. */
  readonly serverPackages: ReadonlySet<string>;
  /** The dispatchers written by hand, by file. */
  readonly dispatches: readonly Dispatch[][];
  /** The code that start-up must reach. */
  readonly wanted: readonly TS.Node[];
  /** That code, and the calls that may register, by file. */
  readonly sites: ReadonlyMap<string, readonly TS.Node[]>;
  /** The modules to run, in order. */
  readonly entries: readonly Source[];
  /** Those, and all that they import. */
  readonly sources: readonly Source[];
}

/** Whether a call with a registration's name may be one, unlike the project's own `tool(…)` or `inquirer.prompt(…)`. */
function mayRegister(
  project: Project,
  file: string,
  { expression, arguments: args }: TS.CallExpression | TS.NewExpression,
): boolean {
  if (!args?.some((argument) => !ts.isStringLiteralLike(argument) && !ts.isTemplateExpression(argument))) return false;
  const callee = unwrap(expression);
  const root = ts.isPropertyAccessExpression(callee) ? callee.expression : callee;
  const declaration = ts.isIdentifier(root) ? declarationOf(root) : undefined;
  const specifier = literalName(ts.findAncestor(declaration, ts.isImportDeclaration)?.moduleSpecifier);
  if (specifier === undefined) return root !== callee || !declaration || !ts.isFunctionDeclaration(declaration);
  const names = project.libraryNamesOf(specifier, file);
  if (names.some((name) => name === 'globalThis' || FRAMEWORK_PACKAGES.includes(packageNameOf(name)))) return true;
  // A server may be imported from a file of the project, or from a package of the same repository.
  if (root !== callee) return !/^[\w-]+$/.test(specifier) || ts.isImportSpecifier(declaration!);
  // A framework's function may be exported again.
  const source = project.resolve(specifier, file);
  return source !== undefined && !project.text(source)?.includes(`function ${callee.getText()}`);
}

function registrationSites(
  { catalog, project }: Machine,
  { file, outline }: Source,
  { inServer }: { inServer: boolean },
): TS.Node[] {
  return distinctNamesOf(catalog)
    .filter((name) => inServer || catalog.globalPath(name) !== undefined)
    .flatMap((name) => outline.calls.get(name)?.filter((call) => mayRegister(project, file, call)) ?? []);
}

const frameworkSpecifiersOf = ({ project }: Machine, { file, outline }: Source): string[] =>
  outline.specifiers.filter((specifier) =>
    project.libraryNamesOf(specifier, file).some((name) => FRAMEWORK_PACKAGES.includes(packageNameOf(name))),
  );

/** Whether it imports a part of a framework that may lead to handlers, and not only its client or its browser side. */
function importsServer(machine: Machine, source: Source): boolean {
  const { tree } = source;
  return frameworkSpecifiersOf(machine, source).some((specifier) => {
    const statement = tree.statements.find(
      (one) => ts.isImportDeclaration(one) && literalName(one.moduleSpecifier) === specifier,
    );
    return !statement || SERVER.imports.test(statement.getText());
  });
}

export function startOf(machine: Machine): Start {
  const { project } = machine;
  const suspects = suspectsOf(machine);
  const isFramework = (name: string): boolean => FRAMEWORK_PACKAGES.includes(name);
  const packages = [
    ...[...new Set(project.files.map((file) => project.packageOf(file)))].filter(({ dependencies }) =>
      [...dependencies.keys()].some(isFramework),
    ),
    ...suspects
      .filter((source) => frameworkSpecifiersOf(machine, source).length > 0)
      .map(({ file }) => project.packageOf(file)),
  ];
  const serverPackages = new Set(packages.map(({ folder }) => folder));
  const dispatches = suspects.map(findDispatches).filter((inFile) => inFile.length > 0);
  const wanted = [
    ...dispatches.flat().map(({ node }) => node),
    ...project.settings.handlers.flatMap((name) => functionsNamed(suspects, name)),
    ...project.settings.registrars.flatMap((name) => functionsNamed(suspects, name).map((fn) => fn.body ?? fn)),
  ];
  const sitesIn = (source: Source): TS.Node[] => [
    ...registrationSites(machine, source, { inServer: serverPackages.has(project.packageOf(source.file).folder) }),
    // A route that only a host calls may serve with a server that is made elsewhere.
    ...(frameworkSpecifiersOf(machine, source).length > 0 ? (source.outline.calls.get('handleRequest') ?? []) : []),
    ...wanted.filter((node) => node.getSourceFile() === source.tree),
  ];
  const sites = new Map(suspects.map((source) => [source.file, sitesIn(source)]));
  const seeds = suspects.filter((source) => sites.get(source.file)!.length > 0 || importsServer(machine, source));
  const entries = withImporters(machine, seeds);
  return { suspects, serverPackages, dispatches, wanted, sites, entries, sources: withImports(machine, entries) };
}

/** Whether anything but dead code could call a function that no call in the project names. */
export function mayBeCalled(machine: Machine, fn: Fn): boolean {
  const name = functionName(fn);
  if (name === undefined || !(ts.isFunctionDeclaration(fn) || ts.isVariableDeclaration(fn.parent))) return true;
  const { fileName } = fn.getSourceFile();
  if (hasModifier(fn, ts.SyntaxKind.DefaultKeyword) || SERVER.hostEntry.test(name)) return true;
  if (
    machine.project.packageOf(fileName).entries.includes(fileName) &&
    !machine.project.packageOf(fileName).commands.includes(fileName)
  )
    return true;
  return isMentioned(machine.project, name, fileName);
}

/**
 * Runs the project's start-up code: each module that leads to an MCP framework, and then the functions that lead to a
 * registration and that only a host, a framework or a call that was not followed would run.
 */
export function startUp(machine: Machine, { serverPackages, wanted, sites, entries, sources }: Start): EntryPoints {
  const { memory, project } = machine;
  for (const folder of serverPackages) memory.serverPackages.add(folder);
  for (const { tree } of sources) memory.learn(tree);
  const leads = perObject(() =>
    leadingTo(
      [...sites.values()].flat(),
      entries.map(({ tree }) => tree),
    ),
  );
  memory.mayRegister = (fn) => leads(machine).has(fn as Fn);
  const folderOf = (node: TS.Node): string => project.packageOf(node.getSourceFile().fileName).folder;
  const servingPackages = (): Set<string> =>
    new Set(
      memory.events.flatMap((event) =>
        event.kind === 'library' && event.api.registers ? folderOf(nodeOf(event)) : [],
      ),
    );
  const isAside = ({ file }: Source): boolean => {
    const own = project.packageOf(file);
    const isTrial = SERVER.trial.test(file.slice(own.folder.length)) && !own.entries.includes(file);
    return (isTrial || SERVER.aside.test(file.slice(project.root.length))) && !own.commands.includes(file);
  };
  for (const source of entries) if (!isAside(source)) machine.load(source.file);
  // A script that only uses the server's code adds nothing to it.
  const hasServer = servingPackages().size > 0;
  for (const source of entries) if (!hasServer || sites.get(source.file)?.length) machine.load(source.file);

  // A call of the same name in a file that imports no server is a call of something else.
  const loaded = entries.flatMap(({ file, tree }) => (memory.modules.has(file) ? tree : []));
  // In a large program, a function that has run and takes nothing is not worth running for each of its other callers.
  const { isLarge } = machine;
  const isDone = (fn: Fn): boolean => isLarge && fn.parameters.length === 0 && memory.entered.has(fn);
  const named = leadingTo(wanted, loaded);
  const entryPoints = new EntryPoints(machine, leadingTo([...sites.values()].flat(), loaded, isDone), named);
  const isRun = (call: TS.Node): boolean => {
    const fn = enclosingFunction(call);
    return !fn || memory.entered.has(fn);
  };
  const isDead = deadCodeIn(machine, servingPackages());
  const isCalled = (fn: Fn, calls: TS.Node[]): boolean =>
    calls.some(isRun) || (calls.length > 0 && ts.isMethodDeclaration(fn));
  // What the settings name is wanted. A dispatcher written by hand makes no registration to show that it is started.
  const isLive = (fn: Fn): boolean => named.has(fn) || !isDead(fn);
  entryPoints.discover((fn, calls) => calls.length === 0 && mayBeCalled(machine, fn) && isLive(fn));
  entryPoints.discover((fn, calls) => isCalled(fn, calls) && isLive(fn));
  // A package that only offers its tools to others has nothing but such functions.
  const serving = servingPackages();
  entryPoints.discover((fn) => !serving.has(folderOf(fn)));
  return entryPoints;
}
