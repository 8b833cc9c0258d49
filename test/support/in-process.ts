// Runs the command's source in this process, which spares each run the loading and warming up of TypeScript.
import { PassThrough } from 'node:stream';
import { rules } from '../../rules/index.js';
import { runCommand } from '../../src/cli/command.js';
import { allRules } from '../../src/linter/levels.js';

export interface Setting {
  env?: Record<string, string>;
  /** Code that runs before the command, with our `rules` in scope, and may replace the entries of that list. */
  before?: string;
  /** Makes the streams a terminal. It is given all of standard error after each write, and may type something. */
  terminal?: (printed: string, keyboard: PassThrough) => void;
}

/** All that a run gets, so that a developer's shell changes no output. */
export const ENVIRONMENT = { PATH: process.env.PATH, TERM: 'xterm-256color' };

/** Gives a property another value, and returns what undoes that. */
function replace(target: object, key: string, value: unknown) {
  const original = Object.getOwnPropertyDescriptor(target, key);
  Object.defineProperty(target, key, { value, configurable: true, writable: true, enumerable: true });
  return () => (original ? Object.defineProperty(target, key, original) : Reflect.deleteProperty(target, key));
}

function changeRules(code: string) {
  const [real, listed] = [[...rules], [...allRules]];
  const use = (checked: object[]) => {
    (rules as unknown as object[]).splice(0, Infinity, ...checked);
    (allRules as unknown as object[]).splice(0, Infinity, ...checked, ...listed.slice(real.length));
  };
  const changed = real.map((rule) => ({ ...rule }));
  new Function('rules', code)(changed);
  use(changed);
  return () => use(real);
}

async function runAlone(cwd: string, args: string[], { env, before, terminal }: Setting) {
  const [printed, home] = [{ stdout: '', stderr: '' }, process.cwd()];
  const keyboard = Object.assign(new PassThrough(), { isTTY: terminal !== undefined });
  const undos = [
    ...(before === undefined ? [] : [changeRules(before)]),
    replace(process, 'env', { ...ENVIRONMENT, ...env }),
    replace(process, 'stdin', keyboard),
    ...(['stdout', 'stderr'] as const).flatMap((name) => [
      replace(process[name], 'isTTY', keyboard.isTTY),
      replace(process[name], 'write', (text: string) => {
        printed[name] += text;
        terminal?.(printed.stderr, keyboard);
        return true;
      }),
    ]),
  ];
  try {
    process.chdir(cwd);
    return { status: await runCommand(args), ...printed };
  } finally {
    process.chdir(home);
    for (const undo of undos) undo();
  }
}

let lastRun: Promise<unknown> = Promise.resolve();

/** The command's exit status and output. Runs take turns, since each borrows the process's folder and streams. */
export function mcpLint(cwd: string, args: string[] = [], setting: Setting = {}) {
  const run = lastRun.then(() => runAlone(cwd, args, setting));
  lastRun = run.catch(() => {});
  return run;
}
