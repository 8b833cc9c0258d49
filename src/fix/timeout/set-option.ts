import { peek } from '../../flow/heap.js';
import type { Value } from '../../flow/types.js';
import { isNullish, numbersOf } from '../../flow/values.js';
import { ts, type TS } from '../../project/typescript.js';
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
import { braced } from '../kit/style.js';
import { withDeadline, withTimeout } from './helpers.js';
import type { Slot } from './slot.js';

/** A deadline as one option: a number of milliseconds, or a signal that aborts after them. */
export interface Setting {
  path: readonly string[];
  isSignal: boolean;
  /** As code. */
  ms: string;
}

export const valueText = ({ isSignal, ms }: Setting): string => (isSignal ? `AbortSignal.timeout(${ms})` : ms);

/** Whether some caller's options have this property, even as `undefined`. */
export function holds(value: Value, name: string, depth = 0): boolean {
  return value.some(
    (atom) =>
      atom.kind === 'object' && (atom.properties.has(name) || (depth < 4 && holds(atom.fallback, name, depth + 1))),
  );
}

const isUndefined = (expression: TS.Expression): boolean => /^(?:undefined|null|void 0)$/.test(expression.getText());

/** Gives a deadline to the value that an object literal already has for the option. */
function amend(draft: Draft, property: TS.ObjectLiteralElementLike, value: Value, setting: Setting): void {
  const isShorthand = ts.isShorthandPropertyAssignment(property);
  if (!isShorthand && !ts.isPropertyAssignment(property)) throw new Blocked('an accessor supplies the option');
  const expression = isShorthand ? property.name : property.initializer;
  const [name = '', ...inner] = setting.path;
  const key = isShorthand ? `${name}: ` : '';
  if (inner.length > 0 && !ts.isLiteralExpression(expression)) {
    if (isShorthand) draft.replaceRange(property, { start: property.getStart(), end: property.getStart() }, key);
    return setIn(draft, expression, value, { ...setting, path: inner });
  }
  const fresh =
    inner.length > 0
      ? braced([propertyText(inner, valueText(setting), draft.styleAt(property))], draft.styleAt(property))
      : valueText(setting);
  if (isUndefined(expression) || /^(?:[\d_]+|false|Infinity)$/.test(expression.getText())) {
    draft.replace(expression, fresh);
  } else if (setting.isSignal) {
    draft.wrap(expression, `${key}${draft.helper(property, withDeadline)}(`, `, ${setting.ms})`);
  } else if (numbersOf(value).includes(Infinity)) {
    throw new Blocked(`its ${name} is set elsewhere`);
  } else {
    const isOff = value.some((atom) => atom.kind === 'constant' && !atom.value && !isNullish(atom));
    if (bindsLoosely(expression)) draft.wrap(expression, '(', ')');
    draft.wrap(expression, key, ` ${isOff ? '||' : '??'} ${setting.ms}`);
  }
}

/** Sets the option in options that are already written. A value that a caller may pass is kept. */
function setIn(draft: Draft, options: TS.Expression, value: Value, setting: Setting): void {
  const style = draft.styleAt(options);
  const [name = ''] = setting.path;
  const text = propertyText(setting.path, valueText(setting), style);
  if (isUndefined(options)) return draft.replace(options, braced([text], style));

  const literal = literalIn(options);
  const own = literal && propertyIn(literal, name);
  const spreads = literal?.properties.filter(ts.isSpreadAssignment) ?? [];
  if (own && spreads.every(({ pos }) => pos < own.pos)) return amend(draft, own, peek(value, name), setting);
  const surround = (before: string, after: string): void => {
    if (bindsLoosely(options)) draft.wrap(options, '(', ')');
    draft.wrap(options, `{${style.padding}${before}...`, `${after}${style.padding}}`);
  };
  if (!own && !holds(value, name))
    return literal ? addProperty(draft, literal, text, spreads[0]) : surround(`${text}, `, '');

  if (setting.isSignal && name === 'signal') {
    return draft.wrap(options, `${draft.helper(options, withTimeout)}(`, `, ${setting.ms})`);
  }
  const [source, ...others] = literal ? spreads.map(({ expression }) => unwrap(expression)) : [options];
  if (own || !source || !isSimple(source) || others.length > 0 || setting.path.length > 1) {
    throw new Blocked(`its ${name} is set elsewhere`);
  }
  const fallback = `${name}: ${source.getText()}?.${name} || ${setting.ms}`;
  if (literal) addProperty(draft, literal, fallback);
  else surround('', `, ${fallback}`);
}

export function setOption(draft: Draft, { call, index, argument, value }: Slot, setting: Setting): void {
  if (argument) return setIn(draft, argument, value, setting);
  const style = draft.styleAt(call);
  addArgument(draft, call, index, braced([propertyText(setting.path, valueText(setting), style)], style));
}
