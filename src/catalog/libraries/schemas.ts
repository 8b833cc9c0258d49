import type { Library } from '../types.js';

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
    'yup.schema.validate': { is: 'yup.schema.validateSync' },
  },
};
