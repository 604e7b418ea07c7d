# Copy to .github/workflows/, and name your copy of keelson.
name: review

on: pull_request

permissions:
  contents: read
  pull-requests: write

# The run of an older push must not overwrite the comment of a newer one.
concurrency:
  group: ${{ github.workflow }}-${{ github.ref }}
  cancel-in-progress: true

jobs:
  review:
    runs-on: ubuntu-latest
    strategy:
      fail-fast: false # one shard that blocks must not silence the others
      matrix:
        shard: [1, 2, 3, 4]
    steps:
      - uses: actions/checkout@v5
        with:
          fetch-depth: 0 # the merge base must be there
          persist-credentials: false
      - uses: actions/setup-node@v5
        with:
          node-version: 22
      - uses: YOUR-ORG/keelson@COMMIT
        id: keelson
        with:
          shard: ${{ matrix.shard }}/${{ strategy.job-total }}
      - uses: actions/upload-artifact@v4
        if: ${{ !cancelled() && steps.keelson.outputs.html }}
        with:
          name: keelson-review-${{ matrix.shard }}
          path: ${{ steps.keelson.outputs.html }}

  # The one check to require, however many shards there are. It always runs, as a skipped check counts as passed.
  verdict:
    needs: review
    if: ${{ always() }}
    runs-on: ubuntu-latest
    steps:
      - run: test "$RESULT" = success
        env:
          RESULT: ${{ needs.review.result }}
