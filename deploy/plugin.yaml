# Read by Argo CD's cmp-server from /home/argocd/cmp-server/config/plugin.yaml.
# No `version` and no `discover`: an Application asks for the plugin by this name, and no other is captured.
apiVersion: argoproj.io/v1alpha1
kind: ConfigManagementPlugin
metadata:
  name: keelson
spec:
  generate:
    command: [keelson, argocd, generate]
  parameters:
    dynamic:
      command: [keelson, argocd, parameters]
