import { installPackages } from './binaries.ts';

/** Installs one release's kube-apiserver from conda-forge, and gives its folder. */
export function installServer(release: string): string {
  if (!/^1\.\d+\.\d+$/.test(release)) throw new Error(`${release} is not a release such as 1.34.3`);
  const bin = installPackages(`kubernetes-${release}`, [`kubernetes-server=${release}`]);
  if (bin === undefined) throw new Error(`could not install kubernetes-server ${release} with micromamba or conda`);
  return bin;
}
