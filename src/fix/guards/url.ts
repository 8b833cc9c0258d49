// Keeps a request whose host the caller chooses on the public internet.
import { isUnknown } from '../../analysis/domain/values.js';
import type { Atom, LibraryCall } from '../../analysis/types.js';
import { AGENT_SETUPS, GLOBAL_FETCH } from '../../catalog/libraries/guards.js';
import { rootOf } from '../../catalog/paths.js';
import type { JsModel } from '../../handlers/model.js';
import { ts, type TS } from '../../project/typescript.js';
import { addressOf } from '../../queries/urls.js';
import { declarationOf } from '../../syntax/declarations.js';
import { unwrap } from '../../syntax/nodes.js';
import { nodeOf } from '../../syntax/places.js';
import { Draft } from '../kit/draft.js';
import { attempt, Blocked } from '../kit/plan.js';
import type { Fix, FixPlan, FixScope } from '../types.js';
import { addPublicAgent } from './agent.js';
import { suggestAllowlist } from './allowlist.js';
import { fetchPublic } from './url-helpers.js';

const REFUSED = 'Local and intranet addresses are now refused at this call, also after a redirect';
const REBINDING =
  'A name is resolved once for the check and again by fetch, so a DNS server that changes its answer in between can still get through';
const MOCKS = 'A test that mocks fetch must now mock the lookup of names too';

/** A host in numbers, without a dot, or under a name that is kept for private use. */
const LOCAL_HOST = /^\w+:\/\/(?:\[|(?:[\d.]+|[\w-]+|[\w.-]+\.(?:localhost|local|internal|lan))(?:[:/]|$))/i;

/** Whether an address starts with a base of the server's own that is local, or that its user may set to be. */
function mayBeLocalBase(atom: Atom): boolean {
  if (atom.kind === 'text') return atom.parts[0]?.some(mayBeLocalBase) === true;
  if (atom.kind === 'url') return [...atom.href, ...(atom.base ?? [])].some(mayBeLocalBase);
  return isUnknown(atom, 'setting') || (atom.kind === 'constant' && LOCAL_HOST.test(String(atom.value)));
}

function replaceFetch(draft: Draft, call: TS.CallExpression): string[] {
  const callee = unwrap(call.expression);
  const isGlobal = ts.isIdentifier(callee) ? !declarationOf(callee) : /^global(?:This)?\.fetch$/.test(callee.getText());
  if (!isGlobal) throw new Blocked('it calls fetch by another name, which may stand for a wrapper');
  draft.replace(call.expression, draft.helper(call, fetchPublic));
  return [REBINDING, MOCKS];
}

function refusePrivate(model: JsModel, made: LibraryCall, scope: FixScope): Fix {
  const { api } = made;
  const node = nodeOf(made);
  if (api.request?.navigates) throw new Blocked('a browser follows redirects and loads more by itself');
  // The guard holds for every use of the call, and not only for those that were reported.
  const calls = model.eventsAt(node).filter((event) => event.kind === 'library');
  const clients = [...new Set(calls.map(({ callee }) => rootOf(callee.path)))];
  const setups = clients.flatMap((client) => AGENT_SETUPS.get(client) ?? []);
  const isFetch = clients.join() === GLOBAL_FETCH;
  if (!isFetch && setups.length < clients.length)
    throw new Blocked(`the redirects of ${clients.join(' or ')} cannot be checked`);
  if (!ts.isCallExpression(node)) throw new Blocked('it is not written as a plain call');
  if (calls.some((call) => addressOf(call).some(mayBeLocalBase)))
    throw new Blocked("it also reaches an address of the server's own, which may be a private one");

  const draft = new Draft(model.project, scope);
  const differences = isFetch ? replaceFetch(draft, node) : addPublicAgent(draft, node, calls, setups);
  const caveat = [REFUSED, ...differences].join('. ');
  return { safety: 'unsafe', title: 'Refuse private addresses', caveat, edits: draft.edits() };
}

/** The guard that needs no list of hosts, and beside it the allowlist for an editor to offer. */
export function fixOpenHost(model: JsModel, calls: readonly [LibraryCall, ...LibraryCall[]], scope: FixScope): FixPlan {
  const guard = attempt(() => refusePrivate(model, calls[0], scope));
  const allowlist = attempt(() => suggestAllowlist(model, calls));
  if (guard.ok) return { fixes: allowlist.ok ? [guard.value, allowlist.value] : [guard.value] };
  if (!allowlist.ok) return { blocked: guard.reason };
  const caveat = `${allowlist.value.caveat}. There is no automatic fix: ${guard.reason}`;
  return { fixes: [{ ...allowlist.value, caveat }] };
}
