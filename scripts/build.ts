// Bundles the CLI and the library. Each `await import()` becomes a chunk that only its command loads.
import { rmSync } from 'node:fs';
import { build, type BuildOptions } from 'esbuild';
import { compileValidators } from './schemas/compile.ts';

const shared: BuildOptions = {
  bundle: true,
  splitting: true,
  format: 'esm',
  platform: 'node',
  target: 'node20.19',
  logLevel: 'warning',
};

// Bundled CommonJS dependencies call require() for Node's own modules.
const REQUIRE =
  "import { createRequire as nodeRequire } from 'node:module'; const require = nodeRequire(import.meta.url);";

// Loaded by require(), and only for a document that the fast reader leaves to it.
const readerOfRecord: BuildOptions = {
  ...shared,
  splitting: false,
  format: 'cjs',
  entryPoints: ['src/manifest/yaml/reader-of-record.cjs'],
  outExtension: { '.js': '.cjs' },
};

rmSync('dist', { recursive: true, force: true });
await Promise.all([
  build({ ...shared, entryPoints: ['src/cli/keelson.ts'], outdir: 'dist/cli', banner: { js: REQUIRE } }),
  build({ ...shared, entryPoints: ['src/index.ts'], outdir: 'dist/lib', packages: 'external' }),
  build({ ...readerOfRecord, outdir: 'dist/cli' }),
  build({ ...readerOfRecord, outdir: 'dist/lib', packages: 'external' }),
]);
compileValidators('dist/validators');
