// Lines in which the caller is meant to write a command, beyond those that `isAnyCommand` reads from their text.
import type { Model } from '../analysis/model.js';
import { Sanitizer } from '../analysis/taint/sanitizers.js';
import { inputsIn } from '../analysis/taint/taints.js';
import type { LibraryCall } from '../analysis/types.js';
import { runsRestOfLine, SHELL_PARSER } from '../catalog/commands.js';
import { isAnyCommand, type Injection } from './shells.js';

const isNarrowed = ({ sanitizers }: Injection): boolean => (sanitizers & (Sanitizer.piece | Sanitizer.prefix)) !== 0;

/** Whether the caller writes the whole command, alone or after a program such as `sudo`. */
export const isOpenCommand = (call: LibraryCall, injection: Injection): boolean =>
  isAnyCommand(call, injection) || (!isNarrowed(injection) && injection.word === '' && runsRestOfLine(injection.words));

/** Whether the words that were checked come from a shell's parser. The check may then cover every command of the line. */
export const isCheckedAsParsed = (model: Model, injection: Injection): boolean =>
  isNarrowed(injection) &&
  model
    .usesOf(SHELL_PARSER)
    .some(
      (use) =>
        use.kind === 'library' &&
        inputsIn(use.args[0] ?? []).some(({ subject }) => subject === injection.input.subject),
    );
