apiVersion: onelane.dev/v1alpha1
kind: WorkflowRun
metadata:
  generateName: train-
spec:
  image: busybox:1.37
  inputs: {model: bert, gpus: 2, priority: 0}
  concurrency:
    - group: model-${{ inputs.model }}
      queue: max
    - group: gpu-pool
      queue: max
      weight: ${{ inputs.gpus }}
      priority: ${{ inputs.priority }}
  jobs:
    train:
      # A weight only counts places. Ask Kubernetes for the devices too:
      # stepTemplate: {resources: {limits: {nvidia.com/gpu: "${{ inputs.gpus }}"}}}
      steps:
        - run: echo "training ${{ inputs.model }} on ${{ inputs.gpus }} GPUs"; sleep 10
