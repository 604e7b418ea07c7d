// The review step of action.yml.
import { existsSync, mkdtempSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { api, input, isOn, repositoryUrl, runUrl, setOutput, summarize, warn } from './github.js';
import { flags, log, perform } from './job.js';
import { asBranch, keepComment, review } from './review.js';

const { env } = process;
/** The inputs that are flags of the same name. */
const VALUES = [
  'env',
  'live',
  'allow',
  'clusters',
  'config',
  'kube-version',
  'api-versions',
  'namespace',
  'rules',
  'kubeconfig',
  'context',
];
const LISTS = ['repo', 'mirror', 'allow-fetch', 'omit', 'crds', 'policies', 'schema-location'];
const SWITCHES = ['cluster', 'strict', 'offline', 'server-side', 'dry-run'];

await perform(main);
setOutput('exit-code', process.exitCode);

async function main() {
  if (env.GITHUB_EVENT_NAME === 'pull_request_target') {
    throw new Error("pull_request_target gives your secrets to a job that reads a stranger's files; use pull_request");
  }
  const event = JSON.parse(readFileSync(env.GITHUB_EVENT_PATH, 'utf8'));
  const pull = event.pull_request;
  const base =
    input('base') ||
    (pull ? `origin/${pull.base.ref}` : asBranch(event.merge_group?.base_sha, event.merge_group?.base_ref));
  if (!base) throw new Error('outside a pull request, the input base is needed');
  const wantsComment = isOn('comment') && pull !== undefined;

  const shard = input('shard');
  const html = join(mkdtempSync(join(env.RUNNER_TEMP, 'keelson-')), 'review.html');
  const { code, markdown } = review({ base, shard, html, jobUrl: runUrl }, flagsOfInputs());
  summarize(markdown);
  if (existsSync(html)) setOutput('html', html);
  log(`keelson review exited ${code}; the report is in the job summary`);

  if (wantsComment && isFromFork(pull)) log("no comment, as a fork's token can only read");
  else if (wantsComment) await keepComment(threadOf(pull), { name: input('name'), shard, markdown }, warn);
  return code;
}

function flagsOfInputs() {
  return [
    ...VALUES.flatMap((name) => flags({ [name]: input(name) })),
    ...LISTS.flatMap((name) =>
      input(name)
        .split('\n')
        .flatMap((line) => flags({ [name]: line.trim() })),
    ),
    ...SWITCHES.filter(isOn).map((name) => `--${name}`),
    ...(isOn('cache') ? [] : ['--no-cache']),
  ];
}

/** The head has no repository once its fork is deleted. */
function isFromFork({ head, base }) {
  return head.repo?.id !== base.repo.id;
}

function threadOf({ number }) {
  const comments = `${repositoryUrl}/issues/${number}/comments`;
  return {
    async findOwn(isMarked) {
      // REST's /user refuses the token of a job or an app.
      const { data, errors } = await api.send('POST', env.GITHUB_GRAPHQL_URL, { query: '{ viewer { login } }' });
      if (!data) throw new Error(errors[0].message);
      return api.find(comments, (comment) => comment.user?.login === data.viewer.login && isMarked(comment));
    },
    create: (body) => api.send('POST', comments, { body }),
    update: (id, body) => api.send('PATCH', `${repositoryUrl}/issues/comments/${id}`, { body }),
  };
}
