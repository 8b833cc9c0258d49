import type { Dialect, DisableComment } from '../analysis/dialect.js';
import type { Place, SourceFile } from '../analysis/types.js';
import { alike } from './machine.js';
import { ancestorOf, is, isDefinition, isLoop, nodesUnder, type Definition, type Of } from './syntax/nodes.js';

const DIRECTIVE = /#[ \t]*mcp-lint:[ \t]*(disable(?:-next)?-line)\b([^#\r\n]*)/g;

function disableCommentsIn(source: SourceFile): DisableComment[] {
  const found = [...source.text.matchAll(DIRECTIVE)];
  const strings = found.length > 0 ? nodesUnder(source).filter((node) => is(node, 'Constant')) : [];
  // Parts of one string may have comments between them, and then the constant spans lines of its own.
  const isText = (offset: number): boolean => strings.some(({ pos, end }) => pos <= offset && offset < end);
  return found
    .filter(({ index }) => !isText(index))
    .map(({ index: start, 0: whole, 1: directive, 2: rest = '' }) => {
      const [names = '', ...reason] = rest.split(/\s-{2,}\s/);
      const ids = names
        .split(/[\s,]+/)
        .filter(Boolean)
        .map((name) => (name.includes('/') ? name : `mcp-lint/${name}`));
      return {
        start,
        end: start + whole.length,
        value: [`eslint-${directive} ${ids.join(', ')}`, ...reason].join(' -- '),
      };
    });
}

function endOfMark(node: Place): number {
  if (!isLoop(node) && !isDefinition(node)) return node.end;
  return node.pos + node.getText().search(/[\r\n]|$/);
}

function headOf(node: Place): string {
  const upTo = (end: number): string => node.getSourceFile().text.slice(node.pos, end);
  if (isLoop(node)) return upTo(is(node, 'While') ? node.test.end : node.iter.end);
  const first = is(node, 'Call') ? (node.args[0] ?? node.keywords[0]) : undefined;
  return first ? `${upTo(first.end)})` : upTo(node.end);
}

function namesAround(node: Place): string[] {
  const outer = ancestorOf(node, (it): it is Definition | Of<'ClassDef'> => isDefinition(it) || is(it, 'ClassDef'));
  return outer ? [...namesAround(outer), outer.name] : [];
}

const TO_THREAD = 'Run it with `await asyncio.to_thread(…)`.';

export const PYTHON_DIALECT: Dialect = {
  endOfMark,
  namesAround,
  headOf,
  disableCommentsIn,
  remedies: {
    'no-blocking-call': {
      ...alike('file process cpu database metadata', TO_THREAD),
      network: 'Run it with `await asyncio.to_thread(…)`, or use an asynchronous client.',
      client: 'Use an asynchronous one, or run each call with `await asyncio.to_thread(…)`.',
      sleep: 'Await `asyncio.sleep` instead.',
    },
    'no-sync-metadata': { metadata: TO_THREAD, several: 'Run them with `await asyncio.to_thread(…)`.' },
    'no-busy-loop': {
      clock: 'Await `asyncio.sleep` instead.',
      flag: 'Await `asyncio.sleep` or an event in it.',
      ...alike('count recursion', 'Give it a maximum with `Field(le=…)`, or move the work to a process pool.'),
    },
    'no-unbounded-concurrency': alike(
      'request process file',
      'Give the argument a maximum with `Field(max_length=…)`, or take a semaphore for each.',
    ),
    'no-stdout-in-stdio': {
      child: 'Capture its output, or give it `stdout=sys.stderr`.',
      call: 'Write to `sys.stderr`.',
    },
  },
};
