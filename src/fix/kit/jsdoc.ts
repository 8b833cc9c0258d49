// Support code for JavaScript that TypeScript checks, where only comments can hold its types.
import { ts, type TS } from '../../project/typescript.js';
import { Splices, rangeOf } from './splices.js';
import type { Style } from './style.js';
import { parseTemplate, stripTypes } from './template.js';

const annotation = (type: string): string => `/** @type {${type}} */ `;

function templateTag({ name, constraint, default: fallback }: TS.TypeParameterDeclaration): string {
  const declared = fallback ? `[${name.text}=${fallback.getText()}]` : name.text;
  return `@template ${constraint ? `{${constraint.getText()}} ` : ''}${declared}`;
}

function tagsOf({ typeParameters, parameters, type }: TS.FunctionDeclaration): string[] {
  return [
    ...(typeParameters ?? []).map(templateTag),
    ...parameters.flatMap(({ name, type: own }) =>
      own ? `@param {${own.getText()}} ${ts.isIdentifier(name) ? name.text : 'options'}` : [],
    ),
    ...(type ? [`@returns {${type.getText()}}`] : []),
  ];
}

/** Puts a function's types in its comment, ahead of a tag of ours, which must come last. */
function describe(fn: TS.FunctionDeclaration, splices: Splices, { newline }: Style): void {
  const { text } = splices.source;
  const last = ts.getLeadingCommentRanges(text, fn.pos)?.at(-1);
  const comment = last && text.startsWith('/**', last.pos) ? last : undefined;
  const written = comment ? text.slice(comment.pos + '/**'.length, comment.end - '*/'.length) : '';
  const lines = written.split('\n').flatMap((line) => line.replace(/^\s*\*?/, '').trim() || []);
  const isOurs = (line: string): boolean => line.startsWith('@mcp-lint');
  const all = [...lines.filter((line) => !isOurs(line)), ...tagsOf(fn), ...lines.filter(isOurs)];
  const block = ['/**', ...all.map((line) => ` * ${line}`), ' */', ''].join(newline);
  splices.replace({ start: comment?.pos ?? fn.getStart(), end: fn.getStart() }, block);
}

/** Top-level TypeScript statements as JavaScript, with their types in JSDoc. */
export function withTypesInComments(code: string, style: Style): string {
  const source = parseTemplate(code);
  const splices = new Splices(source);
  const cast = (node: TS.Node, type: string): void => splices.wrap(rangeOf(node), `${annotation(type)}(`, ')');
  const visit = (node: TS.Node): void => {
    if (ts.isTypeNode(node)) return;
    if (ts.isFunctionDeclaration(node)) describe(node, splices, style);
    else if (ts.isAsExpression(node)) cast(node.expression, node.type.getText());
    else if (ts.isNewExpression(node) && node.typeArguments)
      cast(node, `${node.expression.getText()}<${node.typeArguments.map((it) => it.getText()).join(', ')}>`);
    else if ((ts.isVariableDeclaration(node) || ts.isParameter(node)) && !ts.isFunctionDeclaration(node.parent))
      splices.wrap(rangeOf(node), node.type ? annotation(node.type.getText()) : '', '');
    ts.forEachChild(node, visit);
  };
  visit(source);
  stripTypes(source, splices);
  return splices.textOf({ start: 0, end: code.length });
}
