import type { Library } from '../types.js';

/** Packages that only work on what they are given. A call into one hides nothing that a rule would report. */
export const helpers: Library = {
  name: 'helper libraries',
  docs: 'docs/limits.md',
  plain: [
    '{lodash,lodash-es,lodash.*,underscore,ramda,remeda,radash,radashi,es-toolkit,immer,immutable,tslib,@babel/runtime}',
    '{date-fns,date-fns-tz,@date-fns/*,dayjs,moment,moment-timezone,luxon,chrono-node,ms,pretty-ms,rrule,cron-parser}',
    '{@js-temporal/polyfill,bytes,pretty-bytes,filesize,decimal.js,big.js,bignumber.js,bn.js,numeral,mathjs}',
    '{chalk,picocolors,kleur,colors,colorette,ansi-*,strip-ansi,wrap-ansi,string-width,cli-table3,table,markdown-table}',
    '{dedent,ts-dedent,common-tags,change-case,camelcase,slugify,pluralize,he,entities,html-entities,escape-*,iconv-lite}',
    '{semver,compare-versions,mime,mime-types,content-type,content-disposition,qs,query-string,cookie,uri-js,tldts,psl}',
    '{minimatch,micromatch,picomatch,ignore,pathe,upath,slash,untildify,env-paths,sanitize-filename,path-to-regexp}',
    '{deepmerge,deepmerge-ts,defu,fast-deep-equal,deep-equal,dequal,klona,rfdc,dot-prop,flat,object-hash,ohash}',
    '{json5,jsonc-parser,superjson,flatted,safe-stable-stringify,fast-json-stable-stringify,json-bigint,jsonrepair}',
    '{yaml,js-yaml,toml,smol-toml,@iarna/toml,ini,gray-matter,@toon-format/toon,jsonpath-plus,jmespath,diff}',
    '{ajv,ajv-formats,zod-to-json-schema,zod-validation-error,validator,class-validator,class-transformer,@cfworker/json-schema}',
    '{neverthrow,ts-pattern,tiny-invariant,invariant,serialize-error,http-errors,http-status-codes,reflect-metadata}',
    '{fuse.js,fuzzysort,minisearch,leven,fastest-levenshtein,string-similarity,mustache,handlebars,form-data}',
    '{lru-cache,quick-lru,node-cache,@isaacs/ttlcache,mem,memoize,memoizee,p-memoize,p-defer,eventemitter3,mitt,rxjs}',
    '{uuid,js-base64,base64-js,jwt-decode,jsonwebtoken,dotenv,debug,@opentelemetry/api,prom-client}',
    '{@nestjs/common,@nestjs/config,opossum}',
  ],
};
