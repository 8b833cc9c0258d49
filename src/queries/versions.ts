// The versions of the SDK and of zod that a piece of code gets. Each answer is undefined where a range leaves it open.

import type { Model } from '../analysis/model.js';
import { fileOf, isModule } from '../analysis/places.js';
import type { LibraryCall, Place } from '../analysis/types.js';
import { SDK, ZOD } from '../catalog/libraries/contracts.js';
import { memo, perObject } from '../util/memo.js';
import { packageAt } from './calls.js';
import { modulesOf } from './dispatchers.js';

const rangeAt = (model: Model, node: Place, name: string): string | undefined =>
  packageAt(model, node).dependencies.get(name) ??
  model.project.packageOf(`${model.project.root}/package.json`).dependencies.get(name);

export interface Sdk {
  readonly major: 1 | 2 | undefined;
  /** Set where the range admits no later minor release. */
  readonly minor: number | undefined;
}

export function sdkOf(model: Model, { api, node }: LibraryCall): Sdk {
  const [first, second] = ([1, 2] as const).map((major) => rangeAt(model, node, SDK.packages[major]));
  const installed = second === undefined ? (first === undefined ? undefined : 1) : first === undefined ? 2 : undefined;
  const major = ({ 'sdk-1': 1, 'sdk-2': 2, sdk: installed, zod: undefined } as const)[api.declares?.converter ?? 'zod'];
  const minor = major === 1 ? /^[~=v]?1\.(\d+)(?:\.[\dx*]+)?$/.exec(first ?? '')?.[1] : undefined;
  return { major, minor: minor === undefined ? undefined : Number(minor) };
}

const zodByFile = perObject<Model, Map<string, number | undefined>>(() => new Map());

/** The major version of the zod on which a chain of calls starts. */
export function zodMajorOf(model: Model, call: LibraryCall): number | undefined {
  if (call.callee.origin) return zodMajorOf(model, call.callee.origin);
  const { node, summary } = call;
  const majorsIn = (module: Place): (number | undefined)[] =>
    summary.language.contracts.specifiersIn(module).flatMap((specifier) => {
      const [, version, path = ''] = /^(?:npm:)?zod(?:@([^/]+))?(\/.*)?$/.exec(specifier) ?? [];
      if (!/^(?:npm:)?zod(?:$|[@/])/.test(specifier)) return [];
      const fixed = ([3, 4] as const).find((major) => ZOD.modules[major].test(`zod${path}`));
      const major = /^[~^=v]*([34])(?:\.[\w.*-]+)?$/.exec(version ?? rangeAt(model, module, 'zod') ?? '')?.[1];
      return [fixed ?? (major === undefined ? undefined : Number(major))];
    });
  return memo(zodByFile(model), fileOf(node), () => {
    const own = majorsIn(node.getSourceFile());
    // A file that has `z` from another file gets what all the others import.
    const majors = new Set(own.length > 0 ? own : [...modulesOf(model).keys()].filter(isModule).flatMap(majorsIn));
    return majors.size === 1 ? [...majors][0] : undefined;
  });
}
