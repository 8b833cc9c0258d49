// The rules about where a caller's input may go.
import { describe } from 'vitest';
import { testSamples, tool } from '../support/python.js';

const IMPORTS = `import ipaddress, shlex, socket, sqlite3
from enum import Enum
from typing import Annotated, Literal
from urllib.parse import quote, urlparse
from pydantic import BaseModel, Field, HttpUrl, field_validator`;

const marked = (code: string, id?: string) => (id ? `${code}  # ! ${id}` : code);
const refusing = (test: string) => `if ${test}:\n    raise ValueError("refused")\n`;

describe('no-unvalidated-url', () => {
  const fetching = (check: string, id?: string, before = '') =>
    tool('url: str', check + marked('await httpx.AsyncClient().get(url)', id), `${IMPORTS}\n${before}`);
  testSamples('no-unvalidated-url', {
    'no check': fetching('', 'unchecked'),
    'a list of hosts': fetching(refusing('urlparse(url).hostname not in {"example.com"}')),
    'a list of hosts in a helper': fetching(
      'check(url)\n',
      undefined,
      'def check(url):\n    if urlparse(url).netloc != "example.com":\n        raise ValueError(url)',
    ),
    'a check whose error is swallowed': fetching(
      'try:\n    check(url)\nexcept ValueError:\n    pass\n',
      'unchecked',
      'def check(url):\n    if urlparse(url).netloc != "example.com":\n        raise ValueError(url)',
    ),
    'a prefix that ends the host': fetching(refusing('not url.startswith("https://example.com/")')),
    'a prefix that does not': fetching(refusing('not url.startswith("https://example.com")'), 'prefix'),
    'a suffix at a label': fetching(refusing('not urlparse(url).hostname.endswith(".example.com")')),
    'a bare suffix': fetching(refusing('not urlparse(url).hostname.endswith("example.com")'), 'suffix'),
    'a substring': fetching(refusing('"example.com" not in url'), 'substring'),
    'the scheme': fetching(refusing('urlparse(url).scheme not in ("http", "https")'), 'scheme'),
    'a list of bad hosts': fetching(refusing('urlparse(url).hostname in ("localhost", "127.0.0.1")'), 'denylist'),
    'any of several patterns': fetching(
      refusing('not any(re.match(pattern, url) for pattern in PATTERNS)'),
      undefined,
      String.raw`PATTERNS = [r"^https://a\.example\.com/", r"^https://b\.example\.com/"]`,
    ),
    'several patterns, of which one is loose': fetching(
      refusing('not any(re.match(pattern, url) for pattern in PATTERNS)'),
      'prefix',
      String.raw`PATTERNS = [r"^https://a\.example\.com/", r"^https://.*example\.com"]`,
    ),
    'the resolved address': fetching(
      refusing('not ipaddress.ip_address(socket.gethostbyname(urlparse(url).hostname)).is_global'),
    ),
    'a type that checks only the form': tool('url: HttpUrl', 'requests.get(str(url))  # ! format', IMPORTS),
    'other entries of a shared table': tool(
      'note: str',
      'state["note"] = note\nrequests.get(state["home"])',
      'state = {"home": "https://example.com/"}',
    ),
    'a fixed host': tool('id: str', 'requests.get(f"https://example.com/items/{id}")'),
    'a choice of hosts': tool('host: Literal["a.com", "b.com"]', 'requests.get(f"https://{host}/")', IMPORTS),
    'a request that is built first': tool(
      'url: str',
      'client = httpx.AsyncClient()\nawait client.send(client.build_request("GET", url))  # ! unchecked',
    ),
  });
});

describe('no-command-injection', () => {
  const shell = (parameter: string, id?: string, check = '') =>
    tool(parameter, check + marked('subprocess.run(f"ls {name}", shell=True)', id), IMPORTS);
  testSamples('no-command-injection', {
    'each way to build a line': tool(
      'name: str',
      `
      os.system("ls " + name)  # ! unquoted
      os.popen('ls "%s"' % name)  # ! doubleQuotes
      await asyncio.create_subprocess_shell("ls '{}'".format(name))  # ! singleQuotes
      import string
      os.system(string.Template("ls $n").substitute(n=name))  # ! unquoted
      subprocess.run(" ".join(["ls", name]), shell=True)  # ! unquoted`,
    ),
    'a shell in a list': tool('name: str', 'subprocess.run(["sh", "-c", f"ls {name}"])  # ! unquoted'),
    'no shell': tool('name: str', 'subprocess.run(["ls", "--", name])'),
    quoted: tool('name: str', 'os.system(f"ls -- {shlex.quote(name)}")', IMPORTS),
    'a number': shell('name: int'),
    'a Literal': shell('name: Literal["a", "b"]'),
    'a pattern in a Field': shell('name: Annotated[str, Field(pattern=r"^[a-z]+$")]'),
    'a length in a Field': shell('name: Annotated[str, Field(max_length=20)]', 'unquoted'),
    'a whole match': shell('name: str', undefined, refusing('not re.fullmatch(r"[a-z]+", name)')),
    'a match of the start': shell('name: str', 'unquoted', refusing('not re.match(r"[a-z]+", name)')),
    'a search for one bad sign': shell('name: str', 'filter', refusing('";" in name')),
    'an enum': tool('kind: Kind', 'os.system(f"ls {kind.value}")', `${IMPORTS}\nclass Kind(str, Enum):\n    A = "a"`),
    "a model's validator": tool(
      'options: Options',
      'os.system(f"ls {options.checked}")\nos.system(f"ls {options.other}")  # ! unquoted',
      `${IMPORTS}
class Options(BaseModel):
    checked: str
    other: str
    @field_validator("checked")
    @classmethod
    def plain(cls, value):
        if not value.isalnum():
            raise ValueError(value)
        return value`,
    ),
  });
});

describe('no-path-traversal', () => {
  const reading = (path: string, check: string, id?: string) =>
    tool('name: str', `path = ${path}\n${check}${marked('open(path)', id)}`, 'ROOT = Path("/srv/notes")');
  const RESOLVED = '(ROOT / name).resolve()';
  testSamples('no-path-traversal', {
    'a slash': reading('ROOT / name', '', 'joined'),
    'os.path.join': reading('os.path.join("/srv/notes", name)', '', 'joined'),
    is_relative_to: reading(RESOLVED, refusing('not path.is_relative_to(ROOT)')),
    'is_relative_to before resolving': reading('ROOT / name', refusing('not path.is_relative_to(ROOT)'), 'unresolved'),
    relative_to: reading(RESOLVED, 'path.relative_to(ROOT)\n'),
    parents: reading(RESOLVED, refusing('ROOT not in path.parents')),
    commonpath: reading(RESOLVED, refusing('os.path.commonpath([ROOT, path]) != str(ROOT)')),
    'commonpath before resolving': reading(
      'ROOT / name',
      refusing('os.path.commonpath([ROOT, path]) != str(ROOT)'),
      'joined',
    ),
    'a prefix with its separator': reading(RESOLVED, refusing('not str(path).startswith(str(ROOT) + os.sep)')),
    'a prefix without': reading(RESOLVED, refusing('not str(path).startswith(str(ROOT))'), 'separator'),
    'prefixes from the command line': tool(
      'name: str',
      `path = os.path.realpath(name)\n${refusing('not any(path.startswith(it) for it in roots)')}open(path, "w")  # ! separator`,
      'roots = [os.path.realpath(it) for it in sys.argv[1:]]',
    ),
    'only the last part': reading('ROOT / Path(name).name', ''),
    'a search for dots': reading('ROOT / name', refusing('".." in name'), 'absolute'),
    'a write to any path': tool('name: str', 'Path(name).write_text("a")  # ! written'),
  });
});

describe('no-code-injection', () => {
  testSamples('no-code-injection', {
    'a tool whose job is to run code': tool('code: str', 'return eval(code)'),
    'a part of one': tool('name: str', `exec(f"greet('{name}')")  # ! quote`),
    'a repr': tool('name: str', 'exec(f"greet({name!r})")'),
    'a number': tool('n: int', 'eval(f"{n} + 1")'),
    'a literal': tool('text: str', 'return ast.literal_eval(text)', 'import ast'),
    "a browser's script": tool(
      'id: str',
      `driver.execute_script(f"show('{id}')")  # ! quote\ndriver.execute_script("show(arguments[0])", id)`,
      'from selenium import webdriver\ndriver = webdriver.Chrome()',
    ),
  });
});

describe('no-sql-injection', () => {
  const querying = (parameters: string, body: string) =>
    tool(parameters, body, `${IMPORTS}\ndb = sqlite3.connect("notes.db")`);
  testSamples('no-sql-injection', {
    'in quotes': querying('name: str', `db.execute(f"SELECT * FROM notes WHERE name = '{name}'")  # ! quoted`),
    bare: querying('id: str', 'db.cursor().execute("SELECT * FROM notes WHERE id = %s" % id)  # ! unquoted'),
    'a name': querying('table: str', 'db.execute(f"SELECT * FROM {table}")  # ! name'),
    'a parameter': querying('name: str', 'db.execute("SELECT * FROM notes WHERE name = ?", (name,))'),
    'a number': querying('limit: str', 'db.execute(f"SELECT * FROM notes LIMIT {int(limit)}")'),
    'a Literal': querying('order: Literal["ASC", "DESC"]', 'db.execute(f"SELECT * FROM notes ORDER BY id {order}")'),
    'a list of tables': querying(
      'table: str',
      `${refusing('table not in ("notes", "tags")')}db.execute(f"SELECT * FROM {table}")`,
    ),
    'a list that refuses nothing': querying(
      'table: str',
      'if table not in ("notes",):\n    print("odd")\ndb.execute(f"SELECT * FROM {table}")  # ! name',
    ),
    'asynchronous SQLAlchemy': tool(
      'name: str',
      `
      async with engine.connect() as connection:
          await connection.execute(text(f"SELECT * FROM notes WHERE name = '{name}'"))  # ! quoted
          await connection.execute(text("SELECT * FROM notes WHERE name = :name"), {"name": name})`,
      'from sqlalchemy import text\nfrom sqlalchemy.ext.asyncio import create_async_engine\nengine = create_async_engine("")',
    ),
  });
});
