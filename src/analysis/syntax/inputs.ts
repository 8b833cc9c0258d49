export interface InputSyntax {}
