// The second condition of a safe fix: the operation commutes, since nothing in the server can write what it reads.
import { leavesFilesAlone, loadsEnvironment } from '../../catalog/purity.js';
import type { JsModel } from '../../handlers/model.js';
import { calleeText } from '../../javascript/language/names.js';
import { ts, type TS } from '../../project/typescript.js';
import { mentionsIn } from '../../syntax/mentions.js';
import { consumerOf, enclosingFunction, isWritten, literalName } from '../../syntax/nodes.js';
import { outlineOf } from '../../syntax/outline.js';
import { perPair } from '../kit/per-pair.js';
import { fileIn, placeIn } from '../kit/place.js';
import { definitionOf, helperPathOf, pathOf, promisifiedBy } from '../references/definitions.js';
import { importedAs, importOf, isAccess, loadedBy, outermost } from '../references/mentions.js';
import { processFilesOf } from '../references/processes.js';
import { SAFE, unproven, type Verdict } from '../verdict.js';
import { effectOf, type Effect, type Target } from './effects.js';
import { DIGITS, isSpelled } from './spellings.js';

interface Writers {
  files: { target: Target; node: TS.Node }[];
  /** The first code that may write any file, such as an unknown command. */
  anything?: TS.Node;
  /** The first code that may change the environment or the working directory after start-up. */
  process?: TS.Node;
}

/** Whether a name is imported from data, or from a module of the project, whose own text is searched. */
function isOfProject({ project }: JsModel, name: TS.Expression): boolean {
  const specifier = ts.isIdentifier(name) ? importOf(name)?.specifier : loadedBy(name);
  return (
    specifier !== undefined &&
    (specifier.endsWith('.json') || project.resolve(specifier, name.getSourceFile().fileName) !== undefined)
  );
}

/** Whether a variable takes a library's value under names that are each judged where they are used. */
function isRenaming(model: JsModel, use: TS.Node): boolean {
  const value = ts.isCallExpression(use.parent) && promisifiedBy(model, use.parent) === use ? use.parent : use;
  const variable = ts.isAwaitExpression(value.parent) ? consumerOf(value.parent) : consumerOf(value);
  if (!ts.isVariableDeclaration(variable)) return false;
  const names = ts.isIdentifier(variable.name)
    ? [variable]
    : (variable.name.elements as readonly TS.NamedDeclaration[]);
  return (
    importedAs(variable) !== undefined ||
    names.every(({ name }) => name && ts.isIdentifier(name) && pathOf(model, name) !== undefined)
  );
}

/** The longest chain of members that starts at a node and still names a library's value. */
function libraryUseAt(model: JsModel, start: TS.Expression): { use: TS.Node; path: string | undefined } | undefined {
  let [use, definition] = [outermost(start), definitionOf(model, start)];
  if (!definition) return isOfProject(model, start) ? undefined : { use, path: undefined };
  for (let next; isAccess(use.parent) && use.parent.expression === use; use = outermost(use.parent)) {
    if (!(next = definitionOf(model, use.parent))) break;
    definition = next;
  }
  return 'path' in definition ? { use, path: definition.path } : undefined;
}

function noteUse(model: JsModel, writers: Writers, start: TS.Expression): void {
  const found = libraryUseAt(model, start);
  if (!found) return;
  const { use, path = '' } = found;
  const user = use.parent;
  const call = ts.isCallExpression(user) && user.expression === use ? user : undefined;
  const isLate = enclosingFunction(use) !== undefined;
  if (isRenaming(model, use)) return;
  if (/^process\.env\b/.test(path)) {
    const isUnpacked = ts.isVariableDeclaration(user) && ts.isObjectBindingPattern(user.name);
    const isHandedOn = path === 'process.env' && !isUnpacked && !ts.isSpreadAssignment(user);
    if (isHandedOn ? !isAccess(user) || (isLate && isWritten(user)) : isLate && isWritten(use)) writers.process ??= use;
    return;
  }
  if (loadsEnvironment(path)) {
    const events = call ? model.eventsAt(call) : [];
    if (isLate && (events.length === 0 || events.some(({ task }) => task === undefined))) writers.process ??= use;
    return;
  }
  const api = model.catalog.api(path);
  // A folder that a module makes as it loads is there before any request.
  if (leavesFilesAlone(path) || api.schema || (api.makesFolder && api.blocks && !isLate)) return;
  if (ts.isExpressionStatement(ts.isAwaitExpression(user) ? user.parent : user)) return;
  const effect = call && effectOf(model, call, path);
  if (effect) return void writers.files.push(...effect.writes.map((target) => ({ target, node: call })));
  writers.anything ??= call ?? use;
  // A child has a directory and an environment of its own.
  if (isLate && !api.process) writers.process ??= call ?? use;
}

function isUse(model: JsModel, mention: TS.Identifier): boolean {
  const { parent } = mention;
  const isDeclared = (parent as TS.NamedDeclaration).name === mention;
  if (isDeclared && !ts.isShorthandPropertyAssignment(parent) && !ts.isExportSpecifier(parent)) return false;
  const isSkipped = (it: TS.Node): boolean =>
    (ts.isTypeNode(it) && !ts.isExpressionWithTypeArguments(it)) ||
    ts.isInterfaceDeclaration(it) ||
    (ts.isHeritageClause(it) && it.token === ts.SyntaxKind.ImplementsKeyword) ||
    helperPathOf(model, it) !== undefined;
  return ts.findAncestor(mention, isSkipped) === undefined;
}

/** Found in a file's text, so that code which the model does not reach counts too. */
const writersOf = perPair((model: JsModel, source: TS.SourceFile): Writers => {
  const writers: Writers = { files: [] };
  const loads = [...outlineOf(source).actions.values()]
    .flatMap(({ calls }) => calls)
    .filter(
      ({ expression }) => expression.kind === ts.SyntaxKind.ImportKeyword || literalName(expression) === 'require',
    );
  const isLoader = (it: TS.Identifier): boolean =>
    it.text === 'require' && (isAccess(it.parent) || loads.includes(it.parent as TS.CallExpression));
  const uses = [...mentionsIn(source).values()].flat().filter((it) => !isLoader(it) && isUse(model, it));
  for (const start of [...uses, ...loads]) noteUse(model, writers, start);
  return writers;
});

/** The first answer for a file of the process that runs a node. A file that does not parse may do anything. */
function findWriter(
  model: JsModel,
  node: TS.Node,
  pick: (writers: Writers) => TS.Node | undefined,
): string | undefined {
  for (const file of processFilesOf(model, node.getSourceFile())) {
    const source = model.project.source(file);
    if (!source) return fileIn(model.project, file);
    const writer = pick(writersOf(model, source));
    if (writer) return describe(model, writer);
  }
  return undefined;
}

const isKnown = (text: string): boolean => isSpelled(text) && !text.includes(DIGITS);

const stepsOf = ({ path }: Target): string[] =>
  path
    .toLowerCase()
    .split(/[\\/]/)
    .filter((step) => step !== '' && step !== '.');

const isAbsolute = ({ path }: Target): boolean => /^(?:[\\/]|\w:)/.test(path);

function mayContain(outer: Target, inner: Target): boolean {
  const [name, steps] = [stepsOf(outer).at(-1), stepsOf(inner)];
  if (!outer.isTree) return name === undefined || !isKnown(name + steps.at(-1)) || steps.includes(name);
  const isComparable = isKnown(outer.path + inner.path) && isAbsolute(outer) === isAbsolute(inner);
  return !isComparable || name === undefined || steps.includes(name) || [...stepsOf(outer), ...steps].includes('..');
}

/** Paths differ only where both are known and differ. */
const mayOverlap = (a: Target, b: Target): boolean => mayContain(a, b) || mayContain(b, a);

const describe = ({ project }: JsModel, node: TS.Node): string =>
  `\`${calleeText(node)}\` at ${placeIn(project, node)}`;

/** Whether no request can change the environment or the working directory under the code at a node. */
export function hasConstantEnvironment(model: JsModel, node: TS.Node): Verdict {
  const writer = findWriter(model, node, ({ process }) => process);
  if (writer === undefined) return SAFE;
  return unproven(
    `${describe(model, node)} depends on the environment or the working directory, which ${writer} may change`,
  );
}

/** Whether a call with this effect gives the same whenever it runs, and leaves the same for others. */
export function commutes(model: JsModel, call: TS.Node, effect: Effect | undefined): Verdict {
  if (!effect) return unproven(`${describe(model, call)} is not known to change nothing`);
  if (effect.writes.length > 0) return unproven(`${describe(model, call)} may write a file`);
  const writer = findWriter(
    model,
    call,
    ({ files, anything }) =>
      files.find(({ target }) => effect.reads.some((it) => mayOverlap(it, target)))?.node ??
      (effect.reads.length > 0 || effect.observes ? anything : undefined),
  );
  if (writer !== undefined)
    return unproven(`${writer} is not known to leave alone what ${describe(model, call)} reads`);
  return hasConstantEnvironment(model, call);
}
