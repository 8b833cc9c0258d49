// What annotations, base classes and decorators mean.

import type { PythonLibrary } from './types.js';

/** The options of `Field` and its kin, by the keyword that the core knows each under. */
export const FIELD_LIMITS = {
  le: 'maximum',
  lt: 'exclusiveMaximum',
  max_length: 'maxLength',
  max_items: 'maxItems',
  pattern: 'regex',
  regex: 'regex',
} as const;

export const typing: readonly PythonLibrary[] = [
  {
    name: 'typing',
    docs: 'https://docs.python.org/3/library/typing.html',
    // These only look at the functions that they are given.
    everything: { '{typing,inspect,logging}': { callbacks: 'never' } },
    modules: { typing_extensions: 'typing', 'collections.abc': 'typing' },
    api: {
      'typing.{Optional,Union,ClassVar,Final,Required,NotRequired,Awaitable}': { typing: 'union' },
      'typing.Annotated': { typing: 'annotated' },
      'typing.{Any,Callable,Type,Iterator,AsyncIterator,Generator,AsyncGenerator,Coroutine,Generic,Protocol}': {
        typing: 'other',
      },
      'builtins.{object,type}': { typing: 'other' },
      'typing.Literal': { schemaType: 'enum' },
      'typing.TypedDict': { base: 'dict' },
      '{builtins.{list,set,frozenset,tuple},typing.{List,Set,FrozenSet,Tuple,Sequence,Iterable,Collection}}': {
        schemaType: 'array',
      },
      '{builtins.dict,typing.{Dict,Mapping,MutableMapping}}': { schemaType: 'record' },
      '{builtins.{str,bytes},pathlib.{Path,PurePath}}': { schemaType: 'string' },
      'builtins.int': { schemaType: 'integer' },
      'builtins.float': { schemaType: 'number' },
      'builtins.bool': { schemaType: 'boolean' },
      // As text these have only digits and a few signs.
      '{uuid.UUID,datetime.{date,datetime}}': { schemaType: 'uuid' },
      'enum.{Enum,StrEnum,IntEnum}': { base: 'enum' },
      'builtins.staticmethod': { binding: 'static' },
      'builtins.classmethod': { binding: 'class' },
      '{builtins.property,functools.cached_property}': { binding: 'property' },
      'dataclasses.field': { describes: 'field' },
      'contextlib.suppress': { swallows: true },
      'contextlib.redirect_stdout': { mutes: true },
      'contextlib.{closing,aclosing,nullcontext}': { returnsArgument: 0 },
      'contextlib.{,Async}ExitStack().{enter_context,enter_async_context}': { enters: true },
      'functools.singledispatch{,method}': { dispatches: true },
    },
  },
  {
    name: 'pydantic',
    docs: 'https://docs.pydantic.dev',
    modules: { 'pydantic.{fields,networks,types,functional_validators,v1}': 'pydantic' },
    api: {
      'pydantic.BaseModel': { base: 'model' },
      '{pydantic,pydantic_settings}.BaseSettings': { base: 'settings' },
      'pydantic.{Field,PrivateAttr,StringConstraints}': { describes: 'field' },
      'pydantic.{After,Before}Validator': { describes: 'validator' },
      'pydantic.{AnyUrl,HttpUrl,AnyHttpUrl}': { schemaType: 'url', returnsArgument: 0 },
      'pydantic.{{Positive,NonNegative,Strict}{Int,Float},conint(),confloat()}': { schemaType: 'number' },
      'pydantic.{constr(),SecretStr,StrictStr,FilePath,DirectoryPath}': { schemaType: 'string' },
      'pydantic.conlist()': { schemaType: 'array' },
      'annotated_types.{Le,Lt}': { parameters: ['le'] },
      'annotated_types.MaxLen': { parameters: ['max_length'] },
      'fastapi.Depends': { describes: 'dependency' },
    },
  },
];
