// A scenario's git repository. Argo CD reads the branch `main`; the work tree is on `change`, as for a pull request.
import { execFile } from 'node:child_process';
import { mkdirSync, mkdtempSync, realpathSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { promisify } from 'node:util';
import { isObject } from '../../../src/util/json.ts';
import { writeYamlStream } from '../../../src/yaml/write.ts';
import type { Files } from './scenario.ts';

const ENV = { PATH: process.env.PATH, GIT_CONFIG_GLOBAL: '/dev/null', GIT_CONFIG_NOSYSTEM: '1' };
const AUTHOR = ['-c', 'user.name=test', '-c', 'user.email=test@example.com'];

export class Repository {
  readonly path = realpathSync(mkdtempSync(join(tmpdir(), 'keelson-scenario-')));
  readonly url = `file://${this.path}`;

  async init(): Promise<void> {
    await this.git('init', '--template=', '--initial-branch=change');
    await this.git('remote', 'add', 'origin', this.url);
  }

  write(files: Files): void {
    for (const [name, content] of Object.entries(files)) {
      const path = join(this.path, name);
      mkdirSync(dirname(path), { recursive: true });
      if (content === null) rmSync(path);
      else if (isObject(content) && typeof content.linkTo === 'string') symlinkSync(content.linkTo, path);
      else writeFileSync(path, typeof content === 'string' ? content : writeYamlStream([content].flat()));
    }
  }

  /** Commits the work tree, and moves `main` there. */
  async merge(): Promise<void> {
    await this.git('add', '--all');
    await this.git(...AUTHOR, 'commit', '--allow-empty', '--message=change');
    await this.git('branch', '--force', 'main');
  }

  remove(): void {
    rmSync(this.path, { recursive: true, force: true });
  }

  private async git(...args: string[]): Promise<void> {
    await promisify(execFile)('git', args, { cwd: this.path, env: ENV });
  }
}
