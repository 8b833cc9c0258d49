// Tells a handler's arguments from the other data that a client sends.

import type { ClientData } from '../../catalog/types.js';
import type { Taint } from '../types.js';

const [BESIDE, OVER_HTTP] = ['@', '@http:'];

export const subjectOfClientData = ({ name, overHttp }: ClientData): string => (overHttp ? OVER_HTTP : BESIDE) + name;

export const isArgument = ({ subject }: Taint): boolean => !subject.startsWith(BESIDE);

/** A route may read it and build a server around it, so it reaches handlers through what start-up made. */
export const isFromHttp = ({ subject }: Taint): boolean => subject.startsWith(OVER_HTTP);
