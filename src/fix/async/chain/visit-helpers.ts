// The support code that stands in for an array method once its callback is async.
import type { Helper } from '../../kit/helper.js';

/** An array method whose callback is awaited for one item after another. `List` also fits a union of lists. */
function inOrder(method: string, answer: string, result: string, body: string): [string, Helper] {
  const name = `${method}InOrder`;
  const code = `
/** \`${method}\` with a callback that is awaited for one item at a time. */
async function ${name}<List extends readonly unknown[]${answer === 'unknown' ? '' : ', Result'}>(
  items: List,
  callback: (item: List[number], index: number) => ${answer === 'unknown' ? answer : `${answer} | Promise<${answer}>`},
): Promise<${result}> {
${body.replace(/^/gm, '  ')}
}`;
  return [method, { name, code }];
}

// The list is copied, because another request may change it during a wait.
const each = (step: string): string => `for (const [index, item] of [...items.entries()]) ${step}`;
const ANSWER = 'await callback(item, index)';
const collect = (type: string, step: string, end = ''): string =>
  `const results: ${type}[] = [];\n${each(step)}\nreturn results${end};`;

const FOR_EACH: Helper = {
  name: 'forEachInOrder',
  code: `
/** \`forEach\` with a callback that is awaited for one item at a time. */
async function forEachInOrder<Key, Item>(
  items: { entries(): Iterable<[Key, Item]> },
  callback: (item: Item, key: Key) => unknown,
): Promise<void> {
  // A set or a map also visits what is added meanwhile, and an array does not.
  const entries = items.entries();
  for (const [key, item] of Array.isArray(items) ? [...entries] : entries) await callback(item, key);
}`,
};

const REDUCE: Helper = {
  name: 'reduceInOrder',
  code: `
/** \`reduce\` with a callback that is awaited for one item at a time. */
async function reduceInOrder<Item, Total>(
  items: readonly Item[],
  callback: (total: Total, item: Item, index: number) => Total | Promise<Total>,
  total: Total,
): Promise<Total> {
  for (const [index, item] of [...items.entries()]) total = await callback(total, item, index);
  return total;
}`,
};

export const IN_ORDER: ReadonlyMap<string, Helper> = new Map([
  inOrder('map', 'Result', 'Result[]', collect('Result', `results.push(${ANSWER});`)),
  inOrder(
    'flatMap',
    'Result | readonly Result[]',
    'Result[]',
    collect('Result', `results.push(...([${ANSWER}].flat() as Result[]));`),
  ),
  inOrder('filter', 'unknown', 'List[number][]', collect('List[number]', `if (${ANSWER}) results.push(item);`)),
  inOrder('find', 'unknown', 'List[number] | undefined', `${each(`if (${ANSWER}) return item;`)}\nreturn undefined;`),
  inOrder('findIndex', 'unknown', 'number', `${each(`if (${ANSWER}) return index;`)}\nreturn -1;`),
  inOrder('some', 'unknown', 'boolean', `${each(`if (${ANSWER}) return true;`)}\nreturn false;`),
  inOrder('every', 'unknown', 'boolean', `${each(`if (!(${ANSWER})) return false;`)}\nreturn true;`),
  ['forEach', FOR_EACH],
  ['reduce', REDUCE],
]);
