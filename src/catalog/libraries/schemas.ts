import type { Library } from '../types.js';

const words = (names: string): ReadonlySet<string> => new Set(names.split(' '));

/** The names that schema libraries and JSON Schema share, by what they mean. */
export const SCHEMA_WORDS = {
  /** Its arguments are schemas or checks that hold too. */
  wrappers: words('pipe optional nullable nullish exactOptional preprocess check Optional fromJsonSchema lazy'),
  /** Its argument is a record of JSON Schema's keywords. */
  withKeywords: words('Number Integer String'),
  objects: words('object strictObject looseObject extend safeExtend merge and intersection Object type'),
  /** The libraries whose object schemas drop or refuse a key that they do not name, and the words that undo this. */
  closedLibraries: words('zod valibot'),
  opening: words('passthrough loose looseObject catchall objectWithRest record partialRecord looseRecord'),
  /** What comes out may have another shape than what went in. */
  reshaping: words('transform or'),
  /** Its argument is accepted in place of all that came before. */
  alternatives: words('or'),
  /** Its argument is a function, whose result comes out in place of the input. */
  conversions: words('transform'),
  /** These accept input that the other steps would refuse. */
  repairs: words('catch fallback preprocess pipe overwrite trim toLowerCase toUpperCase normalize'),
  containers: words('array Array record'),
  choices: words('union discriminatedUnion variant Union'),
  numbers: words('number int int32 integer bigint Number Integer'),
  fixedSets: words('enum enum_ nativeEnum literal picklist oneOf boolean const null undefined Literal Enum Boolean'),
  maxima: words('max lte lt length maxValue maxLength maxItems maximum exclusiveMaximum lessThan'),
  /** A list of fixed length, unless it has a second argument or one of `rests`. */
  tuples: words('tuple'),
  rests: words('rest'),
  /** Formats that have only letters, digits and dashes. In zod 3, `cuid` takes any character but white space and a dash. */
  words: words('uuid uuidv4 uuidv6 uuidv7 guid cuid2 ulid nanoid hex'),
  /** Formats with no quote, space or other character that a shell or a query would act on. */
  plainFormats: words('datetime date time duration ipv4 ipv6 base64'),
  parsers: words('parse parseAsync assert validateSync'),
  /** These give `{ success, data }` in place of throwing. */
  safeParsers: words('safeParse safeParseAsync spa'),
} as const;

const VALIBOT_ASYNC = [
  'pipe',
  'object',
  'strictObject',
  'looseObject',
  'array',
  'optional',
  'nullable',
  'nullish',
  'union',
  'variant',
];

export const schemas: Library = {
  name: 'zod, valibot, arktype, typebox, yup',
  docs: 'https://standardschema.dev',
  modules: { '{zod/*,@hono/zod-openapi}': 'zod', '{@sinclair/typebox,@sinclair/typebox/*,typebox/*}': 'typebox' },
  everything: { '{zod,valibot,arktype,typebox,yup}': { schema: true } },
  // The engine reads a schema by the names that these libraries share, so each other name says which it stands for.
  // Whatever a library has built has the path `<library>.schema`.
  api: {
    'zod.{z,default}': { is: 'zod' },
    'typebox.{Type,Value}': { is: 'typebox' },
    'typebox.{Parse,Decode}': { is: 'typebox.parse' },
    'valibot.{ltValue,toMaxValue}': { is: 'valibot.maxValue' },
    'valibot.{maxBytes,maxCodePoints,maxGraphemes}': { is: 'valibot.maxLength' },
    ...Object.fromEntries(VALIBOT_ASYNC.map((name) => [`valibot.${name}Async`, { is: `valibot.${name}` }])),
    'arktype.schema.{atMost,atMostLength,lessThanLength,exactlyLength}': { is: 'arktype.schema.max' },
    'yup.schema.shape': { is: 'yup.schema.extend' },
    'yup.schema.validate': { is: 'yup.schema.validateSync' },
  },
};
