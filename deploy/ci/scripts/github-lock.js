// The lock step of ../lock/action.yml.
import { api, input, repositoryUrl, runUrl, setOutput, summarize } from './github.js';
import { flags, keelson, log, perform } from './job.js';
import { baseFor, remoteTip, replaceBranch, treeWithNewLocks } from './lock-branch.js';

const { env } = process;
const TITLE = 'Update cluster facts';
/** The description of a pull request holds 65,536 characters. */
const ROOM = 65_000;

await perform(async () => {
  const branch = input('branch');
  const base = baseFor(branch);
  const { code, stdout } = keelson(['lock', ...flags({ env: input('env') }), '--', input('path')]);
  if (code !== 0) return code;
  const report = asCode(stdout);
  summarize(report);

  const tree = treeWithNewLocks(env.RUNNER_TEMP);
  const tip = remoteTip(branch);
  const head = `${env.GITHUB_REPOSITORY.split('/')[0]}:${branch}`;
  const [open] = await api.send(
    'GET',
    `${repositoryUrl}/pulls?${new URLSearchParams({ state: 'open', head, base }).toString()}`,
  );
  const edit = (changes) => api.send('PATCH', `${repositoryUrl}/pulls/${open.number}`, changes);
  if (!tree) {
    // Merging it now would record what is no longer true.
    if (open && tip?.isOwn) await edit({ state: 'closed' });
    log('every lock is up to date');
    return 0;
  }

  if (tip && !tip.isOwn)
    throw new Error(`a lock is stale, and ${branch} holds someone else's commit; merge or delete that branch`);
  if (tip?.tree !== tree) replaceBranch(branch, tip, { tree, message: TITLE });
  const body = `[\`keelson lock\`](${runUrl}) found that these facts have changed.\n\n${report}`;
  const pull = await (open
    ? edit({ body })
    : api.send('POST', `${repositoryUrl}/pulls`, { title: TITLE, head: branch, base, body }));
  setOutput('pull-request', pull.html_url);
  log(`a lock is stale: ${pull.html_url}`);
  return 0;
});

/** Indented rather than fenced, so that no value from a cluster can end the block. */
function asCode(text) {
  const block = `${text.trimEnd().replace(/^/gm, '    ')}\n`;
  return block.length <= ROOM
    ? block
    : `${block.slice(0, ROOM)}\n\nThis list was shortened. The locks show all of it.\n`;
}
