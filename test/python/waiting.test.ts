// The rules about what holds a server up.
import { describe, expect, test } from 'vitest';
import { messagesIn, projectOf, server, testSamples, tool } from '../support/python.js';

const URL = '"https://example.com"';
const FIELD = 'from typing import Annotated, Literal\nfrom pydantic import BaseModel, Field';

describe('no-blocking-call', () => {
  testSamples('no-blocking-call', {
    'each kind of wait': tool(
      '',
      `
      requests.get(${URL})  # ! network
      httpx.get(${URL})  # ! network
      urllib.request.urlopen(${URL})  # ! network
      subprocess.run(["ls"])  # ! process
      open("notes.txt").read()  # ! file
      time.sleep(1)  # ! sleep
      hashlib.pbkdf2_hmac("sha256", b"a", b"b", 600_000)  # ! cpu
      sqlite3.connect("notes.db").execute("SELECT 1")  # ! database
      pymongo.MongoClient()["db"].notes.find_one({})  # ! database`,
      'import hashlib, pymongo, sqlite3, urllib.request',
    ),
    'their asynchronous forms': tool(
      '',
      `
      async with httpx.AsyncClient() as client:
          await client.get(${URL})
      await asyncio.create_subprocess_exec("ls")
      async with aiofiles.open("notes.txt") as file:
          await file.read()
      await anyio.Path("notes.txt").read_text()
      await asyncio.sleep(1)`,
      'import aiofiles, anyio',
    ),
    'metadata, once and for each of many': tool(
      'names: list[str]',
      `
      os.path.exists("notes")
      for name in names:
          os.path.exists(name)  # ! metadata
      for path in Path("notes").iterdir():
          path.is_dir()  # ! metadata
      for entry in os.scandir("notes"):
          entry.is_dir()
      sorted(os.listdir("notes"), key=os.path.getmtime)  # ! metadata`,
    ),
  });

  test('a client that several tools share is one finding', async () => {
    const tools = ['a', 'b', 'c'].map((name) => `@mcp.tool()\ndef ${name}():\n    return store.get("${name}")`);
    const { root } = projectOf(server(`import redis\nstore = redis.Redis()\n${tools.join('\n')}`));
    expect(await messagesIn(root, 'no-blocking-call')).toMatchObject([
      { line: 7, messageId: 'client', related: [{ line: 10 }, { line: 13 }, { line: 16 }] },
    ]);
  });
});

describe('no-sync-metadata', () => {
  testSamples('no-sync-metadata', {
    'a probe on the loop': tool('', 'Path("notes").exists()  # ! metadata'),
    'a probe in a thread': tool('', 'await asyncio.to_thread(os.path.exists, "notes")'),
    "a path's replace": tool('', 'Path("a").replace("b")  # ! metadata'),
    "a string's and a date's": tool(
      'text: str, start: datetime',
      'text.replace("a", "b")\nstart.replace(tzinfo=None)\ndatetime.now().replace(hour=0)',
      'from datetime import datetime',
    ),
  });
});

describe('no-busy-loop', () => {
  const sum = (mark = '') => `total = 0\nfor i in range(n):${mark}\n    total += i * i\nreturn total`;
  testSamples('no-busy-loop', {
    'a spin on the clock': tool('', 'end = time.time() + 5\nwhile time.time() < end:  # ! clock\n    pass'),
    'a spin on a flag': tool(
      '',
      'while not ready:  # ! flag\n    pass',
      'ready = False\ndef finish():\n    global ready\n    ready = True',
    ),
    'a wait that sleeps': tool('', 'end = time.time() + 5\nwhile time.time() < end:\n    await asyncio.sleep(0.1)'),
    "the caller's count": tool('n: int', sum('  # ! count')),
    'a lower limit only': tool('n: int = Field(ge=1)', sum('  # ! count'), FIELD),
    'a maximum as the default': tool('n: int = Field(5, le=100)', sum(), FIELD),
    'a maximum in Annotated': tool('n: Annotated[int, Field(lt=100)]', sum(), FIELD),
    'a maximum in an alias': tool('n: Count', sum(), `${FIELD}\nCount = Annotated[int, Field(le=100)]`),
    'a maximum in a model': tool(
      'options: Options',
      `n = options.n\n${sum()}`,
      `${FIELD}\nclass Options(BaseModel):\n    n: int = Field(le=100)`,
    ),
    'a choice of counts': tool('n: Literal[10, 100]', sum(), FIELD),
    'a check': tool('n: int', `if not 0 < n <= 100:\n    raise ValueError(n)\n${sum()}`),
    'a clamp': tool('n: int', `n = min(n, 100)\n${sum()}`),
    'a count in a thread': tool('n: int', 'return await asyncio.to_thread(lambda: sum(i for i in range(n)))'),
    'a recursion that branches': tool(
      'n: int',
      'return fib(n)',
      'def fib(n):\n    return n if n < 2 else fib(n - 1) + fib(n - 2)  # ! recursion',
    ),
  });
});

describe('require-timeout', () => {
  testSamples('require-timeout', {
    'requests and urllib have no default': tool(
      '',
      `
      requests.get(${URL})  # ! none
      requests.get(${URL}, timeout=None)  # ! none
      requests.get(${URL}, timeout=5)
      requests.get(${URL}, timeout=(3, 10))
      requests.get(${URL}, **{"timeout": 5})
      urlopen(${URL})  # ! none
      urlopen(${URL}, None, 5)`,
      'from urllib.request import urlopen',
    ),
    "a session's attribute does nothing": tool(
      '',
      `session.get(${URL})  # ! none`,
      'session = requests.Session()\nsession.timeout = 5',
    ),
    'a prepared request': tool(
      '',
      `session.send(session.prepare_request(requests.Request("GET", ${URL})))  # ! none`,
      'session = requests.Session()',
    ),
    "an adapter of the project's own": tool(
      '',
      `session.get(${URL})`,
      `
      class Timed(requests.adapters.HTTPAdapter): pass
      session = requests.Session()
      session.mount("https://", Timed())`,
    ),
    'a wrapper that sets a default': tool(
      '',
      `send(${URL})`,
      'def send(url, **options):\n    options.setdefault("timeout", 5)\n    return requests.get(url, **options)',
    ),
    'httpx has one unless it is switched off': tool(
      '',
      `
      await httpx.AsyncClient().get(${URL})
      await httpx.AsyncClient().get(${URL}, timeout=None)  # ! off`,
    ),
    commands: tool('', 'subprocess.run(["make"])  # ! process\nsubprocess.run(["make"], timeout=5)'),
    'a child that is awaited': tool(
      '',
      `
      first = await asyncio.create_subprocess_exec("make")
      await first.communicate()  # ! noOption
      second = await asyncio.create_subprocess_exec("make")
      await asyncio.wait_for(second.communicate(), 5)
      third = await asyncio.create_subprocess_exec("make")
      async with asyncio.timeout(5):
          await third.communicate()`,
    ),
    'wait_for does not end a call that blocks': tool(
      '',
      'await asyncio.wait_for(load(), 5)',
      `async def load():\n    return requests.get(${URL})  # ! none`,
    ),
  });
});

describe('no-unbounded-concurrency', () => {
  const LOAD = `${FIELD}\nclient = httpx.AsyncClient()\nasync def load(id):\n    return await client.get(f"https://example.com/{id}")`;
  const ALL = 'await asyncio.gather(*[load(id) for id in ids])';
  testSamples('no-unbounded-concurrency', {
    gather: tool('ids: list[str]', `${ALL}  # ! request`, LOAD),
    'a list that is filled first': tool(
      'ids: list[str]',
      'tasks = []\nfor id in ids:\n    tasks.append(load(id))\nawait asyncio.gather(*tasks)  # ! request',
      LOAD,
    ),
    'a task group': tool(
      'ids: list[str]',
      'async with asyncio.TaskGroup() as group:\n    for id in ids:  # ! request\n        group.create_task(load(id))',
      LOAD,
    ),
    'one after another': tool('ids: list[str]', 'return [await load(id) for id in ids]', LOAD),
    'a maximum': tool('ids: Annotated[list[str], Field(max_length=10)]', ALL, LOAD),
    'a slice': tool('ids: list[str]', `ids = ids[:10]\n${ALL}`, LOAD),
    'a semaphore': tool(
      'ids: list[str]',
      `
      limit = asyncio.Semaphore(5)
      async def one(id):
          async with limit:
              return await load(id)
      await asyncio.gather(*(one(id) for id in ids))`,
      LOAD,
    ),
  });
});
