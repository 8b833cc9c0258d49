import { isUnknown } from '../../analysis/domain/values.js';
import { Sanitizer } from '../../analysis/taint/sanitizers.js';
import { passed } from '../../analysis/taint/taints.js';
import type { LibraryCall } from '../../analysis/types.js';
import { Blocked, planOf } from '../../fix/kit/plan.js';
import type { Fix, FixPlan } from '../../fix/types.js';
import { optionOf } from '../../queries/options.js';
import { addressOf, choosersOf } from '../../queries/urls.js';
import type { PythonModel } from '../handlers/model.js';
import { PYTHON } from '../language/index.js';
import { offloadedBy } from '../language/waits.js';
import { functionAround, is, keywordOf, lastNameOf, ownNodesOf } from '../syntax/nodes.js';
import { changeArguments, hasSpread, statementRunning } from './arguments.js';
import { Draft, type Helper } from './draft.js';
import { indentAt, styleOf } from './style.js';

const checkPublicUrl: Helper = {
  name: 'check_public_url',
  code: `def check_public_url(url: str) -> None:
    """Refuse a URL that does not lead to the public internet. @mcp-lint guard"""
    parts = {{urllib.parse}}.urlsplit(url)
    # Parsers disagree on where a backslash ends the host.
    if parts.scheme not in ("http", "https") or "\\\\" in parts.netloc:
        raise ValueError("Only plain http and https URLs are allowed.")
    for *_, address in {{socket}}.getaddrinfo(parts.hostname or "", None):
        if not {{ipaddress}}.ip_address(address[0]).is_global:
            raise ValueError(f"{parts.hostname} is not on the public internet.")`,
};

const checkRedirect: Helper = {
  name: 'check_redirect',
  code: `def check_redirect(response, **_) -> None:
    """Check where a redirect leads, before it is followed. @mcp-lint guard"""
    if response.is_redirect:
        location = response.headers["location"]
        check_public_url({{urllib.parse}}.urljoin(response.url, location))`,
};

function guard(model: PythonModel, { node }: LibraryCall): Fix {
  // The guard holds for every use of the call, and not only for those that were reported.
  const calls = model
    .eventsAt(node)
    .filter((it): it is LibraryCall => it.kind === 'library' && it.api.request !== undefined);
  if (!is(node, 'Call') || hasSpread(node) || !/^(?:to_thread|)$/.test(offloadedBy(node) ? lastNameOf(node.func) : ''))
    throw new Blocked('it is not written as a plain call');
  if (
    calls.some(
      (call) =>
        choosersOf(call).length === 0 ||
        addressOf(call).some((atom) => isUnknown(atom, 'setting')) ||
        optionOf(call, 'base_url').length > 0,
    )
  )
    throw new Blocked("it also reaches an address of the server's own, which may be a private one");
  const {
    client,
    url: [[position] = [0]],
  } = calls[0]!.api.request!;
  const isRequests = client.name === 'requests' && !keywordOf(node, 'hooks');
  const follows = (call: LibraryCall): boolean =>
    optionOf(call, 'follow_redirects').some((atom) => atom.kind !== 'constant' || atom.value);
  if (
    calls.some((call) => call.api.request!.client !== client) ||
    (!isRequests && (client.name !== 'httpx' || calls.some(follows)))
  )
    throw new Blocked(`the redirects of ${client.name} cannot be checked at this call`);
  const url = PYTHON.argumentsOf(node)[position] ?? keywordOf(node, 'url')?.value;
  if (
    !url ||
    is(url, 'Starred') ||
    /[\r\n]/.test(url.getText()) ||
    ownNodesOf(url).some((it) => is(it, 'Await', 'NamedExpr') || (is(it, 'Call') && lastNameOf(it.func) !== 'str'))
  )
    throw new Blocked('its address is worked out within the call');

  const draft = new Draft();
  const statement = statementRunning(node);
  const check = draft.helper(node, checkPublicUrl);
  const isObject = calls.some((call) =>
    call.args[position]?.some(
      (atom) => atom.kind === 'url' || (atom.kind === 'input' && passed(atom, call.guards, Sanitizer.format)),
    ),
  );
  const text = isObject && !is(url, 'Call', 'JoinedStr') ? `str(${url.getText()})` : url.getText();
  const line = is(functionAround(node), 'AsyncFunctionDef')
    ? `await ${draft.module(node, 'asyncio')}.to_thread(${check}, ${text})`
    : `${check}(${text})`;
  const { quote } = styleOf(node.getSourceFile());
  draft.insert(node, statement.pos, `${line}\n${indentAt(statement)}`);
  if (isRequests)
    changeArguments(draft, node, { last: `hooks={${quote}response${quote}: ${draft.helper(node, checkRedirect)}}` });
  const caveat =
    'Local and intranet addresses are now refused at this call, also after a redirect. A name is resolved once for the check and again for the request, so a DNS server that changes its answer in between can still get through';
  return { safety: 'unsafe', title: 'Refuse private addresses', caveat, edits: draft.edits() };
}

export const fixOpenHost = (model: PythonModel, call: LibraryCall): FixPlan => planOf(() => guard(model, call));
