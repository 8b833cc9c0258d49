import { describe, expect, test } from 'vitest';
import { messagesIn, projectOf, server, testHandlers } from '../support/python.js';

const LOW_LEVEL = `
        import time
        from mcp.server import Server
        from mcp.types import TextContent, Tool
        app = Server("sample")
        @app.list_tools()
        async def list_tools():
            return [Tool(name=name, inputSchema={}) for name in ("slow", "quick")]`;

describe('decorators and calls', () => {
  testHandlers({
    'tools, resources and prompts': [
      ['plain', 'renamed', 'first', 'resource note', 'prompt greet'],
      server(`
        @mcp.tool()
        def plain():
            time.sleep(1)  # ! sleep
        @mcp.tool(name="renamed")
        async def other():
            await asyncio.sleep(1)
        @mcp.tool("first")
        def positional(): pass
        @mcp.resource("notes://{id}")
        def note(id: str):
            time.sleep(1)  # ! sleep
        @mcp.prompt()
        def greet():
            time.sleep(1)  # ! sleep
        @mcp.custom_route("/health", methods=["GET"])
        def health(request):
            time.sleep(1)
        def unused():
            time.sleep(1)`),
    ],
    'add_tool, in a loop and with a partial': [
      ['one', 'two', 'bound'],
      server(`
        from functools import partial
        def one():
            time.sleep(1)  # ! sleep
        def two(): pass
        def three(wait, text: str):
            wait(1)  # ! sleep
        for fn in (one, two):
            mcp.add_tool(fn)
        mcp.add_tool(partial(three, time.sleep), name="bound")`),
    ],
    "FastMCP's bare decorator, definitions and direct calls": [
      ['bare', 'defined', 'direct', 'listed'],
      `
        import time
        from fastmcp import FastMCP
        from fastmcp.tools import Tool
        async def listed():
            time.sleep(1)  # ! sleep
        mcp = FastMCP("sample", tools=[listed])
        @mcp.tool
        async def bare():
            time.sleep(1)  # ! sleep
        async def shared():
            time.sleep(1)  # ! sleep
        mcp.add_tool(Tool.from_function(shared, name="defined"))
        mcp.tool(shared, name="direct")`,
    ],
    'a server that is made in main': [
      ['inner'],
      `
        import time
        from mcp.server.fastmcp import FastMCP
        def main():
            mcp = FastMCP("sample")
            @mcp.tool()
            def inner():
                time.sleep(1)  # ! sleep
            time.sleep(1)
            mcp.run()`,
    ],
    'a function that is given the server, in another module': [
      ['remote'],
      {
        'server.py': server('import tools\ntools.register(mcp)'),
        'tools.py': `
          import time
          def register(app):
              @app.tool()
              def remote():
                  time.sleep(1)  # ! sleep`,
      },
    ],
    wrappers: [
      ['logged_tool', 'threaded_tool', 'custom'],
      server(`
        import functools
        def logged(fn):
            @functools.wraps(fn)
            async def wrapper(*args, **kwargs):
                return await fn(*args, **kwargs)
            return wrapper
        def threaded(fn):
            @functools.wraps(fn)
            async def wrapper(*args, **kwargs):
                return await asyncio.to_thread(fn, *args, **kwargs)
            return wrapper
        def command(**options):
            return lambda fn: mcp.tool(**options)(logged(fn))
        @mcp.tool()
        @logged
        async def logged_tool():
            time.sleep(1)  # ! sleep
        @mcp.tool()
        @threaded
        def threaded_tool():
            time.sleep(1)
        @command(name="custom")
        async def other():
            time.sleep(1)  # ! sleep`),
    ],
    'modules that pkgutil finds': [
      ['alpha', 'beta'],
      {
        'app/__init__.py': '',
        'app/core.py': server(''),
        'app/main.py': `
          import importlib, pkgutil
          from . import tools
          from .core import mcp
          for _, name, _ in pkgutil.iter_modules(tools.__path__):
              importlib.import_module(f"app.tools.{name}").register(mcp)`,
        'app/tools/__init__.py': '',
        'app/tools/a.py': `
          import time
          def alpha():
              time.sleep(1)  # ! sleep
          def register(app):
              app.add_tool(alpha)`,
        'app/tools/b.py': 'def beta(): pass\ndef register(app):\n    app.add_tool(beta)',
      },
    ],
  });
});

describe('classes', () => {
  testHandlers({
    'bound methods': [
      ['search'],
      server(`
        class Tools:
            def __init__(self, app):
                app.tool()(self.search)
            def search(self, query: str):
                time.sleep(1)  # ! sleep
            def helper(self):
                time.sleep(1)
        Tools(mcp)`),
    ],
    'a subclass of the server': [
      ['find'],
      `
        import time
        from fastmcp import FastMCP
        class Store(FastMCP):
            def __init__(self):
                super().__init__(name="store")
                async def find():
                    time.sleep(1)  # ! sleep
                self.tool(find, name="find")
        mcp = Store()`,
    ],
    'a subclass that overrides tool, mounted under a prefix': [
      ['jira_search', 'wiki_page'],
      `
        import inspect, time
        from fastmcp import FastMCP
        class Careful(FastMCP):
            def tool(self, subject=None, **options):
                if inspect.isroutine(subject):
                    return super().tool(subject, **options)
                if isinstance(subject, str):
                    options = {**options, "name": subject}
                return lambda fn: self.tool(fn, **options)
        jira, wiki, main = Careful("jira"), FastMCP("wiki"), FastMCP("main")
        @jira.tool()
        async def search():
            time.sleep(1)  # ! sleep
        @wiki.tool
        async def page(): pass
        main.mount(jira, namespace="jira")
        main.mount("wiki", wiki)`,
    ],
    "FastMCP's mixin": [
      ['count'],
      `
        import time
        from fastmcp import FastMCP
        from fastmcp.contrib.mcp_mixin import MCPMixin, mcp_tool
        class Counter(MCPMixin):
            @mcp_tool()
            async def count(self):
                self.wait()
            def wait(self):
                time.sleep(1)  # ! sleep
        Counter().register_all(FastMCP("sample"))`,
    ],
    "subclasses that are put in the server's own table": [
      ['read', 'write'],
      server(`
        from mcp.server.fastmcp.tools.base import Tool
        class Command: pass
        class Read(Command):
            name = "read"
            def apply(self):
                time.sleep(1)  # ! sleep
        class Write(Command):
            name = "write"
            def apply(self): pass
        class Adapter(Tool):
            def __init__(self, command):
                super().__init__(fn=command.apply, name=command.name)
        for cls in Command.__subclasses__():
            mcp._tool_manager._tools[cls.name] = Adapter(cls())`),
    ],
    "a middleware's hooks": [
      ['nothing'],
      `
        import time
        from fastmcp import FastMCP
        from fastmcp.server.middleware import Middleware
        class Audit(Middleware):
            async def on_call_tool(self, context, call_next):
                time.sleep(1)  # ! sleep
                return await call_next(context)
        mcp = FastMCP("sample", middleware=[Audit()])
        @mcp.tool
        async def nothing(): pass`,
    ],
  });
});

describe('low-level dispatch', () => {
  const dispatchers = {
    if: `${LOW_LEVEL}
        @app.call_tool()
        async def call(name, arguments):
            if name == "slow":
                time.sleep(1)  # ! sleep
            elif name in ("quick",):
                return []
            raise ValueError(name)`,
    match: `${LOW_LEVEL}
        @app.call_tool()
        async def call(name, arguments):
            match name:
                case "slow":
                    time.sleep(1)  # ! sleep
                case "quick":
                    return []
                case _:
                    raise ValueError(name)`,
    'a table of functions': `${LOW_LEVEL}
        def slow(arguments):
            time.sleep(1)  # ! sleep
        HANDLERS = {"slow": slow, "quick": lambda arguments: []}
        @app.call_tool()
        async def call(name, arguments):
            if name not in HANDLERS:
                raise ValueError(name)
            return HANDLERS[name](arguments)`,
    'a table of objects': `${LOW_LEVEL}
        class Handler:
            def __init__(self, name):
                self.name = name
            def run(self, arguments):
                return []
        class Slow(Handler):
            def run(self, arguments):
                time.sleep(1)  # ! sleep
        handlers = {}
        for handler in (Slow("slow"), Handler("quick")):
            handlers[handler.name] = handler
        @app.call_tool()
        async def call(name, arguments):
            return handlers.get(name).run(arguments)`,
    'an enum': `${LOW_LEVEL}
        from enum import Enum
        class Names(str, Enum):
            SLOW = "slow"
            QUICK = "quick"
        @app.call_tool()
        async def call(name, arguments):
            match Names(name):
                case Names.SLOW:
                    time.sleep(1)  # ! sleep
            if name == Names.QUICK.value:
                return []`,
    getattr: `${LOW_LEVEL}
        class Tools:
            def handle_slow(self):
                time.sleep(1)  # ! sleep
            def handle_quick(self): pass
        @app.call_tool()
        async def call(name, arguments):
            return getattr(Tools(), f"handle_{name}")()`,
    "SDK 2's on_call_tool": `
        import time
        from mcp.server import Server
        async def call(context, params):
            if params.name == "slow":
                time.sleep(1)  # ! sleep
            elif params.name == "quick":
                return []
        app = Server("sample", on_call_tool=call)`,
    "SDK 2's add_request_handler": `
        import time
        from mcp import types
        from mcp.server import Server
        async def call(context, params):
            if params.name == "slow":
                time.sleep(1)  # ! sleep
            elif params.name == "quick":
                return []
        Server("sample").add_request_handler("tools/call", types.CallToolRequestParams, call)`,
  };
  testHandlers(
    Object.fromEntries(Object.entries(dispatchers).map(([title, sample]) => [title, [['slow', 'quick'], sample]])),
  );

  testHandlers({
    'a table that is filled while the server runs': [
      ['slow', 'quick'],
      `${LOW_LEVEL}
        schemas = {}
        def reload(found):
            global schemas
            schemas = found
        @app.call_tool()
        async def call(name, arguments):
            if name in schemas:
                time.sleep(1)  # ! sleep`,
    ],
  });

  test.for(Object.entries(dispatchers))('%s names only the tool whose branch it is', async ([, sample]) => {
    const messages = await messagesIn(projectOf(sample).root, 'no-blocking-call');
    expect(messages.map(({ message }) => message)).toEqual([expect.stringContaining('in tool "slow" blocks')]);
  });
});

describe('what is left out', () => {
  const other = server('@mcp.tool()\ndef other():\n    time.sleep(1)');
  testHandlers({
    'tests, environments and build output': [
      ['own'],
      {
        'server.py': server('@mcp.tool()\ndef own(): pass'),
        'tests/helpers.py': other,
        'test_server.py': other,
        'conftest.py': other,
        '.venv/lib/tool.py': other,
        'myenv/pyvenv.cfg': 'home = /usr/bin',
        'myenv/lib/tool.py': other,
        'build/lib/server.py': other,
      },
    ],
    "another library's decorator of the same name": [
      ['own'],
      server(`
        from pydantic_ai import Agent
        agent = Agent("model")
        @agent.tool
        def other():
            time.sleep(1)
        @mcp.tool()
        def own(): pass`),
    ],
  });
});
