// Whether a handler runs on the loop depends on its framework's version.
import { describe, expect, test } from 'vitest';
import { expectMarks, messagesIn, projectOf, testSamples, tool } from '../support/python.js';

type Place = 'loop' | 'thread';

const sleep = (place: Place) => `time.sleep(1)${place === 'loop' ? '  # ! sleep' : ''}`;

const handlers = (imports: string, plain: Place, template: Place) => `
  import time
  ${imports}
  mcp = Server("sample")
  @mcp.tool()
  def plain():
      ${sleep(plain)}
  @mcp.prompt()
  def prompt():
      ${sleep(plain)}
  @mcp.resource("notes://all")
  def fixed():
      ${sleep(plain)}
  @mcp.resource("notes://{id}")
  def template(id: str):
      ${sleep(template)}
  @mcp.tool()
  async def coroutine():
      ${sleep('loop')}`;

const FASTMCP = 'from fastmcp import FastMCP as Server';
const fastmcp = (plain: Place, files: Record<string, string>) => ({
  'server.py': handlers(FASTMCP, plain, 'loop'),
  ...files,
});
const requiring = (range: string) => ({ 'pyproject.toml': `[project]\ndependencies = ["fastmcp${range}"]` });
const locked = (version: string) => `[[package]]\nname = "fastmcp"\nversion = "${version}"`;

describe('by version', () => {
  testSamples('no-blocking-call', {
    'SDK 1, by its import': handlers('from mcp.server.fastmcp import FastMCP as Server', 'loop', 'loop'),
    'SDK 2, by its import': handlers('from mcp.server.mcpserver import MCPServer as Server', 'thread', 'thread'),
    'FastMCP 2, by a range': fastmcp('loop', requiring('>=2.3,<3')),
    'FastMCP 2, by requirements.txt': fastmcp('loop', { 'requirements.txt': 'httpx\nfastmcp==2.14.3  # pinned' }),
    'FastMCP 2, by Poetry': fastmcp('loop', { 'pyproject.toml': '[tool.poetry.dependencies]\nfastmcp = "^2.10"' }),
    'FastMCP 2, by setup.py': fastmcp('loop', { 'setup.py': 'setup(install_requires=["fastmcp~=2.10"], name="a")' }),
    'FastMCP 2, by a lock file': fastmcp('loop', { ...requiring('>=2'), 'uv.lock': locked('2.14.7') }),
    'FastMCP 3, by a lock file': fastmcp('thread', { ...requiring('>=2'), 'poetry.lock': locked('3.1.0') }),
    'FastMCP 3 or later, by a lower bound': fastmcp('thread', requiring('[tasks]>=3.0')),
    'FastMCP 4': fastmcp('thread', requiring('==4.0.0b3')),
    'a tool that declines its thread, and one that hands back a coroutine': {
      ...requiring('>=3.3'),
      'server.py': `
        import asyncio, time
        ${FASTMCP}
        mcp = Server("sample")
        @mcp.tool(run_in_thread=False)
        def inline():
            time.sleep(1)  # ! sleep
        async def on_loop():
            time.sleep(1)  # ! sleep
        async def in_thread():
            time.sleep(1)
        @mcp.tool
        def hands_back():
            return on_loop()
        @mcp.tool
        def runs_its_own():
            return asyncio.run(in_thread())`,
    },
  });
});

describe('where the version is not known', () => {
  test.for(['', '>=2.0'])('fastmcp%s reports what blocks in every version, and says so', async (range) => {
    const messages = await messagesIn(projectOf(fastmcp('thread', requiring(range))).root);
    expect(messages.map(({ message }) => message)).toEqual([
      expect.stringContaining('The version of fastmcp is not known, so 3 `def` handlers were not checked'),
      expect.stringContaining('in resource "template"'),
      expect.stringContaining('in tool "coroutine"'),
    ]);
  });

  test('nothing is said where no version would block', async () => {
    await expectMarks('no-blocking-call', `${FASTMCP}\nmcp = Server()\n@mcp.tool\ndef add(a: int):\n    return a + 1`);
  });
});

describe('threads', () => {
  const FETCH = 'def fetch():\n    return requests.get("https://example.com", timeout=5)';
  testSamples('no-blocking-call', {
    'each way off the loop': tool(
      '',
      `
      await asyncio.to_thread(fetch)
      await asyncio.to_thread(time.sleep, 1)
      await asyncio.to_thread(Path("notes.txt").read_text)
      await asyncio.get_running_loop().run_in_executor(None, lambda: fetch())
      await anyio.to_thread.run_sync(functools.partial(fetch))
      await asyncio.wrap_future(ThreadPoolExecutor().submit(fetch))
      threading.Thread(target=fetch).start()
      await decorated()`,
      `import anyio, functools, threading
from asgiref.sync import sync_to_async
from concurrent.futures import ThreadPoolExecutor
${FETCH}
@sync_to_async
def decorated():
    time.sleep(1)`,
    ),
    'an argument of to_thread is worked out on the loop': tool(
      '',
      'await asyncio.to_thread(json.loads, Path("a.json").read_text())  # ! file',
    ),
    'a helper that runs both on and off the loop': tool(
      '',
      'await asyncio.to_thread(fetch)\nfetch()',
      `${FETCH}  # ! network`,
    ),
    'waiting for a pool on the loop': tool(
      '',
      `
      pool.submit(fetch).result(timeout=5)  # ! network
      for future in as_completed({pool.submit(fetch): name for name in "ab"}):
          future.result()  # ! network
      list(pool.map(lambda _: fetch(), [1, 2]))  # ! network
      pool.submit(time.sleep, 5).result()  # ! unfollowed
      worker = threading.Thread(target=fetch)
      worker.start()
      worker.is_alive()
      worker.join()  # ! network
      queue.Queue().get()  # ! unfollowed
      pool.submit(queue.Queue().get)
      pool.submit(len, "quick").result()
      done = pool.submit(fetch)
      await asyncio.wrap_future(done)
      done.result()`,
      `import queue, threading\nfrom concurrent.futures import ThreadPoolExecutor, as_completed\npool = ThreadPoolExecutor()\n${FETCH}`,
    ),
  });
});
