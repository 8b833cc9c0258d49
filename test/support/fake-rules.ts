// Code for `mcpLint`'s `before`: rules whose fixes a test dictates, and accidents while files are written.
import fs from 'node:fs';
import { vi } from 'vitest';

/** The names that the fake rules' samples and fixes use, so that they compile. */
export const DECLARATIONS = {
  // The smallest library is the quickest to compile against.
  'tsconfig.json': { compilerOptions: { lib: ['es5'] } },
  'names.d.ts': 'declare const OLD: any, OLDER: any, NEW: any, NEWER: any, B: any, C: any;',
};

/** A rule that reports each statement that `pattern` matches. `fix` is the code of the fields of its fix. */
export const fakeRule = (name: string, pattern: RegExp, fix: string) => `{
  name: '${name}', description: '', severity: 'error', preset: 'recommended', fixable: true, messages: { old: 'Old.' },
  check: ({ model: { project } }) => project.files.flatMap((file) =>
    (project.source(file)?.statements ?? []).filter((node) => ${pattern}.test(node.getText())).map((node) => {
      const [start, code, { statements }] = [node.getStart(), node.getText(), node.parent];
      const replace = (text, at = start) => ({ file, start: at, end: at + 3, text });
      const prepend = (name, text) => ({ file: project.root + '/' + name, start: 0, end: 0, text });
      return { node, messageId: 'old', data: {}, fix: () => ({ fixes: [{ safety: 'safe', title: 'Renew it', ${fix} }] }) };
    })),
}`;

export const onlyRules = (...rules: string[]) => `rules.splice(0, Infinity, ${rules.join(', ')});`;

/** Replaces our rules by one that reports each `OLD`, so that a test can give it any fix, even a faulty one. */
export const ruleFixing = (edits: string, fields = '') =>
  onlyRules(fakeRule('no-old', /^OLD/, `edits: ${edits}, ${fields}`));

export const ACROSS_FILES = ruleFixing(`[replace('NEW'), prepend('b.ts', 'B;'), prepend('support/new.ts', 'C;')]`);

/** Code for `spawnMcpLint`, for an accident that ends the process. */
export const onCall = (method: string, count: number, accident: string) => `
  const real = fs.${method}; let calls = 0;
  fs.${method} = (...args) => { if (++calls === ${count}) { ${accident} } return real(...args); };`;

/** Stages an accident in this process, just before a call of one of `fs`'s functions. It lasts until the test ends. */
export function beforeCall(method: 'fsyncSync' | 'renameSync', count: number, accident: () => void) {
  const real = fs[method] as (...args: unknown[]) => void;
  let calls = 0;
  vi.spyOn(fs, method).mockImplementation((...args: unknown[]) => {
    if (++calls === count) accident();
    real(...args);
  });
}

export function diskFull(): never {
  throw Object.assign(new Error(), { code: 'ENOSPC' });
}
