import { judge, READ } from './verdicts.js';

const LOAD = `function load() { return ${READ}; }\nconst state = {};\n`;
const TRAP = /^blocked.*an accessor or a trap/;
const row = (top: string, expected: 'safe' | RegExp = TRAP): [string, string, 'safe' | RegExp] => [
  LOAD + top,
  'load();',
  expected,
];

judge('a function that the language calls never turns async', {
  'a defined getter': row(`Object.defineProperty(state, 'a', { get: load });`),
  'a defined setter': row(`Object.defineProperty(state, 'a', { set: load });`),
  'a descriptor in a variable': row(`const how = { get: load }; Object.defineProperty(state, odd.key, how);`),
  'a table of descriptors': row(`const how = { a: { get: load } }; Object.defineProperties(state, how);`),
  'a descriptor of a new object': row(`Object.create(null, { a: { get: load } });`),
  'a descriptor in code that was not run': row(
    `export const add = (to) => Object.defineProperty(to, 'a', { get: load });`,
  ),
  'a handler in a variable': row(`const traps = { has: load }; new Proxy(state, traps);`),
  'a handler of a class': row(`class Traps { has() { return load(); } } new Proxy(state, new Traps());`),
  'a method that is only named like a trap': row(`const store = { get: load }; store.get.name;`, 'safe'),
});
