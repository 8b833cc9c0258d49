import { isByDesign, sqlInjectionsOf, type SqlInjection } from '../src/queries/sql-injection.js';
import { pasteFindings } from './pastes.js';
import type { SharedRule } from './rule.js';

const ARGUMENT = 'The argument {{input}} of {{reach}} is';
const PASTED = `${ARGUMENT} pasted into the query of \`{{call}}\`{{via}}`;

const messages = {
  quoted: `${PASTED}, where a quote in it ends the string and the rest runs as SQL. {{remedy}}`,
  unquoted: `${PASTED}, where it runs as SQL. {{remedy}}`,
  backslash: `${PASTED}. Its quotes are escaped, but a backslash before one undoes that. {{remedy}}`,
  name: `${PASTED} as a name, and can carry any SQL. Check it against the names that are allowed, or escape it as an identifier.`,
  clause: `${ARGUMENT} a clause of the query of \`{{call}}\`{{via}}, so a prompt injection can read any table. Build the clause from fields and parameters.`,
  statement: `${ARGUMENT} the query that \`{{call}}\` runs{{via}}, so a prompt injection can run any SQL. Offer fixed queries, or connect as a user with few rights.`,
  helper:
    'Arguments of {{reach}} are pasted into the queries that {{places}} hand to `{{call}}`, where they can run as SQL. Pass values as parameters, and escape names as identifiers.',
};

type MessageId = keyof typeof messages;

function messageFor({ how, role }: SqlInjection): MessageId {
  if (role !== 'value' && how !== 'backslash') return role;
  return how === 'quote' ? 'quoted' : how === 'bare' ? 'unquoted' : how;
}

export const noSqlInjection: SharedRule<MessageId> = {
  name: 'no-sql-injection',
  description: "Disallow a handler's arguments in the text of a query",
  security: { cwe: [89], severity: 8.8 },
  severity: 'error',
  preset: 'recommended',
  hasStrictOption: true,
  hasSuggestions: true,
  readsPython: true,
  messages,
  check({ model, fixers, strict }) {
    return pasteFindings<MessageId>({ model, strict }, (call) => {
      const { query, prepares, sql, process } = call.api;
      if (!(query ?? prepares ?? sql ?? process)) return undefined;
      const injections = sqlInjectionsOf(model, call);
      // Whoever may write SQL gains nothing by injecting into the rest of it.
      const injection = injections.find(isByDesign) ?? injections[0];
      const remedy = process ? 'Use a driver, and pass it as a parameter.' : 'Pass it as a parameter.';
      return (
        injection && {
          input: injection.paste.input,
          messageId: messageFor(injection),
          data: { remedy },
          isByDesign: isByDesign(injection),
          fix: injection.role === 'value' ? (giver, scope) => fixers.bindParameters(giver, call, scope) : undefined,
        }
      );
    });
  },
};
