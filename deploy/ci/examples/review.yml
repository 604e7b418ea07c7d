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
      - uses: actions/upload-artifact@v4
        if: ${{ !cancelled() && steps.keelson.outputs.html }}
        with:
          name: keelson-review
          path: ${{ steps.keelson.outputs.html }}
