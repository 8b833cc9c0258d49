// Sends as structured content the data that a result already has as JSON text.
import { atomsOf } from '../../analysis/domain/values.js';
import { contains } from '../../analysis/places.js';
import { fieldsIn } from '../../analysis/schemas/fields.js';
import type { Value } from '../../analysis/types.js';
import { ts, type TS } from '../../project/typescript.js';
import type { TextOnly } from '../../queries/structured.js';
import { declarationAt, declarationOf } from '../../syntax/declarations.js';
import { callsGlobal, initializerOf, literalOf, referenceOf } from '../../syntax/expressions.js';
import { consumerOf, enclosingFunction, isAsync, literalName, unwrap } from '../../syntax/nodes.js';
import { outlineOf } from '../../syntax/outline.js';
import { asNode } from '../../syntax/places.js';
import type { Draft } from '../kit/draft.js';
import { referencesTo } from '../kit/names.js';
import { isSimple, literalIn, propertyIn } from '../kit/options.js';
import { Blocked } from '../kit/plan.js';
import { braced, indentOf, isTyped } from '../kit/style.js';
import type { Fix } from '../types.js';
import { allOf, judgedFix, SAFE, unproven, type Verdict } from '../verdict.js';
import { extendResult } from './is-error.js';

function valueIn(literal: TS.ObjectLiteralExpression | undefined, name: string): TS.Expression | undefined {
  const property = literal && propertyIn(literal, name);
  if (property && ts.isShorthandPropertyAssignment(property)) return property.name;
  return property && ts.isPropertyAssignment(property) ? unwrap(property.initializer) : undefined;
}

const isReassigned = (node: TS.Node): boolean =>
  ts.isIdentifier(node) && outlineOf(node.getSourceFile()).reassigned.has(declarationOf(node)!);

/** The `data` of `JSON.stringify(data)`. A replacer may be there to keep something back. */
function serialisedBy(text: TS.Expression | undefined): TS.Expression | undefined {
  const call = text && !isReassigned(text) && unwrap(initializerOf(text) ?? text);
  if (!call || !ts.isCallExpression(call) || !callsGlobal(call, 'JSON.stringify')) return undefined;
  const [data, replacer] = call.arguments;
  return !replacer || literalOf(replacer) ? data : undefined;
}

function textOf(result: TS.Node): TS.Expression | undefined {
  const content = ts.isObjectLiteralExpression(result) ? valueIn(result, 'content') : undefined;
  return content && ts.isArrayLiteralExpression(content) && content.elements.length === 1
    ? valueIn(literalIn(content.elements[0]), 'text')
    : undefined;
}

/** The data as the tool's own code has it: in the result, or among the arguments of the helper that makes that. */
function dataOf(node: TS.Node, made: TS.Node): TS.Expression | undefined {
  const text = textOf(made);
  if (node === made) return serialisedBy(text);
  const source = serialisedBy(text) ?? text;
  const parameter = source && ts.isIdentifier(source) ? declarationOf(source) : undefined;
  if (!parameter || !ts.isParameter(parameter) || !ts.isCallExpression(node)) return undefined;
  const argument = node.arguments[parameter.parent.parameters.indexOf(parameter)];
  return source === text ? serialisedBy(argument) : argument;
}

/** The names of an output schema's fields, in zod or in JSON Schema. */
function keysOf(schema: Value): string[] | undefined {
  const own = fieldsIn(schema).named;
  const isJson = atomsOf(own.get('type') ?? [], 'constant').length > 0;
  const { named, isWhole } = fieldsIn(isJson ? own.get('properties') : schema);
  return isWhole ? [...named.keys()] : undefined;
}

/** The keys of data that is written out as a record. */
function writtenKeysOf(data: TS.Expression): string[] | undefined {
  const keys = literalIn(initializerOf(data) ?? data)?.properties.map(({ name }) => literalName(name));
  return keys?.every((key) => key !== undefined) ? keys : undefined;
}

/** Every such call fails today, and the data is what the client was to get as text. */
function verdictOn({ hop, handler, schema }: TextOnly, data: TS.Expression): Verdict {
  const [declaration, written, wanted] = [
    ts.isIdentifier(data) && declarationOf(data),
    writtenKeysOf(data),
    keysOf(schema),
  ];
  const { registration, roots } = handler;
  const isUntouched = (): boolean =>
    !declaration ||
    (!isReassigned(data) && referencesTo((declaration as TS.VariableDeclaration).name as TS.Identifier).length === 1);
  return allOf(
    () =>
      handler.declaration &&
      !hop.call &&
      registration &&
      roots.includes(hop.summary) &&
      consumerOf(asNode(hop.summary.node)) === registration &&
      contains(registration, hop.node)
        ? SAFE
        : unproven('other code may get this result'),
    () =>
      written && isUntouched() && written.toSorted().join() === wanted?.toSorted().join()
        ? SAFE
        : unproven("the data is not written out with the schema's keys"),
  );
}

/** Gives data that is written in place a name, so that it is worked out once. */
function named(draft: Draft, data: TS.Expression, node: TS.Node): string {
  const statement = consumerOf(node);
  if (!ts.isReturnStatement(statement) || !contains(node, data))
    throw new Blocked('the data has no name, and no statement to get one in');
  const name = draft.freshName(enclosingFunction(node) ?? node, 'output', 'structuredContent');
  const surplus = indentOf(data).slice(indentOf(statement).length);
  // The lines of a template are part of its value.
  const text = data.getText().includes('`') ? data.getText() : data.getText().replaceAll(`\n${surplus}`, '\n');
  draft.before(statement, `const ${name} = ${text}${draft.styleAt(node).semicolon}`);
  draft.replace(data, name);
  return name;
}

/** The data's own name, where that means the same at the result. */
function nameAt(node: TS.Node, data: TS.Expression): string {
  const [root = ''] = referenceOf(data)?.split('.') ?? [];
  if (declarationAt(node, root) !== declarationAt(data, root))
    throw new Blocked(`\`${root}\` is another variable at the result`);
  return data.getText();
}

/** The SDK's type is a record of any keys, which an interface or a class does not fit until it is spread. */
function mayHaveNamedType(data: TS.Expression): boolean {
  const declaration = ts.isIdentifier(data) ? declarationOf(data) : undefined;
  const value = initializerOf(data) ?? data;
  const isAnnotated = declaration !== undefined && ts.isVariableDeclaration(declaration) && !!declaration.type;
  return isTyped(data) && (isAnnotated || !(ts.isObjectLiteralExpression(value) || callsGlobal(value, 'JSON.parse')));
}

export function addStructuredContent(draft: Draft, results: readonly [TextOnly, ...TextOnly[]]): Fix {
  const [first] = results;
  const [node, { call }] = [asNode(first.hop.node), first.hop];
  const isDirect = !call || contains(call.callee.node, first.made);
  const data = first.isBare
    ? serialisedBy(node as TS.Expression)
    : isDirect
      ? dataOf(node, asNode(first.made))
      : undefined;
  if (!data || results.some(({ made }) => made !== first.made))
    throw new Blocked('its text is not the JSON of one value');
  if (results.some(({ isShared }) => isShared)) throw new Blocked('tools with no output schema give this result too');
  const [keys, written] = [keysOf(first.schema), writtenKeysOf(data)];
  if (keys && written?.some((key) => !keys.includes(key))) throw new Blocked('its data has keys that the schema lacks');
  if (ts.isArrayLiteralExpression(unwrap(initializerOf(data) ?? data)))
    throw new Blocked('its data is a list, and the schema describes an object');
  const difference = 'The call still fails unless the data fits the output schema';
  if (first.isBare) {
    if (!contains(node, data) || call || !first.handler.roots.includes(first.hop.summary))
      throw new Blocked('other code may expect the text');
    draft.replace(node, ts.isArrowFunction(node.parent) && literalIn(data) ? `(${data.getText()})` : data.getText());
    return {
      safety: 'unsafe',
      title: 'Return the data',
      caveat: `${difference}.`,
      edits: draft.edits(),
      retypes: true,
    };
  }
  const name = isSimple(data) ? nameAt(node, data) : named(draft, data, node);
  const value = mayHaveNamedType(data) ? braced([`...${name}`], draft.styleAt(node)) : name;
  const property = value === 'structuredContent' ? value : `structuredContent: ${value}`;
  extendResult(draft, node, property, { givesPromise: call !== undefined && isAsync(asNode(call.callee.node)) });
  const verdict = allOf(...results.map((result) => () => verdictOn(result, data)));
  return { ...judgedFix('Add structuredContent', verdict, [difference], draft.edits()), retypes: true };
}
