import type { SourceLanguage } from '../src/catalog/inputs.js';
import { codeInjectionOf } from '../src/queries/scripts.js';
import { pasteFindings } from './pastes.js';
import type { SharedRule } from './rule.js';

const PASTED = 'The argument {{input}} of {{reach}} is pasted into the code that `{{call}}` runs{{via}}';

const messages = {
  quote: `${PASTED}, where a quote in it ends the string and the rest runs. {{remedy}}`,
  bare: `${PASTED}, where it runs as code. {{remedy}}`,
  backslash: `${PASTED}. Its quotes are escaped, but a backslash before one undoes that. Escape backslashes first.`,
  whole:
    'The argument {{input}} of {{reach}} is the code that `{{call}}` runs{{via}}, so a prompt injection can run anything there. Offer fixed operations, or run it in a sandbox.',
  helper:
    'Arguments of {{reach}} are pasted into the code that {{places}} hand to `{{call}}`, where they can run. Keep the code fixed, and hand it the values as data.',
};

type MessageId = keyof typeof messages;

const REMEDIES: Readonly<Partial<Record<SourceLanguage, string>>> = {
  javascript: 'Hand it over as data, or paste it as JSON with no quotes around it.',
  python: 'Keep the code fixed, and hand it the value as data, as through `sys.argv`.',
  applescript: 'Read it with `on run argv`, or escape its backslashes and then its quotes.',
};

export const noCodeInjection: SharedRule<MessageId> = {
  name: 'no-code-injection',
  description: "Disallow a handler's arguments in source code that is run",
  security: { cwe: [94, 95], severity: 9.3 },
  severity: 'error',
  preset: 'recommended',
  hasStrictOption: true,
  readsPython: true,
  messages,
  check(context) {
    return pasteFindings<MessageId>(context, (call) => {
      const injection = (call.api.evaluates ?? call.api.process) && codeInjectionOf(call);
      if (!injection) return undefined;
      const { paste, how, language } = injection;
      const remedy = REMEDIES[language] ?? 'Keep the code fixed, and hand it the value as data.';
      return { input: paste.input, messageId: how, data: { remedy }, isByDesign: how === 'whole' };
    });
  },
};
