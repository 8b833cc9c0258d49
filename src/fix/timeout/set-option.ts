// Sets one option of a call, and keeps what its callers pass.
import { peek } from '../../analysis/domain/objects.js';
import { isNullish, numbersOf } from '../../analysis/domain/values.js';
import type { Value } from '../../analysis/types.js';
import { ts, type TS } from '../../project/typescript.js';
import { declarationOf } from '../../syntax/declarations.js';
import { unwrap } from '../../syntax/nodes.js';
import type { Draft } from '../kit/draft.js';
import {
  addArgument,
  addProperty,
  bindsLoosely,
  isSimple,
  literalIn,
  propertyIn,
  propertyText,
} from '../kit/options.js';
import { Blocked } from '../kit/plan.js';
import { braced, indentOf, startsLine } from '../kit/style.js';
import type { Slot } from './slot.js';

export interface Setting {
  path: readonly string[];
  /** The value, as code, where the call has none. */
  text: string;
  /** What goes before and after a value that the call has. Without it, that value stays and ours is the default. */
  around?: readonly [string, string];
  /** Further properties, as code, to stand beside it. */
  beside?: readonly string[];
}

/** Whether some caller's options have this property, even as `undefined`. */
export function holds(value: Value, name: string, depth = 0): boolean {
  return value.some(
    (atom) =>
      atom.kind === 'object' && (atom.properties.has(name) || (depth < 4 && holds(atom.fallback, name, depth + 1))),
  );
}

const isUndefined = (expression: TS.Expression): boolean => /^(?:undefined|null|void 0)$/.test(expression.getText());

function aroundOf({ path, text, around }: Setting, given: Value): readonly [string, string] {
  if (around) return around;
  if (numbersOf(given).includes(Infinity)) throw new Blocked(`its ${path[0]} is set elsewhere`);
  const isOff = given.some((atom) => atom.kind === 'constant' && !atom.value && !isNullish(atom));
  return ['', ` ${isOff ? '||' : '??'} ${text}`];
}

/** The properties for options that have none of ours. */
function propertiesOf(draft: Draft, at: TS.Node, setting: Setting): string[] {
  const style = draft.styleAt(at);
  const { path, text, beside = [] } = setting;
  if (path.length === 1) return [propertyText(path, text, style), ...beside];
  return [`${path[0]}: ${braced(propertiesOf(draft, at, { ...setting, path: path.slice(1) }), style)}`];
}

/** Gives a deadline to the value that an object literal already has for the option. */
function amend(draft: Draft, property: TS.ObjectLiteralElementLike, given: Value, setting: Setting): void {
  const isShorthand = ts.isShorthandPropertyAssignment(property);
  if (!isShorthand && !ts.isPropertyAssignment(property)) throw new Blocked('an accessor supplies the option');
  const expression = isShorthand ? property.name : property.initializer;
  const [name = '', ...path] = setting.path;
  const key = isShorthand ? `${name}: ` : '';
  if (path.length > 0) {
    if (/^(?:0|false|Infinity)$/.test(expression.getText())) {
      return draft.replace(
        expression,
        braced(propertiesOf(draft, property, { ...setting, path }), draft.styleAt(property)),
      );
    }
    if (numbersOf(given).length > 0) throw new Blocked(`its ${name} is a number, which only some versions obey`);
    if (isShorthand) draft.replaceRange(property, { start: property.getStart(), end: property.getStart() }, key);
    return setIn(draft, expression, given, { ...setting, path });
  }
  if (isUndefined(expression) || /^(?:0|false|Infinity)$/.test(expression.getText())) {
    draft.replace(expression, setting.text);
  } else {
    const [before, after] = aroundOf(setting, given);
    if (!setting.around && bindsLoosely(expression)) draft.wrap(expression, '(', ')');
    draft.wrap(expression, key + before, after);
  }
  if (setting.beside?.length) addProperties(draft, property.parent, setting.beside);
}

function declarationBehind(options: TS.Expression): TS.ParameterDeclaration | TS.VariableDeclaration | undefined {
  const declaration = ts.isIdentifier(options) ? declarationOf(options) : undefined;
  return declaration && (ts.isParameter(declaration) || ts.isVariableDeclaration(declaration))
    ? declaration
    : undefined;
}

/** `options.name`, with `?.` unless its declaration shows that it is always there. */
function memberText(options: TS.Expression, name: string): string {
  const declaration = declarationBehind(options);
  const { type, initializer } = declaration ?? {};
  const isOptional = declaration && ts.isParameter(declaration) && declaration.questionToken;
  const isThere = type ? !/\b(?:undefined|null|any)\b/.test(type.getText()) : literalIn(initializer) !== undefined;
  return `${options.getText()}${isThere && !isOptional ? '.' : '?.'}${name}`;
}

/** Sets the option in options that are already written. */
function setIn(draft: Draft, options: TS.Expression, value: Value, setting: Setting): void {
  const style = draft.styleAt(options);
  const [name = ''] = setting.path;
  const fresh = propertiesOf(draft, options, setting);
  if (isUndefined(options)) return draft.replace(options, braced(fresh, style));

  const literal = literalIn(options);
  const own = literal && propertyIn(literal, name);
  if (own) return amend(draft, own, peek(value, name), setting);
  const spreads = literal?.properties.filter(ts.isSpreadAssignment) ?? [];
  const add = (properties: readonly string[], side: 'first' | 'last'): void => {
    const isFirst = side === 'first';
    if (literal) return addProperties(draft, literal, properties, isFirst ? spreads[0] : undefined);
    if (bindsLoosely(options)) draft.wrap(options, '(', ')');
    const list = properties.join(', ');
    draft.wrap(
      options,
      `{${style.padding}${isFirst ? `${list}, ` : ''}...`,
      `${isFirst ? '' : `, ${list}`}${style.padding}}`,
    );
  };
  const sources = literal ? spreads.map(({ expression }) => unwrap(expression)) : [unwrap(options)];
  const source = sources.at(-1);
  const isDeclared = name === 'signal' && source && declarationBehind(source)?.type?.getText() === 'RequestInit';
  if (!holds(value, name) && !isDeclared) return add(fresh, 'first');

  // A default ahead of the spread would be lost to a caller's `undefined`.
  if (!source || !isSimple(source) || setting.path.length > 1 || (sources.length > 1 && !isDeclared)) {
    throw new Blocked(`its ${name} is set elsewhere`);
  }
  const [before, after] = aroundOf(setting, peek(value, name));
  add([`${name}: ${before}${memberText(source, name)}${after}`, ...(setting.beside ?? [])], 'last');
}

/** Each on a line of its own, where the literal's members are. */
function addProperties(
  draft: Draft,
  literal: TS.ObjectLiteralExpression,
  properties: readonly string[],
  before?: TS.Node,
): void {
  const neighbour = before ?? literal.properties.at(-1);
  const gap = neighbour && startsLine(neighbour) ? draft.styleAt(literal).newline + indentOf(neighbour) : ' ';
  addProperty(draft, literal, properties.join(`,${gap}`), before);
}

export function setOption(draft: Draft, { call, index, argument, value }: Slot, setting: Setting): void {
  if (argument) return setIn(draft, argument, value, setting);
  addArgument(draft, call, index, braced(propertiesOf(draft, call, setting), draft.styleAt(call)));
}
