# The whole pipeline in one namespace. It needs your own build of the image, and a secret: see docs/deployment.md.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
namespace: stargrid
resources:
  - namespace.yaml
  - mongo.yaml
  - redis.yaml
  - server.yaml
  - sniffers.yaml
  - worker.yaml
images:
  - name: stargrid
    # Where you pushed the image. As it stands this is no valid name, so that nobody else's image is ever pulled.
    newName: YOUR-REGISTRY/STARGRID
    newTag: 0.2.0
patches:
  - path: every-pod.yaml
    target: { kind: Deployment|StatefulSet }
  - path: store-urls.yaml
    target: { kind: Deployment, name: server|sniffers }
