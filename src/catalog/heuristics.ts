// Every guess that rests on what the project's author called something. A guess may add a finding, or silence a rule
// about speed or size. None silences a security rule, and none makes a fix safe.

import { isBlockingName } from './async-forms.js';

/** How a process is told what to do. */
export const MODE = {
  stdio: /^(?:--)?stdio$/i,
  otherTransport: /^(?:--)?(?:http|sse|streamable.?(?:http)?|http.?stream(?:able)?|ws|websocket|remote|cli)$/i,
  /** What is compared with a transport's name. */
  transportSetting: /transport|mode|\barg|\benv\b/i,
  otherCommand: /^(?:-h|-v|(?:--)?(?:help|version))$/i,
  commandSetting: /arg|command|cmd|flag/i,
  stdioFlag: /stdio|^(?:is|in)_?mcp|mcp_?mode/i,
  otherFlag:
    /^(?:is|use|in|show|wants?)?_?(?:tty|serverless|browser|http|sse|cli|interactive|help|version)_?(?:mode|transport|requested)?$|^(?:VITEST|JEST_WORKER_ID)$/i,
  environment: /env/i,
  /** In the test of a branch that runs a subcommand. */
  subcommand: /\barg[sv]?\b|command\b|\bcmd\b|(?:^| )--\w/i,
  /** In the test of whether a file is the program, and not imported. */
  entryGuard: /import\.meta|argv 1\b|module parent|main|entry|direct/i,
  /** Those of them that can mean nothing else. */
  isProgram: /\brequire main\b|import\.meta main\b|^import\.meta url ?$|argv 1\b|\bmodule parent\b/,
  /** A logger's output that is stdout. */
  console: /^(?:console|stdout)$/,
} as const;

/** Code that sends the protocol's messages. */
export const SENDER = { mentions: /jsonrpc/i, method: /\.send$/, buildsMessage: /\bjsonrpc['"]?\s*:/ } as const;

/** What an argument is, where its value is not known. */
export const ARGUMENT = {
  /** It may hold a deadline, so none is reported missing. */
  mayBeOptions: /opt|conf|init|request|settings/i,
  /** A fix, which is then unsafe, may spread it or put options before it. */
  options: /(?:opt(?:ion)?s?|config|cfg|init|settings)\W*$/i,
  callback: /(?:\bcb|callback|done|handler|listener|resolve)$/i,
  /** A part of a command that is quoted already, or is several words. */
  quoted: /\.join\(|quote|escape|\.replace/i,
} as const;

/** The options by which any library is told where to send a secret. `url` is more often what a service is asked about. */
export const CREDENTIALS = {
  hosts: ['host', 'hostname', 'baseUrl', 'baseURL', 'apiUrl', 'apiHost', 'serverUrl', 'serverURL', 'endpoint'],
  secret:
    /^(?:token|auth|credentials?)$|(?:access|api|auth|private|bearer|oauth)_?(?:token|key)$|(?:password|secret)$/i,
} as const;

/** Options whose mere presence changes what a rule or a fix concludes. */
export const SHAPING_OPTION = /timeout|method|max|limit/i;
export const TIMEOUT_OPTION = /timeout/i;

/** Waiting for a turn. */
export const QUEUE = {
  /** A call that makes its caller wait. */
  paces: /^(?:acquire|throttle\w*|rateLimit\w*|waitFor(?:Slot|Token|Turn)|takeTurn|inTurn)$/i,
  /** In the test of a loop that waits for a free slot. */
  occupancy: /active|running|flight|slot|busy|lock|concurren|token|permit/i,
  /** A call that looks a lock up. */
  lookUp: /^get/,
  /** A limiter's method that takes no lock. */
  releases: /release|unlock|clear|^on/i,
} as const;

/** A method that only asks for a state. */
export const STATE_QUERY = /^#?(?:is|has)[A-Z]/;

/** In the head of a loop over messages. */
export const MESSAGE_LOOP = { stream: /line|split|chunk/i, batch: /batch/i } as const;

/** Sending a request again. */
export const RETRY = {
  /** What a loop of attempts goes through, and what it counts. */
  schedule: /delay|backoff|attempt|retr|wait/i,
  counter: /attempt|retr|tries/i,
  /** In the path of a POST that only reads. */
  readingPost:
    /search|query|graphql|token|oauth|login|embed|completion|rerank|lookup|scrape|extract|validate|translate|batchGet|\b(?:list|get|find|count|read|rpc)\b/i,
  key: /idempoten|dedup|client.?(?:request|message|msg|mutation).?(?:id|token)|client.?token|^if-(?:none-)?match$/i,
  mentionsKey: /idempoten/i,
  decidesByMethod: /idempoten|\bmethod\b[^;\n]*[=!]==?\s*['"]|\.(?:has|includes|test)\([^)\n]*\bmethod\b|readOnly/i,
  lostReply:
    /timeout|timedout|abort|ECONN(?:RESET|ABORTED)|socket|network|TypeError|fetch failed|!\w+\??\.response|\b50[024]\b|[>=] 500/i,
  refusal: /\b(?:429|401|403|409|503)\b|rate.?limit|retry.?after|ECONNREFUSED|ENOTFOUND|unauthori[sz]ed|expired/i,
} as const;

/** Paged lists. */
export const PAGING = {
  cursor: /^cursor$/,
  nextCursor: /^nextCursor$/,
  /** An argument that says how many items a service is to give. */
  pageSize: /^(?:n|k|top_?[kn]?|first|num\w*|max\w*|\w*(?:count|limit|per_?page)|(?:page_?|batch_?)?size)$/i,
  passesCursor: /cursor|params/i,
  /** An OpenAPI description keeps its operations under `paths`. */
  operations: /(?:spec|api|swagger|doc|schema|description)\w*[!?]?\.paths\b/i,
} as const;

/** How large a piece of data is. */
export const SIZE = {
  /** Members that hold the bulk of what they belong to. Any other named field is taken to be short. */
  bulkyMember:
    /^(?:data|body|value|result|results|items|rows|records?|recordsets?|documents|stdout|stderr|all|output|buffer|window|document|documentElement|(?:raw_?|text_?|inner|outer|full_?)?(?:text|contents?|html|markdown))$/i,
  /** Members under which an API wraps its whole answer. */
  envelope: /^(?:data|results?|items|records?)$/,
  /** A selector for about all of a page. */
  wholePage: /body|html|main|article|content/i,
  /** In a browser's script that gives about all of a page. */
  wholeDocument:
    /\b(?:body|documentElement)\b[^;\n]*\.(?:innerText|textContent|innerHTML|outerHTML|cloneNode)|TreeWalker|outerHTML/,
  /** An argument that a service is sent, and answers with the page at. */
  address: /^urls?$/i,
  /** The system's settings and state, which it keeps short. */
  systemFile: /^\/(?:proc|sys|etc|(?:var\/)?run)\//,
  /** A folder that comes with the package, and as much of the path below it as is spelled out. */
  shippedFolder: /(?<=^|\/)(?:docs?|guides|prompts|templates|assets)(?=\/)(?:\/[^/\0]+(?=\/|$))*/,
  /** A property that is set to a time. */
  time: /\.(?:toISOString|getTime)\(\)$/,
  /** An option, or a part of an address, with which a request names the fields that it wants. */
  fieldsOption: /^(?:\$?select|fields|_source|attributesToRetrieve|projection|output_fields)$/,
  fieldsInAddress: /graphql|[?&](?:\$?select|fields)=/i,
  /** A table's key: `id` or `_id`, perhaps behind the table's name. */
  key: /(?:^|\.)_?id$/,
  /** The members of a response that say whether it succeeded. */
  success: /^ok$/,
  status: /status(?:Code)?$/i,
} as const;

/** Where start-up looks for a server. */
export const SERVER = {
  /** Folders whose scripts only use the server's code. */
  aside: /\/(?:scripts|bench(?:marks?)?|examples?)\//,
  /** So do these files at the top of a package. */
  trial: /^\/(?:(?:test|demo|example|smoke|verify)(?:[-_][^/]*)?|[^/]*-(?:test|demo|example))\.\w+$/,
  /** In an import of a part of a framework that may lead to handlers. */
  imports: /server|tool|resource|prompt|mcp(?:agent|app|module)|fastmcp|\*/i,
  /** A method of a framework that is rare enough to search for. */
  registration: /tool|prompt|resource|handler|server/i,
  /** A function that a host calls by its name. */
  hostEntry: /^(?:GET|POST|handler)$/,
} as const;

/** The methods that the language and common libraries call, without waiting. */
export const CALLED_IMPLICITLY =
  /^(?:toJSON|toString|valueOf|then|next|inspect|handleEvent|_(?:read|write|writev|transform|flush))$/;

/** After these words `Sync` is a noun: the function synchronises something. */
const SYNCHRONISES =
  /(?:^|(?<=[a-z]))(?:start|stop|trigger|perform|do|force|schedule|handle|full|auto|last|is|in|on|should|needs)Sync$/i;

/** What a function should be called once it is async, where its name says that it is not. */
export function asyncNameFor(name: string): string | undefined {
  const [stem] = /^[\w$]*[a-z\d]Sync(?=$|[A-Z])/.exec(name) ?? [];
  if (stem === undefined || isBlockingName(name)) return undefined;
  // Within a name it counts only as a part of a library's name, as in `execFileSyncSafe`.
  const isMark = stem === name ? !SYNCHRONISES.test(name) : isBlockingName(stem);
  const shorter = stem.slice(0, -'Sync'.length) + name.slice(stem.length);
  return isMark && !/^(?:import|export|delete|new|switch|return|throw|try|catch)$/.test(shorter) ? shorter : undefined;
}

/** The names that the async counterpart of a function may have. */
export function counterpartNamesOf(name: string): string[] {
  const stem = name.replace(/Sync$/, '');
  return [`${stem}Async`, ...(stem === name ? [] : [stem])];
}

/** What a result says of a caught error. */
export const FAILURE = {
  /** Words that own up to a failure. */
  wording:
    /^\W*(?:\w+ ){0,3}(?:error|failed|failure|exception)\b|^\W*(?:could not|couldn't|unable to|cannot)\b|^\s*❌/i,
  /** The property that is false in a record of a failure. */
  flag: /^(?:success|ok)$/,
  /** Words that say that the work was done all the same. */
  partial: /\bbut\b|\bsucce(?:ssful|eded)|\bfall(?:ing )?back\b|\bcached\b|^\W*warning|^\s*✅/i,
  /** A tool that is asked whether something works, so that "no" is an answer. */
  probe:
    /validat|health|diagnos|doctor|(?:^|[_-])(?:ping|lint)(?:$|[_-])|^test[_-]|(?:test|check|verify).*(?:connect|syntax|auth|install|setup)|(?:connection|auth|server)[_-]?status/i,
  /** A property that gives such an answer. */
  verdict:
    /^(?:is_?)?(?:valid|healthy|connected|reachable|available|exists|found|installed|authenticated|running|passed)$/i,
  /** The members of an error that are a command's own output, or only tell errors apart. */
  outcome: /^(?:stdout|stderr|code|status|exitCode|signal|killed)$/,
} as const;
