// The bundle drops its packages' licence comments, so their terms ship in one file beside it.
import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Metafile } from 'esbuild';

interface Manifest {
  name: string;
  version: string;
  license?: string;
  author?: string | { name: string };
}

const PACKAGE_FOLDER = /^.*node_modules\/(@[^/]+\/)?[^/]+/;
const TERMS_FILE = /^(licen[cs]e|copying|notice)/i;
const RULE = '='.repeat(80);

export function writeNotices(path: string, metafiles: readonly Metafile[]): void {
  const sections = [
    'keelson holds the work of others, under the terms below. Its own licence is in LICENSE.',
    section('Kubernetes schemas (schemas/kubernetes)', read('schemas/kubernetes/NOTICE')),
    section(
      'Validators (dist/validators)',
      'ajv generates these from the Kubernetes schemas. Both have their terms here.',
    ),
    ...new Set([...bundledPackages(metafiles)].map(packageSection).sort()),
  ];
  writeFileSync(path, `${sections.join('\n\n')}\n`);
}

/** The bundled files of each package, by its folder. */
function bundledPackages(metafiles: readonly Metafile[]): Map<string, string[]> {
  const inputs = metafiles.flatMap(({ outputs }) => Object.values(outputs).flatMap((it) => Object.keys(it.inputs)));
  const packages = new Map<string, string[]>();
  for (const input of inputs) {
    const folder = PACKAGE_FOLDER.exec(input)?.[0];
    if (folder !== undefined) packages.set(folder, [...(packages.get(folder) ?? []), input]);
  }
  return packages;
}

function packageSection([folder, files]: [string, string[]]): string {
  const { name, version, license, author } = JSON.parse(read(join(folder, 'package.json'))) as Manifest;
  const licenceFiles = readdirSync(folder).filter((file) => TERMS_FILE.test(file));
  if (license === undefined && licenceFiles.length === 0) throw new Error(`${name} is bundled, and states no licence`);
  const terms =
    licenceFiles.length > 0
      ? licenceFiles.sort().map((file) => read(join(folder, file)))
      : [...new Set(files.flatMap(copyrightHeader))];
  const credit = `The package holds no licence text. Its author: ${typeof author === 'object' ? author.name : author}`;
  return section(`${name} ${version}${license ? `, ${license}` : ''}`, terms.join('\n') || credit);
}

function copyrightHeader(file: string): string[] {
  const header = /^\/\/ Copyright.*\n(\/\/.*\n)*/m.exec(read(file))?.[0];
  return header === undefined ? [] : [header.replace(/^\/\/ ?/gm, '')];
}

function read(path: string): string {
  return readFileSync(path, 'utf8');
}

function section(title: string, text: string): string {
  return `${RULE}\n${title}\n${RULE}\n\n${text.trimEnd()}`;
}
