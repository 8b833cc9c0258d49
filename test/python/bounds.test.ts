// Limits on time, size and concurrency, and where output goes, in their less direct spellings.
import { describe, expect, test } from 'vitest';
import { messagesIn, projectOf, testSamples, tool } from '../support/python.js';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { mcpLint } from '../support/in-process.js';

async function isLeftByFixes(rule: string, code: string) {
  const { root, files } = projectOf(code);
  expect(await messagesIn(root, rule)).toHaveLength(1);
  await mcpLint(root, ['--rule', rule, '--fix', '--unsafe-fixes']);
  return readFileSync(join(root, 'server.py'), 'utf8') === files['server.py'];
}

describe('no-unbounded-concurrency', () => {
  const BEFORE = `import anyio
client = httpx.AsyncClient()
turns = asyncio.Semaphore(5)
async def load(id):
    return await client.get(f"https://example.com/{id}")
async def limited(work):
    async with turns:
        return await work
async def logged(work):
    return await work`;
  const each = (body: string) => tool('ids: list[str]', body, BEFORE);
  const TASKS = 'tasks = [asyncio.create_task(load(id)) for id in ids]';
  testSamples('no-unbounded-concurrency', {
    'a coroutine that waits its turn': each('await asyncio.gather(*[limited(load(id)) for id in ids])'),
    'coroutines that are wrapped later': each(
      'work = [load(id) for id in ids]\nawait asyncio.gather(*(limited(it) for it in work))',
    ),
    'a wrapper with no limit': each('await asyncio.gather(*[logged(load(id)) for id in ids])  # ! request'),
    'a limit on connections': each(
      'own = httpx.AsyncClient(limits=httpx.Limits(max_connections=5))\nawait asyncio.gather(*[own.get(id) for id in ids])',
    ),
    'a list of tasks': each(`${TASKS}  # ! request\nfor task in tasks:\n    await task`),
    'a list of tasks that is gathered': each(`${TASKS}\nawait asyncio.gather(*tasks)  # ! request`),
    'a list of tasks that wait their turn': each('tasks = [asyncio.create_task(limited(load(id))) for id in ids]'),
    "anyio's group": each(
      'async with anyio.create_task_group() as group:\n    for id in ids:  # ! request\n        group.start_soon(load, id)',
    ),
    'items without repeats': each('await asyncio.gather(*[load(id) for id in dict.fromkeys(ids)])  # ! request'),
  });
});

describe('require-timeout', () => {
  const GET = 'get("https://example.com")';
  const limits = (made: string, mark = '') => tool('', `await ${made}.${GET}${mark}`, 'import aiohttp');
  const subclass = (line: string) =>
    `class Own(requests.Session):\n    def request(self, *args, **options):\n        ${line}\n        return super().request(*args, **options)`;
  const OPTIONAL = 'seconds: float | None = None';
  const TIMED = 'requests.get("https://example.com", timeout=seconds)';
  testSamples('require-timeout', {
    'no limits': limits('httpx.AsyncClient(timeout=httpx.Timeout(None))', '  # ! off'),
    'no limit on reading': limits('httpx.AsyncClient(timeout=httpx.Timeout(10, read=None))', '  # ! off'),
    'a limit on reading': limits('httpx.AsyncClient(timeout=httpx.Timeout(None, read=10))'),
    'no limit on the pool': limits('httpx.AsyncClient(timeout=httpx.Timeout(10, pool=None))'),
    'no total': limits('aiohttp.ClientSession(timeout=aiohttp.ClientTimeout(total=None))', '  # ! off'),
    'no total, and a limit on reading': limits(
      'aiohttp.ClientSession(timeout=aiohttp.ClientTimeout(total=None, sock_read=10))',
    ),
    'a subclass with a default': tool(
      '',
      `Own().${GET}\nrequests.${GET}  # ! none`,
      subclass('options.setdefault("timeout", 5)'),
    ),
    'a remote command, which returns as it starts': tool(
      '',
      'paramiko.SSHClient().exec_command("ls")',
      'import paramiko',
    ),
    'a subclass with none': tool('', `Own().${GET}  # ! none`, subclass('options["verify"] = True')),
    'an argument that is None unless it is sent': tool(OPTIONAL, `${TIMED}  # ! none`),
    'one that is then given a default': tool(OPTIONAL, `if seconds is None:\n    seconds = 5\n${TIMED}`),
  });
});

describe('no-unbounded-result', () => {
  const BEFORE = `import csv, io, pandas, sqlite3
from bs4 import BeautifulSoup
from collections import deque
db = sqlite3.connect("notes.db")`;
  const giving = (body: string) => tool('name: str, start: int', body, BEFORE);
  const lines = (stop: string) =>
    `kept = []\nfor i, line in enumerate(open(name)):\n${stop}    kept.append(line)\nreturn "".join(kept)`;
  const rows = (fetch: string) =>
    `out = io.StringIO()\ncsv.writer(out).writerows(db.execute("SELECT * FROM notes").${fetch})\nreturn out.getvalue()`;
  const SOUP = 'soup = BeautifulSoup(requests.get(name).text)\n';
  const bundled = (mark = '') => giving(`return (Path(__file__).parent / "prompts" / f"{name}.md").read_text()${mark}`);
  testSamples('no-unbounded-result', {
    'numbered lines, up to a count': giving(lines('    if i >= 50:\n        break\n')),
    'all numbered lines': giving(`${lines('')}  # ! whole`),
    'the last lines': giving('return "".join(deque(open(name), maxlen=50))'),
    'all lines in a deque': giving('return "".join(deque(open(name)))  # ! whole'),
    'all from an offset': giving('return requests.get(name).text[start:]  # ! whole'),
    'a tail': giving('return requests.get(name).text[-start:]'),
    'every paragraph': giving(`${SOUP}return "".join(it.text for it in soup.find_all("p"))  # ! whole`),
    'the headings': giving(`${SOUP}return "".join(it.text for it in soup.find_all("h1"))`),
    'rows through a buffer': giving(`${rows('fetchall()')}  # ! rows`),
    'some rows through a buffer': giving(rows('fetchmany(50)')),
    'a table': giving('return pandas.read_csv(name).to_markdown()  # ! whole'),
    'a table as text': giving('return pandas.read_csv(name).to_csv(index=False)  # ! whole'),
    'the head of a table': giving('return pandas.read_csv(name).head().to_markdown()'),
    'some rows of a table': giving('return pandas.read_csv(name, nrows=5).to_markdown()'),
    'one of the files beside the code': { 'server.py': bundled(), 'prompts/plan.md': 'Plan it.' },
    'a file in a folder that is not shipped': bundled('  # ! whole'),
  });
});

describe('no-stdout-in-stdio', () => {
  const serving = (body: string, before = '') =>
    `${tool('', body, `import contextlib, io, structlog\nfrom rich.console import Console\n${before}`)}mcp.run()\n`;
  const manager = (body: string) => `@contextlib.contextmanager\ndef captured():\n${body}`;
  const REDIRECT = 'contextlib.redirect_stdout(io.StringIO())';
  testSamples('no-stdout-in-stdio', {
    'a manager that redirects': serving(
      'with captured():\n    print("a")\nprint("b")  # ! call',
      manager(`    with ${REDIRECT}:\n        yield`),
    ),
    'a manager that swaps the stream': serving(
      'with captured():\n    print("a")',
      manager('    old = sys.stdout\n    sys.stdout = io.StringIO()\n    yield\n    sys.stdout = old'),
    ),
    'a manager that has stopped redirecting': serving(
      'with captured():\n    print("a")  # ! call',
      manager(`    with ${REDIRECT}:\n        pass\n    yield`),
    ),
    'a stack': serving(
      `with contextlib.ExitStack() as stack:\n    stack.enter_context(${REDIRECT})\n    print("a")\nprint("b")  # ! call`,
    ),
    'a console': serving('console.print("a")', 'console = Console()  # ! logger'),
    'a console on stderr': serving('console.print("a")', 'console = Console(stderr=True)'),
    'a console that the server does not print with': serving('pass', 'console = Console()'),
    structlog: serving('log.info("a")', 'log = structlog.get_logger()  # ! logger'),
    'structlog that is configured later': serving(
      'log.info("a")',
      'log = structlog.get_logger()\nstructlog.configure(logger_factory=structlog.PrintLoggerFactory(sys.stderr))',
    ),
  });

  test("structlog's logger is given no stream", async () => {
    expect(await isLeftByFixes('no-stdout-in-stdio', serving('structlog.get_logger().info("a")'))).toBe(true);
  });
});

describe('no-unvalidated-url', () => {
  const hiding = (name: string, mark = '') => `import requests
from fastmcp import FastMCP
mcp = FastMCP("sample")
@mcp.tool(exclude_args=["${name}"])
async def run(url: str = "https://example.com", token: str = ""):
    requests.get(url)${mark}`;
  testSamples('no-unvalidated-url', {
    'an argument that is excluded': hiding('url'),
    'another one': hiding('token', '  # ! unchecked'),
  });
});

describe('no-blocking-call', () => {
  const POOL = 'from concurrent.futures import ThreadPoolExecutor';
  const WORK = 'pool.submit(lambda: requests.get("https://example.com"))';
  testSamples('no-blocking-call', {
    'the end of a pool': tool('', `with ThreadPoolExecutor() as pool:  # ! network\n    ${WORK}`, POOL),
    'a pool whose work was awaited': tool(
      '',
      `with ThreadPoolExecutor() as pool:\n    await asyncio.wrap_future(${WORK})`,
      POOL,
    ),
    'a pool whose work sleeps': tool(
      '',
      'with ThreadPoolExecutor() as pool:  # ! unfollowed\n    pool.submit(lambda: time.sleep(1))',
      POOL,
    ),
    singledispatch: tool(
      'name: str',
      'show(name)',
      `import functools
@functools.singledispatch
def show(it):
    pass
@show.register
def _(it: str):
    time.sleep(1)  # ! sleep
@show.register(bytes)
def _(it):
    time.sleep(2)  # ! sleep`,
    ),
  });

  test.for([
    ['boto3.client("s3").get_paginator("list_objects_v2").paginate(Bucket="notes")', true],
    ['github.Github().search_repositories("notes")', true],
    ['openai.OpenAI().responses.create(input="a", stream=True)', true],
    ['boto3.client("s3").list_buckets()', false],
  ] as const)('a fix leaves %s alone only if it fetches as it is read', async ([call, isLazy]) => {
    const code = tool('', `for it in ${call}:\n    pass`, 'import boto3, github, openai');
    expect(await isLeftByFixes('no-blocking-call', code)).toBe(isLazy);
  });
});
