// Tests. Unlike in JavaScript, an empty collection is false.

import { asConfigured, compared, defaultingTo } from '../../analysis/domain/defaults.js';
import { mapConstants, onlyString } from '../../analysis/domain/text.js';
import {
  atomsOf,
  constant,
  FALSE,
  isNullish,
  isString,
  isTaint,
  isUnknown,
  mayBeUnknown,
  merge,
  onlyConstant,
  PRIMITIVE,
  stringsOf,
  TRUE,
  unionOf,
} from '../../analysis/domain/values.js';
import { choose, eitherWay, opposite, partOf, shortCircuit, sidesOf } from '../../analysis/operations/branches.js';
import { booleanOf, equals, isSelector, lessThan, not, noteToolNames } from '../../analysis/operations/comparisons.js';
import { contains } from '../../analysis/places.js';
import { equalityTest, opaqueTest, stringTest, truthOf, type Truth } from '../../analysis/taint/guards.js';
import { both, BY_DATA } from '../../analysis/taint/sanitizers.js';
import { withOtherScheme } from '../../analysis/taint/schemes.js';
import { withStatementKind } from '../../analysis/taint/statements.js';
import { hasTag, inputsIn, taintsIn } from '../../analysis/taint/taints.js';
import type { Atom, ObjectValue, Place, Value } from '../../analysis/types.js';
import { hasMode, type Machine } from '../machine.js';
import { is, type Expression, type Of } from '../syntax/nodes.js';
import { characterTest, faultTest, ofEveryItem } from './checks.js';
import { elementsOf, itemAt, noteKeys } from './items.js';
import { callSpecial, classCellOf } from './lineage.js';
import { isCollection } from './objects.js';

/** Whether an instance answers a question in its own way. */
const decides = (atom: Atom, method: string): boolean =>
  atom.kind === 'object' && atom.shape !== 'class' && classCellOf(atom.inherits, method) !== undefined;

/** A value with each collection replaced by what its truth depends on. */
function asTested(value: Value): Value {
  if (!value.some((atom) => atom.kind === 'object')) return value;
  return unionOf(value, (atom) => {
    if (decides(atom, '__bool__') || decides(atom, '__len__')) return PRIMITIVE;
    if (!isCollection(atom)) return [atom];
    if (atom.byDefault) return defaultingTo(false);
    const isFull = atom.exact && atom.items.length + atom.properties.size > 0;
    return isFull && atom.shape !== 'plain' ? TRUE : (faultTest(atom) ?? PRIMITIVE);
  });
}

export const truthIn = (value: Value): Truth => truthOf(asTested(value));

export const negation = (value: Value): Value => not(asTested(value));

/** Evaluates a condition, and gives all that holds on each side of it. */
export function condition(machine: Machine, node: Expression): Truth {
  if (is(node, 'UnaryOp') && node.op.nodeType === 'Not') return opposite(condition(machine, node.operand));
  if (!is(node, 'BoolOp')) return sidesOf(machine, truthIn(machine.evaluate(node)));
  const operator = node.op.nodeType === 'And' ? 'and' : 'or';
  const from = (index: number): Truth => {
    const left = condition(machine, node.values[index]!);
    return index + 1 < node.values.length
      ? shortCircuit(machine, operator, node.values[index]!, left, () => from(index + 1))
      : left;
  };
  return from(0);
}

/** The value of `a and b` or `a or b`. */
export function logical(machine: Machine, node: Of<'BoolOp'>, index = 0): Value {
  const operand = node.values[index]!;
  const left = machine.evaluate(operand);
  if (index === node.values.length - 1) return left;
  const sides = sidesOf(machine, truthIn(left));
  const next = (): Value => logical(machine, node, index + 1);
  if (node.op.nodeType === 'And')
    return choose(machine, operand, sides, next, () => partOf(asTested(left), { truthy: false }));
  return choose(machine, operand, sides, () => asConfigured(partOf(left, { truthy: true })), next);
}

/** The core spells a scheme with its colon. */
const withColons = (tested: Value, texts: Value): Value =>
  taintsIn(tested).some((data) => hasTag(data, 'scheme')) ? mapConstants(texts, (text) => `${text}:`) : texts;

const isFoldedPath = (atom: Atom): boolean =>
  atom.kind === 'text' && atom.data.some((data) => hasTag(data, 'normalised'));

export function equal(machine: Machine, left: Value, right: Value, node: Place): Value {
  // A path is compared with a folder by its text, and a collection by its content, of which nothing follows.
  if ([...left, ...right].some(isCollection) && !onlyConstant(right)) return PRIMITIVE;
  if (left.some((atom) => decides(atom, '__eq__')) && !right.every(isNullish)) return PRIMITIVE;
  // A folder is the same to a path whether or not the code spells it out.
  const [path, folder] = left.some(isFoldedPath) ? [left, right] : [right, left];
  if (path.some(isFoldedPath) && onlyString(folder)) return equals(machine, path, PRIMITIVE, node);
  // `True` is 1.
  const [a, b] = [left, right].map((side) => typeof onlyConstant(side)?.value);
  if (a !== b && [a, b].every((type) => type === 'boolean' || type === 'number')) return PRIMITIVE;
  const result = equals(machine, left, withColons(left, right), node, { loose: right.every(isNullish) });
  return compared(result, [left, right], (one, other) => (one ?? null) === (other ?? null));
}

function isAmong(machine: Machine, sought: Value, collection: ObjectValue, node: Place): Value {
  const isTable = collection.shape === 'plain';
  const elements = merge(elementsOf(machine, [collection], node));
  const isClosed = collection.exact && elements.every((atom) => atom.kind === 'constant');
  if (isSelector(sought)) {
    if (isTable) noteKeys(machine, collection, node);
    else
      for (const it of atomsOf(elements, 'constant'))
        noteToolNames(machine, stringsOf([it]), it.node ?? node, { decisive: false });
    return isClosed ? FALSE : PRIMITIVE;
  }
  const wanted = onlyConstant(sought);
  if (wanted && isClosed) {
    const isThere = atomsOf(elements, 'constant').some(({ value }) => String(value) === String(wanted.value));
    // What is shared may yet be filled.
    if (isThere || (!collection.shared && !machine.frame.loop) || wanted.value === machine.request?.name)
      return constant(isThere);
  }
  if (taintsIn(sought).length > 0) {
    if (taintsIn(elements).length > 0) return opaqueTest(sought);
    const symbols = stringsOf(elements).filter((it) => /^\W$/.test(it));
    if (symbols.length > 0 && symbols.length === elements.length) return characterTest(sought, symbols.join(''));
    return withOtherScheme(
      withStatementKind(equalityTest(sought), sought, stringsOf(elements)),
      sought,
      stringsOf(withColons(sought, elements)),
      machine.frame.guards,
    );
  }
  const tested = elements.filter(isTaint);
  return tested.length > 0 ? equals(machine, tested, sought, node) : PRIMITIVE;
}

/** `part in text`. Parts that a loop tries in one turn are each refused. */
function substringTest(text: Value, parts: Value): Value {
  const outcome = stringTest(text, 'includes', parts);
  const { whenTrue, whenFalse } = truthOf(outcome);
  if (parts.length === 1 || !whenFalse) return outcome;
  const each = stringsOf(parts).flatMap((it) => truthOf(stringTest(text, 'includes', constant(it))).whenFalse ?? []);
  return booleanOf({ whenTrue, whenFalse: each.reduce(both, whenFalse) });
}

/** `sought in container`. */
function membership(machine: Machine, sought: Value, container: Value, node: Place): Value {
  const outcomes = unionOf(
    container.filter((atom) => !isNullish(atom) && !isUnknown(atom, 'later')),
    (atom) => {
      if (isCollection(atom)) return isAmong(machine, sought, atom, node);
      const own = callSpecial(machine, atom, '__contains__', [sought], node);
      if (own) return own;
      if (atom.kind === 'input' && atom.path.length === 0)
        return booleanOf(truthOf(itemAt(machine, [atom], sought, node)));
      if (taintsIn([atom]).length > 0) return substringTest([atom], sought);
      const [text, part] = [onlyString([atom]), onlyString(sought)];
      if (text !== undefined && part !== undefined) return constant(text.includes(part));
      if (text !== undefined && sought.every((it) => it.kind === 'input' && it.path.at(-1) === '*'))
        return characterTest(sought, text);
      // What is searched for data, and is not a string in the code, is a list from elsewhere.
      return isString(atom) ? opaqueTest(sought) : equalityTest(sought);
    },
  );
  const namesTool = (machine.request?.name ?? null) === onlyString(sought);
  const mayDiffer = mayBeUnknown(container, 'later') && onlyConstant(outcomes) && !namesTool;
  return outcomes.length > 0 && !mayDiffer ? outcomes : PRIMITIVE;
}

/** Whether every item of one collection is in another. */
export function subsetTest(machine: Machine, part: Value, whole: Value, node: Place): Value {
  const items = merge(elementsOf(machine, part, node));
  if (inputsIn(items).length === 0 || taintsIn(whole).length > 0) return PRIMITIVE;
  const { whenTrue } = truthOf(membership(machine, items, whole, node));
  return whenTrue ? booleanOf({ whenTrue: ofEveryItem(whenTrue), whenFalse: BY_DATA }) : PRIMITIVE;
}

function comparison(machine: Machine, operator: string, left: Value, right: Value, node: Place): Value {
  if (operator === 'In') return membership(machine, left, right, node);
  if (operator === 'NotIn') return not(membership(machine, left, right, node));
  if (operator === 'Eq' || operator === 'Is') return equal(machine, left, right, node);
  if (operator === 'NotEq' || operator === 'IsNot') return not(equal(machine, left, right, node));
  const [small, large] = operator.startsWith('Lt') ? [left, right] : [right, left];
  if ([...small, ...large].some(isCollection)) return subsetTest(machine, small, large, node);
  return lessThan(machine, small, large, { orEqual: operator.endsWith('E') });
}

/** A comparison, or a chain such as `0 < n <= 100`. */
export function compare(machine: Machine, node: Of<'Compare'>): Value {
  const values = [node.left, ...node.comparators].map((operand) => machine.evaluate(operand));
  const { loop } = machine.frame;
  const outcomes = node.ops.map(({ nodeType }, index) => {
    const [left, right] = [values[index]!, values[index + 1]!];
    if (is(loop?.node, 'While') && contains(loop.node.test, node) && /^[LG]t/.test(nodeType) && countsTurns(machine))
      loop.operands.push(...(nodeType.startsWith('Lt') ? [left, right] : [right, left]));
    return comparison(machine, nodeType, left, right, node.comparators[index]!);
  });
  return outcomes.reduce((all, next) => {
    const [a, b] = [truthOf(all), truthOf(next)];
    return booleanOf({
      whenTrue: a.whenTrue && b.whenTrue && both(a.whenTrue, b.whenTrue),
      whenFalse: eitherWay(a.whenFalse, b.whenFalse),
    });
  });
}

/** A loop in a thread holds up nobody, however many turns it takes. */
export const countsTurns = ({ frame }: Machine): boolean => !hasMode(frame.self, 'thread');
