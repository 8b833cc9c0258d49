import type { Library } from '../types.js';
import { fastmcp } from './fastmcp.js';
import { eitherSdk, sdkV1, sdkV2 } from './sdk.js';

export const FRAMEWORKS: readonly Library[] = [sdkV1, sdkV2, eitherSdk, fastmcp];
