import { mkdirSync, mkdtempSync, realpathSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';

const base = realpathSync(mkdtempSync(join(tmpdir(), 'keelson-test-')));
process.on('exit', () => rmSync(base, { recursive: true, force: true, maxRetries: 5 }));

/** Writes `{ 'path/in/folder': content }` below a folder. Content that is not text or bytes is written as JSON. */
export function writeFiles(folder, files) {
  for (const [name, content] of Object.entries(files)) {
    const path = join(folder, name);
    mkdirSync(dirname(path), { recursive: true });
    const isRaw = typeof content === 'string' || content instanceof Uint8Array;
    writeFileSync(path, isRaw ? content : JSON.stringify(content, null, 2));
  }
  return folder;
}

/** A new folder holding these files, removed when the process ends. */
export function scratch(files = {}) {
  return writeFiles(mkdtempSync(join(base, 'case-')), files);
}

/** A template tag for readable multi-line text: drops the first line break and the common indentation. */
export function text(strings, ...values) {
  const lines = String.raw({ raw: strings }, ...values)
    .replace(/^\n/, '')
    .trimEnd()
    .split('\n');
  const indent = Math.min(...lines.filter((line) => line.trim()).map((line) => /^ */.exec(line)[0].length));
  return `${lines.map((line) => line.slice(indent)).join('\n')}\n`;
}
