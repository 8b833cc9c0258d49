// Array methods whose callback turns async.
import { LOAD, server, testCases } from './cases.js';

const tool = (body: string) => `{\n  const all: string[] = [];\n  ${body}\n  return reply(all);\n}`;
const visiting = (body: string) => server(LOAD, tool(body));
const KEPT = { has: ['await forEachInOrder('] };

testCases('forEach', {
  'becomes a loop': {
    files: visiting("['a', 'b'].forEach((name) => {\n    all.push(name + load());\n  });"),
    has: ["for (const name of ['a', 'b']) {\n    all.push(name + (await load()));\n  }\n"],
    lacks: ['InOrder'],
    gives: ['aalpha,balpha'],
  },
  'that unpacks its item becomes a loop': {
    files: visiting('Object.entries({ a: 1 }).forEach(([key, n]) => { all.push(key + n + load()); });'),
    has: ['for (const [key, n] of Object.entries({ a: 1 })) {'],
  },
  'that returns early': {
    files: visiting('[1, 2].forEach((n) => { if (n < 2) return; all.push(load()); });'),
    ...KEPT,
  },
  'that takes the index': { files: visiting('[1, 2].forEach((n, at) => { all.push(n + at + load()); });'), ...KEPT },
  'that assigns its item': { files: visiting('[1, 2].forEach((n) => { n++; all.push(n + load()); });'), ...KEPT },
  'that assigns a part of its item': {
    files: visiting('[{ n: 1 }].forEach(({ n }) => { n++; all.push(n + load()); });'),
    ...KEPT,
  },
  'whose item hides the list': {
    files: visiting(
      'const node = { nodes: [{ node: 1 }] };\n  node.nodes.forEach(({ node }) => { all.push(node + load()); });',
    ),
    ...KEPT,
  },
  'with a var of its own': {
    files: visiting('[1, 2].forEach((n) => { var seen: number | undefined; seen ??= n; all.push(seen + load()); });'),
    gives: ['1alpha,2alpha'],
  },
  'of a map': { files: visiting("new Map([['a', 1]]).forEach((n) => { all.push(n + load()); });"), ...KEPT },
  'of a list that grows meanwhile': {
    files: visiting("all.push('a');\n  all.forEach((name) => { if (all.length < 5) all.push(name + load()); });"),
    gives: ['a,aalpha'],
  },
  'of a set that grows meanwhile': {
    files: visiting("const seen = new Set(['a']);\n  seen.forEach((name) => { all.push(name); seen.add(load()); });"),
    gives: ['a,alpha'],
  },
  'of a set that grows meanwhile, with no block': {
    files: visiting("const seen = new Set(['a']);\n  seen.forEach((name) => all.push(name) && seen.add(load()));"),
    gives: ['a,alpha'],
  },
});

testCases('other array methods', {
  'each visits in order, and stops where it would': {
    files: server(
      `${LOAD}const seen: number[] = [];\nconst over = (n: number) => seen.push(n) && n > load().length;`,
      ...['map', 'flatMap', 'filter', 'find', 'findIndex', 'some', 'every'].map(
        (it) => `[[4, 6, 8].${it}(over), seen.splice(0)].join(' ')`,
      ),
      '[4, 6].reduce((sum, n) => sum + n * load().length, 1)',
    ),
    gives: [
      'false,true,true 4,6,8',
      'false,true,true 4,6,8',
      '6,8 4,6,8',
      '6 4,6',
      '1 4,6',
      'true 4,6',
      'false 4',
      '51',
    ],
  },
  "a library's collection": {
    files: server(`${LOAD}declare const rows: any;`, 'rows.map(() => load()).toArray()'),
    refused: 'called back by `map`',
  },
  'an iterator': {
    files: server(LOAD, '!(new Set([1]).values() as any).some(() => load())'),
    refused: 'called back by `some`',
  },
});
