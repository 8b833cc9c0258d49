// What a variable or an argument is called changes no finding and no verdict on a fix.
import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import ts from 'typescript';
import { expect, test } from 'vitest';
import { rules } from '../../rules/index.js';
import { fixersFor } from '../../src/fix/index.js';
import { buildModel } from '../../src/handlers/model.js';
import { Workspace } from '../../src/project/workspace.js';
import { REPOSITORY } from '../support/command.js';
import { SERVER, tool } from '../support/marked.js';
import { Scratch } from '../support/scratch.js';

const SEED = 15;
const CODE = /\.[cm]?[jt]s$/;

/** The text with a new name for each parameter, and for each variable in a function. No line moves. */
function renamed(file: string, text: string, names: Iterator<string>) {
  const source = ts.createSourceFile(file, text, ts.ScriptTarget.Latest, true);
  const options = { noLib: true, noResolve: true, allowJs: true, types: [] };
  const host = { ...ts.createCompilerHost(options), getSourceFile: () => source };
  const checker = ts.createProgram([file], options, host).getTypeChecker();
  const isLocal = (declaration: ts.Node) =>
    (ts.isVariableDeclaration(declaration) || ts.isBindingElement(declaration) || ts.isParameter(declaration)) &&
    !ts.isParameterPropertyDeclaration(declaration, declaration.parent) &&
    ts.findAncestor(declaration, ts.isFunctionLike) !== undefined;
  const chosen = new Map<ts.Node, string>();
  const edits: [ts.Identifier, string][] = [];
  const visit = (node: ts.Node) => {
    if (!ts.isIdentifier(node)) return void ts.forEachChild(node, visit);
    const { parent } = node;
    const isProperty = ts.isShorthandPropertyAssignment(parent);
    const symbol = isProperty ? checker.getShorthandAssignmentValueSymbol(parent) : checker.getSymbolAtLocation(node);
    const declaration = symbol?.valueDeclaration;
    if (!declaration || !isLocal(declaration) || node.text === 'this') return;
    if (!chosen.has(declaration)) chosen.set(declaration, `${names.next().value}${chosen.size}`);
    const isPicked = parent === declaration && ts.isObjectBindingPattern(parent.parent);
    const keepsKey =
      isProperty || (isPicked && ts.isBindingElement(parent) && !parent.propertyName && !parent.dotDotDotToken);
    edits.push([node, `${keepsKey ? `${node.text}: ` : ''}${chosen.get(declaration)}`]);
  };
  visit(source);
  return edits.reduceRight((all, [node, name]) => all.slice(0, node.getStart()) + name + all.slice(node.end), text);
}

/** Each finding under `strict`, with the verdict on its fix. */
function resultsOf(files: Record<string, string>, selected = rules) {
  const project = new Scratch(files);
  try {
    const model = buildModel(new Workspace(project.root).snapshot());
    return selected.flatMap((rule) =>
      rule.check({ model, fixers: fixersFor(model), strict: true }).map(({ node, messageId, fix }) => {
        const source = node.getSourceFile();
        const plan = fix?.('preview');
        const verdict = plan && ('blocked' in plan ? 'blocked' : plan.fixes[0]?.safety);
        const { line } = source.getLineAndCharacterOfPosition(node.getStart());
        return `${source.fileName.slice(project.root.length)}:${line + 1} ${rule.name} ${messageId} ${verdict}`;
      }),
    );
  } finally {
    project.remove();
  }
}

const inside = (folder: string) => readdirSync(join(REPOSITORY, 'fixtures', folder)).map((name) => `${folder}/${name}`);

test.for(['demo', 'cases', 'harm', 'libraries', 'sync-to-async', ...inside('fixes')])('fixtures/%s', (fixture) => {
  const files = Scratch.fixture(fixture);
  const names = fc.sample(fc.stringMatching(/^[qxz][qxzjkv]{3}$/), { seed: SEED, numRuns: 5000 }).values();
  const changed = Object.entries(files).map(([file, text]) => [
    file,
    CODE.test(file) ? renamed(file, text, names) : text,
  ]);
  const expected = resultsOf(files);
  expect(expected).not.toEqual([]);
  expect(Object.fromEntries(changed)).not.toEqual(files);
  expect(resultsOf(Object.fromEntries(changed))).toEqual(expected);
});

test("no name of a tool's argument silences a security rule", () => {
  const security = rules.filter(({ name }) => /injection|traversal|unvalidated/.test(name));
  const serverWith = (name: string) => ({
    'index.ts': `import { exec, spawn } from 'node:child_process'; import fs from 'node:fs/promises';\n${SERVER}${tool(
      `${name}: z.string()`,
      `const ${name} = args.${name};
      exec(\`\${${name}} --version\`);
      exec(\`ls \${${name}}\`);
      spawn(process.env.RUNNER, ['-c', \`ls \${${name}}\`]);
      await fetch(\`http://localhost:\${${name}}/health\`);
      await fetch(${name});
      await fs.rm(\`/srv/data/\${${name}}\`);`,
    )}`,
  });
  const expected = resultsOf(serverWith('x'), security);
  expect(expected).toHaveLength(6);
  for (const name of 'command cmd script program shell input port options config safeUrl validatedPath isCli'.split(
    ' ',
  ))
    expect(resultsOf(serverWith(name), security), name).toEqual(expected);
});
