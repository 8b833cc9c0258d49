export interface InputFixers {}
