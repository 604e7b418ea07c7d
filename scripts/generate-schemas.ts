// Writes schemas/kubernetes from real API servers, which it installs from conda-forge and starts on loopback.
//
//   npx tsx scripts/generate-schemas.ts           every bundled version, from the release that it names
//   npx tsx scripts/generate-schemas.ts 1.35.0    adds or replaces one
import { readBundle, readIndex } from '../src/schema/bundle.ts';
import { startApiServer } from './lib/api-server.ts';
import { installServer } from './lib/install-server.ts';
import { generateBundle } from './schemas/generate.ts';
import { writeBundle, writeIndex } from './schemas/write.ts';

const named = process.argv.slice(2);
const releases = named.length > 0 ? named : readIndex().versions.map((it) => readBundle(it).serverVersion.slice(1));

for (const release of releases) {
  const server = await startApiServer({ bin: installServer(release) });
  const version = release.slice(0, release.lastIndexOf('.'));
  try {
    writeBundle(version, await generateBundle(server));
  } finally {
    await server.stop();
  }
  console.log(`wrote schemas/kubernetes/${version}.json`);
}
writeIndex();
