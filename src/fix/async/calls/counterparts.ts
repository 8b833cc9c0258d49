// The asynchronous forms that the project has written for itself.
import { counterpartNamesOf } from '../../../catalog/names.js';
import { lastMemberOf } from '../../../catalog/paths.js';
import { causedBy } from '../../../flow/trace.js';
import type { Model } from '../../../handlers/types.js';
import { perObject } from '../../../project/memo.js';
import type { Project } from '../../../project/types.js';
import { ts, type TS } from '../../../project/typescript.js';
import { declarationAt } from '../../../syntax/declarations.js';
import { enclosingFunction, functionName, isAsync, literalName, unwrap } from '../../../syntax/nodes.js';
import { bindingsOf } from '../../kit/bindings.js';
import type { Draft } from '../../kit/draft.js';
import { referencesTo } from '../../kit/names.js';
import { specifierFor } from '../../kit/shared-module.js';
import { actionsIn } from '../../references/body.js';
import { importOf } from '../../references/mentions.js';
import { dependentsOf, exportedName } from '../../references/modules.js';
import type { Fn } from '../chain/callbacks.js';
import { functionIn } from '../chain/members.js';
import { PATH_EXISTS } from './helpers.js';

/** `try { await access(path); return true; } catch { return false; }`, in any layout. */
const TESTS_ACCESS =
  /^\{try\{await(?:\w+\.)*access\((\w+)(?:,[\w.]*F_OK)?\);?returntrue;?\}catch(?:\(\w+\))?\{returnfalse;?\}\}$/;

const existenceTestsIn = perObject((project: Project): TS.FunctionDeclaration[] =>
  project
    .filesMatching(/await (?:\w+\.)*access\(/)
    .flatMap((file) => project.source(file)?.statements.filter(ts.isFunctionDeclaration) ?? [])
    .filter(({ name, body, parameters }) => {
      const [, argument] = TESTS_ACCESS.exec(body?.getText().replace(/\s/g, '') ?? '') ?? [];
      return (
        name !== undefined &&
        parameters.length === 1 &&
        argument !== undefined &&
        argument === literalName(parameters[0]!.name)
      );
    }),
);

/** What tests for a file at a node: the project's own function where that is at hand, or else our helper. */
export function existenceTestAt(draft: Draft, at: TS.Node): string {
  const { project } = draft;
  const source = at.getSourceFile();
  for (const fn of existenceTestsIn(project)) {
    const [name, home] = [fn.name!.text, fn.getSourceFile().fileName];
    if (declarationAt(at, name) === fn) return name;
    // A module that is loaded already brings no cycle and no start-up work.
    const isLoaded = dependentsOf(project, home).has(source.fileName) || project.importsOf(home).length === 0;
    const written = bindingsOf(source).find(({ specifier }) => project.resolve(specifier, source.fileName) === home);
    const isPlain = fn.getSourceFile().statements.every((it) => !ts.isExpressionStatement(it));
    if (
      exportedName(fn) === name &&
      isLoaded &&
      isPlain &&
      project.packageOf(home) === project.packageOf(source.fileName)
    )
      return draft.import(at, written?.specifier ?? specifierFor(project, source, home), name);
  }
  return draft.helper(at, PATH_EXISTS);
}

const ownNameOf = (fn: Fn): string => lastMemberOf(functionName(fn) ?? '');

/** The async function beside `fn` whose name and parameters say that it does the same. */
function counterpartOf(fn: Fn): { name: string; twin: Fn } | undefined {
  const names = counterpartNamesOf(ownNameOf(fn));
  const siblings: readonly TS.Node[] = ts.isMethodDeclaration(fn)
    ? ts.isClassLike(fn.parent)
      ? fn.parent.members
      : []
    : names.flatMap((name) => declarationAt(fn.parent, name) ?? []);
  for (const sibling of siblings) {
    const [name = '', twin] = [literalName((sibling as TS.NamedDeclaration).name), functionIn(sibling)];
    if (names.includes(name) && twin && isAsync(twin) && twin.parameters.length === fn.parameters.length)
      return { name, twin };
  }
  return undefined;
}

export interface Substitution {
  fn: Fn;
  name: string;
  /** The calls by which requests reach `fn`. */
  calls: TS.CallExpression[];
}

/** The nearest function above a blocking call that every request passes, and that has a counterpart. */
export function substitutionFor(model: Model, node: TS.Node): Substitution | undefined {
  const seen = new Set<Fn>();
  for (let fn = enclosingFunction(node); fn && !isAsync(fn) && !seen.has(fn);) {
    seen.add(fn);
    const live = model.callsTo(fn).filter(({ activation }) => model.activations.includes(activation));
    const calls = [...new Set(live.map((it) => it.node))];
    if (live.length === 0 || live.some(({ via }) => via !== 'direct') || !calls.every(ts.isCallExpression))
      return undefined;
    const found = counterpartOf(fn);
    if (found) {
      const runs = causedBy(model.callsTo(found.twin).map(({ callee }) => callee));
      const own = ownNameOf(fn);
      const wraps = actionsIn(found.twin).calls.some((it) => lastMemberOf(it.expression.getText()) === own);
      const blocks = [...runs].some(({ events }) => events.some((it) => it.node === node));
      const isReachable = (call: TS.CallExpression): boolean => {
        const callee = unwrap(call.expression);
        const isNear = call.getSourceFile() === found.twin.getSourceFile();
        return (
          ts.isMethodDeclaration(found.twin) ||
          (isNear ? ts.isIdentifier(callee) : exportedName(declarationAt(found.twin, found.name)!) === found.name)
        );
      };
      return wraps || blocks || !calls.every(isReachable) ? undefined : { fn, name: found.name, calls };
    }
    const callers = new Set(calls.map(enclosingFunction));
    fn = callers.size === 1 ? [...callers][0] : undefined;
  }
  return undefined;
}

export function writeSubstitution(draft: Draft, { fn, name, calls }: Substitution): void {
  for (const call of calls) {
    const callee = unwrap(call.expression);
    const imported = ts.isIdentifier(callee) ? importOf(callee) : undefined;
    if (ts.isPropertyAccessExpression(callee)) draft.replace(callee.name, name);
    else draft.replace(callee, imported ? draft.import(call, imported.specifier, name) : name);
  }
  // A function of one file that has lost its last caller would be dead code.
  const isPrivate = ts.isFunctionDeclaration(fn) && fn.name !== undefined && exportedName(fn) === undefined;
  if (isPrivate && referencesTo(fn.name).every((it) => calls.includes(it.parent as TS.CallExpression)))
    draft.replaceRange(fn, { start: fn.pos, end: fn.end }, '');
}
