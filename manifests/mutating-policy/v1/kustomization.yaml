# Written by `make generate`; change its source in hack/codegen/ or operator/onelane/api/.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
- policy.yaml
