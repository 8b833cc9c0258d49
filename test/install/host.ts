import { spawnSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { expect } from 'vitest';
import { REPOSITORY, contentsOf } from '../support/command.js';
import { folderWith, write, type Files } from '../support/files.js';

/** What `npm run` adds would let a host borrow this checkout's programs. */
const ENVIRONMENT = {
  ...Object.fromEntries(Object.entries(process.env).filter(([name]) => !/^(?:npm_|NODE_(?:PATH|ENV)$)/.test(name))),
  PATH: process.env
    .PATH!.split(delimiter)
    .filter((folder) => !folder.includes('node_modules'))
    .join(delimiter),
};

const INSTALLERS = {
  npm: ['npm', 'install', '--no-audit', '--no-fund', '--strict-peer-deps'],
  pnpm: [process.execPath, join(REPOSITORY, 'node_modules/pnpm/bin/pnpm.cjs'), 'add', '--strict-peer-dependencies'],
};

const SERVER = contentsOf(join(REPOSITORY, 'fixtures/demo/src'), 'utf8');

/** A user's project, outside this checkout, with the demo server's code. */
export class Host {
  readonly root: string;

  constructor(files: Files) {
    this.root = folderWith({ 'package.json': { name: 'host', private: true, type: 'module' }, ...files });
    this.restoreServer();
  }

  restoreServer() {
    write(join(this.root, 'src'), SERVER);
  }

  read(name: string) {
    return readFileSync(join(this.root, name), 'utf8');
  }

  install(manager: keyof typeof INSTALLERS, ...packages: string[]) {
    const [command, ...args] = [...INSTALLERS[manager], '--save-dev', '--prefer-offline', ...packages];
    const { status, stdout, stderr } = this.#spawn(command!, args);
    expect(status, stdout + stderr).toBe(0);
  }

  /** Installs the package as `npm install --global` does, under this folder. Gives a way to run its command elsewhere. */
  installGlobally(source: string) {
    const { status, stdout, stderr } = this.#spawn('npm', [
      ...INSTALLERS.npm.slice(1),
      '--global',
      '--prefix',
      'global',
      source,
    ]);
    expect(status, stdout + stderr).toBe(0);
    return (cwd: string) => this.#spawn(join(this.root, 'global/bin/mcp-lint'), [], cwd);
  }

  versionOf(name: string): string {
    return JSON.parse(this.read(`node_modules/${name}/package.json`)).version;
  }

  /** Runs a program that the package manager has linked. */
  run(program: string, ...args: string[]) {
    return this.#spawn(join(this.root, 'node_modules/.bin', program), args);
  }

  #spawn(command: string, args: string[], cwd = this.root) {
    const options = { cwd, env: ENVIRONMENT, encoding: 'utf8', timeout: 500_000 } as const;
    const { status, stdout, stderr, error } = spawnSync(command, args, options);
    if (error) throw error;
    return { status, stdout, stderr };
  }
}
