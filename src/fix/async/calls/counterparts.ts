// The asynchronous forms that the project has written for itself.
import { counterpartNamesOf } from '../../../catalog/heuristics.js';
import { lastMemberOf } from '../../../catalog/paths.js';
import type { JsModel } from '../../../handlers/model.js';
import type { Project } from '../../../project/types.js';
import { ts, type TS } from '../../../project/typescript.js';
import { declarationAt } from '../../../syntax/declarations.js';
import { enclosingFunction, functionName, isAsync, literalName, unwrap } from '../../../syntax/nodes.js';
import { nodeOf } from '../../../syntax/places.js';
import { perObject } from '../../../util/memo.js';
import { bindingsOf } from '../../kit/bindings.js';
import type { Draft } from '../../kit/draft.js';
import { referencesTo } from '../../kit/names.js';
import { specifierFor } from '../../kit/shared-module.js';
import { actionsIn } from '../../references/body.js';
import { importOf } from '../../references/mentions.js';
import { exportedName } from '../../references/modules.js';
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

/** Whether a new import of a module makes no cycle, and starts no work. */
function importsWithoutEffects(project: Project, module: string, importer: string): boolean {
  const files = new Set([module]);
  for (const file of files) project.importsOf(file).forEach((it) => files.add(it));
  const isQuiet = (source: TS.SourceFile | undefined): boolean =>
    source !== undefined && actionsIn(source).calls.length === 0;
  return !files.has(importer) && [...files].every((file) => isQuiet(project.source(file)));
}

/** What tests for a file at a node: the project's own function where that is at hand, or else our helper. */
export function existenceTestAt(draft: Draft, at: TS.Node): string {
  const { project } = draft;
  const source = at.getSourceFile();
  for (const fn of existenceTestsIn(project)) {
    const [name, home] = [fn.name!.text, fn.getSourceFile().fileName];
    if (declarationAt(at, name) === fn) return name;
    const written = bindingsOf(source).find(({ specifier }) => project.resolve(specifier, source.fileName) === home);
    const isNear = exportedName(fn) === name && project.packageOf(home) === project.packageOf(source.fileName);
    if (isNear && (written ?? importsWithoutEffects(project, home, source.fileName)))
      return draft.import(at, written?.specifier ?? specifierFor(project, source, home), name);
  }
  return draft.helper(at, PATH_EXISTS);
}

const ownNameOf = (fn: Fn): string => lastMemberOf(functionName(fn) ?? '');

/** An async function beside another, whose name and parameters say that it does the same. */
export interface Counterpart {
  name: string;
  target: Fn;
}

export function counterpartOf(fn: Fn): Counterpart | undefined {
  const names = counterpartNamesOf(ownNameOf(fn));
  const members = ts.isClassLike(fn.parent) ? fn.parent.members : [];
  const siblings: readonly TS.Node[] = ts.isMethodDeclaration(fn)
    ? members
    : names.flatMap((name) => declarationAt(fn.parent, name) ?? []);
  for (const sibling of siblings) {
    const [name = '', target] = [literalName((sibling as TS.NamedDeclaration).name), functionIn(sibling)];
    if (!names.includes(name) || !target || !isAsync(target) || target.parameters.length !== fn.parameters.length)
      continue;
    // One that only wraps the synchronous form blocks as it does.
    if (!actionsIn(target).calls.some((it) => lastMemberOf(it.expression.getText()) === ownNameOf(fn)))
      return { name, target };
  }
  return undefined;
}

/** Whether a call can name the counterpart where it stands. */
export function canRedirect(call: TS.CallExpression, { name, target }: Counterpart): boolean {
  const callee = unwrap(call.expression);
  if (ts.isMethodDeclaration(target))
    return ts.isPropertyAccessExpression(callee) && counterpartNamesOf(callee.name.text).includes(name);
  if (call.getSourceFile() === target.getSourceFile())
    return ts.isIdentifier(callee) && declarationAt(call, name) === declarationAt(target, name);
  const isImported =
    ts.isPropertyAccessExpression(callee) || (ts.isIdentifier(callee) && importOf(callee) !== undefined);
  return isImported && exportedName(declarationAt(target, name)!) === name;
}

/** The functions that are written in a call, and that the counterpart's types want to be async. */
export const callbacksAwaitedBy = ({ target }: Counterpart, call: TS.CallExpression): Fn[] =>
  call.arguments.filter(
    (it, index): it is TS.ArrowFunction =>
      ts.isArrowFunction(it) &&
      !isAsync(it) &&
      /=> Promise<[^|]*$/.test(target.parameters[index]?.type?.getText() ?? ''),
  );

export function redirect(draft: Draft, call: TS.CallExpression, { name }: Counterpart): void {
  const callee = unwrap(call.expression);
  const imported = ts.isIdentifier(callee) ? importOf(callee) : undefined;
  if (ts.isPropertyAccessExpression(callee)) draft.replace(callee.name, name);
  else draft.replace(callee, imported ? draft.import(call, imported.specifier, name) : name);
}

/** A function above a blocking call, with the calls by which requests reach it. */
export interface Substitution {
  fn: Fn;
  counterpart: Counterpart;
  calls: TS.CallExpression[];
}

/** The nearest function above a blocking call that every request passes, and whose counterpart does not block there. */
export function substitutionFor(model: JsModel, node: TS.Node): Substitution | undefined {
  const seen = new Set<Fn>();
  for (let fn = enclosingFunction(node); fn && !isAsync(fn) && !seen.has(fn);) {
    seen.add(fn);
    const live = model.callsTo(fn).filter(({ task }) => task === undefined);
    const calls = [...new Set(live.map((it) => nodeOf(it)))];
    if (live.length === 0 || live.some(({ via }) => via !== 'direct') || !calls.every(ts.isCallExpression))
      return undefined;
    const counterpart = counterpartOf(fn);
    if (counterpart) {
      const sharesCall = actionsIn(counterpart.target).calls.some(({ expression }) =>
        [...seen].some((it) => ownNameOf(it) === lastMemberOf(expression.getText())),
      );
      return !sharesCall && calls.every((it) => canRedirect(it, counterpart)) ? { fn, counterpart, calls } : undefined;
    }
    const callers = new Set(calls.map(enclosingFunction));
    fn = callers.size === 1 ? [...callers][0] : undefined;
  }
  return undefined;
}

export function writeSubstitution(draft: Draft, { fn, counterpart, calls }: Substitution): void {
  for (const call of calls) redirect(draft, call, counterpart);
  // A function of one file that has lost its last caller would be dead code.
  const isPrivate = ts.isFunctionDeclaration(fn) && fn.name !== undefined && exportedName(fn) === undefined;
  if (isPrivate && referencesTo(fn.name).every((it) => calls.includes(it.parent as TS.CallExpression)))
    draft.replaceRange(fn, { start: fn.pos, end: fn.end }, '');
}
