import { synchronousApi } from '../../catalog/synchronous.js';
import { HOLE } from '../../flow/text.js';
import { ts, type TS } from '../../project/typescript.js';
import { declarationOf } from '../../syntax/declarations.js';
import { isOperation, literalName, unwrap } from '../../syntax/nodes.js';
import { commandOf, useByName, type Resource } from './resources.js';

const MAX_DEPTH = 8;

function calledName({ expression }: TS.CallExpression): string {
  const callee = unwrap(expression);
  return literalName(ts.isPropertyAccessExpression(callee) ? callee.name : callee) ?? '';
}

/** A path or a command as far as its own file spells it, with `HOLE` for the rest. */
function spell(expression: TS.Expression | undefined, depth = 0): string {
  if (!expression || depth > MAX_DEPTH) return HOLE;
  const node = unwrap(expression);
  const inner = (part: TS.Expression | undefined): string => spell(part, depth + 1);
  if (ts.isStringLiteralLike(node)) return node.text;
  if (ts.isTemplateExpression(node))
    return node.head.text + node.templateSpans.map((it) => inner(it.expression) + it.literal.text).join('');
  if (isOperation(node, ts.SyntaxKind.PlusToken)) return inner(node.left) + inner(node.right);
  if (ts.isArrayLiteralExpression(node)) return node.elements.map(inner).join(' ');
  if (ts.isCallExpression(node))
    return /^(?:join|resolve)$/.test(calledName(node)) && node.arguments.length > 1
      ? node.arguments.map(inner).join('/')
      : HOLE;
  const variable = ts.isIdentifier(node) ? declarationOf(node) : undefined;
  const isConstant =
    variable && ts.isVariableDeclaration(variable) && ts.getCombinedNodeFlags(variable) & ts.NodeFlags.Const;
  return isConstant ? inner(variable.initializer) : HOLE;
}

/** What a blocking call uses by its text alone, for one whose arguments the model does not know. */
export function spelledResourceOf(call: TS.CallExpression): Resource | undefined {
  const name = calledName(call);
  const api = synchronousApi(name);
  const [first, second] = call.arguments;
  if (api?.process) {
    const hasList = second && api.process.shell !== 'always' && !ts.isObjectLiteralExpression(second);
    return commandOf([hasList ? `${spell(first)} ${spell(second)}` : spell(first)], call);
  }
  if (!api?.file) return undefined;
  const paths = (api.file.paths.length > 0 ? api.file.paths : [0]).map((position) => {
    const written = call.arguments[position]?.getText() ?? '';
    return { spelling: spell(call.arguments[position]), origin: written, written };
  });
  const use = useByName(name.replace(/Sync$/, ''), api, () => /\brecursive: true/.test(second?.getText() ?? ''));
  return { kind: 'file', writes: api.file.writes, paths, use, decides: use === 'entry' };
}
