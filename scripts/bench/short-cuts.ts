// Measures each short cut alone: the CLI against a build of it in which only that one is switched off.
import assert from 'node:assert/strict';
import { cpSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { packagePath } from '../../src/files/package.ts';
import type { Bench, Row } from './bench.ts';
import { keelson, outputOf, type Command } from './measure.ts';
import { unlikeFiles } from './unlike.ts';
import { appFiles, KUBE_VERSION } from './workload.ts';

const WORKLOADS = {
  '`render`, fixtures/platform': (): Command => keelson(packagePath('fixtures/platform'), 'render'),
  '`render`, 1,000 unlike objects': (bench: Bench) => keelson(bench.folder('unlike', unlikeFiles(1000)), 'render'),
  '`validate`, 1,000 unlike objects': (bench: Bench) =>
    keelson(bench.folder('unlike', unlikeFiles(1000)), 'validate', 'manifests.yaml', '--kube-version', KUBE_VERSION),
  '`render --no-validate`, 10,000 alike objects': (bench: Bench) =>
    keelson(bench.folder('alike', appFiles({ objects: 10_000 })), 'render', '--no-validate'),
};

/** By name: a file in `src`, and the edit to it that switches the short cut off. */
const SHORT_CUTS: Record<string, [file: string, from: string, to: string]> = {
  'fast-yaml': ['yaml/parse.ts', 'readFast(text, offset)', 'undefined'],
  'plain-value': ['yaml/read.ts', 'plainValue(node)', 'undefined'],
  'plain-fill': ['template/fill.ts', 'plan.isPlain', 'false'],
  'syntax-trees': ['template/folder.ts', 'prebuiltSyntaxTrees(folder)', 'undefined'],
  satisfies: ['schema/json-schema.ts', 'surelySatisfies(schema, value, matches)', 'false'],
  decodes: ['validate/built-in.ts', 'surelyDecodes(schema, value)', 'false'],
  'v8-flag': ['cli/keelson.ts', "process.versions.node.startsWith('20.')", 'false'],
  'code-cache': ['cli/bundle.ts', 'existsSync(`${path}.cache`)', 'false'],
};

const BUILD_CLI = `
  const { buildCli } = await import('./scripts/build/cli.ts');
  const { writeCodeCache } = await import('./scripts/build/code-cache.ts');
  await writeCodeCache((await buildCli()).bundle);`;

export const SHORT_CUT_ROWS: Row[] = Object.keys(SHORT_CUTS).map((name) => ({
  name: `short-cut-${name}`,
  async measure(bench) {
    const program = await buildWithout(name, bench.folder(`without-${name}`, {}));
    const figures = [];
    for (const [work, prepare] of Object.entries(WORKLOADS)) {
      const ours = prepare(bench);
      const command = { ...ours, args: ours.args.with(0, program) };
      assert.ok((await outputOf(ours)) === (await outputOf(command)), `${name} changes the output`);
      figures.push(await bench.race(work, ours, { name: `without ${name}`, command }));
    }
    return figures;
  },
}));

/** Builds an edited copy of keelson in `folder`, and gives the path of its CLI. */
async function buildWithout(name: string, folder: string): Promise<string> {
  for (const part of 'src scripts schemas templates fixtures dist/templates dist/validators package.json'.split(' '))
    cpSync(packagePath(part), join(folder, part), { recursive: true });
  symlinkSync(packagePath('node_modules'), join(folder, 'node_modules'));
  const [file, from, to] = SHORT_CUTS[name]!;
  const source = readFileSync(join(folder, 'src', file), 'utf8');
  assert.ok(source.includes(from), `src/${file} no longer holds ${from}`);
  writeFileSync(join(folder, 'src', file), source.replace(from, to));
  const args = ['--import', 'tsx', '--input-type=module', '--eval', BUILD_CLI];
  await outputOf({ program: process.execPath, args, cwd: folder });
  return join(folder, 'dist/cli/keelson.js');
}
