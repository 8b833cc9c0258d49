// The ways in which Python code checks an argument, each beside one that falls short.
import { describe } from 'vitest';
import { testSamples, tool } from '../support/python.js';

const marked = (code: string, id?: string) => (id ? `${code}  # ! ${id}` : code);
const refusing = (test: string) => `if ${test}:\n    raise ValueError("refused")\n`;

describe('no-path-traversal', () => {
  const BEFORE = `import string, uuid, pandas\nfrom datetime import datetime\nROOT = Path("/srv/notes").resolve()`;
  const writing = (check: string, id?: string) =>
    tool('name: str', check + marked('(ROOT / name).write_text("")', id), BEFORE);
  const resolved = (test: string, id?: string) =>
    tool('name: str', `path = (ROOT / name).resolve()\n${refusing(test)}${marked('path.unlink()', id)}`, BEFORE);
  testSamples('no-path-traversal', {
    'the folder or one of the parents': resolved('path != ROOT and ROOT not in path.parents'),
    'the folder or a closed prefix': resolved('ROOT != path and not str(path).startswith(str(ROOT) + os.sep)'),
    'the parent': resolved('path.parent != ROOT'),
    'only not the folder': resolved('path == ROOT', 'joined'),
    'the name of the parent': resolved('path.parent.name != "notes"', 'joined'),
    'a filter of characters': writing('name = "".join(c for c in name if c.isalnum() or c in "-_ ")\n'),
    'a filter that keeps slashes': writing('name = "".join(c for c in name if c.isalnum() or c in "./")\n', 'joined'),
    'a filter of separators': writing('name = "".join(c for c in name if c not in "/:")\n'),
    'a filter by a method': writing('name = "".join(filter(str.isalnum, name))\n'),
    'any of several parts': writing(refusing('any(part in name for part in ("/", ":", ".."))')),
    'any of a string of symbols': writing(refusing('any(c in name for c in "/:")')),
    'any of parts that let a path by': writing(refusing('any(part in name for part in ("*", "?"))'), 'joined'),
    'every character': writing(refusing('not all(c in string.ascii_letters + "_" for c in name)')),
    'some character': writing(refusing('not any(c.isalnum() for c in name)'), 'joined'),
    'every character, in a loop': writing('for c in name:\n    if not c.isalnum():\n        return\n'),
    'a UUID': writing('uuid.UUID(name)\n'),
    'a date': writing('datetime.strptime(name, "%Y-%m-%d")\n'),
    'a number': writing('int(name)\n'),
    'a parser of one piece': writing('uuid.UUID(name[:36])\n', 'joined'),
    'a parser whose error is swallowed': writing('try:\n    uuid.UUID(name)\nexcept ValueError:\n    pass\n', 'joined'),
    'a table': tool('name: str', 'pandas.DataFrame().to_csv(ROOT / name)  # ! joined', BEFORE),
    'a pattern': tool('name: str', 'return len(list(ROOT.glob(name)))  # ! joined', BEFORE),
    'a word in a pattern': tool('name: str', 'return len(list(ROOT.glob(f"*{name}*.md")))', BEFORE),
    'a prefix of any of the folders under the home': tool(
      'name: str',
      `path = os.path.realpath(name)
${refusing('not any(path.startswith(it) for it in [os.path.realpath(it) for it in FOLDERS])')}os.remove(path)  # ! separator`,
      'FOLDERS = [os.path.join(os.path.expanduser("~"), it) for it in sys.argv]',
    ),
  });
});

describe('no-unvalidated-url', () => {
  const BEFORE = `from dataclasses import dataclass
from urllib.parse import urlparse
PREFIXES = ("https://a.example.com/", "https://b.example.com/")
@dataclass
class Verdict:
    ok: bool
def pair(url):
    if urlparse(url).hostname != "example.com":
        return False, "refused"
    return True, ""
def verdict(url):
    if urlparse(url).hostname != "example.com":
        return Verdict(False)
    return Verdict(True)`;
  const fetching = (check: string, id?: string) => tool('url: str', check + marked('requests.get(url)', id), BEFORE);
  const SEARCH = 'for prefix in PREFIXES:\n    if url.startswith(prefix):\n        break\nelse:\n';
  const ERRORS = 'errors = []\nif urlparse(url).hostname != "example.com":\n    errors.append("host")\n';
  testSamples('no-unvalidated-url', {
    'a verdict in a tuple': fetching(`ok, why = pair(url)\n${refusing('not ok')}`),
    'a reason in a tuple': fetching(`_, why = pair(url)\n${refusing('why')}`),
    'a verdict that is not heeded': fetching('ok, why = pair(url)\n', 'unchecked'),
    'a verdict in an instance': fetching(refusing('not verdict(url).ok')),
    'a search whose else refuses': fetching(`${SEARCH}    return\n`),
    'a search whose else goes on': fetching(`${SEARCH}    print("odd")\n`, 'unchecked'),
    'a list of errors': fetching(ERRORS + refusing('errors')),
    'a list of errors that is only shown': fetching(`${ERRORS}if errors:\n    print(errors)\n`, 'unchecked'),
    'a limit on connections is no check': tool(
      'url: str',
      'await httpx.AsyncClient(limits=httpx.Limits(max_connections=5)).get(url)  # ! unchecked',
    ),
  });
});

describe('no-sql-injection', () => {
  const BEFORE = 'import sqlite3\ndb = sqlite3.connect("notes.db")\nKNOWN = {"id", "title"}';
  const selecting = (check: string, id?: string) =>
    tool('names: list[str]', check + marked(`db.execute(f"SELECT {', '.join(names)} FROM notes")`, id), BEFORE);
  const BAD = 'bad = [it for it in names if it not in KNOWN]\n';
  const ORM = 'from sqlalchemy import text, column\nfrom sqlalchemy.orm import Session';
  testSamples('no-sql-injection', {
    'a difference': selecting(refusing('set(names) - KNOWN')),
    'a difference by name': selecting(refusing('sorted(set(names).difference(KNOWN))')),
    'a difference the wrong way': selecting(refusing('KNOWN - set(names)'), 'name'),
    'a subset': selecting(refusing('not set(names) <= KNOWN')),
    'a superset by name': selecting(refusing('not KNOWN.issuperset(names)')),
    'a subset the wrong way': selecting(refusing('not KNOWN <= set(names)'), 'name'),
    'an intersection': selecting('names = set(names) & KNOWN\n'),
    'an intersection that is only tested': selecting(refusing('not set(names) & KNOWN'), 'name'),
    'a list of those that fail': selecting(BAD + refusing('bad')),
    'its length': selecting(BAD + refusing('len(bad) > 0')),
    'a length that lets some by': selecting(BAD + refusing('len(bad) > 3'), 'name'),
    'a list that is not heeded': selecting(BAD, 'name'),
    'text in a filter': tool('title: str', `Session().query().filter(text(f"title = '{title}'"))  # ! quoted`, ORM),
    'an expression in a filter': tool(
      'title: str',
      'Session().query().filter(column("title").like(f"%{title}%"))',
      ORM,
    ),
  });
});

describe('no-command-injection', () => {
  const running = (body: string) => tool('name: str', body, 'import anyio, ipaddress, paramiko, shlex');
  testSamples('no-command-injection', {
    'an address': running('ipaddress.IPv4Address(name)\nos.system("ping " + name)'),
    'an address that may have a scope': running('ipaddress.ip_address(name)\nos.system("ping " + name)  # ! unquoted'),
    'a line for ssh': running('subprocess.run(["ssh", "box", f"ls {name}"])  # ! unquoted'),
    'a quoted word that is split': running('subprocess.run(shlex.split(f"echo {shlex.quote(name)}"))'),
    list2cmdline: running('os.system(subprocess.list2cmdline(["echo", name]))  # ! unquoted'),
    'a string for anyio': running('await anyio.run_process(f"echo {name}")  # ! unquoted'),
    'a list for anyio': running('await anyio.run_process(["echo", name])'),
    'a remote command': running('paramiko.SSHClient().exec_command(f"ls {name}")  # ! unquoted'),
    'a quoted remote command': running('paramiko.SSHClient().exec_command(f"ls {shlex.quote(name)}")'),
  });
});

describe('no-code-injection', () => {
  testSamples('no-code-injection', {
    'this interpreter': tool('name: str', `subprocess.run([sys.executable, "-c", f"print('{name}')"])  # ! quote`),
    'its argument': tool('name: str', 'subprocess.run([sys.executable, "-c", "import sys", name])'),
  });
});
