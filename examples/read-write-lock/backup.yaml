apiVersion: batch/v1
kind: Job
metadata:
  generateName: backup-
  labels:
    onelane.dev/concurrency: catalog-db # one place of 100
spec:
  template:
    spec:
      schedulingGates: [{name: onelane.dev/concurrency}]
      restartPolicy: Never
      containers: [{name: backup, image: "busybox:1.37", command: [sleep, "10"]}]
