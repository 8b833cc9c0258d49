import { isTestFile } from '../references/modules.js';
import type { LibraryCall } from '../../flow/types.js';
import { atomsOf, NOTHING } from '../../flow/values.js';
import { describePlace } from '../../handlers/describe.js';
import type { Model } from '../../handlers/types.js';
import { nameOf } from '../../project/paths.js';
import { ts, type TS } from '../../project/typescript.js';
import { consumerOf, isOperation, literalName } from '../../syntax/nodes.js';
import { hasRun } from '../async/chain/callbacks.js';
import { exportAt, isAccess, memberName, membersNamed, Mentions } from '../references/mentions.js';
import { literalIn, propertyIn } from '../kit/options.js';
import { attempt, Blocked } from '../kit/plan.js';
import { unseenProgramOf } from '../programs.js';

function programAround(model: Model, node: TS.Node): string | undefined {
  const program = unseenProgramOf(model, node.getSourceFile().fileName);
  return program && nameOf(program);
}

/** Whether no caller of the function around a request could choose its method. */
function hasFixedMethod({ api: { request }, node, args }: LibraryCall): boolean {
  if (!request || request.method !== undefined || !ts.isCallOrNewExpression(node)) return true;
  return request.options.every((place) => {
    const written = node.arguments?.[place];
    if (!written || (place === 0 && atomsOf(args[0] ?? NOTHING, 'object').length === 0)) return true;
    const literal = literalIn(written);
    if (!literal || literal.properties.some(ts.isSpreadAssignment)) return false;
    const method = propertyIn(literal, 'method');
    return !method || (ts.isPropertyAssignment(method) && ts.isStringLiteralLike(method.initializer));
  });
}

/** A program that was not analysed, and that may pass another method to the wrapper around a request. */
export const unseenCallerOf = (model: Model, call: LibraryCall): string | undefined =>
  hasFixedMethod(call) ? undefined : programAround(model, call.node);

/** Whether a mention is an argument, or a property of one, of code that is not the project's. */
function isHandedOut(model: Model, mention: TS.Node, plugin: string | undefined): boolean {
  const user = consumerOf(mention);
  if (ts.isObjectLiteralElement(user)) return isHandedOut(model, user.parent, plugin);
  if (!ts.isCallOrNewExpression(user) || mention.pos < user.expression.end) return false;
  return model
    .eventsAt(user)
    .some((it) => it.kind === 'unfollowed' || (it.kind === 'library' && it.callee.path !== plugin));
}

/** Every mention of the variable or export that a client goes into. Undefined where it goes elsewhere. */
function mentionsOf({ project }: Model, maker: TS.Node): Mentions | undefined {
  const [user, exported] = [consumerOf(maker), exportAt(maker)];
  if (exported !== undefined) return new Mentions(project).addExport(maker.getSourceFile(), exported);
  const isVariable = ts.isVariableDeclaration(user) && ts.isIdentifier(user.name);
  return isVariable ? new Mentions(project).addVariable(user.name) : undefined;
}

/** The mentions, in its own file, of the field that a client goes into. */
function fieldMentionsOf(maker: TS.Node): TS.Node[] {
  const user = consumerOf(maker);
  const target = isOperation(user, ts.SyntaxKind.EqualsToken) ? user.left : undefined;
  const declared = ts.isPropertyDeclaration(user) ? literalName(user.name) : undefined;
  const name = target && isAccess(target) ? memberName(target) : declared;
  return name === undefined ? [] : membersNamed(maker.getSourceFile(), name).reads;
}

/** Who else may send requests through a client, of which the model saw none. `request` is one that it saw. */
export function unseenUseOf(model: Model, { node }: LibraryCall, request: LibraryCall): string | undefined {
  const mentions = attempt(() => mentionsOf(model, node));
  if (mentions instanceof Blocked) return 'a file that cannot be analysed';
  if (mentions?.isPublic) return 'code that imports the package';
  const plugin = request.api.request?.client.retry?.plugin?.path;
  const nodes = [node, ...(mentions?.nodes ?? fieldMentionsOf(node))];
  const unseen = nodes.find(
    (it) =>
      !isTestFile(model.project, it.getSourceFile().fileName) &&
      ((it !== node && !hasRun(model, it)) || isHandedOut(model, it, plugin)),
  );
  if (unseen) return `the code at ${describePlace(unseen)}`;
  const isOnlyCalled = mentions?.looseNames.size === 0 && [...mentions.nodes].every((it) => isAccess(consumerOf(it)));
  return isOnlyCalled ? undefined : programAround(model, node);
}
