apiVersion: batch/v1
kind: Job
metadata:
  generateName: migrate-
  labels:
    onelane.dev/concurrency: catalog-db
  annotations:
    onelane.dev/concurrency: "{weight: all}" # alone, whatever the limit is or becomes
spec:
  template:
    spec:
      schedulingGates: [{name: onelane.dev/concurrency}]
      restartPolicy: Never
      containers: [{name: migrate, image: "busybox:1.37", command: [sleep, "3"]}]
