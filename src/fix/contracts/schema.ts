// The faults in a schema that can be mended without a choice of design.
import { fieldsAfter } from '../../analysis/schemas/fields.js';
import { SDK, ZOD } from '../../catalog/libraries/contracts.js';
import { ts, type TS } from '../../project/typescript.js';
import type { FaultKind, SchemaFault } from '../../queries/schema-faults.js';
import { callsMethod } from '../../syntax/expressions.js';
import { unwrap } from '../../syntax/nodes.js';
import { asNode } from '../../syntax/places.js';
import type { Draft } from '../kit/draft.js';
import { isSimple, literalIn } from '../kit/options.js';
import { Blocked } from '../kit/plan.js';
import { braced } from '../kit/style.js';
import type { Fix } from '../types.js';

type Mend = (draft: Draft, node: TS.Node, fault: SchemaFault) => Pick<Fix, 'title' | 'caveat'>;

/** Whether only methods that every schema has are called on it. */
function isOnlyWrapped({ parent }: TS.Node): boolean {
  if (!ts.isPropertyAccessExpression(parent)) return true;
  const { text } = parent.name;
  return (ZOD.wrappers.has(text) || /^(?:describe|meta|array)$/.test(text)) && isOnlyWrapped(parent.parent);
}

const hasMethods = (node: TS.Node): boolean => !/['"]zod\/(?:v4[-/])?mini['"]/.test(node.getSourceFile().text);

const takeDateAsString: Mend = (draft, node, { side, isFed }) => {
  const [, z, coerce] = (ts.isCallExpression(node) && /^([\w$.]+?)(\.coerce)?\.date\(\)$/.exec(node.getText())) || [];
  if (z === undefined || side !== 'input') throw new Blocked('the handler must change with the type');
  if (isFed) throw new Blocked('an earlier step may give it a Date');
  if (!isOnlyWrapped(node) || !hasMethods(node)) throw new Blocked('its checks are those of a date');
  const text = coerce ? 'string()' : `iso.datetime(${braced(['offset: true'], draft.styleAt(node))})`;
  draft.replace(node, `${z}.${text}.pipe(${z}.coerce.date())`);
  return {
    title: 'Take the date as a string',
    caveat: 'The handler still gets a Date, but other code that parses with this schema must now pass a string.',
  };
};

const useArray: Mend = (draft, node) => {
  const [list, rest] = callsMethod(node, 'tuple') ? node.arguments : [];
  const items = list && !rest && ts.isArrayLiteralExpression(list) ? list.elements : [];
  const isUniform = new Set(items.map((it) => it.getText())).size === 1 && !items.some(ts.isSpreadElement);
  if (
    !callsMethod(node, 'tuple') ||
    !isUniform ||
    !isOnlyWrapped(node) ||
    !hasMethods(node) ||
    /optional|nullish/.test(items[0]!.getText())
  )
    throw new Blocked('its items differ');
  draft.replace(node, `${node.expression.expression.getText()}.array(${items[0]!.getText()}).length(${items.length})`);
  return {
    title: 'Use an array of a fixed length',
    caveat: 'It accepts the same values, but its type is no longer a tuple.',
  };
};

const passShape: Mend = (draft, node, { call }) => {
  const written = ts.isPropertyAssignment(node) ? node.initializer : node;
  if (!call || !fieldsAfter(call)) throw new Blocked('the schema is no plain `z.object`');
  if (ts.isShorthandPropertyAssignment(written)) draft.wrap(written, '', `: ${written.name.text}.shape`);
  else if (
    !ts.isExpression(written) ||
    ts.isSpreadElement(written) ||
    (written !== asNode(call.node) && !isSimple(unwrap(written)))
  )
    throw new Blocked('the schema is not written in the call');
  else {
    const shape =
      callsMethod(written, 'object') && written.arguments.length === 1 ? literalIn(written.arguments[0]) : undefined;
    if (shape) draft.replace(written, shape.getText());
    else draft.wrap(unwrap(written), '', '.shape');
  }
  return {
    title: 'Pass the shape',
    caveat: 'Checks on the object as a whole, such as `strict`, are not part of its shape.',
  };
};

const renameKey: Mend = (draft, node, { name, wanted, isShape }) => {
  const isProperty = ts.isPropertyAssignment(node) || ts.isShorthandPropertyAssignment(node);
  if (!isProperty || !SDK.foreignKeys.test(name) || !isShape)
    throw new Blocked('it is not a zod schema of the whole input');
  draft.replace(node.name, ts.isPropertyAssignment(node) ? wanted! : `${wanted}: ${name}`);
  return {
    title: `Rename it to ${wanted}`,
    caveat: 'The handler then gets the checked arguments first, and the context second.',
  };
};

const MENDS: Partial<Record<FaultKind, Mend>> = {
  unrepresentable: takeDateAsString,
  tuple: useArray,
  wantsShape: passShape,
  ignoredKey: renameKey,
};

export function mendSchema(draft: Draft, fault: SchemaFault): Fix {
  const mend = MENDS[fault.kind];
  if (!mend) throw new Blocked('it takes a choice of schema or of version');
  return { ...mend(draft, asNode(fault.node), fault), safety: 'unsafe', edits: draft.edits(), retypes: true };
}
