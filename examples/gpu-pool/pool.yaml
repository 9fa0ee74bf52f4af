# Eight GPUs, shared by weight. Each model is trained by one run at a time.
#
#   kubectl apply -f examples/gpu-pool/pool.yaml
#   kubectl onelane submit examples/gpu-pool/train.yaml -i model=bert -i gpus=6
#   kubectl onelane submit examples/gpu-pool/train.yaml -i model=bert                  # waits for bert, and takes no GPU
#   kubectl onelane submit examples/gpu-pool/train.yaml -i model=resnet -i priority=10 # gets the last two
#   kubectl onelane timeline
apiVersion: onelane.dev/v1alpha1
kind: ConcurrencyGroup
metadata:
  name: gpu-pool
spec:
  limit: 8
  queue: max
  maxQueuedDuration: 24h
---
apiVersion: onelane.dev/v1alpha1
kind: ConcurrencyGroup
metadata:
  name: models
spec:
  pattern: model-* # each of these groups has a limit and a queue of its own
  queue: max
  maxQueuedDuration: 24h
