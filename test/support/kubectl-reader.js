import { spawnSync } from 'node:child_process';
import { binary } from './binaries.js';

/**
 * What the real kubectl makes of a text, with no server: its JSON output, or undefined if it refuses the text.
 * The only change that it makes is to add empty labels.
 */
export function kubectlJson(text) {
  const args = ['label', '--local', '--filename=-', '--output=json', 'absent-'];
  const env = { KUBECONFIG: '/dev/null' };
  const { status, stdout, error } = spawnSync(binary('kubectl'), args, {
    input: text,
    env,
    encoding: 'utf8',
    maxBuffer: 2 ** 28,
  });
  if (error) throw error;
  return status === 0 ? stdout : undefined;
}
