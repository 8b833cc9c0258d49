import { peek } from '../../analysis/domain/objects.js';
import { hostChoosers } from '../../analysis/domain/url.js';
import { atomsOf, NOTHING } from '../../analysis/domain/values.js';
import type { LibraryCall, Value } from '../../analysis/types.js';
import type { JsModel } from '../../handlers/model.js';
import { ts, type TS } from '../../project/typescript.js';
import { requestsIn } from '../../queries/calls.js';
import { optionOf } from '../../queries/options.js';
import { nodeOf } from '../../syntax/places.js';
import { Draft } from '../kit/draft.js';
import type { Helper } from '../kit/helper.js';
import { literalIn, propertyIn } from '../kit/options.js';
import { placeIn } from '../kit/place.js';
import { Blocked } from '../kit/plan.js';
import type { Fix } from '../types.js';

const allowedHost: Helper = {
  name: 'allowedHost',
  code: `
// TODO: list the hosts that callers may reach through this server.
const ALLOWED_HOSTS = new Set(['example.com']);

function allowedHost(hostname: string): string {
  if (!ALLOWED_HOSTS.has(hostname)) throw new Error(\`The host \${hostname} is not allowed.\`);
  return hostname;
}`,
};

const allowedUrl: Helper = {
  name: 'allowedUrl',
  needs: [allowedHost],
  code: `
/** Refuses any other scheme or host. A redirect is not checked, and can still lead elsewhere. */
function allowedUrl<Address>(address: Address): Address {
  const { protocol, hostname } = new URL(String(address));
  if (protocol !== 'https:') throw new Error(\`The scheme \${protocol} is not allowed.\`);
  allowedHost(hostname);
  return address;
}`,
};

/** An expression that lets the caller choose a request's host. */
interface Address {
  node: TS.Node;
  isHost: boolean;
}

function addressesOf(model: JsModel, call: LibraryCall): Address[] {
  const { args, guards, api, callee } = call;
  const node = nodeOf(call);
  const written = (it: TS.Node, position: number): TS.Expression | undefined =>
    ts.isCallOrNewExpression(it) ? it.arguments?.at(position) : undefined;
  const isChosen = (value: Value): boolean => hostChoosers(value, guards).length > 0;
  const inOption = (value: Value, name: string): Address[] =>
    atomsOf(value, 'object').flatMap((object) => {
      const literal = literalIn(object.node as TS.Expression);
      const property = literal && isChosen(peek([object], name)) ? propertyIn(literal, name) : undefined;
      return property ? { node: property, isHost: name.startsWith('host') } : [];
    });
  const inArgument = (call: LibraryCall, position: number): Address[] => {
    const { args: given } = call;
    const made = nodeOf(call);
    const argument = written(made, position);
    return argument && isChosen(given.at(position) ?? NOTHING) ? [{ node: argument, isHost: false }] : [];
  };

  const bases = (api.request?.client.bases ?? []).filter(({ option }) => optionOf(call, option).length > 0);
  const own = (api.request?.url ?? []).flatMap(([position, name]) => {
    const value = args.at(position) ?? NOTHING;
    if (name !== undefined) return inOption(value, name);
    return [...inArgument(call, position), ...requestsIn(value).flatMap((request) => inArgument(request, 0))];
  });
  if (own.length > 0 && bases.length > 0)
    throw new Blocked(`the address at ${placeIn(model.project, node)} may be relative to a base`);
  const configured = [...args, ...(callee.origin?.args ?? [])].flat();
  const ofClient = callee.origin?.api.configures === 1 ? inArgument(callee.origin, 0) : [];
  return [...own, ...bases.flatMap(({ option }) => inOption(configured, option)), ...ofClient];
}

/** No fix can know the intended hosts, so this is a start for the author to finish. */
export function suggestAllowlist(model: JsModel, calls: readonly LibraryCall[]): Fix {
  const draft = new Draft(model.project, 'file');
  const source = calls[0]?.node.getSourceFile();
  const addresses = new Map(
    calls.flatMap((call) => addressesOf(model, call)).map((address) => [address.node, address]),
  );
  if (addresses.size === 0) throw new Blocked('its address is put together elsewhere');
  for (const { node, isHost } of addresses.values()) {
    if (node.getSourceFile() !== source) throw new Blocked(`its address is set at ${placeIn(model.project, node)}`);
    const name = draft.helper(node, isHost ? allowedHost : allowedUrl);
    if (ts.isShorthandPropertyAssignment(node)) draft.wrap(node, `${node.name.text}: ${name}(`, ')');
    else draft.wrap(ts.isPropertyAssignment(node) ? node.initializer : node, `${name}(`, ')');
  }
  return {
    safety: 'manual',
    title: 'Check the address against an allowlist',
    caveat: 'Fill in ALLOWED_HOSTS. Redirects are not checked: switch them off unless you trust those hosts',
    edits: draft.edits(),
  };
}
