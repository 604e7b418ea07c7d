# The sidecar without an image of its own: the pod unpacks keelson's tarball and runs it in the stock Node image.
apiVersion: apps/v1
kind: Deployment
metadata:
  name: argocd-repo-server
spec:
  template:
    spec:
      initContainers:
        - name: keelson-install
          image: docker.io/library/node:22-alpine
          env:
            # Replace both: where you host the file that `npm pack` wrote, and what sha256sum prints for it.
            - {name: KEELSON_URL, value: "https://files.example.com/keelson-0.1.0.tgz"}
            - {name: KEELSON_SHA256, value: REPLACE}
          workingDir: /opt/keelson
          command:
            - sh
            - -ec
            - |
              wget -O keelson.tgz "$KEELSON_URL"
              echo "$KEELSON_SHA256  keelson.tgz" | sha256sum -c -
              tar -xzf keelson.tgz --strip-components=1
              mkdir -p bin
              ln -sf ../dist/cli/keelson.js bin/keelson
          resources:
            requests: {cpu: 100m, memory: 64Mi}
            limits: {memory: 128Mi}
          securityContext:
            runAsUser: 999
            runAsNonRoot: true
            readOnlyRootFilesystem: true
            allowPrivilegeEscalation: false
            capabilities: {drop: [ALL]}
            seccompProfile: {type: RuntimeDefault}
          volumeMounts:
            - {name: keelson-package, mountPath: /opt/keelson}
      containers:
        - name: keelson
          image: docker.io/library/node:22-alpine
          command: [/var/run/argocd/argocd-cmp-server]
          env:
            - {name: PATH, value: "/opt/keelson/bin:/usr/local/bin:/usr/bin:/bin"}
            # For the live guard, uncomment this, and the mount and the volume keelson-guard.
            # - {name: KEELSON_GUARD, value: /etc/keelson/guard.yaml}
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
            - {name: keelson-package, mountPath: /opt/keelson, readOnly: true}
            - {name: keelson-package, mountPath: /home/argocd/cmp-server/config, subPath: deploy, readOnly: true}
            # - {name: keelson-guard, mountPath: /etc/keelson, readOnly: true}
      volumes:
        # Not the repo-server's own tmp, which holds every repository's clone.
        - {name: keelson-tmp, emptyDir: {}}
        - {name: keelson-package, emptyDir: {}}
        # - {name: keelson-guard, secret: {secretName: keelson-guard}}
