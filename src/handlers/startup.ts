import { packageNameOf } from '../catalog/paths.js';
import type { Machine } from '../flow/machine.js';
import { enclosingFunction, functionName, hasModifier, literalName } from '../flow/syntax.js';
import { ts, type TS } from '../project/typescript.js';
import { withImporters, type Source } from './sources.js';
import { Sweeper } from './sweep.js';

const ASIDE = /\/(?:scripts|bench(?:marks?)?|examples?)\//;

type Fn = TS.FunctionLikeDeclaration;

/** Names such as `use` and `update` are everywhere, and are found by following values alone. */
export const isDistinct = (name: string): boolean => /tool|prompt|resource|handler|server/i.test(name);

function registrationSites(machine: Machine, { outline, file }: Source): TS.Node[] {
  const { catalog, memory, project } = machine;
  const inServer = memory.serverPackages.has(project.packageOf(file).folder);
  const sites: TS.Node[] = [];
  for (const name of catalog.registrationNames) {
    if (!inServer && catalog.globalPath(name) === undefined) continue;
    if (isDistinct(name)) sites.push(...(outline.calls.get(name) ?? []).filter((call) => call.arguments?.length));
  }
  return sites;
}

/** Whether it imports a part of a framework that may lead to handlers, and not only its client or its browser side. */
function importsServer({ catalog }: Machine, { outline, tree }: Source): boolean {
  const specifiers = outline.specifiers.filter((name) => catalog.frameworkSpecifiers.includes(packageNameOf(name)));
  return specifiers.some((specifier) => {
    const statement = tree.statements.find(
      (one) => ts.isImportDeclaration(one) && literalName(one.moduleSpecifier) === specifier,
    );
    return !statement || /server|tool|resource|prompt|mcp(?:agent|app|module)|fastmcp|\*/i.test(statement.getText());
  });
}

/** Whether anything but dead code could call a function that no call in the project names. */
function mayBeCalled(machine: Machine, fn: Fn, sources: readonly Source[]): boolean {
  const name = functionName(fn);
  if (name === undefined || !(ts.isFunctionDeclaration(fn) || ts.isVariableDeclaration(fn.parent))) return true;
  const { fileName } = fn.getSourceFile();
  if (hasModifier(fn, ts.SyntaxKind.DefaultKeyword) || /^(?:GET|POST|handler)$/.test(name)) return true;
  if (
    machine.project.packageOf(fileName).entries.includes(fileName) &&
    !machine.project.packageOf(fileName).commands.includes(fileName)
  )
    return true;
  const mention = new RegExp(`(?<![\\w$])${name.replaceAll('$', '\\$&')}(?![\\w$])`, 'g');
  return sources.some(
    ({ tree, file }) =>
      tree.text.includes(name) && (tree.text.match(mention)?.length ?? 0) > (file === fileName ? 1 : 0),
  );
}

/**
 * Runs the project's start-up code: each module that leads to an MCP framework, and then the functions that lead to a
 * registration and that only a host, a framework or a call that was not followed would run.
 */
export function startUp(machine: Machine, sources: readonly Source[], wanted: readonly TS.Node[]): Sweeper {
  const { memory, project } = machine;
  const sitesByFile = new Map(
    sources.map((source) => [
      source,
      [...registrationSites(machine, source), ...wanted.filter((node) => node.getSourceFile() === source.tree)],
    ]),
  );
  const seeds = sources.filter((source) => sitesByFile.get(source)!.length > 0 || importsServer(machine, source));
  const folderOf = (node: TS.Node): string => project.packageOf(node.getSourceFile().fileName).folder;
  const servingPackages = (): Set<string> =>
    new Set(
      memory.events.flatMap((event) => (event.kind === 'library' && event.api.registers ? folderOf(event.node) : [])),
    );
  const entries = withImporters(machine, sources, seeds);
  const isAside = ({ file }: Source): boolean =>
    ASIDE.test(file.slice(project.root.length)) && !project.packageOf(file).commands.includes(file);
  for (const source of entries) if (!isAside(source)) machine.load(source.file);
  // A script that only uses the server's code adds nothing to it.
  const hasServer = servingPackages().size > 0;
  for (const source of entries) if (!hasServer || sitesByFile.get(source)!.length > 0) machine.load(source.file);

  const loaded = sources.filter(({ file }) => memory.modules.has(file));
  const sweeper = new Sweeper(machine, loaded, [...sitesByFile.values()].flat(), wanted);
  const isRun = (call: TS.Node): boolean => {
    const fn = enclosingFunction(call);
    return !fn || memory.entered.has(fn);
  };
  sweeper.sweep((fn, calls) => calls.length === 0 && mayBeCalled(machine, fn, sources));
  sweeper.sweep((fn, calls) => calls.some(isRun) || (calls.length > 0 && ts.isMethodDeclaration(fn)));
  // A package that only offers its tools to others has nothing but such functions.
  const serving = servingPackages();
  sweeper.sweep((fn) => !serving.has(folderOf(fn)));
  return sweeper;
}
