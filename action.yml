name: keelson review
description: Say what a pull request will do to each Kubernetes app, in one comment and the job summary.

inputs:
  base:
    description: The ref to compare with. By default the base of the pull request or merge group.
  env:
    description: One environment. By default all of them.
  shard:
    description: I/N, to review one part of the apps. Each part has a comment of its own.
  live:
    description: A snapshot, or a folder of them, to compare with instead of the base's render.
  cluster:
    description: Compare with each app's cluster instead of the base's render.
    default: "false"
  allow:
    description: Blocking risks to permit, separated by commas.
  repo:
    description: The URLs by which Applications name this repository, one on each line.
  clusters:
    description: A file of clusters, for ApplicationSets.
  config:
    description: The repository file, if it is not keelson.repo.yaml.
  mirror:
    description: URL=PATH, one on each line. A local copy to read in place of another repository.
  allow-fetch:
    description: Git repositories that may be fetched although the base does not use them, one URL or pattern on each line.
  offline:
    description: Fetch nothing. An app that needs a remote source is skipped.
    default: "false"
  cache:
    description: Keep fetched sources and the output of helm and kustomize between runs.
    default: "true"
  omit:
    description: Kinds and fields to leave out of the report, one on each line.
  kube-version:
    description: The clusters' Kubernetes version.
  api-versions:
    description: The APIs that they serve beyond the built-in ones, separated by commas.
  crds:
    description: Files or folders of CRDs to use as schemas, one on each line.
  namespace:
    description: For namespaced objects that name none.
  rules:
    description: Validation rules to lower, as ID=warning or ID=off, separated by commas.
  policies:
    description: Files or folders of admission policies that the cluster holds, one on each line.
  schema-location:
    description: Folders or URL templates of JSON schemas for custom resources, one on each line.
  dry-run:
    description: With cluster, also ask the server about each change. That needs write rights.
    default: "false"
  server-side:
    description: Predict server-side applies instead of client-side ones.
    default: "false"
  kubeconfig:
    description: The kubeconfig to compare with, instead of the default one.
  context:
    description: The context to compare with, for the apps that name none.
  strict:
    description: Fail on warnings and on what had to be skipped.
    default: "false"
  name:
    description: Keeps the comments of several reviews of one pull request apart.
    default: review
  comment:
    description: Whether to comment on the pull request.
    default: "true"
  token:
    description: The token to comment with. It needs to write pull requests.
    default: ${{ github.token }}
  working-directory:
    description: Where the repository is checked out.
    default: .

outputs:
  exit-code:
    description: 0 if nothing blocks, 1 for what only strict refuses, 2 if there is no answer, 3 if something blocks. The action exits with it.
    value: ${{ steps.review.outputs.exit-code }}
  html:
    description: The path of the HTML report. Empty if there is none.
    value: ${{ steps.review.outputs.html }}

runs:
  using: composite
  steps:
    - name: Build keelson
      shell: bash
      run: cd "$GITHUB_ACTION_PATH" && npm run --silent setup
    # GitHub never replaces a cache, so each commit saves its own, and starts from the newest before it.
    - name: Keep the cache
      if: inputs.cache == 'true'
      uses: actions/cache@v4
      with:
        path: ${{ runner.temp }}/keelson-cache
        key: keelson-${{ inputs.name }}-${{ inputs.shard }}-${{ github.sha }}
        restore-keys: keelson-${{ inputs.name }}-${{ inputs.shard }}-
    # Inputs travel as variables, so that none becomes part of a shell line.
    - name: Review
      id: review
      shell: bash
      working-directory: ${{ inputs.working-directory }}
      run: node "$GITHUB_ACTION_PATH/deploy/ci/scripts/github-review.js"
      env:
        KEELSON_CACHE_DIR: ${{ runner.temp }}/keelson-cache
        INPUT_BASE: ${{ inputs.base }}
        INPUT_ENV: ${{ inputs.env }}
        INPUT_SHARD: ${{ inputs.shard }}
        INPUT_LIVE: ${{ inputs.live }}
        INPUT_CLUSTER: ${{ inputs.cluster }}
        INPUT_ALLOW: ${{ inputs.allow }}
        INPUT_REPO: ${{ inputs.repo }}
        INPUT_CLUSTERS: ${{ inputs.clusters }}
        INPUT_CONFIG: ${{ inputs.config }}
        INPUT_MIRROR: ${{ inputs.mirror }}
        INPUT_ALLOW_FETCH: ${{ inputs.allow-fetch }}
        INPUT_OFFLINE: ${{ inputs.offline }}
        INPUT_CACHE: ${{ inputs.cache }}
        INPUT_OMIT: ${{ inputs.omit }}
        INPUT_KUBE_VERSION: ${{ inputs.kube-version }}
        INPUT_API_VERSIONS: ${{ inputs.api-versions }}
        INPUT_CRDS: ${{ inputs.crds }}
        INPUT_NAMESPACE: ${{ inputs.namespace }}
        INPUT_RULES: ${{ inputs.rules }}
        INPUT_POLICIES: ${{ inputs.policies }}
        INPUT_SCHEMA_LOCATION: ${{ inputs.schema-location }}
        INPUT_DRY_RUN: ${{ inputs.dry-run }}
        INPUT_SERVER_SIDE: ${{ inputs.server-side }}
        INPUT_KUBECONFIG: ${{ inputs.kubeconfig }}
        INPUT_CONTEXT: ${{ inputs.context }}
        INPUT_STRICT: ${{ inputs.strict }}
        INPUT_NAME: ${{ inputs.name }}
        INPUT_COMMENT: ${{ inputs.comment }}
        INPUT_TOKEN: ${{ inputs.token }}
