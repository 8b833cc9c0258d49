import fs from 'node:fs';
import { tmpdir } from 'node:os';
import { join, relative } from 'node:path';
import ts from 'typescript';
import type { Sdk } from './client.js';
import { mcpLint } from './in-process.js';

const REPOSITORY = join(import.meta.dirname, '../..');

const STRICT: ts.CompilerOptions = {
  strict: true,
  noUnusedLocals: true,
  noUncheckedIndexedAccess: true,
  skipLibCheck: true,
  target: ts.ScriptTarget.ES2022,
  lib: ['lib.es2022.d.ts'],
  module: ts.ModuleKind.NodeNext,
  types: ['node'],
  allowJs: true,
};

/** Declaration files are parsed once, and their imports resolved once, however many projects are checked. */
const libraries = new Map<string, ts.SourceFile | undefined>();
const resolutions = ts.createModuleResolutionCache(REPOSITORY, (name) => name);

/** A project in a temporary folder, with this repository's packages installed. The caller must `remove` it. */
export class Scratch {
  readonly root = fs.realpathSync(fs.mkdtempSync(join(tmpdir(), 'mcp-lint-')));

  /** Texts by path; an object is written as JSON. For `v2`, imports of v1's `McpServer` become imports of v2's. */
  constructor(files: Record<string, string | object>, sdk: Sdk = 'v1') {
    fs.symlinkSync(join(REPOSITORY, 'node_modules'), join(this.root, 'node_modules'), 'junction');
    for (const [name, content] of Object.entries({ 'package.json': { type: 'module' }, ...files })) {
      const text = typeof content === 'string' ? content : JSON.stringify(content);
      this.write(name, sdk === 'v1' ? text : text.replaceAll('/sdk/server/mcp.js', '/server'));
    }
  }

  /** The files of a folder under `fixtures/`. */
  static fixture(name: string) {
    return textsIn(join(REPOSITORY, 'fixtures', name));
  }

  /** A copy, build output included, that is served by v2. */
  onV2() {
    return new Scratch(textsIn(this.root, /^node_modules$/), 'v2');
  }

  write(name: string, text: string) {
    fs.mkdirSync(join(this.root, name, '..'), { recursive: true });
    fs.writeFileSync(join(this.root, name), text);
  }

  read(name: string) {
    return fs.readFileSync(join(this.root, name), 'utf8');
  }

  /** Every file's text, apart from packages and build output. */
  texts() {
    return textsIn(this.root);
  }

  /** Runs the command, and gives what it prints. */
  async run(...flags: string[]) {
    const { status, stdout, stderr } = await mcpLint(this.root, flags);
    if (status !== 0 && status !== 1) throw new Error(`mcp-lint exited with ${status}: ${stderr}`);
    return stdout;
  }

  /** The same, giving the findings that are left. */
  async lint(...flags: string[]): Promise<{ file: string; line: number; rule: string; message: string }[]> {
    return JSON.parse(await this.run('--format', 'json', ...flags)).flatMap(({ filePath, messages }: any) =>
      messages.map(({ line, ruleId, message }: any) => {
        return { file: relative(this.root, filePath), line, rule: ruleId?.replace('mcp-lint/', ''), message };
      }),
    );
  }

  /** Compiles `src` into `outDir` with strict tsc, and gives its errors. */
  compile(outDir = 'dist', options: ts.CompilerOptions = {}): string[] {
    const settings = { ...STRICT, rootDir: join(this.root, 'src'), outDir: join(this.root, outDir), ...options };
    const host = ts.createCompilerHost(settings);
    const { getSourceFile } = host;
    host.getCurrentDirectory = () => this.root;
    host.jsDocParsingMode = ts.JSDocParsingMode.ParseForTypeErrors;
    host.getModuleResolutionCache = () => resolutions;
    host.resolveModuleNameLiterals = (literals, file, _reference, _options, source) =>
      literals.map((literal) => {
        const mode = ts.getModeForUsageLocation(source, literal, settings);
        const cache = file.includes('/node_modules/') ? resolutions : undefined;
        return ts.resolveModuleName(literal.text, file, settings, host, cache, undefined, mode);
      });
    host.getSourceFile = (file, ...rest) => {
      if (!file.includes('/node_modules/')) return getSourceFile(file, ...rest);
      if (!libraries.has(file)) libraries.set(file, getSourceFile(file, ...rest));
      return libraries.get(file);
    };
    const names = Object.keys(this.texts()).filter((name) => /^src\/.*\.[cm]?[jt]s$/.test(name));
    const program = ts.createProgram(
      names.map((name) => join(this.root, name)),
      settings,
      host,
    );
    const errors = ts.getPreEmitDiagnostics(program).map((error) => ts.formatDiagnostic(error, host).trim());
    program.emit();
    return errors;
  }

  remove() {
    fs.rmSync(this.root, { recursive: true, force: true });
  }
}

function textsIn(root: string, skipped = /^(?:node_modules$|dist)/, folder = ''): Record<string, string> {
  const texts: Record<string, string> = {};
  for (const entry of fs.readdirSync(join(root, folder), { withFileTypes: true })) {
    const name = folder + entry.name;
    if (skipped.test(name)) continue;
    if (entry.isDirectory()) Object.assign(texts, textsIn(root, skipped, `${name}/`));
    else texts[name] = fs.readFileSync(join(root, name), 'utf8');
  }
  return texts;
}
