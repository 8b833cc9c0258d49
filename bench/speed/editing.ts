// Runs in a process of its own: lints again and again as an editor would, with a new edit each time.
import { readFileSync } from 'node:fs';
import { ESLint } from 'eslint';

/** Unsaved text in place of a part of a file, and at its end. */
export interface Edit {
  file: string;
  range: [start: number, end: number];
  code: string;
  ending?: string;
  /** How many more requests then lack a deadline, where that is known. */
  faults?: number;
}

/** What each lint cost in seconds of CPU time, and, under `--expose-gc`, the megabytes held after each tenth of the edits. */
export interface Editing {
  cpu: number[];
  heap: number[];
}

const [config, list] = process.argv.slice(2) as [string, string];
const edits = JSON.parse(readFileSync(list, 'utf8')) as Edit[];

const eslint = new ESLint({ overrideConfigFile: config });
async function findingsIn(file: string, text: string): Promise<number> {
  const [result] = await eslint.lintText(text, { filePath: file });
  const gap = result!.messages.find(({ ruleId }) => /unanalysed-code|invalid-settings/.test(ruleId ?? ''));
  if (gap) throw new Error(`${file} was not analysed: ${gap.message}`);
  return result!.messages.filter(({ ruleId }) => ruleId === 'mcp-lint/require-timeout').length;
}

const editing: Editing = { cpu: [], heap: [] };
let before = 0;
for (const [index, { file, range, code, ending = '', faults }] of edits.entries()) {
  const saved = readFileSync(file, 'utf8');
  const text = saved.slice(0, range[0]) + code + saved.slice(range[1]) + ending;
  // A file is opened before it is edited.
  if (file !== edits[index - 1]?.file) before = await findingsIn(file, saved);
  const start = process.cpuUsage();
  const found = await findingsIn(file, text);
  const { user, system } = process.cpuUsage(start);
  if (faults !== undefined && found !== before + faults)
    throw new Error(`Edit ${index} gave ${found} findings, not ${before + faults}`);
  editing.cpu.push((user + system) / 1e6);
  if (globalThis.gc && (index + 1) % Math.ceil(edits.length / 10) === 0) {
    globalThis.gc();
    const { heapUsed, external } = process.memoryUsage();
    editing.heap.push((heapUsed + external) / 2 ** 20);
  }
}
console.log(JSON.stringify(editing));
