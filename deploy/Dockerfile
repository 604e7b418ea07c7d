# The sidecar's image. In a clone: docker build --file deploy/Dockerfile --tag IMAGE .
ARG NODE_IMAGE=docker.io/library/node:22-alpine

FROM ${NODE_IMAGE} AS build
WORKDIR /build
COPY .npmrc package.json package-lock.json ./
RUN npm ci --ignore-scripts
COPY . .
RUN npm run build

FROM ${NODE_IMAGE}
# For Helm and Kustomize components: --build-arg TOOLS="helm kustomize"
ARG TOOLS=""
RUN if [ -n "$TOOLS" ]; then apk add --no-cache $TOOLS; fi
# The command is bundled, so it needs no node_modules.
COPY --from=build /build/dist/cli /opt/keelson/dist/cli
COPY --from=build /build/dist/templates /opt/keelson/dist/templates
COPY --from=build /build/dist/validators /opt/keelson/dist/validators
COPY --from=build /build/dist/NOTICES.txt /opt/keelson/dist/NOTICES.txt
COPY LICENSE /opt/keelson/LICENSE
COPY package.json /opt/keelson/package.json
COPY schemas /opt/keelson/schemas
COPY templates /opt/keelson/templates
COPY deploy/plugin.yaml /home/argocd/cmp-server/config/plugin.yaml
RUN chmod -R a+rX /opt/keelson /home/argocd && ln -s /opt/keelson/dist/cli/keelson.js /usr/local/bin/keelson
USER 999
# As a sidecar, the pod replaces this with Argo CD's cmp-server.
ENTRYPOINT ["keelson"]
