// Arguments in source code that a call runs, in this process, in a browser or through an interpreter.
import { concat, HOLE } from '../analysis/domain/text.js';
import { atomsOf, constant, merge, NOTHING, stringsOf } from '../analysis/domain/values.js';
import { inputsIn } from '../analysis/taint/taints.js';
import type { LibraryCall, Value } from '../analysis/types.js';
import type { SourceLanguage } from '../catalog/inputs.js';
import { languageAfter, languageOfInput } from '../catalog/interpreters.js';
import { commandsOf, spellingOf } from './command-options.js';
import { optionOf } from './options.js';
import { breakoutOf, pastesIn, textAt, type Breakout, type Paste } from './pastes.js';
import { shellFaultsOf } from './shells.js';

export interface Script {
  language: SourceLanguage;
  text: Value;
}

/** The names that a program may have, where the code says. */
const namesOf = (program: Value): string[] => [
  ...stringsOf(program),
  ...atomsOf(program, 'text').map((text) => spellingOf([text])),
  ...atomsOf(program, 'library').flatMap(({ api }) => api.namesProgram ?? []),
];

/** The scripts with an argument in them that are written to an interpreter's stdin. */
function scriptsOnStdin(call: LibraryCall): Script[] {
  const written = call.uses.filter(({ callee }) => /\.stdin\.(?:write|end)$/.test(callee.path));
  const text = merge([optionOf(call, 'input'), ...written.map(({ args }) => args[0] ?? NOTHING)]);
  if (inputsIn(text).length === 0) return [];
  const lists = commandsOf(call);
  const commands = lists.flatMap(([program = NOTHING, ...rest]) =>
    namesOf(program).map((it) => [it, ...rest.map(spellingOf)]),
  );
  const lines = lists.length > 0 ? [] : namesOf(call.args[0] ?? NOTHING).map((line) => line.split(' '));
  const language = [...commands, ...lines].map(languageOfInput).find(Boolean);
  return language ? [{ language, text }] : [];
}

/** Those on its command line. One that a shell acts on is that shell's fault. */
function scriptsInWords(call: LibraryCall): Script[] {
  if (!call.args.some((it) => inputsIn(it).length > 0)) return [];
  const { injections, handedOn } = shellFaultsOf(call);
  if (injections.length > 0) return [];
  const inLine = handedOn.flatMap(({ input, words, word }): Script[] => {
    const language = languageAfter(words);
    return language ? [{ language, text: concat([constant(word), [input]]) }] : [];
  });
  const inList = commandsOf(call).flatMap(([program = NOTHING, ...rest]) => {
    const words = rest.map(spellingOf);
    return rest.flatMap((text, index): Script[] => {
      const names = inputsIn(text).length > 0 ? namesOf(program) : [];
      const language = names.map((name) => languageAfter([name, ...words.slice(0, index)])).find(Boolean);
      return language ? [{ language, text }] : [];
    });
  });
  return [...inLine, ...inList];
}

export const scriptsOfCommand = (call: LibraryCall): Script[] =>
  call.api.process && !call.api.evaluates ? [...scriptsInWords(call), ...scriptsOnStdin(call)] : [];

export interface CodeInjection {
  paste: Paste;
  language: SourceLanguage;
  /** `whole`: the caller is meant to write code there. */
  how: Breakout | 'whole';
}

/** Where a statement or a whole expression starts. */
const CODE_STARTS = new RegExp(
  `(?:^|[;{}\\n${HOLE}]|=>|\\b(?:return|await)|(?:^|[^\\w\\s)\\]]|\\b(?:return|await))\\s*\\()\\s*$`,
);
const RUNS_STRING = /\b(?:eval|exec|compile|Function|JavaScript|run script)[ (]*r?['"`]*$/;

const isCode = ({ closer, before, after }: Paste): boolean =>
  RUNS_STRING.test(before) || (closer === '' && CODE_STARTS.test(before) && !/^\s*[:=.,]/.test(after));

export function codeInjectionOf(call: LibraryCall): CodeInjection | undefined {
  const { evaluates } = call.api;
  const scripts = evaluates
    ? [{ language: evaluates.language, text: textAt(call, evaluates.at) }]
    : scriptsOfCommand(call);
  const injections = scripts.flatMap(({ language, text }) =>
    (language === 'sql' ? [] : pastesIn(text, language)).flatMap((paste): CodeInjection[] => {
      const how = breakoutOf(call, paste, { hasBackslashEscapes: true });
      return how ? [{ paste, language, how: isCode(paste) ? 'whole' : how }] : [];
    }),
  );
  // Whoever may write code gains nothing by injecting into the rest of it.
  return (
    injections.find(({ how }) => how === 'whole') ?? injections.find(({ how }) => how !== 'backslash') ?? injections[0]
  );
}
