// Transpiles the tests and all that they import once, which a loader would do again in every test's process.
import { mkdirSync, mkdtempSync, rmSync } from 'node:fs';
import { readFile } from 'node:fs/promises';
import { dirname, extname, join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { build } from 'esbuild';

// Bundles lie two folders below the root, with what is required late beside them, as they do in dist.
const ROOT = join(import.meta.dirname, '../..');
const CACHE = join(ROOT, '.cache');

/** Tests and scripts find their files from where they were written. */
const keepLocations = {
  name: 'keep-locations',
  setup({ onLoad }) {
    onLoad({ filter: /\.[jt]s$/ }, async ({ path }) => {
      if (path.startsWith(join(ROOT, 'src/'))) return undefined;
      const meta = { url: pathToFileURL(path).href, dirname: dirname(path) };
      const source = await readFile(path, 'utf8');
      const contents = source.replace(/\bimport\.meta\.(url|dirname)\b/g, (_, key) => JSON.stringify(meta[key]));
      return { contents, loader: extname(path).slice(1) };
    });
  },
};

/** Gives a function from each of these files to its bundle, which lasts as long as this process. */
export async function bundleTests(files) {
  mkdirSync(CACHE, { recursive: true });
  const outdir = mkdtempSync(join(CACHE, 'tests-'));
  process.on('exit', () => rmSync(outdir, { recursive: true, force: true }));
  const nameOf = (file) => file.replaceAll('/', '_');
  const common = { bundle: true, packages: 'external', platform: 'node', target: 'node20.19', outdir };
  await Promise.all([
    build({
      ...common,
      entryPoints: files.map((file) => ({ in: file, out: nameOf(file).replace(/\.js$/, '') })),
      format: 'esm',
      splitting: true,
      sourcemap: true,
      sourcesContent: false,
      plugins: [keepLocations],
    }),
    build({
      ...common,
      absWorkingDir: ROOT,
      entryPoints: ['src/**/*.cjs'],
      entryNames: '[name]',
      format: 'cjs',
      outExtension: { '.js': '.cjs' },
      define: { 'import.meta.url': '__filename' },
    }),
  ]);
  return (file) => join(outdir, nameOf(file));
}
