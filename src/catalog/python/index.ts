import type { Settings } from '../../project/facts.js';
import { Catalog } from '../catalog.js';
import { libraryOfSettings } from '../settings.js';
import { browsers } from './browsers.js';
import { databases } from './databases.js';
import { documents } from './documents.js';
import { frameworks } from './frameworks.js';
import { httpClients } from './http.js';
import { standard } from './standard.js';
import { KEYWORDS, type PythonLibrary } from './types.js';
import { typing } from './typing.js';
import { VENDOR_ROOTS, vendors } from './vendors.js';

/** Packages that only compute, log or configure. */
const plain: PythonLibrary = {
  name: 'packages that hide nothing',
  docs: 'docs/python.md',
  plain:
    'dotenv click typer rich loguru structlog dateutil pytz tzlocal numpy jinja2 jsonschema tabulate tenacity backoff cachetools certifi lxml defusedxml tiktoken opentelemetry uvicorn attr attrs packaging platformdirs humanize rapidfuzz toml tomli jwt botocore cryptography sqlparse pglast sqlglot unidecode slugify chardet charset_normalizer regex colorama tqdm docstring_parser jmespath prometheus_client'.split(
      ' ',
    ),
};

const LIBRARIES: readonly PythonLibrary[] = [
  ...frameworks,
  ...typing,
  standard,
  ...httpClients,
  ...browsers,
  ...databases,
  ...documents,
  ...vendors,
  plain,
];

let builtIn: Catalog | undefined;

const builtInCatalog = (): Catalog => (builtIn ??= new Catalog([], LIBRARIES));

/** In Python a request's options are its keywords, whatever position the settings give. */
export function pythonCatalogFor({ blocking, requests, plain }: Settings): Catalog {
  if ([blocking, requests, plain].every((list) => list.length === 0)) return builtInCatalog();
  const spelled = requests.map((it) => ({
    ...it,
    optionsArgument: KEYWORDS,
    timeoutOption: it.timeoutOption ?? 'timeout',
  }));
  return new Catalog([libraryOfSettings({ blocking, requests: spelled, plain })], LIBRARIES);
}

const FRAMEWORK_AND_STANDARD = new Set([...standard.plain!, 'mcp', 'fastmcp']);

/** Whether a module comes with Python or is a framework, so that a file of the same name is not what an import means. */
export const isKnownModule = (top: string): boolean => FRAMEWORK_AND_STANDARD.has(top);

export const isInCatalog = (top: string): boolean => builtInCatalog().isKnown(builtInCatalog().modulePath(top));

export const isStandardModule = (top: string): boolean => standard.plain!.includes(top);

/** Whether a package is a service's, of which the catalog may know only a part. */
export const isVendorRoot = (root: string): boolean => VENDOR_ROOTS.has(root);
