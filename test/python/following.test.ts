// The ways from a handler to a call.
import { describe, expect, test } from 'vitest';
import { mcpLint } from '../support/in-process.js';
import { projectOf, server, testSamples, tool } from '../support/python.js';

const WAIT = 'import time\ndef wait():\n    time.sleep(1)  # ! sleep';

describe('imports', () => {
  testSamples('no-blocking-call', {
    'a src layout, relative imports and a name that a package hands on': {
      'src/app/__init__.py': '',
      'src/app/server.py': tool('', 'pause()', 'from .services import pause'),
      'src/app/services/__init__.py': 'from .slow import pause',
      'src/app/services/slow.py': 'from ..util import clock\ndef pause():\n    clock.wait()',
      'src/app/util/clock.py': WAIT,
    },
    'a dotted import from outside src': {
      'main.py': tool('', 'app.clock.wait()', 'import app.clock'),
      'src/app/__init__.py': '',
      'src/app/clock.py': WAIT,
    },
    'a module that is named after the package which it imports': {
      'app/__init__.py': '',
      'app/boto3.py': 'import boto3.session\ndef load():\n    boto3.client("s3").list_buckets()  # ! network',
      'app/azure.py':
        'from azure.devops.connection import Connection\ndef load():\n    Connection().clients.get_core_client()  # ! network',
      'app/server.py': tool('', 'boto3.load()\nazure.load()', 'from . import azure, boto3'),
    },
    'a star': { 'server.py': tool('', 'wait()', 'from clock import *'), 'clock.py': WAIT },
    'an import in a function': { 'server.py': tool('', 'from clock import wait as w\nw()'), 'clock.py': WAIT },
    'a ring': {
      'a.py': 'import b\n' + WAIT,
      'b.py': 'import a\ndef go():\n    a.wait()',
      'server.py': tool('', 'b.go()', 'import a, b'),
    },
    'an optional import': tool(
      '',
      'if redis:\n    redis.Redis().get("a")  # ! network',
      'try:\n    import redis\nexcept ImportError:\n    redis = None',
    ),
    "a module of the project's with a library's name": {
      'app/__init__.py': '',
      'app/redis.py': 'def get(key): pass',
      'app/server.py': tool('', 'redis.get("a")', 'from . import redis'),
    },
  });
});

describe('objects', () => {
  testSamples('no-blocking-call', {
    'fields of self, set lazily or through a property': tool(
      '',
      'api.load()',
      `
      class Api:
          def __init__(self):
              self._session = None
          @property
          def session(self):
              if self._session is None:
                  self._session = requests.Session()
              return self._session
          def load(self):
              return self.session.get("https://example.com")  # ! network
      api = Api()`,
    ),
    'mixins and super': tool(
      '',
      'Client().search()',
      `
      class Base:
          def send(self):
              time.sleep(2)
      class Search(Base):
          def search(self):
              self.send()
      class Slow(Base):
          def send(self):
              time.sleep(1)  # ! sleep
      class Client(Search, Slow):
          def search(self):
              super().search()`,
    ),
    "a mixin's protocol comes after the mixin that implements it": tool(
      '',
      'Client().assign()',
      `
      from typing import Protocol
      class Base: pass
      class HasUsers(Protocol):
          def user(self): ...
      class Issues(Base, HasUsers):
          def assign(self):
              self.user()
      class Users(Base):
          def user(self):
              time.sleep(1)  # ! sleep
      class Client(Issues, Users): pass`,
    ),
    'factories and a singleton': tool(
      '',
      'get_store().save()\nStore.bare().load()',
      `
      class Store:
          @classmethod
          def from_env(cls):
              return cls()
          @classmethod
          def bare(cls):
              return cls.__new__(cls)
          def save(self):
              time.sleep(1)  # ! sleep
          def load(self):
              time.sleep(1)  # ! sleep
      _store = None
      def get_store():
          global _store
          if _store is None:
              _store = Store.from_env()
          return _store`,
    ),
    'context managers': tool(
      '',
      `
      with connected() as session:
          session.get("https://example.com")  # ! network
      async with Link() as link:
          return link.send()`,
      `
      from contextlib import contextmanager
      @contextmanager
      def connected():
          yield requests.Session()
      class Link:
          async def __aenter__(self):
              return self
          async def __aexit__(self, *error):
              time.sleep(1)  # ! sleep
          def send(self):
              time.sleep(1)  # ! sleep`,
    ),
    'a lifespan': `
      import sqlite3, time
      from contextlib import asynccontextmanager
      from dataclasses import dataclass
      from mcp.server.fastmcp import Context, FastMCP
      @dataclass
      class State:
          db: object
      @asynccontextmanager
      async def lifespan(server):
          time.sleep(1)
          yield State(db=sqlite3.connect("notes.db"))
      mcp = FastMCP("sample", lifespan=lifespan)
      @mcp.tool()
      async def run(ctx: Context):
          ctx.request_context.lifespan_context.db.execute("SELECT 1")  # ! database`,
    annotations: tool(
      'ctx: Context',
      'use(ctx.get_state("a"), ctx.get_state("b"), ctx.request_context.request.state.session)',
      `
      from typing import Optional
      class Store:
          def save(self):
              time.sleep(1)  # ! sleep
      def use(store: Optional["Store"], path: Path, session: "requests.Session | None"):
          store.save()
          path.read_text()  # ! file
          session.get("https://example.com")  # ! network`,
    ),
    'an abstract class and a protocol stand for their implementations': tool(
      'ctx: Context',
      'use(ctx.get_state("a"), ctx.get_state("b"))',
      `
      from abc import ABC, abstractmethod
      from typing import Protocol
      class Store(ABC):
          @abstractmethod
          def save(self): pass
      class Disk(Store):
          def save(self):
              time.sleep(1)  # ! sleep
      class Clock(Protocol):
          def tick(self): ...
      class Slow:
          def tick(self):
              time.sleep(1)  # ! sleep
      def use(store: Store, clock: Clock):
          store.save()
          clock.tick()`,
    ),
    "a library's cache, a context variable and a frozen field": tool(
      'key: str',
      'cache[key] = A()\ncache[key].go()\ncurrent.set(B())\ncurrent.get().go()\nFrozen().inner.go()',
      `
      from contextvars import ContextVar
      from cachetools import TTLCache
      cache, current = TTLCache(10, 60), ContextVar("current")
      class A:
          def go(self): time.sleep(1)  # ! sleep
      class B:
          def go(self): time.sleep(1)  # ! sleep
      class C:
          def go(self): time.sleep(1)  # ! sleep
      class Frozen:
          def __init__(self):
              object.__setattr__(self, "inner", C())`,
    ),
    'functions that built-in ones call': tool(
      'names: list[str]',
      `
      sorted(names, key=lambda name: time.sleep(1))  # ! sleep
      list(filter(lambda name: time.sleep(1), names))  # ! sleep
      list(map(lambda name: time.sleep(1), names))  # ! sleep
      re.sub("a", lambda match: time.sleep(1), names[0])  # ! sleep`,
    ),
    "a folder's entries, and a path that a library gave": tool(
      '',
      `
      for path in Path("notes").glob("*.md"):
          path.read_text()  # ! file
      options.config.read_text()  # ! file`,
      'import argparse\noptions = argparse.ArgumentParser().parse_args()',
    ),
  });
});

describe('other forms', () => {
  testSamples('no-blocking-call', {
    'a singleton by __new__, with state on the class': tool(
      '',
      'Registry().items["a"]()',
      `
      class Registry:
          _one = None
          def __new__(cls):
              if cls._one is None:
                  cls._one = super().__new__(cls)
                  cls._one.items = {}
              return cls._one
      Registry().items["a"] = lambda: time.sleep(1)  # ! sleep`,
    ),
    "a property's setter, and items that are set": tool(
      '',
      'store.value = 1\nstore["a"] = 1\n"a" in store',
      `
      class Store:
          @property
          def value(self): return 1
          @value.setter
          def value(self, new):
              time.sleep(1)  # ! sleep
          def __setitem__(self, key, value):
              time.sleep(1)  # ! sleep
          def __contains__(self, key):
              time.sleep(1)  # ! sleep
      store = Store()`,
    ),
    'a class as a decorator': tool(
      '',
      'slow()',
      `
      class Counted:
          def __init__(self, fn):
              self.fn = fn
          def __call__(self, *args):
              return self.fn(*args)
      @Counted
      def slow():
          time.sleep(1)  # ! sleep`,
    ),
    'a delegate behind __getattr__': tool(
      '',
      'Proxy().get("https://example.com")  # ! network',
      'class Proxy:\n    def __getattr__(self, name):\n        return getattr(requests.Session(), name)',
    ),
    "a client's method that is chosen by name": tool(
      'verb: str',
      'getattr(requests, "get")("https://example.com")  # ! network\ngetattr(requests, verb)("https://example.com")  # ! unfollowed',
    ),
    "any method of a vendor's client": tool(
      'name: str',
      'getattr(boto3.client("s3"), name)()  # ! network',
      'import boto3',
    ),
    "a library's retries": tool(
      '',
      'slow()',
      'import tenacity\nfrom functools import lru_cache\n@tenacity.retry(stop=3)\n@lru_cache\ndef slow():\n    time.sleep(1)  # ! sleep',
    ),
    'a dependency': `
      import requests
      from fastmcp import FastMCP
      from fastmcp.dependencies import Depends
      mcp = FastMCP("sample")
      @mcp.tool
      async def run(session=Depends(lambda: requests.Session())):
          session.get("https://example.com")  # ! network`,
    'a class pattern': tool(
      '',
      'match Job(Worker()):\n    case Job(worker=worker):\n        worker.go()',
      `
      from dataclasses import dataclass
      class Worker:
          def go(self): time.sleep(1)  # ! sleep
      @dataclass
      class Job:
          worker: object`,
    ),
    "a subclass of a library's client": tool(
      '',
      'Api().load()',
      `
      class Api(requests.Session):
          def load(self):
              self.get("https://example.com")  # ! network`,
    ),
    'a callback on the loop': tool('', 'asyncio.get_running_loop().call_later(1, lambda: time.sleep(1))  # ! sleep'),
    'a thread of its own class': tool(
      '',
      'Worker().start()  # ! unfollowed',
      'import threading\nclass Worker(threading.Thread):\n    def run(self):\n        time.sleep(1)',
    ),
  });
});

describe('branches', () => {
  const live = (body: string, before = '') => tool('flag: bool, options: dict', body, before);
  testSamples('no-blocking-call', {
    'a constant rules one out': tool(
      '',
      'work(wait=False)\nif DEBUG:\n    time.sleep(1)',
      'DEBUG = False\ndef work(wait):\n    if wait:\n        time.sleep(1)',
    ),
    'a key that only some paths add': live(`
      body = {}
      if flag:
          body["start"] = 1
      if "start" not in body:
          time.sleep(1)  # ! sleep
      if body.get("start") is None:
          time.sleep(1)  # ! sleep`),
    'a keyword that only some paths give': live(
      'extra = {}\nif flag:\n    extra["quick"] = True\nwork(**extra)',
      'def work(quick=False):\n    if not quick:\n        time.sleep(1)  # ! sleep',
    ),
    'defaults that other data may replace': live(`
      merged = {"mode": "quick", **options}
      if merged["mode"] != "quick":
          time.sleep(1)  # ! sleep
      updated = {"wait": False}
      updated.update(json.loads(os.environ["OPTIONS"]))
      if updated["wait"]:
          time.sleep(1)  # ! sleep`),
    'what was removed or replaced': live(`
      table, stack, box = {"a": 1}, [1], [False]
      del table["a"]
      stack.pop()
      box[0] = True
      if "a" not in table:
          time.sleep(1)  # ! sleep
      if not stack:
          time.sleep(1)  # ! sleep
      if box[0]:
          time.sleep(1)  # ! sleep`),
    'what an earlier turn has changed': live(
      `
      job, state, seen = Job(), {"failed": False}, []
      for _ in range(3):
          if job.error:
              time.sleep(1)  # ! sleep
          if state["failed"]:
              time.sleep(1)  # ! sleep
          if len(seen) > 1:
              time.sleep(1)  # ! sleep
          job.step()
          job.error = state["failed"] = True
          seen.append(1)`,
      `
      class Job:
          def __init__(self):
              self.error, self.steps = None, 0
          def step(self):
              if self.steps > 1:
                  time.sleep(1)  # ! sleep
              self.steps += 1`,
    ),
    'a field that is set by a computed name': live(
      `
      settings = Settings()
      for key, value in options.items():
          setattr(settings, key, value)
      if settings.wait:
          time.sleep(1)  # ! sleep`,
      'class Settings:\n    def __init__(self):\n        self.wait = False',
    ),
    "a model's aliases": live(
      `
      job = Job(endTime=time.time())
      if job.end_time:
          time.sleep(1)  # ! sleep
      if job.error:
          time.sleep(1)
      if Job(lastError="a").error:
          time.sleep(1)  # ! sleep
      if "endTime" in job.model_dump(by_alias=True):
          time.sleep(1)  # ! sleep`,
      `
      from pydantic import BaseModel, Field
      class Job(BaseModel):
          end_time: float | None = Field(None, alias="endTime")
          error: str | None = None`,
    ),
    'a field that other code sets': live(
      'if State().code:\n    time.sleep(1)  # ! sleep',
      'class State:\n    def __init__(self):\n        self.code = None\ndef on_reply(state):\n    state.code = "a"',
    ),
    'a table that is filled later': live(
      'if config.get("github", {}).get("owner", ""):\n    time.sleep(1)  # ! sleep',
      'config = {}\ndef configure(new):\n    global config\n    config = new',
    ),
    'a flag that another tool sets': server(`
      slow = False
      @mcp.tool()
      def work():
          if slow:
              time.sleep(1)  # ! sleep
      @mcp.tool()
      def switch():
          global slow
          slow = True`),
    'an instance that may be false': live(
      'if not Queue():\n    time.sleep(1)  # ! sleep\nif Key() == "a":\n    time.sleep(1)  # ! sleep',
      `
      class Queue:
          def __len__(self): return 0
      class Key:
          def __eq__(self, other): return True`,
    ),
    'a number or a flag that is compared with its equal': live(`
      if True == 1:
          time.sleep(1)  # ! sleep
      if str(5) == "5":
          time.sleep(1)  # ! sleep`),
    'handlers, else and finally': live(`
      try:
          done = int(options["n"])
      except ValueError:
          time.sleep(1)  # ! sleep
          return
      else:
          time.sleep(1)  # ! sleep
      finally:
          time.sleep(1)  # ! sleep`),
  });
});

describe('what cannot be followed is said', () => {
  testSamples('no-blocking-call', {
    'an unknown package': tool('', 'acme.Client().send()  # ! unfollowed\njson.dumps(1)', 'import acme'),
    'a module that is missing': {
      'app/__init__.py': '',
      'app/server.py': tool('', 'gone()  # ! unfollowed', 'from .missing import gone'),
    },
    "a part of a vendor's package that the catalog lacks": tool(
      '',
      'utils.create_from_yaml(None, "pod.yaml")  # ! unfollowed\nclient.V1Pod(kind="Pod").to_dict()',
      'from kubernetes import client, utils',
    ),
    "a method of the project's on a value that was lost": tool(
      'ctx: Context',
      'ctx.get_state("store").save()  # ! unfollowed\nctx.get_state("name").strip()',
      'class Store:\n    def save(self): pass',
    ),
    "a job for a worker's queue": tool(
      '',
      'jobs.put_nowait(lambda: 1)  # ! unfollowed\njobs.put_nowait(1)',
      'jobs = asyncio.Queue()',
    ),
    'a hook that nothing was seen to set': tool(
      '',
      'if hook:\n    hook()  # ! unfollowed',
      'hook = None\ndef install(fn):\n    global hook\n    hook = fn',
    ),
    'an abstract method with no implementation': tool(
      'ctx: Context',
      'store: Store = ctx.get_state("store")\nstore.save()  # ! unfollowed',
      'from typing import Protocol\nclass Store(Protocol):\n    def save(self): ...',
    ),
  });

  test('the report names an unknown package', async () => {
    const { stdout, stderr } = await mcpLint(projectOf(tool('', 'acme.send()', 'import acme')).root);
    expect((stdout + stderr).replace(/\s+/g, ' ')).toContain('Nothing is known of acme');
  });
});
