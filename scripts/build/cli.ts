// The CLI as one script that needs no node_modules. What it imports with `await import()` is set up only when asked for.
import { writeFileSync } from 'node:fs';
import { basename } from 'node:path';
import { build, type BuildOptions, type Metafile, type Plugin } from 'esbuild';

const FOLDER = 'dist/cli';

/** Large and seldom needed, so each is a file of its own. */
const APART: Record<string, string> = {
  '@kubernetes/client-node/dist/config.js': 'proxy-agents',
  yaml: 'yaml',
};

/** Loaded with `require`, by code that cannot wait for an `import()`. */
export const REQUIRED_LATE = ['src/manifest/yaml/reader-of-record.cjs', 'src/schema/ajv.cjs'];

const keepApart: Plugin = {
  name: 'keep-apart',
  setup(bundler) {
    bundler.onResolve({ filter: /^[^.]/ }, ({ path }) =>
      Object.hasOwn(APART, path) ? { path: `./${APART[path]}.js`, external: true } : undefined,
    );
  },
};

// CommonJS, because Node 20 caches no compiled ES module, and takes 10 ms to start their loader.
const shared = {
  bundle: true,
  format: 'cjs',
  platform: 'node',
  target: 'node20.19',
  outdir: FOLDER,
  supported: { 'dynamic-import': false },
  minifyWhitespace: true,
  minifySyntax: true,
  legalComments: 'none',
  metafile: true,
  logLevel: 'warning',
} satisfies BuildOptions;

/** Gives what went into each file, for the licence notices. */
export async function buildCli(): Promise<Metafile[]> {
  const [main, ...others] = await Promise.all([
    build({
      ...shared,
      stdin: { contents: "export * from './main.ts'; export * from './program.ts';", resolveDir: 'src/cli' },
      entryNames: 'bundle-[hash]',
      plugins: [keepApart],
      define: { 'import.meta.url': 'bundleUrl' },
      banner: {
        js: "(function (module, require, bundlePath) { 'use strict'; const bundleUrl = require('node:url').pathToFileURL(bundlePath).href;",
      },
      footer: { js: '})' },
    }),
    build({ ...shared, entryPoints: Object.entries(APART).map(([specifier, out]) => ({ in: specifier, out })) }),
    build({
      ...shared,
      entryPoints: REQUIRED_LATE,
      entryNames: '[name]',
      outExtension: { '.js': '.cjs' },
      define: { 'import.meta.url': '__filename' },
      plugins: [keepApart],
    }),
  ]);
  const [bundle] = Object.keys(main.metafile.outputs);
  await build({
    ...shared,
    entryPoints: ['src/cli/keelson.ts'],
    minifyWhitespace: false,
    define: { BUNDLE: JSON.stringify(basename(bundle!)) },
  });
  writeFileSync(`${FOLDER}/package.json`, '{ "type": "commonjs" }\n');
  return [main, ...others].map(({ metafile }) => metafile);
}
