// Gives a request an agent that refuses private addresses.
import { definedPart, isFunction, isInstance, merge, NOTHING } from '../../analysis/domain/values.js';
import type { Atom, LibraryCall, Value } from '../../analysis/types.js';
import type { AgentOption, AgentSetup } from '../../catalog/libraries/guards.js';
import { ts, type TS } from '../../project/typescript.js';
import { optionOf } from '../../queries/options.js';
import type { Draft } from '../kit/draft.js';
import { globalAt } from '../kit/names.js';
import { addArgument, addProperty, bindsLoosely, isSimple, literalIn } from '../kit/options.js';
import { Blocked } from '../kit/plan.js';
import { braced, indentOf, quoted, startsLine } from '../kit/style.js';
import { publicAgent } from './url-helpers.js';

const isRecord = (atom: Atom): boolean => atom.kind === 'object' && atom.shape === 'plain' && !isInstance(atom);

/** Where a call's options stand, or would. `written` is undefined where it is given none. */
function optionsOf(node: TS.CallExpression, calls: readonly LibraryCall[]): { index: number; written?: TS.Expression } {
  if (node.arguments.some(ts.isSpreadElement) || calls.some(({ args }) => args.length !== node.arguments.length))
    throw new Blocked('its arguments are passed indirectly');
  const valueAt = (index: number): Value => definedPart(merge(calls.map(({ args }) => args[index] ?? NOTHING)));
  const places = calls[0]?.api.request?.options ?? [];
  const index = places.findLast((place) => valueAt(place).some(isRecord)) ?? places.at(-1) ?? 0;
  const value = valueAt(index);
  if (value.every(isRecord)) return { index, written: node.arguments[index] };
  if (value.every(isFunction)) return { index };
  throw new Blocked('its options are not a plain object');
}

/** Adds properties at the end of a call's options, where nothing overrides them. */
function addOptions(draft: Draft, node: TS.CallExpression, calls: readonly LibraryCall[], added: string[]): void {
  const style = draft.styleAt(node);
  const { index, written } = optionsOf(node, calls);
  const literal = literalIn(written);
  if (literal) {
    const last = literal.properties.at(-1);
    addProperty(draft, literal, added.join(last && startsLine(last) ? `,${style.newline}${indentOf(last)}` : ', '));
  } else if (!written) addArgument(draft, node, index, braced(added, style));
  else if (written.getText() === 'undefined') draft.replace(written, braced(added, style));
  else {
    const [open, close] = bindsLoosely(written) ? ['(', ')'] : ['', ''];
    draft.wrap(written, `{${style.padding}...${open}`, `${close}, ${added.join(', ')}${style.padding}}`);
  }
}

/** The code for the scheme of a call of `http`, of `https`, or of whichever of them suits its address. */
function schemeOf(draft: Draft, node: TS.CallExpression, calls: readonly LibraryCall[], schemes: string[]): string {
  if (schemes.length === 1) return quoted(schemes[0]!, draft.styleAt(node));
  const [address] = node.arguments;
  if (!address || !isSimple(address) || optionsOf(node, calls).index === 0)
    throw new Blocked('it may use http or https, and its address does not say which');
  return `new ${globalAt(node, 'URL')}(${address.getText()}).protocol`;
}

/** `setups` are those of the clients that the call may be of. Gives what may differ afterwards. */
export function addPublicAgent(
  draft: Draft,
  node: TS.CallExpression,
  calls: readonly LibraryCall[],
  setups: readonly AgentSetup[],
): string[] {
  const [{ agents, bypasses, proxyOption }] = setups as [AgentSetup];
  const schemes = setups.flatMap(({ scheme }) => scheme ?? []);
  if (setups.length > 1 && schemes.length < setups.length) throw new Blocked('it may call one of several libraries');
  if (calls.some((call) => call.chosen?.records.length)) throw new Blocked('the caller chooses its options too');
  const taken = [...Object.keys(agents), ...bypasses, ...(proxyOption ? [proxyOption] : [])].find((name) =>
    calls.some((call) => optionOf(call, name).length > 0),
  );
  if (taken) throw new Blocked(`its \`${taken}\` option may be set already`);

  const style = draft.styleAt(node);
  const agent = draft.helper(node, publicAgent);
  const propertiesOf = (options: Readonly<Record<string, AgentOption>>): string[] =>
    Object.entries(options).map(([name, option]) => `${name}: ${valueOf(option)}`);
  const valueOf = (option: AgentOption): string => {
    if (typeof option === 'object') return braced(propertiesOf(option), style);
    if (option === 'picked') return `(${braced(['protocol'], style)}) => ${agent}(protocol)`;
    return `${agent}(${option === 'own' ? schemeOf(draft, node, calls, schemes) : quoted(option, style)})`;
  };
  addOptions(draft, node, calls, [...propertiesOf(agents), ...(proxyOption ? [`${proxyOption}: false`] : [])]);
  return ['Each request opens a connection of its own, without a global agent or a proxy'];
}
