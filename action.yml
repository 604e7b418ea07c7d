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
    description: The URL by which Applications name this repository.
  clusters:
    description: A file of clusters, for ApplicationSets.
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
    # Inputs travel as variables, so that none becomes part of a shell line.
    - name: Review
      id: review
      shell: bash
      working-directory: ${{ inputs.working-directory }}
      run: node "$GITHUB_ACTION_PATH/deploy/ci/scripts/github-review.js"
      env:
        INPUT_BASE: ${{ inputs.base }}
        INPUT_ENV: ${{ inputs.env }}
        INPUT_SHARD: ${{ inputs.shard }}
        INPUT_LIVE: ${{ inputs.live }}
        INPUT_CLUSTER: ${{ inputs.cluster }}
        INPUT_ALLOW: ${{ inputs.allow }}
        INPUT_REPO: ${{ inputs.repo }}
        INPUT_CLUSTERS: ${{ inputs.clusters }}
        INPUT_STRICT: ${{ inputs.strict }}
        INPUT_NAME: ${{ inputs.name }}
        INPUT_COMMENT: ${{ inputs.comment }}
        INPUT_TOKEN: ${{ inputs.token }}
