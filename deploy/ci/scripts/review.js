import { flags, keelson, log } from './job.js';

const NO_REPORT = '**keelson could not review this change.** The log of the job says why.\n';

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
