- id: keelson
  name: keelson validate
  description: Validates changed manifests, and every app that a changed file reaches, as the API server would.
  entry: keelson validate --changed
  language: node
  # Any file can be an app's input, and a commit that only removes files must be checked too.
  always_run: true
  require_serial: true
