// Every way in which a path or a command may read. The model shares analyses between callers, and may list too few.
import { HOLE } from '../../analysis/domain/text.js';
import type { JsModel } from '../../handlers/model.js';
import { ts, type TS } from '../../project/typescript.js';
import { isHeldTo } from '../../queries/schemas.js';
import { isOperation, literalName, unwrap } from '../../syntax/nodes.js';
import { referencesTo } from '../kit/names.js';
import { declarationBehind, isNeverAssigned, pathOf, valueOf } from '../references/definitions.js';
import { callersOf } from './callers.js';

/** Stands for a number that is not known, which can spell no option and no operator of a shell. */
export const DIGITS = '\uE000';

const MAX_ALTERNATIVES = 32;
const MAX_DEPTH = 8;

export const isSpelled = (text: string): boolean => !text.includes(HOLE);

/** Each way to take one of every list in turn; undefined where they are too many. */
function combinations<Item>(lists: readonly (readonly Item[][])[]): Item[][] | undefined {
  if (lists.reduce((count, list) => count * list.length, 1) > MAX_ALTERNATIVES) return undefined;
  return lists.reduce<Item[][]>((all, list) => all.flatMap((start) => list.map((it) => [...start, ...it])), [[]]);
}

/** The expressions that a variable, or a parameter of a function with closed callers, gets its value from. */
export function sourcesOf(model: JsModel, declaration: TS.Declaration): TS.Expression[] | undefined {
  const value = valueOf(model.project, declaration);
  if (value) return [value];
  if (!ts.isParameter(declaration) || declaration.dotDotDotToken || declaration.initializer) return undefined;
  const callers = callersOf(model, declaration.parent as TS.FunctionLikeDeclaration);
  if ('reason' in callers || callers.isHandler || !isNeverAssigned(model.project, declaration)) return undefined;
  const index = declaration.parent.parameters.indexOf(declaration);
  const given = callers.calls.map((it) => (it.arguments.some(ts.isSpreadElement) ? undefined : it.arguments[index]));
  return given.every((it) => it !== undefined) ? given : undefined;
}

/** Whether it is a handler's argument that the schema holds to a number. */
function isNumericArgument(model: JsModel, declaration: TS.Declaration): boolean {
  if (!ts.isBindingElement(declaration) || declaration.initializer) return false;
  const [parameter, name] = [declaration.parent.parent, literalName(declaration.propertyName ?? declaration.name)];
  if (!ts.isParameter(parameter) || parameter.parent.parameters[0] !== parameter || name === undefined) return false;
  const callers = callersOf(model, parameter.parent as TS.FunctionLikeDeclaration);
  if ('reason' in callers || callers.calls.length > 0 || !isNeverAssigned(model.project, declaration)) return false;
  const handlers = model.handlers.filter(({ roots }) => roots.some(({ node }) => node === parameter.parent));
  return handlers.length > 0 && handlers.every((handler) => isHeldTo(handler, [name], 'number'));
}

/** The ways in which a string may read, with `HOLE` for any text. */
export function spellingsOf(model: JsModel, expression: TS.Expression, depth = 0): string[] {
  const node = unwrap(expression);
  const of = (it: TS.Expression): string[] => (depth < MAX_DEPTH ? spellingsOf(model, it, depth + 1) : [HOLE]);
  const joined = (parts: readonly string[][], gap = ''): string[] =>
    combinations(parts.map((part) => part.map((it) => [it])))?.map((it) => it.join(gap)) ?? [HOLE];
  if (ts.isStringLiteralLike(node) || ts.isNumericLiteral(node)) return [node.text];
  if (ts.isTemplateExpression(node))
    return joined([[node.head.text], ...node.templateSpans.flatMap((it) => [of(it.expression), [it.literal.text]])]);
  if (isOperation(node, ts.SyntaxKind.PlusToken)) {
    // A sum of numbers is no text joined to another.
    return joined([of(node.left), of(node.right)]).map((it) => (/^[\d.]+$/.test(it) ? DIGITS : it));
  }
  if (ts.isBinaryExpression(node)) return /^[-*/%]$/.test(node.operatorToken.getText()) ? [DIGITS] : [HOLE];
  if (ts.isConditionalExpression(node)) return [...of(node.whenTrue), ...of(node.whenFalse)];
  if (ts.isCallExpression(node) && !node.arguments.some(ts.isSpreadElement)) {
    const path = pathOf(model, node.expression) ?? '';
    if (path === 'path.join' || path === 'path.resolve') return joined(node.arguments.map(of), '/');
    if (path === 'String' && node.arguments[0]) return of(node.arguments[0]);
    return /^(?:Number|parseInt|parseFloat|Math\.\w+)$/.test(path) ? [DIGITS] : [HOLE];
  }
  const declaration = declarationBehind(model, node);
  if (!declaration) return [HOLE];
  return sourcesOf(model, declaration)?.flatMap(of) ?? [isNumericArgument(model, declaration) ? DIGITS : HOLE];
}

/** The ways in which a list of strings may read; undefined where even its length is not known. */
export function listsOf(model: JsModel, expression: TS.Expression, depth = 0): string[][] | undefined {
  const node = unwrap(expression);
  if (depth > MAX_DEPTH) return undefined;
  const all = (lists: (string[][] | undefined)[] | undefined): string[][][] | undefined =>
    lists?.every((it) => it !== undefined) ? lists : undefined;
  if (ts.isArrayLiteralExpression(node)) {
    const parts = all(
      node.elements.map((it) =>
        ts.isSpreadElement(it)
          ? listsOf(model, it.expression, depth + 1)
          : spellingsOf(model, it).map((word) => [word]),
      ),
    );
    return parts && combinations(parts);
  }
  // A list with a second use may be changed there.
  const declaration =
    ts.isIdentifier(node) && referencesTo(node).length <= 1 ? declarationBehind(model, node) : undefined;
  const isLocal = declaration && ts.findAncestor(declaration, ts.isFunctionLike) !== undefined;
  return isLocal ? all(sourcesOf(model, declaration)?.map((it) => listsOf(model, it, depth + 1)))?.flat() : undefined;
}
