// `npm start`: renders the example app, then compares it with saved live state that has drifted.
import { spawnSync } from 'node:child_process';
import { DEMO_DIFF } from './lib/diff-picture.ts';

const DIFFERENCES = 1;

function keelson(args: string[], expectedCode = 0): void {
  console.log(`\n$ keelson ${args.join(' ')}\n`);
  const { status } = spawnSync(process.execPath, ['dist/cli/keelson.js', ...args], { stdio: 'inherit' });
  if (status !== expectedCode) process.exit(1);
}

keelson(['render', 'fixtures/platform']);
keelson(DEMO_DIFF, DIFFERENCES);
