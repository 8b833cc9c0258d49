import { Scratch } from '../../support/scratch.js';

export interface Sample {
  /** The imports of `server.py`, and its code after the server is made. */
  imports?: string;
  code: string;
  files?: Record<string, string>;
  /** What the fixed project contains, whole lines at a time. */
  gives?: string[];
  safety?: 'safe' | 'unsafe';
  /** Why there is no fix. */
  refusal?: RegExp;
  rule: string;
}

const serverWith = ({ imports = 'import requests', code }: Pick<Sample, 'imports' | 'code'>) =>
  `${imports}\nfrom mcp.server.fastmcp import FastMCP\n\nmcp = FastMCP("sample")\n\n\n${code.trim()}\n\n\nif __name__ == "__main__":\n    mcp.run()\n`;

export const filesOf = (sample: Sample) => ({ 'server.py': serverWith(sample), ...sample.files });

/** The project after `--fix`, with the report, and after a second run. */
export async function fixedBy(sample: Sample, ...flags: string[]) {
  const scratch = new Scratch(filesOf(sample));
  const fix = () => scratch.run('--fix', '--verbose', '--rule', sample.rule, ...flags);
  try {
    const report = (await fix()).replace(/\s+/g, ' ');
    const texts = scratch.texts();
    await fix();
    return { report, texts, again: scratch.texts() };
  } finally {
    scratch.remove();
  }
}

const GET = 'requests.get("https://a.example", timeout=5)';
const tool = (body: string, head = 'def run() -> str') =>
  `@mcp.tool()\n${head}:\n${body.replace(/^(?=.)/gm, '    ')}\n`;
const group = (rule: string, samples: Record<string, Omit<Sample, 'rule'>>) =>
  Object.fromEntries(Object.entries(samples).map(([name, sample]) => [name, { ...sample, rule }]));

const COUNTER = `count = 0\n\n\n${tool(`global count\nseen = count\n${GET}\ncount = seen + 1\nreturn "done"`)}`;
const STORE =
  'from pathlib import Path\n\nFILE = Path("notes.txt")\n\n\ndef add(note):\n    FILE.write_text(FILE.read_text() + note)\n';

const blocking = group('no-blocking-call', {
  'a request in a plain tool': {
    code: tool(`reply = ${GET}\nreturn reply.json()["name"]`),
    safety: 'safe',
    gives: [
      'import asyncio\n\nimport requests',
      'async def run() -> str:\n    reply = await asyncio.to_thread(requests.get, "https://a.example", timeout=5)',
    ],
  },
  'a call that is used at once, and is too long for its line': {
    code: tool('return requests.get("https://a.example/with/quite/a/long/path", timeout=5).json()["name"]'),
    safety: 'safe',
    gives: [
      '    return (await asyncio.to_thread(requests.get, "https://a.example/with/quite/a/long/path", timeout=5)).json()["name"]',
    ],
  },
  'a helper, which stays as it is': {
    code: `def name_of(user, *, key):\n    return ${GET}.json()[key]\n\n\n${tool('return name_of(\n    "ada",  # the first\n    key="name",\n)')}`,
    safety: 'safe',
    gives: [
      `def name_of(user, *, key):\n    return ${GET}.json()[key]`,
      '    return await asyncio.to_thread(\n        name_of,\n        "ada",  # the first\n        key="name",\n    )',
    ],
  },
  'a sleep': {
    imports: 'import json\nimport time\n',
    code: tool('time.sleep(1)\nreturn json.dumps(1)'),
    safety: 'safe',
    gives: ['import asyncio\nimport json\n\nfrom mcp.server.fastmcp import FastMCP', '    await asyncio.sleep(1)'],
  },
  'a read beside a tool that writes to the service': {
    code: `${tool(`return ${GET}.json()["name"]`)}\n\n${tool('await asyncio.to_thread(requests.post, "https://a.example", timeout=5)', 'async def put()')}`,
    imports: 'import asyncio\n\nimport requests',
    safety: 'unsafe',
    gives: ['async def run() -> str:'],
  },
  'a tool that reads a variable which another changes': {
    code: `mode = "a"\n\n\n${tool(`return mode + ${GET}.json()["name"] + mode`)}\n\n${tool('global mode\nmode = "b"', 'def switch()')}`,
    safety: 'unsafe',
    gives: ['async def run() -> str:'],
  },
  'a tool that a test calls': {
    code: tool(`return ${GET}.json()["name"]`),
    files: { 'tests/test_run.py': 'from server import run\n\n\ndef test_run():\n    assert run()\n' },
    safety: 'unsafe',
    gives: ['async def run() -> str:'],
  },
  'a counter': {
    code: COUNTER,
    safety: 'unsafe',
    gives: [
      'state_lock = asyncio.Lock()',
      '    global count\n    async with state_lock:\n        seen = count\n        await asyncio.to_thread(requests.get, "https://a.example", timeout=5)\n        count = seen + 1\n    return "done"',
    ],
  },
  'a file that tools in two modules change': {
    imports: 'import more\nfrom store import add',
    code: `${tool('add("a")')}\n\nmore.register(mcp)`,
    files: {
      'store.py': STORE,
      'more.py':
        'from store import add\n\n\ndef register(mcp):\n    @mcp.tool()\n    async def other():\n        add("""b\nc""")\n',
    },
    safety: 'unsafe',
    gives: [
      'files_lock = asyncio.Lock()',
      'from store import add, files_lock',
      '        async with files_lock:\n            await asyncio.to_thread(add, """b\nc""")',
    ],
  },
  'a file in a folder of its own': {
    imports: 'import tempfile\nfrom pathlib import Path',
    code: tool('(Path(tempfile.mkdtemp()) / "main.tf").write_text("a")'),
    safety: 'unsafe',
    gives: [
      'async def run() -> str:\n    await asyncio.to_thread((Path(tempfile.mkdtemp()) / "main.tf").write_text, "a")',
    ],
  },
  'an open file': {
    imports: 'import json',
    code: tool('with open("a.json") as file:\n    data = json.load(file)\nreturn data["name"]'),
    safety: 'unsafe',
    gives: [
      '    def read_file():\n        with open("a.json") as file:\n            return json.load(file)\n\n    data = await asyncio.to_thread(read_file)',
    ],
  },
  'a connection that a helper makes and drops': {
    imports: 'import sqlite3',
    code: `def count():\n    return sqlite3.connect("a.db").execute("select 1").fetchone()[0]\n\n\n${tool('return count()')}`,
    safety: 'unsafe',
    gives: ['    return await asyncio.to_thread(count)'],
  },
  'a connection that serves one call at a time': {
    imports: 'import pymysql',
    code: `db = pymysql.connect(host="db")\n\n\ndef count():\n    return db.cursor().execute("select 1")\n\n\n${tool('return count()')}`,
    safety: 'unsafe',
    gives: ['    async with connection_lock:\n        return await asyncio.to_thread(count)'],
  },
  'a pool of connections': {
    imports: 'from psycopg_pool import ConnectionPool',
    code: `db = ConnectionPool("db")\n\n\ndef count():\n    return db.getconn().execute("select 1")\n\n\n${tool('return count()')}`,
    safety: 'unsafe',
    gives: ['async def run() -> str:\n    return await asyncio.to_thread(count)'],
  },
  'a connection that belongs to its thread': {
    imports: 'import sqlite3',
    code: `db = sqlite3.connect("a.db")\n\n\ndef count():\n    return db.execute("select 1").fetchone()[0]\n\n\n${tool('return count()')}`,
    refusal: /belongs to the thread that made it/,
  },
  'a helper that needs the loop': {
    imports: 'import asyncio\n\nimport requests',
    code: `def work():\n    ${GET}\n    return asyncio.get_running_loop().time()\n\n\n${tool('return work()')}`,
    refusal: /needs the event loop/,
  },
  'a generator': {
    code: `def pages():\n    yield ${GET}\n\n\n${tool('return len(list(pages()))')}`,
    refusal: /does its work later/,
  },
  'a tool that another calls': {
    code: `${tool(`return ${GET}.json()["a"]`)}\n\n${tool('return run()', 'def other()')}`,
    refusal: /also called without/,
  },
  'a tool under a plain wrapper': {
    imports: 'import functools\n\nimport requests',
    code: `def logged(fn):\n    @functools.wraps(fn)\n    def wrapper(**kwargs):\n        return fn(**kwargs)\n\n    return wrapper\n\n\n@mcp.tool()\n@logged\ndef run():\n    ${GET}`,
    refusal: /runs it as a plain function/,
  },
  'a cached tool': {
    imports: 'import functools\n\nimport requests',
    code: `@mcp.tool()\n@functools.cache\ndef run():\n    ${GET}`,
    refusal: /expects a plain function/,
  },
  "a thread's lock": {
    imports: 'import threading\n\nimport requests',
    code: `lock = threading.Lock()\n\n\n${tool(`with lock:\n    ${GET}`)}`,
    refusal: /could deadlock/,
  },
  'a lock that is acquired by a call': {
    imports: 'import threading\n\nimport requests',
    code: `lock = threading.Lock()\n\n\n${tool(`lock.acquire()\n${GET}\nlock.release()`)}`,
    refusal: /could deadlock/,
  },
  'a lock behind a context manager': {
    imports: 'import contextlib\nimport threading\n\nimport requests',
    code: `locks = {"a": threading.Lock()}\n\n\n@contextlib.contextmanager\ndef turn():\n    with locks["a"]:\n        yield 1\n\n\n${tool(`with turn() as number:\n    ${GET}`)}`,
    refusal: /could deadlock/,
  },
  "a lock of the user's that has our name": {
    imports: 'import threading\n\nimport requests',
    code: `state_lock = threading.Lock()\n${COUNTER}`,
    refusal: /names something else/,
  },
  'a change of folder': {
    imports: 'import os\n\nimport requests',
    code: tool(`os.chdir("/")\n${GET}`),
    refusal: /changes the whole process/,
  },
  'a nested comprehension': {
    code: tool(`return [[${GET}.ok for a in "ab"] for b in "ab"]`),
    refusal: /nested comprehension/,
  },
  'an f-string': { code: tool(`return f'{${GET}.ok=}'`), refusal: /within an f-string/ },
  'a helper that reports an exception': {
    code: `def report():\n    ${GET}\n\n\n${tool('try:\n    return 1\nexcept ValueError:\n    report()')}`,
    refusal: /would not see the exception/,
  },
  'a block whose failure is suppressed': {
    imports: 'import contextlib',
    code: tool(
      'data = ""\nwith contextlib.suppress(OSError), open("a") as file:\n    data = file.read(9)\nreturn data',
    ),
    refusal: /cannot run by itself/,
  },
  'a block that may fail half way': {
    code: tool(
      'try:\n    with open("a") as file:\n        raw = file.read(9)\n        size = int(raw)\nexcept ValueError:\n    return raw\nreturn size',
    ),
    refusal: /shares variables/,
  },
  'a sleep that spaces requests': {
    imports: 'import time\n\nimport requests',
    code: tool(`time.sleep(1)\nreturn ${GET}.ok`),
    safety: 'unsafe',
    gives: ['    await asyncio.sleep(1)'],
  },
  'a tool that a test gets through a fixture': {
    imports: 'import time',
    code: tool('time.sleep(1)'),
    files: { 'tests/test_run.py': 'def test_run(server, patch):\n    patch("server.time.sleep")\n    server.run()\n' },
    safety: 'unsafe',
    gives: ['import asyncio\nimport time', 'async def run() -> str:'],
  },
  'a variable behind a getter and a setter': {
    code: `count = 0\n\n\ndef load():\n    return count\n\n\ndef save(value):\n    global count\n    count = value\n\n\n${tool(`seen = load()\n${GET}\nsave(seen + 1)`)}`,
    safety: 'unsafe',
    gives: ['    async with state_lock:\n        seen = load()', '        save(seen + 1)'],
  },
  'a reader of what is changed in two steps': {
    code: `sums = {"a": 9, "b": 0}\n\n\n${tool(`sums["a"] -= 1\n${GET}\nsums["b"] += 1`)}\n\n${tool('return sums["a"] + sums["b"]', 'def total()')}`,
    safety: 'unsafe',
    gives: ['async def total():\n    async with state_lock:\n        return sums["a"] + sums["b"]'],
  },
  'a rival that waits between its steps': {
    imports: 'import asyncio\n\nimport requests',
    code: `${COUNTER}\n\n${tool('global count\ncount = 1\nawait asyncio.sleep(9)\ncount = 0', 'async def pulse()')}`,
    safety: 'unsafe',
    gives: [
      '    async with state_lock:\n        count = 1\n    await asyncio.sleep(9)\n    async with state_lock:\n        count = 0',
    ],
  },
  'a rival that waits for the state to change': {
    imports: 'import asyncio\n\nimport requests',
    code: `${COUNTER}\n\n${tool('while count == 0:\n    await asyncio.sleep(1)', 'async def watch()')}`,
    refusal: /would be held while/,
  },
  'a server on Trio': {
    imports: 'import anyio\nimport requests',
    code: `${tool(GET)}\n\nanyio.run(mcp.run_stdio_async, backend="trio")`,
    refusal: /may run on Trio/,
  },
  'a tool of a server that the project has subclassed': {
    imports: 'import time\n\nfrom mcp.server import fastmcp',
    code: `class Logged(fastmcp.FastMCP):\n    pass\n\n\n${tool('time.sleep(1)')}`,
    safety: 'unsafe',
    gives: ['    await asyncio.sleep(1)'],
  },
  'a tool that another takes from the registry': {
    imports: 'import time',
    code: `${tool('time.sleep(1)')}\n\n${tool('return [it.fn() for it in mcp._tool_manager.list_tools()]', 'def all_of_them()')}`,
    safety: 'unsafe',
    gives: ['    await asyncio.sleep(1)'],
  },
  'two requests in a row': {
    code: tool(`count = ${GET}.json()["n"]\nrequests.get(f"https://a.example/?n={count + 1}", timeout=5)`),
    safety: 'unsafe',
    gives: ['async def run() -> str:'],
  },
  'a name that is taken': { code: tool(GET, 'def run(asyncio: str)'), refusal: /names something else/ },
});

const timeouts = group('require-timeout', {
  'a plain read': {
    code: tool('return requests.get("https://a.example").json()["a"]'),
    safety: 'safe',
    gives: ['    return requests.get("https://a.example", timeout=30).json()["a"]'],
  },
  'a read whose failure is swallowed': {
    code: tool('try:\n    requests.get("https://a.example", timeout=None)\nexcept Exception:\n    pass'),
    safety: 'unsafe',
    gives: ['        requests.get("https://a.example", timeout=30)'],
  },
  'a write, one argument to a line': {
    code: tool('requests.post(\n    "https://a.example",\n    json={"a": (1)},  # the body\n)'),
    safety: 'unsafe',
    gives: ['        json={"a": (1)},  # the body\n        timeout=600,\n    )'],
  },
  'a wrapper that hands its keywords on': {
    code: `def send(verb, **kwargs):\n    return requests.request(verb, "https://a.example", **kwargs)\n\n\n${tool('send("GET", params={})')}`,
    safety: 'unsafe',
    gives: ['    kwargs.setdefault("timeout", 600)\n    return requests.request(verb, "https://a.example", **kwargs)'],
  },
  'a read that would leave a flag set': {
    code: `busy = False\n\n\n${tool('global busy\nbusy = True\nrequests.get("https://a.example")\nbusy = False')}`,
    safety: 'unsafe',
    gives: ['    requests.get("https://a.example", timeout=30)'],
  },
  'a command': {
    imports: 'import subprocess',
    code: tool('subprocess.run(["make"], capture_output=True)'),
    safety: 'unsafe',
    gives: ['    subprocess.run(["make"], capture_output=True, timeout=600)'],
  },
  'a child that would run on': {
    imports: 'import subprocess',
    code: tool('subprocess.Popen(["make"], stdout=subprocess.PIPE).communicate()'),
    refusal: /runs on after its timeout/,
  },
});

const prints = group('no-stdout-in-stdio', {
  'a print': {
    imports: 'import os\nimport time',
    code: tool('print("a", os.sep, time)'),
    safety: 'safe',
    gives: ['import os\nimport sys\nimport time', '    print("a", os.sep, time, file=sys.stderr)'],
  },
  'a print above a late import': {
    imports: 'import os',
    code: `def banner():\n    print(os.sep)\n\n\nbanner()\nimport sys\n\n\n${tool('return sys.version')}`,
    safety: 'safe',
    gives: ['import os\nimport sys'],
  },
  'a banner in a program with options': {
    imports: 'import sys',
    code: `print("sample 1.0")\nif "--version" in sys.argv:\n    sys.exit()\n\n\n${tool('return "a"')}`,
    safety: 'unsafe',
    gives: ['print("sample 1.0", file=sys.stderr)'],
  },
  'a comprehension that takes the name': {
    code: tool('[print(sys) for sys in "ab"]'),
    refusal: /names something else/,
  },
  'a print that a test may watch': {
    code: tool('print("a")'),
    files: { 'tests/test_a.py': 'def test_a(capsys):\n    assert capsys.readouterr().out\n' },
    safety: 'unsafe',
    gives: ['    print("a", file=sys.stderr)'],
  },
  'a child of a server that has replaced stderr': {
    imports: 'import io\nimport subprocess\nimport sys',
    code: `sys.stderr = io.StringIO()\n\n\n${tool('subprocess.run(["make"])')}`,
    safety: 'unsafe',
    gives: ['    subprocess.run(["make"], stdout=sys.stderr)'],
  },
  'a logger': {
    imports: 'import logging\nimport sys',
    code: `logging.basicConfig(stream=sys.stdout)\n\n\n${tool('return "a"')}`,
    safety: 'safe',
    gives: ['logging.basicConfig(stream=sys.stderr)'],
  },
  'a print that a command shares': {
    imports: 'from words import say',
    code: tool('say()'),
    files: { 'words.py': 'def say():\n    print("a")\n', 'cli.py': 'from words import say\n\nsay()\n' },
    safety: 'unsafe',
    gives: ['import sys\n\n\ndef say():\n    print("a", file=sys.stderr)'],
  },
});

const results = group('no-unbounded-result', {
  'a whole page': {
    code: tool('return requests.get(url, timeout=5).text', 'def run(url: str) -> str'),
    safety: 'unsafe',
    gives: ['    return limit_text(requests.get(url, timeout=5).text)'],
  },
  'a text that is JSON': {
    imports: 'import json\n\nimport requests',
    code: tool('return json.dumps([requests.get(url, timeout=5).text])', 'def run(url: str) -> str'),
    refusal: /the result is JSON/,
  },
  'a record': {
    code: tool('return {"page": requests.get(url, timeout=5).text}', 'def run(url: str) -> dict'),
    refusal: /structured data/,
  },
});

const urls = group('no-unvalidated-url', {
  'a URL for requests': {
    code: tool('requests.get(url, timeout=5)', 'def run(url: str)'),
    safety: 'unsafe',
    gives: ['    check_public_url(url)\n    requests.get(url, timeout=5, hooks={"response": check_redirect})'],
  },
  'a URL for httpx': {
    imports: 'import httpx',
    code: tool('async with httpx.AsyncClient() as client:\n    await client.get(url)', 'async def run(url: str)'),
    safety: 'unsafe',
    gives: ['        await asyncio.to_thread(check_public_url, url)\n        await client.get(url)'],
  },
  'redirects that cannot be checked': {
    imports: 'import httpx',
    code: tool('httpx.get(url, follow_redirects=True)', 'def run(url: str)'),
    refusal: /redirects of httpx/,
  },
});

export const FIXES: Record<string, Sample> = { ...blocking, ...timeouts, ...prints, ...results, ...urls };
