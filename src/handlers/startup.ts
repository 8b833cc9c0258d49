import { packageNameOf } from '../catalog/paths.js';
import { outerFrame } from '../flow/frame.js';
import { instancesOfType } from '../flow/interpret/annotations.js';
import type { Machine } from '../flow/machine.js';
import { enclosingFunction, functionName, hasModifier, literalName } from '../flow/syntax.js';
import type { Activation } from '../flow/trace.js';
import { UNKNOWN, type Value } from '../flow/values.js';
import { ts, type TS } from '../project/typescript.js';
import { withImporters, type Source } from './sources.js';

const ASIDE = /\/(?:scripts|bench(?:marks?)?|examples?)\//;

/** Servers that one shared function may make. */
const MAX_CLOSURES = 64;

type Fn = TS.FunctionLikeDeclaration;

/** Names such as `use` and `update` are everywhere, and are found by following values alone. */
const isDistinct = (name: string): boolean => /tool|prompt|resource|handler|server/i.test(name);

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

/** The name by which other code would call it. */
function callName(fn: Fn): string | undefined {
  return functionName(fn)?.split('.').at(-1);
}

/** The functions from which a chain of calls, judged by names alone, leads to one of the sites. */
function leadingTo(sites: readonly TS.Node[], sources: readonly Source[]): Map<Fn, TS.Node[]> {
  const found = new Map<Fn, TS.Node[]>();
  const callsByName = new Map<string, TS.Node[]>();
  const add = (node: TS.Node): void => {
    for (let fn = enclosingFunction(node); fn && !found.has(fn); fn = enclosingFunction(fn)) found.set(fn, []);
  };
  sites.forEach(add);
  for (const fn of found.keys()) {
    const name = callName(fn);
    if (name === undefined) continue;
    if (!callsByName.has(name)) {
      callsByName.set(
        name,
        sources.flatMap(({ outline }) => outline.calls.get(name) ?? []),
      );
      callsByName.get(name)!.forEach(add);
    }
    found.set(fn, callsByName.get(name)!);
  }
  return found;
}

/** What `this` is when outside code calls the function. */
export function selfOf(machine: Machine, fn: Fn): Value {
  const member = ts.isPropertyDeclaration(fn.parent) ? fn.parent : fn;
  const cls = ts.isClassLike(member.parent) ? machine.memory.classes.get(member.parent) : undefined;
  if (!cls) return UNKNOWN;
  return hasModifier(member, ts.SyntaxKind.StaticKeyword) ? [cls] : instancesOfType(machine, cls.node);
}

const idleClosures = ({ memory }: Machine, fn: Fn): Value =>
  memory.closures.get(fn)?.filter((closure) => !memory.entered.has(closure)) ?? [];

/** Calls a function as code outside the project would, with arguments that only its annotations describe. */
function callFromOutside(machine: Machine, fn: Fn): Activation {
  const frame = outerFrame(fn.getSourceFile());
  machine.attempt(frame, 'This function', fn, () => {
    const selves = selfOf(machine, fn);
    const closures = idleClosures(machine, fn).slice(-MAX_CLOSURES);
    if (ts.isConstructorDeclaration(fn)) return;
    for (const self of selves)
      machine.call(
        closures,
        [self],
        fn.parameters.map(() => UNKNOWN),
        { node: fn, via: 'outside' },
      );
  });
  return frame.activation;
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
 * registration and that only a host, a framework or a call that was not followed would run. `wiring` has the names by
 * which those were chosen.
 */
export function startUp(machine: Machine, sources: readonly Source[], wanted: readonly TS.Node[]): { startup: Activation[]; wiring: string[] } {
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
  const candidates = leadingTo([...sitesByFile.values()].flat(), loaded);
  const swept: Activation[] = [];
  // Each server that a shared function makes has entry points of its own.
  const isIdle = (fn: Fn): boolean =>
    !memory.entered.has(fn) || (ts.isObjectLiteralExpression(fn.parent) && idleClosures(machine, fn).length > 0);
  const tried = new Set<Fn>();
  const sweep = (accepts: (fn: Fn, calls: TS.Node[]) => boolean): void => {
    const visit = (fn: Fn | undefined, seen: Set<Fn>): void => {
      const calls = fn && candidates.get(fn);
      if (!calls || seen.has(fn) || tried.has(fn)) return;
      seen.add(fn);
      // What runs it with real arguments goes first, and so does the function that makes its closure.
      for (const place of [fn, ...calls]) visit(enclosingFunction(place), seen);
      if (!isIdle(fn) || !accepts(fn, calls)) return;
      if (memory.closures.has(fn)) tried.add(fn);
      swept.push(callFromOutside(machine, fn));
    };
    const seen = new Set<Fn>();
    for (const fn of candidates.keys()) visit(fn, seen);
  };
  const isRun = (call: TS.Node): boolean => {
    const fn = enclosingFunction(call);
    return !fn || memory.entered.has(fn);
  };
  sweep((fn, calls) => calls.length === 0 && mayBeCalled(machine, fn, sources));
  sweep((fn, calls) => calls.some(isRun) || (calls.length > 0 && ts.isMethodDeclaration(fn)));
  // A package that only offers its tools to others has nothing but such functions.
  const serving = servingPackages();
  sweep((fn) => !serving.has(folderOf(fn)));
  return {
    startup: [...[...memory.modules.values()].map((module) => module.activation), ...swept],
    wiring: [...[...machine.catalog.registrationNames].filter(isDistinct), ...[...candidates.keys()].flatMap((fn) => callName(fn) ?? [])],
  };
}
