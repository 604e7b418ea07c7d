# Add to .gitlab-ci.yml, and name your copy of keelson. To comment, it needs the masked variable KEELSON_GITLAB_TOKEN.
keelson-review:
  image: node:22
  rules:
    - if: $CI_PIPELINE_SOURCE == "merge_request_event"
  interruptible: true
  # parallel: 4 splits the apps over four jobs.
  variables:
    GIT_DEPTH: "0" # the merge base must be there
    KEELSON_URL: https://gitlab.example.com/YOUR-GROUP/keelson.git
    KEELSON_REF: COMMIT
  script:
    - keelson=$(mktemp -d)
    - git clone --quiet --no-checkout -- "$KEELSON_URL" "$keelson"
    - git -C "$keelson" checkout --quiet "$KEELSON_REF"
    - (cd "$keelson" && npm run --silent setup)
    # Further arguments, such as --strict or --config FILE, go to keelson review.
    - node "$keelson/deploy/ci/scripts/gitlab-review.js"
  cache:
    key: keelson-$CI_JOB_NAME_SLUG
    paths: [.keelson-cache/]
  artifacts:
    when: always
    expose_as: keelson review
    paths: [keelson-review/]
