import { join } from 'node:path';
import { expect } from 'vitest';
import { Analysis } from '../../../src/linter/analysis.js';
import { Workspace } from '../../../src/project/workspace.js';
import { folderWith } from '../../support/files.js';
import { SERVER } from '../../support/marked.js';
import { isRevision, reportOf } from './revisions.js';

export const SLOW = `import { readFileSync } from 'node:fs';\nfunction slow() { readFileSync('data'); }\nfunction quick() {}\n`;
export const tool = (name: string, body: string) =>
  `server.registerTool('${name}', {}, async (args) => { ${body} });\n`;

/** `«a|b»` reads `a` before the edit and `b` after it. Code that is no record of files stands in server.ts. */
export type Case = [name: string, code: string | Record<string, string>];

/** Makes the edit, undoes it and makes it again. Gives whether each step revised the model. */
export function revisionsOf(code: Case[1]): boolean[] {
  const { 'server.ts': server, ...others } = typeof code === 'string' ? { 'server.ts': code } : code;
  const files = Object.entries({ ...others, 'server.ts': SERVER + SLOW + server });
  const version = (side: number) => files.map(([name, text]) => [name, text.replace(/«(.*?)\|(.*?)»/gs, `$${side}`)]);
  const root = folderWith({ 'package.json': { type: 'module' }, ...Object.fromEntries(version(1)) });
  const [file, edited] = [join(root, 'server.ts'), new Workspace(root, { isEdited: true })];
  let last = Analysis.of(edited.snapshot());
  const gistOf = ({ problems, tools }: ReturnType<typeof reportOf>) => [
    problems.map((it) => it[2]),
    tools.map((it) => it[0]),
  ];
  return [2, 1, 2].map((side) => {
    const before = gistOf(reportOf(last, file));
    const texts = new Map(version(side).map(([name, text]) => [join(root, name!), text!]));
    const analysis = Analysis.of(edited.snapshot(texts));
    const expected = reportOf(Analysis.of(new Workspace(root).snapshot(texts)), file);
    expect(gistOf(expected), 'the edit must matter').not.toEqual(before);
    expect(reportOf(analysis, file)).toEqual(expected);
    const isRevised = isRevision(analysis, last);
    last = analysis;
    return isRevised;
  });
}
