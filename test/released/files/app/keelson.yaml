# yaml-language-server: $schema=./keelson.schema.json
version: 1
name: app
namespace: cdi
# The template asks for this. Correct it, or remove it and run keelson lock.
apiVersions:
  - route.openshift.io/v1
components:
  namespaces:
    manifests:
      - ./namespaces.yaml
  route:
    template: ./templates/route
    # keelson explain lists all the values of a template.
    values:
      # The Service that receives the traffic.
      service: web
      # For `reencrypt`, trust OpenShift's service CA instead of a `destinationCA`.
      serviceCA: true
