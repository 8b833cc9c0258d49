import { FRAMEWORK_PACKAGES } from '../catalog/catalog.js';
import { SERVER } from '../catalog/heuristics.js';
import { packageNameOf } from '../catalog/paths.js';
import type { Machine } from '../javascript/machine.js';
import { ts, type TS } from '../project/typescript.js';
import { enclosingFunction, functionName, hasModifier, literalName } from '../syntax/nodes.js';
import { nodeOf } from '../syntax/places.js';
import { spellingOf } from '../syntax/words.js';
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

function registrationSites({ catalog }: Machine, { outline }: Source, { inServer }: { inServer: boolean }): TS.Node[] {
  return distinctNamesOf(catalog)
    .filter((name) => inServer || catalog.globalPath(name) !== undefined)
    .flatMap((name) => outline.calls.get(name)?.filter((call) => call.arguments?.length) ?? []);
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
  const mention = spellingOf(name);
  return machine.project.files.some((file) => {
    const text = machine.project.text(file) ?? '';
    return text.includes(name) && (text.match(mention)?.length ?? 0) > (file === fileName ? 1 : 0);
  });
}

/**
 * Runs the project's start-up code: each module that leads to an MCP framework, and then the functions that lead to a
 * registration and that only a host, a framework or a call that was not followed would run.
 */
export function startUp(machine: Machine, { serverPackages, wanted, sites, entries, sources }: Start): EntryPoints {
  const { memory, project } = machine;
  for (const folder of serverPackages) memory.serverPackages.add(folder);
  for (const { tree } of sources) memory.learn(tree);
  const folderOf = (node: TS.Node): string => project.packageOf(node.getSourceFile().fileName).folder;
  const servingPackages = (): Set<string> =>
    new Set(
      memory.events.flatMap((event) =>
        event.kind === 'library' && event.api.registers ? folderOf(nodeOf(event)) : [],
      ),
    );
  const isAside = ({ file }: Source): boolean =>
    SERVER.aside.test(file.slice(project.root.length)) && !project.packageOf(file).commands.includes(file);
  for (const source of entries) if (!isAside(source)) machine.load(source.file);
  // A script that only uses the server's code adds nothing to it.
  const hasServer = servingPackages().size > 0;
  for (const source of entries) if (!hasServer || sites.get(source.file)?.length) machine.load(source.file);

  const loaded = project.files.flatMap((file) => (memory.modules.has(file) && project.source(file)) || []);
  const entryPoints = new EntryPoints(
    machine,
    leadingTo([...sites.values()].flat(), loaded),
    leadingTo(wanted, loaded),
  );
  const isRun = (call: TS.Node): boolean => {
    const fn = enclosingFunction(call);
    return !fn || memory.entered.has(fn);
  };
  entryPoints.discover((fn, calls) => calls.length === 0 && mayBeCalled(machine, fn));
  entryPoints.discover((fn, calls) => calls.some(isRun) || (calls.length > 0 && ts.isMethodDeclaration(fn)));
  // A package that only offers its tools to others has nothing but such functions.
  const serving = servingPackages();
  entryPoints.discover((fn) => !serving.has(folderOf(fn)));
  return entryPoints;
}
