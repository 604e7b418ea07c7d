import { rmSync } from 'node:fs';
import { build, type BuildOptions } from 'esbuild';
import { buildCli, REQUIRED_LATE } from './build/cli.ts';
import { writeCodeCache } from './build/code-cache.ts';
import { writeNotices } from './build/notices.ts';
import { writeSyntaxTrees } from './build/templates.ts';
import { writeTypes } from './build/types.ts';
import { compileValidators } from './schemas/compile.ts';

/** The CommonJS packages in the bundle require Node's own modules. */
const REQUIRE =
  "import { createRequire as requireFrom } from 'node:module'; const require = requireFrom(import.meta.url);";

const library: BuildOptions = {
  bundle: true,
  platform: 'node',
  target: 'node20.19',
  outdir: 'dist/lib',
  logLevel: 'warning',
};

rmSync('dist', { recursive: true, force: true });
const bundling = Promise.all([
  buildCli(),
  writeTypes(),
  build({ ...library, entryPoints: ['src/index.ts'], format: 'esm', splitting: true, banner: { js: REQUIRE } }),
  build({
    ...library,
    entryPoints: REQUIRED_LATE,
    entryNames: '[name]',
    format: 'cjs',
    outExtension: { '.js': '.cjs' },
    define: { 'import.meta.url': '__filename' },
  }),
]);
compileValidators('dist/validators');
writeSyntaxTrees('dist/templates');
const [{ bundle, metafiles }] = await bundling;
writeNotices('dist/NOTICES.txt', metafiles);
await writeCodeCache(bundle);
