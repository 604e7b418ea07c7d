import type { KubeObject } from '../../kube/object.ts';
import type { RiskDetail } from '../change.ts';
import type { Prediction } from '../predict.ts';
import { apiServerIn, containersOf } from './containers.ts';
import { blocking } from './blocking.ts';
import { versionIn, versionLabelOf } from './versions.ts';

/** Kubernetes supports one step for an API server: to the next minor version. */
export function versionSkews({ before, after }: Prediction): RiskDetail[] {
  const [from, to] = [apiServerVersion(before), apiServerVersion(after)];
  if (!from || !to || to.minor === from.minor || to.minor === from.minor + 1) return [];
  const message =
    to.minor < from.minor
      ? `kube-apiserver goes back from ${from.text} to ${to.text}, and may not read what the newer one stored`
      : `kube-apiserver goes from ${from.text} to ${to.text}, and must run 1.${from.minor + 1} first`;
  return [blocking('version-skew', after, message, to.text)];
}

/** From the image's tag or, where that is no Kubernetes version, from the version label. */
function apiServerVersion(object: KubeObject): { text: string; minor: number } | undefined {
  const server = apiServerIn(containersOf(object));
  if (!server) return undefined;
  for (const text of [server.image.tag ?? '', versionLabelOf(object) ?? '']) {
    const [major, minor] = versionIn(text)?.numbers ?? [];
    if (major === 1 && minor !== undefined) return { text, minor };
  }
  return undefined;
}
