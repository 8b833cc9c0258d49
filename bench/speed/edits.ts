import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import ts from 'typescript';
import type { Edit } from './editing.js';
import { codeIn, type Subject } from './subjects.js';

/** `function`: one that tools reach. `top level`: there, and at the end of its file. `anywhere`: at any statement. */
export type Place = 'function' | 'top level' | 'anywhere';

const CHANGES: ((statement: string) => string)[] = [
  () => '',
  (statement) => `${statement}\nconsole.error('edited');`,
  (statement) => statement.replace(/(?<=\w)(?=['"])|(?<=\b\d+)\b/, '0'),
];

function statementsIn(node: ts.Node, found: ts.Statement[] = []): ts.Statement[] {
  if (ts.isBlock(node) || ts.isSourceFile(node)) found.push(...node.statements);
  ts.forEachChild(node, (child) => void statementsIn(child, found));
  return found;
}

function editsAnywhere(folder: string, count: number): Edit[] {
  const parse = (file: string): ts.SourceFile =>
    ts.createSourceFile(file, readFileSync(file, 'utf8'), ts.ScriptTarget.Latest, true);
  const statements = codeIn(folder)
    .sort()
    .flatMap((file) => statementsIn(parse(file)));
  const edit = fc
    .tuple(fc.nat(statements.length - 1), fc.constantFrom(...CHANGES))
    .map(([index, change]) => [statements[index]!, change(statements[index]!.getText())] as const)
    .filter(([statement, code]) => code !== statement.getText());
  return fc.sample(edit, { seed: 1, numRuns: count, unbiased: true }).map(([statement, code]) => ({
    file: statement.getSourceFile().fileName,
    range: [statement.getStart(), statement.end],
    code,
  }));
}

export function editsOf({ folder, edit: { file, after } }: Subject, root: string, place: Place, count: number): Edit[] {
  if (place === 'anywhere') return editsAnywhere(join(root, folder), count);
  const saved = readFileSync(join(root, file), 'utf8');
  if (!saved.includes(after)) throw new Error(`${file} does not contain ${after}`);
  const position = saved.indexOf(after) + after.length;
  return Array.from({ length: count }, (_, index) => {
    // Every other edit adds a fault, which shows that the edit was analysed.
    const faults = 1 - (index % 2);
    const code = `\nawait ${faults ? 'fetch' : 'String'}('https://example.org/${index}');`;
    const ending = place === 'top level' ? `\nexport const edit${index} = ${index};` : '';
    return { file, range: [position, position], code, ending, faults };
  });
}
