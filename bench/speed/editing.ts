// Runs in a process of its own: lints one file again and again as an editor would, with a new edit each time.
import { readFileSync } from 'node:fs';
import { ESLint } from 'eslint';

/** What each lint cost in seconds of CPU time, and the megabytes held after each tenth of the edits. */
export interface Editing {
  cpu: number[];
  heap: number[];
}

/** `function`: the edit lies in a function. `file`: it changes the top level too. */
export type Place = 'function' | 'file';

const [config, file, after, count, place] = process.argv.slice(2) as [string, string, string, string, Place];
const saved = readFileSync(file, 'utf8');
if (!saved.includes(after)) throw new Error(`${file} does not contain ${after}`);

const eslint = new ESLint({ overrideConfigFile: config });
async function findingsIn(text: string): Promise<number> {
  const [result] = await eslint.lintText(text, { filePath: file });
  return result!.messages.filter(({ ruleId }) => ruleId === 'mcp-lint/require-timeout').length;
}

const before = await findingsIn(saved);
const editing: Editing = { cpu: [], heap: [] };
for (let edit = 1; edit <= Number(count); edit++) {
  // Every other edit adds a fault, which shows that the edit was analysed.
  const faults = edit % 2;
  const statement = `await ${faults ? 'fetch' : 'String'}('https://example.org/${edit}');`;
  const declaration = place === 'file' ? `\nexport const edit${edit} = ${edit};` : '';
  const start = process.cpuUsage();
  const found = await findingsIn(saved.replace(after, `${after}\n${statement}`) + declaration);
  const { user, system } = process.cpuUsage(start);
  if (found !== before + faults) throw new Error(`Edit ${edit} gave ${found} findings, not ${before + faults}`);
  editing.cpu.push((user + system) / 1e6);
  if (edit % Math.ceil(Number(count) / 10) === 0) {
    gc!();
    const { heapUsed, external } = process.memoryUsage();
    editing.heap.push((heapUsed + external) / 2 ** 20);
  }
}
console.log(JSON.stringify(editing));
