import { itemsOf } from '../../analysis/domain/objects.js';
import { isReference, merge, UNDEFINED } from '../../analysis/domain/values.js';
import { isNumeric } from '../../analysis/taint/taints.js';
import type { Summary, Value } from '../../analysis/types.js';
import { ts, type TS } from '../../project/typescript.js';
import { declarationOf, wholeOf } from '../../syntax/declarations.js';
import { consumerOf, isAssignmentOperator, isWritten, unwrap } from '../../syntax/nodes.js';
import { asType } from '../../syntax/places.js';
import { referencesTo } from '../kit/names.js';
import { isFresh, type OuterDependencies } from './closed.js';

/** `data` survives being copied to a worker; a `primitive` cannot even tell that it was. */
export type Plainness = 'primitive' | 'data' | undefined;

const least = (list: readonly Plainness[]): Plainness =>
  list.includes(undefined) ? undefined : list.includes('data') ? 'data' : 'primitive';

const asData = (inner: Plainness): Plainness => inner && 'data';

export function plainnessOfValue(value: Value, depth = 0): Plainness {
  return least(
    value.map((atom) => {
      switch (atom.kind) {
        case 'constant':
        case 'text':
        case 'guard':
          return 'primitive';
        case 'unknown':
          return atom.sort !== 'any' ? 'primitive' : undefined;
        case 'typed':
          return plainnessOfType(asType(atom.type));
        case 'input':
          // What has been converted may be a Buffer, which arrives as a bare Uint8Array.
          return isNumeric(atom) ? 'primitive' : atom.tags.includes('converted') ? undefined : 'data';
        case 'object': {
          if (depth > 4 || atom.inherits.length > 0 || atom.shape === 'class' || atom.shape === 'module')
            return undefined;
          const held = merge([
            itemsOf(atom),
            atom.fallback,
            ...[...atom.properties.values()].map((cell) => cell.value),
          ]);
          return asData(plainnessOfValue(held, depth + 1));
        }
        default:
          return undefined;
      }
    }),
  );
}

export function plainnessOfType(type: TS.TypeNode | undefined): Plainness {
  if (!type) return undefined;
  if (ts.isUnionTypeNode(type)) return least(type.types.map(plainnessOfType));
  if (ts.isArrayTypeNode(type)) return asData(plainnessOfType(type.elementType));
  if (ts.isTypeOperatorNode(type) || ts.isParenthesizedTypeNode(type)) return plainnessOfType(type.type);
  return ts.isLiteralTypeNode(type) || /^(?:number|string|boolean|bigint|undefined)$/.test(type.getText())
    ? 'primitive'
    : undefined;
}

const isChoice = (node: TS.BinaryExpression): boolean => /^(?:\?\?|\|\||&&|,)$/.test(node.operatorToken.getText());

/** Whether this use is as an operand of arithmetic or of `<`, where only a primitive makes sense. */
function isOperand(use: TS.Node): boolean {
  const consumer = consumerOf(use);
  if (ts.isPrefixUnaryExpression(consumer)) return consumer.operator !== ts.SyntaxKind.ExclamationToken;
  if (!ts.isBinaryExpression(consumer)) return ts.isPostfixUnaryExpression(consumer);
  return /^(?:[<>]=?|(?:[-*/%&|^]|\*\*|<<|>>>?)=?)$/.test(consumer.operatorToken.getText());
}

/** Whether a variable with these uses, which may have this value, is a number, and no object that poses as one. */
export const isNumber = (uses: readonly TS.Node[], value: Value): boolean =>
  uses.some(isOperand) &&
  !uses.some((use) => ts.isPropertyAccessExpression(use.parent)) &&
  !value.some((atom) => isReference(atom) || (atom.kind === 'library' && !atom.api.clock && !atom.origin?.api.clock));

/** What an expression is in these summaries of the function around it, as far as its spelling shows. */
export function plainnessOf(expression: TS.Expression, summaries: readonly Summary[], depth = 0): Plainness {
  const node = unwrap(expression);
  const of = (inner: TS.Expression): Plainness => (depth < 8 ? plainnessOf(inner, summaries, depth + 1) : undefined);
  if (ts.isRegularExpressionLiteral(node)) return undefined;
  if (ts.isLiteralExpression(node) || ts.isTemplateExpression(node) || ts.isPrefixUnaryExpression(node))
    return 'primitive';
  if (/^(?:true|false|null|undefined|Infinity)$/.test(node.getText())) return 'primitive';
  if (ts.isConditionalExpression(node)) return least([of(node.whenTrue), of(node.whenFalse)]);
  if (ts.isBinaryExpression(node)) {
    if (isAssignmentOperator(node.operatorToken.kind)) return undefined;
    return isChoice(node) ? least([of(node.left), of(node.right)]) : 'primitive';
  }
  if (ts.isCallExpression(node)) {
    return /^(?:Number|String|BigInt|Boolean|parseInt|parseFloat|Math\.\w+|Date\.now)$/.test(node.expression.getText())
      ? 'primitive'
      : undefined;
  }
  if (ts.isPropertyAccessExpression(node)) return node.name.text === 'length' ? 'primitive' : of(node.expression);
  if (!ts.isIdentifier(node)) return undefined;

  const declaration = declarationOf(node);
  const holder = declaration && wholeOf(declaration);
  if (!holder || !(ts.isParameter(holder) || ts.isVariableDeclaration(holder))) return undefined;
  const annotated = plainnessOfType(holder.type);
  if (annotated) return annotated;
  const isReassigned = [node, ...referencesTo(node)].some((use) => isWritten(use) && !isOperand(use));
  const fallback =
    declaration === holder && ts.isVariableDeclaration(holder)
      ? undefined
      : (declaration as TS.BindingElement).initializer;
  if (isReassigned || (fallback && !of(fallback))) return undefined;
  if (ts.isVariableDeclaration(holder)) return holder.initializer && of(holder.initializer);
  const index = holder.parent.parameters.indexOf(holder);
  const runs = summaries.filter((summary) => summary.node === holder.parent);
  return runs.length > 0 ? plainnessOfValue(merge(runs.map(({ args }) => args[index] ?? UNDEFINED))) : undefined;
}

/** Whether the code changes only objects that it made itself, so that working on copies loses nothing. */
export function changesOnlyItsOwn({ mutated }: OuterDependencies, isOwn: (declaration: TS.Node) => boolean): boolean {
  return mutated.every((target) => {
    const name = unwrap(target);
    const declaration = ts.isIdentifier(name) ? declarationOf(name) : undefined;
    if (!declaration || !ts.isIdentifier(name)) return isFresh(target);
    if (!ts.isVariableDeclaration(declaration) || !isOwn(declaration) || !declaration.initializer) return false;
    return isFresh(declaration.initializer) && !referencesTo(name).some(isWritten);
  });
}
