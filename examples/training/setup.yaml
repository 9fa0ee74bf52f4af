# What trainer.yaml and sweep.yaml need: a volume that outlives a pod, and a pool.
#
#   kubectl apply -f examples/training/setup.yaml
apiVersion: v1
kind: PersistentVolumeClaim
metadata:
  name: checkpoints
spec:
  accessModes: [ReadWriteOnce]
  resources: {requests: {storage: 1Gi}}
---
apiVersion: onelane.dev/v1alpha1
kind: ConcurrencyGroup
metadata:
  name: gpus
spec:
  limit: 2 # one place for each GPU
  queue: max
  maxPending: 2 # so short that sweep.yaml does not fit
