import type { Finding } from '../findings/finding.ts';
import { flatMap } from '../util/group.ts';
import type { Manifest } from './object.ts';

/** Objects, and what was wrong with the input that they came from. */
export interface Output {
  manifests: Manifest[];
  findings: Finding[];
}

export function joinOutputs(outputs: readonly Output[]): Output {
  return { manifests: flatMap(outputs, (it) => it.manifests), findings: flatMap(outputs, (it) => it.findings) };
}
