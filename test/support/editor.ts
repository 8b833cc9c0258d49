import { spawn } from 'node:child_process';
import { readFileSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { onTestFinished } from 'vitest';
import { createMessageConnection, type MessageConnection } from 'vscode-jsonrpc/node.js';
import { REPOSITORY } from './command.js';
import { write } from './files.js';

const SERVER = join(REPOSITORY, 'node_modules/vscode-langservers-extracted/bin/vscode-eslint-language-server');
const PLUGIN = pathToFileURL(join(REPOSITORY, 'dist/src/bundle/plugin.js'));

/** The defaults of VS Code's ESLint extension. */
const SETTINGS = {
  validate: 'probe',
  run: 'onType',
  nodePath: null,
  experimental: {},
  problems: {},
  rulesCustomizations: [],
  onIgnoredFiles: 'off',
  codeActionOnSave: { mode: 'all' },
  codeAction: {
    disableRuleComment: { enable: true, location: 'separateLine', commentStyle: 'line' },
    showDocumentation: { enable: true },
  },
};

/** As much of an editor as the real ESLint language server needs. It lasts until the test ends. */
export class Editor {
  /** The server answers a command without waiting for its effect. */
  #onEffect = (link?: string): unknown => link;
  readonly #buffers = new Map<string, { text: string; version: number }>();
  readonly #failures: string[] = [];
  readonly #connection: MessageConnection;

  /** `configs` is code, with `plugin` and typescript-eslint's `parser` in scope. */
  static async start(root: string, configs = 'plugin.configs.standalone') {
    symlinkSync(join(REPOSITORY, 'node_modules'), join(root, 'node_modules'), 'junction');
    const parser = configs.includes('parser') ? `import parser from '@typescript-eslint/parser';\n` : '';
    write(root, { 'eslint.config.mjs': `${parser}import plugin from '${PLUGIN}';\nexport default [${configs}];\n` });
    const editor = new Editor(root);
    const capabilities = { workspace: { configuration: true, applyEdit: true } };
    await editor.#connection.sendRequest('initialize', { processId: process.pid, rootUri: null, capabilities });
    await editor.#connection.sendNotification('initialized', {});
    return editor;
  }

  private constructor(private readonly root: string) {
    const server = spawn(process.execPath, ['--max-old-space-size=1024', SERVER, '--stdio'], {
      cwd: root,
      stdio: ['pipe', 'pipe', 'inherit'],
    });
    const connection = (this.#connection = createMessageConnection(server.stdout, server.stdin));
    connection.onClose(() => connection.dispose());
    onTestFinished(() => void server.kill('SIGKILL'));

    const workspaceFolder = { name: 'server', uri: pathToFileURL(root).href };
    connection.onRequest('workspace/configuration', () => [{ ...SETTINGS, workspaceFolder }]);
    connection.onRequest('eslint/openDoc', ({ url }) => this.#onEffect(url));
    connection.onRequest('workspace/applyEdit', async ({ edit }) => {
      for (const { textDocument, edits } of edit.documentChanges) await this.#apply(textDocument.uri, edits);
      this.#onEffect();
      return { applied: true };
    });
    // A server that fails gives no diagnostics, which must not pass for a clean file.
    connection.onNotification((method, params: any) => {
      const isError = method.startsWith('window/') ? params.type === 1 : method === 'eslint/status' && params.state > 1;
      if (isError) this.#failures.push(JSON.stringify(params));
    });
    connection.onRequest((method) => void this.#failures.push(method));
    connection.listen();
  }

  /** Opens the file if need be, and replaces its text without saving. */
  type(name: string, text = readFileSync(join(this.root, name), 'utf8')) {
    return this.#setText(this.#uriOf(name), text);
  }

  textOf(name: string) {
    return this.#buffers.get(this.#uriOf(name))!.text;
  }

  async discard(name: string) {
    const uri = this.#uriOf(name);
    this.#buffers.delete(uri);
    await this.#connection.sendNotification('textDocument/didClose', { textDocument: { uri } });
  }

  async diagnostics(name: string): Promise<any[]> {
    const textDocument = { uri: this.#uriOf(name) };
    if (!this.#buffers.has(textDocument.uri)) await this.type(name);
    const { items } = await this.#connection.sendRequest<any>('textDocument/diagnostic', { textDocument });
    if (this.#failures.length > 0) throw new Error(`The language server failed: ${this.#failures.join('\n')}`);
    return items;
  }

  /** `line rule` for each diagnostic. */
  async findings(name: string) {
    const diagnostics = await this.diagnostics(name);
    return diagnostics.map(({ range, code }) => `${range.start.line + 1} ${code?.replace('mcp-lint/', '')}`);
  }

  /** Picks an entry from the light bulb's menu at a rule's first finding. Gives the link that it opens, if any. */
  async choose(name: string, rule: string, title: RegExp) {
    const diagnostic = (await this.diagnostics(name)).find(({ code }) => code === `mcp-lint/${rule}`);
    const actions = await this.#connection.sendRequest<any[]>('textDocument/codeAction', {
      textDocument: { uri: this.#uriOf(name) },
      range: diagnostic.range,
      context: { diagnostics: [diagnostic] },
    });
    const action = actions.find((it) => title.test(it.title));
    if (!action) throw new Error(`${title} is not among: ${actions.map((it) => it.title).join(' | ')}`);
    const effect = new Promise<string | undefined>((resolve) => (this.#onEffect = resolve));
    await this.#connection.sendRequest('workspace/executeCommand', action.command);
    return effect;
  }

  #uriOf(name: string) {
    return pathToFileURL(join(this.root, name)).href;
  }

  #setText(uri: string, text: string) {
    const version = (this.#buffers.get(uri)?.version ?? 0) + 1;
    this.#buffers.set(uri, { text, version });
    if (version > 1) {
      const change = { textDocument: { uri, version }, contentChanges: [{ text }] };
      return this.#connection.sendNotification('textDocument/didChange', change);
    }
    const textDocument = { uri, version, text, languageId: 'typescript' };
    return this.#connection.sendNotification('textDocument/didOpen', { textDocument });
  }

  #apply(uri: string, edits: any[]) {
    const { text } = this.#buffers.get(uri)!;
    const lines = text.split(/(?<=\n)/);
    const offsetOf = ({ line, character }: any) => lines.slice(0, line).join('').length + character;
    const edited = edits
      .toSorted((a, b) => offsetOf(b.range.start) - offsetOf(a.range.start))
      .reduce(
        (it, { range, newText }) => it.slice(0, offsetOf(range.start)) + newText + it.slice(offsetOf(range.end)),
        text,
      );
    return this.#setText(uri, edited);
  }
}
