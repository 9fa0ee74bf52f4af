apiVersion: onelane.dev/v1alpha1
kind: WorkflowRun
metadata:
  generateName: release-
spec:
  image: busybox:1.37
  inputs: {version: "2.0"}
  concurrency: {group: storefront, queue: max}
  jobs:
    deploy:
      steps:
        - run: echo "releasing ${{ inputs.version }}"; sleep 3
