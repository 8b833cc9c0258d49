// --interactive: shows each unsafe fix on the terminal, and asks.
import { createInterface, type Interface } from 'node:readline';
import { sentence } from '../../linter/text.js';
import { UserError } from '../errors.js';
import { sentencesOf } from '../formats/caveats.js';
import { placeOf } from '../paths.js';
import { plural, progress, screenOf, wrap, type Screen } from '../screen.js';
import type { Candidate } from './candidates.js';
import type { Change } from './disk.js';
import { patchOf } from './patch.js';

const CHOICES = [
  { word: 'yes', help: 'apply this fix' },
  { word: 'no', help: 'leave this code as it is' },
  { word: 'all', help: 'apply this fix and all the rest' },
  { word: 'quit', help: 'leave the rest, and write the fixes accepted so far' },
] as const;

type Choice = (typeof CHOICES)[number]['word'];

const MOST_PLACES = 6;

const say = (lines: readonly string[]): void => void process.stderr.write(`${lines.join('\n')}\n`);

function onInterrupt(): void {
  say(['', 'Nothing was written.']);
  process.kill(process.pid, 'SIGINT');
}

export class Review {
  readonly #screen: Screen;
  #input: { reader: Interface; lines: AsyncIterator<string> } | undefined;
  #asked = 0;
  /** The answer to all further fixes, after `all` or `quit`. */
  #standing: boolean | undefined;

  /** Questions go to standard error, so that the report can still be piped. */
  constructor(colour: boolean | undefined) {
    if (!process.stdin.isTTY || !process.stderr.isTTY) {
      throw new UserError(
        '--interactive needs a terminal to ask on',
        'Read the fixes with --diff --unsafe-fixes, and make them with --fix --unsafe-fixes.',
      );
    }
    this.#screen = screenOf(process.stderr, colour);
  }

  /** `waiting`: how many further fixes are known so far. Throws at the end of input. */
  async accepts(candidate: Candidate, changes: readonly Change[], waiting: number): Promise<boolean> {
    if (this.#standing !== undefined) return this.#standing;
    progress.clear();
    this.#asked += 1;
    say(this.#describe(candidate, changes, this.#asked + waiting));
    process.once('SIGINT', onInterrupt);
    const choice = await this.#ask().finally(() => process.off('SIGINT', onInterrupt));
    say(['']);
    const isAccepted = choice === 'yes' || choice === 'all';
    if (choice === 'all' || choice === 'quit') this.#standing = isAccepted;
    return isAccepted;
  }

  close(): void {
    this.#input?.reader.close();
  }

  /** The caveat comes after the diff, where a long diff cannot scroll it away from the question. */
  #describe({ fix, problems }: Candidate, changes: readonly Change[], total: number): string[] {
    const screen = this.#screen;
    const [{ rule, finding, message }, ...others] = problems;
    const heading = `── Fix ${this.#asked} of ${total} `;
    const places = others.slice(0, MOST_PLACES).map((it) => placeOf(it.finding.node));
    const also = `It also mends ${plural(others.length, 'other finding')}: ${places.join(', ')}${others.length > MOST_PLACES ? ', …' : '.'}`;
    return [
      screen.paint('dim', heading.padEnd(screen.columns, '─')),
      `${screen.paint('bold', rule.name)}  ${screen.paint('cyan', placeOf(finding.node))}`,
      ...wrap(message, screen, '  '),
      '',
      patchOf(changes, screen, { exact: false }),
      ...wrap(sentence(fix.title), screen).map((line) => screen.paint('bold', line)),
      ...(others.length > 0 ? wrap(also, screen, '  ') : []),
      ...sentencesOf(fix.caveat).flatMap((text) =>
        wrap(text, screen, '  - ', '    ').map((line) => screen.paint('yellow', line)),
      ),
      '',
    ];
  }

  async #ask(): Promise<Choice> {
    const keys = CHOICES.map(({ word }) => `[${word.charAt(0)}]${word.slice(1)}`);
    for (;;) {
      process.stderr.write(`${this.#screen.paint('bold', 'Apply it?')} ${keys.join(', ')}, [?] help: `);
      const answer = (await this.#readLine()).trim().toLowerCase();
      const choice = CHOICES.find(({ word }) => answer !== '' && word.startsWith(answer));
      if (choice) return choice.word;
      say([
        ...CHOICES.map(({ word, help }) => `  ${word.charAt(0)}       ${help}`),
        '  Ctrl-C  stop, and write nothing',
      ]);
    }
  }

  async #readLine(): Promise<string> {
    if (!this.#input) {
      // The terminal edits the line itself, so Ctrl-C stays a signal and nothing needs restoring.
      const reader = createInterface({ input: process.stdin, terminal: false });
      this.#input = { reader, lines: reader[Symbol.asyncIterator]() };
    }
    const line = await this.#input.lines.next();
    if (!line.done) return line.value;
    say(['']);
    throw new UserError(
      'The input ended, so nothing was written',
      'Answer q to stop and keep the fixes accepted so far.',
    );
  }
}
