// The sidecar's file system without a container engine: a folder that stands for its root.
import { execFileSync } from 'node:child_process';
import { chmodSync, cpSync, mkdirSync, mkdtempSync, readFileSync, realpathSync, rmSync, symlinkSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { ROOT } from './cli.js';

/** A root that holds what the Node image does, and that any user can enter. It is removed when the process ends. */
export function nodeImage() {
  const root = realpathSync(mkdtempSync(join(tmpdir(), 'keelson-image-')));
  process.on('exit', () => rmSync(root, { recursive: true, force: true, maxRetries: 5 }));
  mkdirSync(join(root, 'usr/local/bin'), { recursive: true });
  symlinkSync(process.execPath, join(root, 'usr/local/bin/node'));
  execFileSync('chmod', ['-R', 'a+rX', root]);
  mkdirSync(join(root, 'tmp'));
  chmodSync(join(root, 'tmp'), 0o1777);
  return root;
}

/** The Dockerfile's stages, each a list of `[instruction, ...words]`. */
export function dockerStages() {
  const lines = readFileSync(join(ROOT, 'deploy/Dockerfile'), 'utf8').split('\n');
  const stages = [];
  for (const step of lines.filter((line) => /^[A-Z]/.test(line)).map((line) => line.split(' '))) {
    if (step[0] === 'FROM') stages.push([]);
    else stages.at(-1)?.push(step);
  }
  return stages;
}

/** Carries out the Dockerfile's last stage below a new root. The project's own build stands for the stage before. */
export function keelsonImage() {
  const root = nodeImage();
  for (const [instruction, ...words] of dockerStages().at(-1)) {
    if (instruction === 'COPY') {
      const [source, target] = words.slice(-2);
      cpSync(join(ROOT, source.replace(/^\/build\//, '')), join(root, target), { recursive: true });
    } else if (instruction === 'RUN') {
      const script = words.map((word) => (word.startsWith('/') ? `"$ROOT"${word}` : word)).join(' ');
      execFileSync('sh', ['-ec', script], { env: { PATH: process.env.PATH, ROOT: root } });
    }
  }
  return root;
}
