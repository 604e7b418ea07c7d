# Values for the community chart argo-cd. Helm replaces lists: merge these with any that you already set.
repoServer:
  extraContainers:
    - name: keelson
      image: registry.example.com/keelson:0.1.0 # replace: the image that you built
      command: [/var/run/argocd/argocd-cmp-server]
      # For the live guard, uncomment this, and the mount and the volume keelson-guard.
      # env:
      #   - {name: KEELSON_GUARD, value: /etc/keelson/guard.yaml}
      resources:
        requests: {cpu: 100m, memory: 256Mi}
        limits: {memory: 2Gi}
      securityContext:
        runAsUser: 999
        runAsNonRoot: true
        readOnlyRootFilesystem: true
        allowPrivilegeEscalation: false
        capabilities: {drop: [ALL]}
        seccompProfile: {type: RuntimeDefault}
      volumeMounts:
        - {name: var-files, mountPath: /var/run/argocd}
        - {name: plugins, mountPath: /home/argocd/cmp-server/plugins}
        - {name: keelson-tmp, mountPath: /tmp}
        # - {name: keelson-guard, mountPath: /etc/keelson, readOnly: true}
  volumes:
    # Not the repo-server's own tmp, which holds every repository's clone.
    - {name: keelson-tmp, emptyDir: {}}
    # - {name: keelson-guard, secret: {secretName: keelson-guard}}
