// The CLI as scripts that need no node_modules. What a bundle imports with `await import()` is set up only when asked for.
import { writeFileSync } from 'node:fs';
import { basename } from 'node:path';
import { build, type BuildOptions, type Metafile, type Plugin } from 'esbuild';

const FOLDER = 'dist/cli';

/** Large and seldom needed, so each is a file of its own, with these exports of these modules in it. */
const APART: Record<string, Record<string, string>> = {
  cel: { '@bufbuild/cel': '*', '@bufbuild/cel/ext': '*' },
  'proxy-agents': { '@kubernetes/client-node': '{ KubeConfig }' },
  yaml: { yaml: '*' },
};

/** Loaded with `require`, by code that cannot wait for an `import()`. */
export const REQUIRED_LATE = ['src/**/*.cjs'];

const keepApart: Plugin = {
  name: 'keep-apart',
  setup(bundler) {
    bundler.onResolve({ filter: /^[^.]/ }, ({ path }) => {
      const file = Object.keys(APART).find((name) => Object.hasOwn(APART[name]!, path));
      return file === undefined ? undefined : { path: `./${file}.js`, external: true };
    });
  },
};

/** Commander loads this, and half of Node with it, for subcommands that are programs of their own. keelson has none. */
const commanderWithoutChildProcess: Plugin = {
  name: 'commander-without-child-process',
  setup(bundler) {
    bundler.onResolve({ filter: /^node:child_process$/ }, ({ path, importer }) =>
      /node_modules.commander/.test(importer) ? { path, namespace: 'unused' } : undefined,
    );
    bundler.onLoad({ filter: /^/, namespace: 'unused' }, () => ({ contents: 'module.exports = {};' }));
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

/** Gives the bundle's file name, and what went into every file, for the licence notices. */
export async function buildCli(): Promise<{ bundle: string; metafiles: Metafile[] }> {
  const metafiles = await Promise.all([
    buildBundle(),
    ...Object.entries(APART).map(([name, modules]) => buildApart(name, modules)),
    buildRequiredLate(),
  ]);
  const bundle = basename(Object.keys(metafiles[0].outputs)[0]!);
  await build({
    ...shared,
    entryPoints: ['src/cli/keelson.ts'],
    minifyWhitespace: false,
    define: { BUNDLE: JSON.stringify(bundle) },
  });
  writeFileSync(`${FOLDER}/package.json`, '{ "type": "commonjs" }\n');
  return { bundle, metafiles };
}

async function buildBundle(): Promise<Metafile> {
  const { metafile } = await build({
    ...shared,
    stdin: { contents: "export * from './main.ts'; export * from './program.ts';", resolveDir: 'src/cli' },
    entryNames: 'program-[hash]',
    plugins: [keepApart, commanderWithoutChildProcess],
    define: { 'import.meta.url': 'bundleUrl' },
    banner: {
      js: "(function (module, require, bundlePath) { 'use strict'; const bundleUrl = require('node:url').pathToFileURL(bundlePath).href;",
    },
    footer: { js: '})' },
  });
  return metafile;
}

async function buildApart(name: string, modules: Record<string, string>): Promise<Metafile> {
  const contents = Object.entries(modules)
    .map(([module, names]) => `export ${names} from '${module}';`)
    .join('\n');
  return (await build({ ...shared, stdin: { contents, resolveDir: '.' }, entryNames: name })).metafile;
}

async function buildRequiredLate(): Promise<Metafile> {
  const { metafile } = await build({
    ...shared,
    entryPoints: REQUIRED_LATE,
    entryNames: '[name]',
    outExtension: { '.js': '.cjs' },
    define: { 'import.meta.url': '__filename' },
    plugins: [keepApart],
  });
  return metafile;
}
