// The standard library.

import type { Deadline, FileApi, HttpClient, Prints, ProcessApi } from '../operations.js';
import { concurrency } from './concurrency.js';
import { KEYWORDS, MODES, type PythonApi, type PythonLibrary, type PythonRows } from './types.js';

/** The methods of a path have their rows under this, with the path as argument 0. */
export const PATH = 'pathlib.Path()';

const reading: FileApi = { paths: [0], writes: false };
const writing: FileApi = { paths: [0], writes: true };
const probe: PythonApi = { blocks: 'metadata', file: reading, probes: true, givesText: true };
const opens: PythonApi = {
  parameters: ['file', 'mode'],
  blocks: 'file',
  file: reading,
  yields: 'file',
  isLazy: true,
  whenWriting: { returns: 'io.File()' },
};
const converts: PythonApi = { passes: 'converted' };

const files: PythonRows = {
  '{builtins,io,codecs,gzip,bz2,lzma}.open': opens,
  [`${PATH}.open`]: opens,
  [`${PATH}.{is_file,is_dir,iterdir,rglob}`]: { isDistinctive: true },
  '{os.fdopen,tempfile.{Named,}TemporaryFile}': { blocks: 'file', isLazy: true, returns: 'io.File()' },
  'io.File().{write,writelines,flush,close}': { givesText: true },
  [`${PATH}.read_text`]: { blocks: 'file', file: reading, yields: 'file', asText: true, isDistinctive: true },
  [`${PATH}.read_bytes`]: { blocks: 'file', file: reading, yields: 'file', isDistinctive: true },
  [`${PATH}.write_{text,bytes}`]: {
    blocks: 'file',
    file: { ...writing, puts: 'whole' },
    givesText: true,
    isDistinctive: true,
  },
  [`{${PATH}.{exists,is_file,is_dir},os.{access,path.{exists,lexists,isfile,isdir,getmtime,getctime}}}`]: probe,
  [`{${PATH}.is_symlink,os.path.islink}`]: { ...probe, links: 'detects' },
  [`{${PATH},os}.{stat,lstat}`]: { ...probe, givesText: undefined, returns: 'os.stat_result()' },
  'os.stat_result().st_size': { measured: true },
  'os.path.getsize': { ...probe, measures: true },
  [`{${PATH}.{iterdir,glob},os.{listdir,scandir},glob.{glob,iglob}}`]: {
    blocks: 'metadata',
    file: reading,
    lists: true,
    returns: 'os.Entries()',
  },
  [`{${PATH}.{iterdir,glob},os.scandir,glob.iglob}`]: { isLazy: true },
  [`${PATH}.{glob,rglob}`]: { takesPattern: true },
  'os.Entries()': { itemsAre: 'os.Entry()' },
  // A walk gives lists of names.
  'os.Entry()': { isPath: true, itemsAre: 'os.Entry()' },
  // These entries know their own kind.
  'os.scandir': { returns: 'os.DirEntries()' },
  'os.DirEntries()': { itemsAre: 'os.DirEntry()' },
  'os.DirEntry().stat': { blocks: 'metadata', probes: true, returns: 'os.stat_result()' },
  [`{${PATH}.{rglob,walk},os.walk}`]: {
    blocks: 'file',
    file: reading,
    walks: true,
    isLazy: true,
    returns: 'os.Entries()',
  },
  [`{${PATH}.mkdir,os.{mkdir,makedirs}}`]: { blocks: 'metadata', file: writing, makesFolder: true, givesText: true },
  [`{${PATH}.{unlink,rmdir,touch,chmod},os.{remove,unlink,rmdir,chmod}}`]: {
    blocks: 'metadata',
    file: writing,
    givesText: true,
  },
  [`{${PATH}.{rename,replace},os.{rename,replace}}`]: {
    blocks: 'metadata',
    file: { paths: [0, 1], writes: true },
    givesText: true,
  },
  'shutil.{copy,copy2,copyfile,copytree}': {
    parameters: ['src', 'dst'],
    blocks: 'file',
    file: { paths: [0, 1], writes: true, source: 0 },
  },
  'shutil.move': { parameters: ['src', 'dst'], blocks: 'file', file: { paths: [0, 1], writes: true } },
  'shutil.{rmtree,make_archive}': { blocks: 'file', file: writing },
  'shutil.unpack_archive': { blocks: 'file', file: { paths: [0, 1], writes: true, source: 0 } },
  '{zipfile.ZipFile,tarfile.open}': { ...opens, yields: undefined, whenWriting: {} },
  [`{${PATH}.resolve,os.path.realpath}`]: { passes: 'normalised', links: 'resolves' },
  'os.path.{abspath,normpath}': { passes: 'normalised' },
  'os.path.isabs': { testsPath: 'absolute' },
  '{os.getcwd,pathlib.Path.cwd,tempfile.{gettempdir,mkdtemp}}': { givesText: true },
  'tempfile.{mkdtemp,TemporaryDirectory}': { makesPrivateFolder: true },
  'os.{sep,path.sep}': { equals: '/' },
  '{os,contextlib}.chdir': { changesProcess: true },
  'os.pardir': { equals: '..' },
};

const TIMEOUT: Deadline = { options: ['timeout'] };
const command = (deadline: Deadline, shell: ProcessApi['shell'] = 'option'): ProcessApi => ({
  shell,
  options: [KEYWORDS],
  deadline,
});
const sharing = (process: ProcessApi): ProcessApi => ({ ...process, stdout: 'shared' });
const USE_RUN: Deadline = { advice: 'Use `subprocess.run` with `timeout=`' };
const WAIT_FOR: Deadline = { advice: 'Await it in `asyncio.wait_for`, and kill the process when the time is up' };

const processes: PythonRows = {
  'subprocess.{run,call,check_call}': {
    parameters: ['args'],
    blocks: 'process',
    process: sharing(command(TIMEOUT)),
    returns: 'subprocess.CompletedProcess()',
  },
  'subprocess.CompletedProcess().{stdout,stderr}': { holds: 'output' },
  'subprocess.check_output': { parameters: ['args'], blocks: 'process', process: command(TIMEOUT), yields: 'output' },
  '{subprocess.{getoutput,getstatusoutput},os.popen}': {
    blocks: 'process',
    process: command(USE_RUN, 'always'),
    yields: 'output',
  },
  'os.system': { blocks: 'process', process: sharing(command(USE_RUN, 'always')), givesText: true },
  'subprocess.Popen': { parameters: ['args'], process: { ...sharing(command({})), streams: true } },
  'subprocess.Popen().communicate': {
    parameters: ['input', 'timeout'],
    blocks: 'process',
    process: command(TIMEOUT, 'never'),
    yields: 'output',
    endsChild: true,
  },
  'subprocess.Popen().wait': {
    parameters: ['timeout'],
    blocks: 'process',
    process: command(TIMEOUT, 'never'),
    givesText: true,
  },
  'asyncio.subprocess': { is: 'asyncio' },
  'asyncio.create_subprocess_exec': {
    gathers: true,
    process: { ...sharing(command({}, 'never')), streams: true },
    returns: 'asyncio.Process()',
  },
  'asyncio.create_subprocess_shell': {
    parameters: ['cmd'],
    process: { ...sharing(command({}, 'always')), streams: true },
    returns: 'asyncio.Process()',
  },
  'asyncio.Process().communicate': { process: command(WAIT_FOR, 'never'), yields: 'output', endsChild: true },
  'asyncio.Process().wait': { process: command(WAIT_FOR, 'never'), givesText: true },
  '{subprocess.Popen,asyncio.Process}().{kill,terminate}': { endsChild: true },
  'sys.executable': { namesProgram: 'python' },
  'anyio.run_process': {
    shellForText: true,
    process: command({ advice: 'Await it within `anyio.fail_after`' }),
    returns: 'subprocess.CompletedProcess()',
  },
  '{sys.exit,os._exit,builtins.{exit,quit}}': { exits: true },
};

const URLLIB: HttpClient = {
  name: 'urllib',
  deadline: { options: ['timeout'], globals: ['socket.setdefaulttimeout'] },
};

/** A client that connects as it is made, if it is given a host. */
const session = (makers: string, methods: string): PythonRows => ({
  [makers]: { blocks: 'network', needsArgument: true, configures: KEYWORDS, oneAtATime: 'each' },
  [`${makers}().{${methods}}`]: { blocks: 'network' },
});

const network: PythonRows = {
  'urllib.request.{urlopen,build_opener().open}': {
    parameters: ['url', 'data', 'timeout'],
    blocks: 'network',
    request: { client: URLLIB, url: [[0], [0, 'url']], options: [KEYWORDS] },
    returns: 'http.client.HTTPResponse()',
    isLazy: true,
  },
  'urllib.request.Request': { isRecord: true, parameters: ['url', 'data'] },
  'urllib.request.urlretrieve': {
    parameters: ['url'],
    blocks: 'network',
    request: {
      client: {
        name: 'urllib',
        deadline: { advice: 'Use `urlopen` with `timeout=`', globals: URLLIB.deadline.globals },
      },
      url: [[0]],
      options: [],
    },
  },
  'http.client.HTTPResponse().read': { yields: 'page' },
  'http.client.{HTTP,HTTPS}Connection().request': { blocks: 'network' },
  'socket.{getaddrinfo,gethostbyname,gethostbyname_ex}': { parameters: ['host'], blocks: 'network', passes: 'address' },
  'socket.socket': { configures: KEYWORDS },
  'socket.create_connection': { blocks: 'network', configures: KEYWORDS, returns: 'socket.socket()' },
  'socket.socket().{connect,connect_ex,accept,recv,recv_into,recvfrom,sendall}': { blocks: 'network' },
  ...session('smtplib.SMTP{,_SSL}', 'connect,starttls,login,sendmail,send_message'),
  ...session(
    'imaplib.IMAP4{,_SSL}',
    'starttls,login,authenticate,list,select,search,fetch,store,copy,append,expunge,uid',
  ),
  ...session('ftplib.FTP{,_TLS}', 'connect,login,cwd,nlst,dir,retrbinary,retrlines,storbinary,storlines,delete,mkd'),
  'xmlrpc.client.ServerProxy': { configures: KEYWORDS },
  'xmlrpc.client.{ServerProxy(),method}': { otherMembers: 'xmlrpc.client.method' },
  'xmlrpc.client.method': { blocks: 'network' },
};

const prints = (stream: PythonApi['stream'], facts: Prints = {}): PythonApi => ({
  prints: facts,
  stream,
  givesText: true,
});

const output: PythonRows = {
  'sys.{stdout,__stdout__}': { isStdout: true },
  'builtins.print': prints({ name: 'file', byDefault: true }),
  'sys.stdout.{write,writelines}': { prints: {}, givesText: true },
  'json.dump': prints({ name: 'fp', position: 1, byDefault: false }),
  'pprint.pprint': prints({ name: 'stream', position: 1, byDefault: true }),
  '{click,typer}.{echo,secho}': prints({ name: 'file', byDefault: true, unless: 'err' }),
  'rich.print': prints({ name: 'file', byDefault: true }),
  'rich.console.Console': {
    stream: { name: 'file', byDefault: true, unless: 'stderr' },
    prints: { logger: true, through: ['print', 'print_json', 'print_exception', 'log', 'out', 'rule'] },
  },
  'structlog.{,stdlib.}{get_logger,getLogger}': {
    prints: {
      logger: true,
      configuredBy: ['structlog.configure', 'structlog.configure_once', 'structlog.stdlib.recreate_defaults'],
      redirect: { never: 'takes its stream from the `logger_factory` of `structlog.configure`' },
    },
  },
  'loguru.logger.add': prints({ name: 'sink', position: 0, byDefault: false }, { logger: true }),
  'logging.StreamHandler': prints({ name: 'stream', position: 0, byDefault: false }, { logger: true }),
  'logging.basicConfig': prints({ name: 'stream', byDefault: false }, { logger: true }),
};

const LETTERS = 'abcdefghijklmnopqrstuvwxyz';

const data: PythonRows = {
  '{json.{load,loads},orjson.loads,tomllib.{load,loads},yaml.{safe_load,load},ast.literal_eval,pickle.{load,loads},csv.{reader,DictReader}}':
    { passes: 'parsed' },
  '{io.{BytesIO,StringIO,TextIOWrapper},html.{escape,unescape},unicodedata.normalize,urllib.parse.unquote{,_plus},base64.{,urlsafe_}b64decode,{gzip,zlib}.decompress}':
    converts,
  'base64.{,urlsafe_,standard_}b64encode': { passes: 'converted', encodesInput: true },
  'urllib.parse.{quote,quote_plus,urlencode}': { passes: 'encoded' },
  'builtins.{eval,exec}': { evaluates: { language: 'python', at: [[0]] } },
  '{builtins.compile,string.Template}': { returnsArgument: 0 },
  '{uuid.UUID,decimal.Decimal,time.strptime,datetime.{datetime,date}.{strptime,fromisoformat},ipaddress.IPv4{Address,Network,Interface}}':
    { parses: true },
  'string.ascii_lowercase': { equals: LETTERS },
  'string.ascii_uppercase': { equals: LETTERS.toUpperCase() },
  'string.ascii_letters': { equals: LETTERS + LETTERS.toUpperCase() },
  'string.digits': { equals: '0123456789' },
  // A writer stands for the file or the buffer that it fills.
  'csv.{writer,DictWriter}': { returnsArgument: 0 },
  'io.{StringIO,BytesIO}().getvalue': { givesContent: true },
  'shlex.quote': { passes: 'quoted' },
  'hashlib.{pbkdf2_hmac,scrypt}': { blocks: 'cpu' },
  'uuid.{uuid1,uuid4}': { makesId: true },
  'secrets.token_{hex,urlsafe}': { makesId: true },
};

/** The modules that come with Python. What they do without a row here hides nothing from the rules. */
const MODULES = `abc argparse array ast asyncio atexit base64 binascii bisect builtins bz2 calendar cmath codecs collections colorsys
concurrent configparser contextlib contextvars copy csv ctypes dataclasses datetime decimal difflib email enum errno fcntl filecmp
fnmatch fractions ftplib functools gc getpass gettext glob graphlib gzip hashlib heapq hmac html http imaplib importlib inspect io
ipaddress itertools json keyword locale logging lzma math mimetypes multiprocessing numbers operator os pathlib pickle pkgutil
platform plistlib posixpath pprint queue random re resource secrets select shlex shutil signal smtplib socket sqlite3 ssl stat
statistics string struct subprocess sys tarfile tempfile textwrap threading time tokenize tomllib traceback types typing
unicodedata urllib uuid warnings weakref webbrowser xml xmlrpc zipfile zlib zoneinfo __future__ cProfile faulthandler grp mmap
ntpath optparse pstats pty pwd quopri reprlib site sysconfig termios timeit token tracemalloc tty wave winreg`;

export const standard: PythonLibrary = {
  name: 'the standard library',
  docs: 'https://docs.python.org/3/library/',
  api: {
    ...files,
    ...processes,
    ...concurrency,
    ...network,
    ...output,
    ...data,
    // Of the functions that these are given, only the chosen command's runs.
    '{argparse.ArgumentParser().{,add_subparsers().add_parser().}set_defaults,click.{option,Option,Group{,().add_command}}}':
      {},
    [MODES.thread]: {},
    [MODES.muted]: {},
  },
  plain: MODULES.split(/\s+/),
};

/** How data of any size is turned into the same content in another form. */
export const CONTENT = {
  methods: new Set(
    'read read_text getvalue extract_text get_text prettify text_content to_dict to_json to_csv to_string to_markdown tolist to_pylist fetchall all mappings scalars dict model_dump'.split(
      ' ',
    ),
  ),
  attributes: new Set('pages paragraphs slides shapes diff values'.split(' ')),
  /** These give all of a page only for a selector such as `body`. */
  selectors: new Set(['find', 'select_one']),
  /** These give a page's whole text for a selector of its `prose`. */
  searches: new Set(['find_all', 'findAll', 'select']),
  prose: /(?:^|[\s,>])(?:p|div|section|article)$/,
} as const;
