import { spawn, spawnSync } from 'node:child_process';
import { stripVTControlCharacters } from 'node:util';
import { describe, expect, test } from 'vitest';
import {
  ENVIRONMENT,
  contentsOf,
  demoWith,
  findings,
  mcpLint,
  nodeArguments,
  serverWith,
} from '../../support/command.js';
import { DECLARATIONS, fakeRule, onlyRules, ruleFixing } from '../../support/fake-rules.js';

const hasScript = spawnSync('script', ['--version'], { encoding: 'utf8' }).stdout?.includes('util-linux') === true;
const [CTRL_C, CTRL_D] = ['\x03', '\x04'];

const questionsIn = (output: string) => output.split('[?] help: ').length - 1;

/** Runs --fix --interactive, and types an answer at each question. One question too many ends the input. */
async function review(cwd: string, answers: string[], before?: string) {
  let asked = 0;
  const { status, stdout, stderr } = await mcpLint(cwd, ['--fix', '--interactive'], {
    before,
    terminal(printed, keyboard) {
      if (questionsIn(printed) === asked) return;
      if (++asked > answers.length) keyboard.end();
      else keyboard.write(answers[asked - 1]);
    },
  });
  return { status, asked, output: stderr + stdout, text: stripVTControlCharacters(stderr + stdout) };
}

/** The same with the built command on a pseudo-terminal, where keys can be signals. */
async function reviewOnPty(cwd: string, answers: string[], before?: string) {
  const words = [process.execPath, ...nodeArguments(['--fix', '--interactive'], before)];
  const command = `exec ${words.map((word) => `'${word.replaceAll("'", `'\\''`)}'`).join(' ')}`;
  const child = spawn('script', ['--quiet', '--return', '--command', command, '/dev/null'], { cwd, env: ENVIRONMENT });
  let [output, asked] = ['', 0];
  child.stdout.setEncoding('utf8').on('data', (text: string) => {
    output += text;
    if (questionsIn(output) > asked) child.stdin.write(answers[asked++] ?? CTRL_D);
  });
  const status = await new Promise((resolve) => child.on('close', resolve));
  return { status, asked, output, text: stripVTControlCharacters(output).replaceAll('\r', '') };
}

describe('--fix --interactive', () => {
  const UNSAFE = `safety: code.includes('safe') ? 'safe' : 'unsafe', caveat: 'It may differ'`;
  const RENEW = ruleFixing(`[replace('NEWER')]`, UNSAFE);
  const projectWith = (text = 'OLD.a;\nOLD.b;\nOLD.c;\nOLD.safe;\n') =>
    serverWith({}, { ...DECLARATIONS, 'a.ts': text });

  test('shows the finding, a coloured diff, the title and the caveat', async () => {
    const { output, text } = await review(projectWith(), ['q\n'], RENEW);
    expect(text).toMatch(
      /Fix 1 of 3[^]*no-old {2}a\.ts:1\n {2}Old\.[^]*-OLD\.a;\n\+NEWER\.a;[^]*Renew it\.\n {2}- It may differ\./,
    );
    expect(output).toContain('\x1b[32m+NEWER.a;');
  });

  test.each([
    [['y', 'n', 'yes'], 'a c safe'],
    [['n', 'a'], 'b c safe'],
    [['y', 'q'], 'a safe'],
    [['', 'what', 'Q'], 'safe'],
  ])('the answers %j fix %s', async (answers, fixed) => {
    const root = projectWith();
    const { asked } = await review(
      root,
      answers.map((answer) => `${answer}\n`),
      RENEW,
    );
    expect(asked).toBe(answers.length);
    const renewed = contentsOf(root)['a.ts']!.match(/(?<=NEWER\.)\w+/g);
    expect(renewed).toEqual(fixed.split(' '));
  });

  test.skipIf(!hasScript).each([
    ['Ctrl-C', CTRL_C, 130],
    ['the end of input', CTRL_D, 2],
  ])('%s writes nothing', async (_, key, status) => {
    const root = projectWith();
    const before = contentsOf(root);
    expect(await reviewOnPty(root, ['y\n', key], RENEW)).toMatchObject({
      status,
      text: expect.stringMatching(/nothing was written/i),
    });
    expect(contentsOf(root)).toEqual(before);
  });

  test('asks once about a fix that several findings share', async () => {
    const root = projectWith('OLD.a;\nOLD.b;\n');
    const shared = ruleFixing(`statements.map((it) => replace('NEW', it.getStart()))`, UNSAFE);
    expect(await review(root, ['y\n'], shared)).toMatchObject({
      status: 0,
      asked: 1,
      text: expect.stringContaining('1 other finding: a.ts:2'),
    });
  });

  test('does not ask again about a declined fix whose code another fix rewrites', async () => {
    const root = projectWith('OLD.a;\n');
    const timeout = fakeRule('require-timeout', /\.a;/, `edits: [replace('.b;', node.end - 3)], ${UNSAFE}`);
    const rewrite = fakeRule(
      'no-old',
      /^OLD/,
      `edits: [{ file, start, end: node.end, text: 'B;\\nNEW.a;' }], ${UNSAFE}`,
    );
    expect((await review(root, ['n\n', 'y\n'], onlyRules(rewrite, timeout))).asked).toBe(2);
    expect(contentsOf(root)['a.ts']).toBe('B;\nNEW.a;\n');
  });

  test('refuses an accepted fix that does not compile, and asks nothing twice', async () => {
    const root = projectWith('OLD.a;\nOLD.b;\n');
    const faulty = ruleFixing(`[replace(code.includes('a') ? 'MISSING' : 'NEW')]`, UNSAFE);
    expect(await review(root, ['y\n', 'y\n'], faulty)).toMatchObject({
      asked: 2,
      text: expect.stringContaining('would not compile'),
    });
    expect(contentsOf(root)['a.ts']).toBe('OLD.a;\nNEW.b;\n');
  });

  test.skipIf(!hasScript)("applies the demo's real fixes", async () => {
    const root = demoWith();
    expect((await reviewOnPty(root, ['a\n'])).asked).toBe(1);
    expect(await findings(root, '--rule', 'no-unbounded-result')).toEqual([]);
  });
});
