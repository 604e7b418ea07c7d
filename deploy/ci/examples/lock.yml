# Copy to .github/workflows/, and name your copy of keelson. The runner must be able to reach the clusters.
name: lock

on:
  schedule:
    - cron: "17 5 * * *"
  workflow_dispatch:

permissions:
  contents: write
  pull-requests: write

concurrency: keelson-lock

jobs:
  lock:
    runs-on: ubuntu-latest
    steps:
      # A pull request made with the job's own token starts no workflows, so it is not reviewed. LOCK_TOKEN mends that.
      - uses: actions/checkout@v5
        with:
          token: ${{ secrets.LOCK_TOKEN || github.token }}
      - uses: actions/setup-node@v5
        with:
          node-version: 22
      - name: Write the kubeconfig
        run: umask 077 && printenv CONTENT > "$RUNNER_TEMP/kubeconfig"
        env:
          CONTENT: ${{ secrets.READER_KUBECONFIG }}
      - uses: YOUR-ORG/keelson/deploy/ci/lock@COMMIT
        with:
          token: ${{ secrets.LOCK_TOKEN || github.token }}
        env:
          KUBECONFIG: ${{ runner.temp }}/kubeconfig
