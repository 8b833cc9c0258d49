import { describe, expect, it } from 'vitest';
import { outcomesOf } from './plans.js';
import { judge, READ, WRITE } from './verdicts.js';

const ABORTS = /^unsafe.*signal that is checked/;
const CHECK = 'extra.signal.throwIfAborted()';

judge('a signal that can abort during the new wait', {
  'between a read and a write': ['', `${READ}; ${CHECK}; ${WRITE};`, ABORTS],
  'in the condition of a loop that writes': ['', `while (!extra.signal.aborted && n--) ${WRITE};`, ABORTS],
  'in a helper': [
    'const check = (signal: AbortSignal) => { if (signal.aborted) throw new Error(); };',
    `${READ}; check(extra.signal); await odd.save(s);`,
    ABORTS,
  ],
  'in the caller': [
    `const load = () => ${READ}; const notes: string[] = [];`,
    `const note = load(); ${CHECK}; notes.push(note);`,
    ABORTS,
  ],
  'by a variable': ['', `${READ}; const { aborted } = extra.signal; if (!aborted) ${WRITE};`, ABORTS],
  'by a listener': [
    '',
    `let stop = false; extra.signal.addEventListener('abort', () => (stop = true)); ${READ}; if (!stop) ${WRITE};`,
    /^unsafe/,
  ],
  'before the update': ['', `${CHECK}; ${READ}; ${WRITE};`, 'safe'],
  'in a tool that only reads': ['', `while (n--) { ${CHECK}; ${READ}; }`, 'safe'],
  'after a wait that was there': ['', `${READ}; await fetch(s); ${CHECK}; await odd.save(s);`, 'safe'],
  'after a turn that would be added': [
    'let count = 0;',
    `const seen = count; ${CHECK}; ${READ}; count = seen + 1;`,
    /^unsafe.*`count`/,
  ],
});

const FAILS = /^unsafe.*fails if stdin ends/;
const V2 = `import { Server } from '@modelcontextprotocol/server';
const other = new Server({ name: 'other', version: '1.0.0' });`;
const SEND = `other.sendResourceUpdated({ uri: s })`;

judge('a message to a client that may have left during the new wait', {
  'nothing waits for it': [V2, `${WRITE}; ${SEND};`, FAILS],
  'a logger sends it': [`${V2}\nconst tell = (s: string) => ${SEND};`, `${WRITE}; tell(s);`, FAILS],
  'the write follows it': [V2, `${READ}; await ${SEND}; ${WRITE};`, FAILS],
  'it is awaited at the end': [V2, `${WRITE}; await ${SEND};`, 'safe'],
  'its failure is caught': [V2, `${WRITE}; ${SEND}.catch(() => {});`, 'safe'],
  'version 1 stays connected': ['', `${WRITE}; server.server.sendResourceUpdated({ uri: s });`, 'safe'],
});

describe('work that moves off the main thread', () => {
  const top = `const totals: number[] = [];
function sum(n: number) { let total = 0; for (let i = 0; i < n; i++) total += i; return total; }`;
  const { outcomes } = outcomesOf('no-busy-loop', {
    read: { top, body: 'sum(n);' },
    update: { top, body: 'const total = sum(n); totals.push(total);' },
    checked: { top, body: `const total = sum(n); ${CHECK}; totals.push(total);` },
  });

  it('ends with the request only where no update would be lost', () => {
    expect(outcomes.read!.text).toContain('runInWorker(sum, [n], { signal: extra.signal })');
    expect(outcomes.update!.text).toContain('runInWorker(sum, [n])');
  });

  it('is unsafe where the tool checks its signal afterwards', () => {
    expect(`${outcomes.checked!.verdict} ${outcomes.checked!.caveat}`).toMatch(ABORTS);
  });
});
