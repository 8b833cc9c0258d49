import { describeReach } from '../src/analysis/describe.js';
import type { Reach } from '../src/analysis/model.js';
import type { Place } from '../src/analysis/types.js';
import { packageAt } from '../src/queries/calls.js';
import { schemaFaultsOf, type FaultKind } from '../src/queries/schema-faults.js';
import { append } from '../src/util/memo.js';
import { withCauses } from './causes.js';
import type { Finding, Rule } from './rule.js';

const LOST = 'so `tools/list` fails and every tool is lost.';
const EMPTY = 'so {{reach}} is listed with no arguments.';
const REFUSED = 'so the SDK client refuses the whole list of tools.';
const STRICT = 'which some clients and model providers refuse.';

const messages = {
  unrepresentable: `Zod 4 cannot describe \`{{name}}\` of {{reach}} in JSON Schema, ${LOST} Use a JSON type, such as \`z.iso.datetime()\` for a date.`,
  transform: `Zod 4 cannot describe what \`{{name}}\` gives for {{reach}}, ${LOST} Convert in the handler, or pipe it into a schema.`,
  refined: `In zod 3, \`{{name}}\` hides an object's fields from the SDK, ${EMPTY} Check in the handler, or move to zod 4.`,
  noArguments: `Version 1 of the SDK finds no fields behind \`{{name}}\` at the root, ${EMPTY} Use a plain \`z.object\`, and do the rest in the handler.`,
  notAnObject:
    'The input of {{reach}} is `{{name}}`, but arguments are always an object, so no call can succeed. Make it a field of a `z.object`.',
  output:
    'Version 1 of the SDK cannot check a result against `{{name}}` at the root, so every call of {{reach}} fails after its work is done. Use a plain `z.object`.',
  oldZod:
    'Version 2 of the SDK cannot read the zod 3 schema of {{reach}}, so it fails at start-up or at `tools/list`. Move to zod 4.2 or later.',
  oldSdk:
    'The SDK is pinned below 1.23, which cannot read the zod 4 schema of {{reach}}, so its arguments are neither listed nor accepted. Update the SDK.',
  oldConverter: `\`{{name}}\` reads only zod 3, and gives an empty schema for {{reach}}, ${REFUSED} Use \`z.toJSONSchema\`.`,
  jsonSchema:
    '`{{name}}` is given plain JSON Schema for {{reach}}, so it throws or, in older releases, loses the arguments. Use zod, or `fromJsonSchema` in version 2.',
  wantsShape:
    'In this SDK, `{{name}}` takes a record of schemas and not a whole schema, so it throws or loses the arguments of {{reach}}. Pass the `shape` of a `z.object`.',
  ignoredKey:
    'The SDK ignores `{{name}}`, so {{reach}} is listed with no arguments, and its handler gets the context in their place. Put the schema under `{{wanted}}`.',
  removed: 'Version 2 of the SDK has no `{{name}}` method, so registering {{reach}} throws. Use `{{wanted}}`.',
  unconverted:
    'The list has a zod schema for {{reach}} where JSON Schema belongs, so clients refuse it or see no arguments. Convert it, as with `z.toJSONSchema`.',
  untyped: `\`{{name}}\` gives {{reach}} a schema without \`type: 'object'\` at its root, ${REFUSED} Describe an object.`,
  tuple: `\`{{name}}\` of {{reach}} is listed with an array under \`items\`, ${STRICT} Use an array of a fixed length, or an object.`,
  noItems: `\`{{name}}\` of {{reach}} is listed as an array without \`items\`, ${STRICT} Describe its items.`,
  rootChoice: `\`{{name}}\` puts a choice at the root of the schema of {{reach}}, ${STRICT} Use one object, and check in the handler.`,
} satisfies Record<FaultKind, string>;

/** Valid JSON Schema, which only some clients refuse. */
const STRICT_ONLY: ReadonlySet<FaultKind> = new Set(['tuple', 'noItems', 'rootChoice']);
/** A pair of versions that does not fit, which is mended once for a package. */
const OF_PACKAGE: ReadonlySet<FaultKind> = new Set(['oldZod', 'oldSdk', 'oldConverter']);

export const noBrokenSchema: Rule<FaultKind> = {
  name: 'no-broken-schema',
  description: 'Disallow schemas that make the list of tools fail, or that hide the arguments of a tool',
  severity: 'error',
  preset: 'recommended',
  hasStrictOption: true,
  hasSuggestions: true,
  messages,
  check({ model, fixers, strict }) {
    const all = schemaFaultsOf(model).filter(({ fault }) => strict || !STRICT_ONLY.has(fault.kind));
    const places = new Map<Place, typeof all>();
    for (const one of all) append(places, one.fault.node, one);
    const items = [...places].map(([node, group]) => {
      // What also describes a result cannot be rewritten as an input.
      const { fault } = group.find((it) => it.fault.side === 'output') ?? group[0]!;
      const reach: Reach = { handlers: [...new Set(group.flatMap(({ handlers }) => handlers))], chain: [] };
      const finding: Finding<FaultKind> = {
        node,
        reach,
        messageId: fault.kind,
        data: { name: fault.name, wanted: fault.wanted ?? '', reach: describeReach(reach) },
        cost: STRICT_ONLY.has(fault.kind) ? 40 : 92,
        fix: (scope) => fixers.mendSchema(fault, scope),
      };
      return { finding };
    });
    return withCauses(
      items,
      ({ finding: { messageId, node } }) =>
        OF_PACKAGE.has(messageId) ? `${messageId} ${packageAt(model, node).folder}` : undefined,
      ([{ finding }]) => ({ node: undefined, messageId: finding.messageId, data: finding.data, noun: 'schema' }),
    );
  },
};
