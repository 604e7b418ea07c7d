// The last line of the job in ../examples/gitlab-ci.yml.
import { spawnSync } from 'node:child_process';
import { mkdirSync, writeFileSync } from 'node:fs';
import { apiClient } from './api.js';
import { log, perform } from './job.js';
import { asBranch, keepComment, review } from './review.js';

const { env } = process;
const FOLDER = 'keelson-review';
const CACHE = '.keelson-cache';

await perform(async () => {
  // Only a pipeline for merged results has the first: its checkout holds the target's newest commits too.
  const commit = env.CI_MERGE_REQUEST_TARGET_BRANCH_SHA || env.CI_MERGE_REQUEST_DIFF_BASE_SHA;
  const base = asBranch(commit, env.CI_MERGE_REQUEST_TARGET_BRANCH_NAME);
  if (!base) throw new Error('this job needs a merge request pipeline');
  const shard = env.CI_NODE_INDEX && `${env.CI_NODE_INDEX}/${env.CI_NODE_TOTAL}`;

  env.KEELSON_CACHE_DIR ||= cacheInCheckout();
  mkdirSync(FOLDER, { recursive: true });
  const options = { base, shard, html: `${FOLDER}/review.html`, jobUrl: env.CI_JOB_URL };
  const { code, markdown } = review(options, process.argv.slice(2));
  writeFileSync(`${FOLDER}/review.md`, markdown);
  process.stdout.write(markdown);

  if (env.CI_MERGE_REQUEST_SOURCE_PROJECT_ID !== env.CI_MERGE_REQUEST_PROJECT_ID) log('no comment from a fork');
  else if (!env.KEELSON_GITLAB_TOKEN) log('no comment, as KEELSON_GITLAB_TOKEN is not set');
  else await keepComment(thread(), { name: env.KEELSON_COMMENT_NAME || 'review', shard, markdown }, log);
  return code;
});

/** GitLab keeps only folders of the checkout. git must ignore this one, or it would be part of the change. */
function cacheInCheckout() {
  if (spawnSync('git', ['ls-files', '--error-unmatch', CACHE]).status === 0)
    throw new Error(`the branch commits files in ${CACHE}, where the job keeps its cache`);
  mkdirSync(CACHE, { recursive: true });
  writeFileSync(`${CACHE}/.gitignore`, '*\n');
  return CACHE;
}

function thread() {
  const api = apiClient(env.KEELSON_GITLAB_TOKEN);
  const project = `${env.CI_API_V4_URL}/projects/${env.CI_MERGE_REQUEST_PROJECT_ID}`;
  const notes = `${project}/merge_requests/${env.CI_MERGE_REQUEST_IID}/notes`;
  return {
    async findOwn(isMarked) {
      const { id } = await api.send('GET', `${env.CI_API_V4_URL}/user`);
      return api.find(notes, (note) => note.author?.id === id && isMarked(note));
    },
    create: (body) => api.send('POST', notes, { body }),
    update: (id, body) => api.send('PUT', `${notes}/${id}`, { body }),
  };
}
