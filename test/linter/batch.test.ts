import ts from 'typescript';
import { describe, expect, it } from 'vitest';
import { Batch } from '../../src/linter/batch.js';

const TEXT = `import { load } from './load.js';

export function first() {
  return load(1);
}

export class Store {
  second() {
    return load(2);
  }
  third() {
    return 3;
  }
}
`;

/** How a batch takes each fix in turn. A fix is a list of replacements. */
function admissionsOf(...fixes: [before: string, after: string][][]) {
  const batch = new Batch((file) => ts.createSourceFile(file, TEXT, ts.ScriptTarget.Latest, true));
  const editOf = ([before, text]: [string, string]) => {
    const start = TEXT.indexOf(before);
    return { file: 'a.ts', start, end: start + before.length, text };
  };
  return fixes.map((fix) => batch.add(fix.map(editOf)));
}

describe('a batch of fixes', () => {
  it.each([
    ['a function', 'load(1)', 'load(1'],
    ['a method', 'load(2)', 'load(2'],
    ['a signature', 'third()', 'third('],
    ['the imports', '{ load }', '{ load'],
  ])('refuses a fix that breaks %s, first or later', (_, before, after) => {
    expect(admissionsOf([[before, after]])).toEqual(['broken']);
    expect(admissionsOf([['return 3', 'return 4']], [[before, after]])).toEqual(['added', 'later']);
  });

  it('checks a fix that only adds to a statement, by itself and with earlier ones', () => {
    expect(admissionsOf([['(1)', '(1, 2)']], [['(2)', '(2, 3)']])).toEqual(['added', 'added']);
    expect(admissionsOf([['(1)', '(1, {)']])).toEqual(['broken']);
    expect(admissionsOf([['(1)', '(1, 2)']], [['(2)', '(2, {)']])).toEqual(['added', 'later']);
  });

  it('puts off a fix that would start a line with a bracket, after one that another leaves open', () => {
    const text = 'function run() {\n  load().next()\n}\n';
    const [line, call] = [text.indexOf('  load'), text.indexOf('load')];
    const batch = new Batch((file) => ts.createSourceFile(file, text, ts.ScriptTarget.Latest, true));
    expect(batch.add([{ file: 'a.ts', start: line, end: line, text: '  pause()\n' }])).toBe('added');
    expect(batch.add([{ file: 'a.ts', start: call, end: call + 6, text: '(await load())' }])).toBe('later');
  });

  it('puts off the fix that would remove the last use of an import', () => {
    expect(admissionsOf([['load(1)', '1']], [['load(2)', '2']])).toEqual(['added', 'later']);
  });

  it('counts a use in a function that no fix changes, and one that an earlier fix wrote', () => {
    expect(admissionsOf([['return 3', 'return 4']], [['load(1)', '1']])).toEqual(['added', 'added']);
    const fixes = admissionsOf([['return 3', 'return load(3)']], [['load(1)', '1']], [['load(2)', '2']]);
    expect(fixes).toEqual(['added', 'added', 'added']);
  });
});
