import { spawnSync } from 'node:child_process';
import { flags, keelson, log } from './job.js';

const NO_REPORT = '**keelson could not review this change.** The log of the job says why.\n';

/**
 * A base that is this commit and has the target branch's name, by which keelson tells the Applications that follow another branch.
 * `origin/BRANCH` would not do: it may have moved on, or be a fork's. A commit that the clone lacks is left for keelson to report.
 */
export function asBranch(commit, branch) {
  if (!commit || !branch) return commit;
  const name = `merge-target/${branch.replace(/^refs\/heads\//, '')}`;
  return spawnSync('git', ['update-ref', `refs/remotes/${name}`, commit]).status === 0 ? name : commit;
}

/** Runs `keelson review`. There is Markdown even without a report, so that no comment keeps an earlier verdict. */
export function review({ base, shard, html, jobUrl }, args) {
  const { code, stdout } = keelson(['review', ...args, ...flags({ base, shard, html, output: 'markdown' })]);
  const part = shard && stdout ? `Shard ${shard} · ` : '';
  return { code, markdown: `${stdout || NO_REPORT}\n${part}[Job and full report](${jobUrl})\n` };
}

/**
 * Keeps one comment for each name and shard. `thread` is a pull or merge request: it can `findOwn`, `create` and `update`.
 * Failing to comment changes no verdict, so that is only passed to `warn`.
 */
export async function keepComment(thread, { name, shard, markdown }, warn) {
  const marker = `<!-- keelson ${encodeURIComponent(name)} ${encodeURIComponent(shard || '1/1')} -->`;
  const body = `${marker}\n${markdown}`.trimEnd();
  try {
    // At the start only: a report may quote another's marker.
    const earlier = await thread.findOwn((comment) => comment.body?.startsWith(marker));
    if (!earlier) await thread.create(body);
    else if (earlier.body !== body) await thread.update(earlier.id, body);
    log('the comment is up to date');
  } catch (error) {
    warn(`cannot comment: ${error.message}`);
  }
}
