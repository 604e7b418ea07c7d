name: keelson lock
description: Record cluster facts, and keep a pull request open while the committed ones are stale.

inputs:
  path:
    description: An app, or a folder of apps.
    default: .
  env:
    description: One environment. By default all of them.
  branch:
    description: The branch of the pull request. The action overwrites its own commit there.
    default: keelson/lock
  token:
    description: The token to open the pull request with. The push uses the credentials of the checkout.
    default: ${{ github.token }}

outputs:
  pull-request:
    description: The URL of the pull request. Empty if every lock is up to date.
    value: ${{ steps.lock.outputs.pull-request }}

runs:
  using: composite
  steps:
    - name: Build keelson
      shell: bash
      run: cd "$GITHUB_ACTION_PATH/../../.." && npm run --silent setup
    - name: Lock
      id: lock
      shell: bash
      run: node "$GITHUB_ACTION_PATH/../scripts/github-lock.js"
      env:
        INPUT_PATH: ${{ inputs.path }}
        INPUT_ENV: ${{ inputs.env }}
        INPUT_BRANCH: ${{ inputs.branch }}
        INPUT_TOKEN: ${{ inputs.token }}
