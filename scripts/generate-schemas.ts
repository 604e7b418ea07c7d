// Writes schemas/kubernetes from real API servers, which it installs from conda-forge and starts on loopback.
//
//   npx tsx scripts/generate-schemas.ts           every bundled version, from the release that it names
//   npx tsx scripts/generate-schemas.ts 1.35.0    adds or replaces one
import { readBundle, readIndex } from '../src/schema/bundle.ts';
import { startApiServer } from './lib/api-server.ts';
import { installPackages } from './lib/binaries.ts';
import { generateBundle } from './schemas/generate.ts';
import { writeBundle, writeIndex } from './schemas/write.ts';

const named = process.argv.slice(2);
const releases = named.length > 0 ? named : readIndex().versions.map((it) => readBundle(it).serverVersion.slice(1));

for (const release of releases) {
  const version = /^1\.\d+(?=\.\d+$)/.exec(release)?.[0];
  if (version === undefined) throw new Error(`${release} is not a release such as 1.34.3`);
  const bin = installPackages(`kubernetes-${release}`, [`kubernetes-server=${release}`]);
  if (bin === undefined) throw new Error(`could not install kubernetes-server ${release} with micromamba or conda`);

  const server = await startApiServer({ bin });
  try {
    writeBundle(version, await generateBundle(server));
  } finally {
    await server.stop();
  }
  console.log(`wrote schemas/kubernetes/${version}.json`);
}
writeIndex();
