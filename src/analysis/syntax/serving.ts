export interface ServingSyntax {}
