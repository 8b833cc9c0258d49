import type { Library } from '../types.js';

export const schemas: Library = {
  name: 'zod, valibot, arktype, typebox, yup',
  docs: 'https://standardschema.dev',
  modules: { '{zod/*,@hono/zod-openapi}': 'zod', '{@sinclair/typebox,@sinclair/typebox/*,typebox/*}': 'typebox' },
  everything: { '{zod,valibot,arktype,typebox,yup}': { schema: true } },
  api: { 'zod.{z,default}': { is: 'zod' }, 'typebox.Type': { is: 'typebox' } },
};
