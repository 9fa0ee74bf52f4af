# Another team's Job waits in the same queue. A run joins with the same block as its `concurrency`.
apiVersion: batch/v1
kind: Job
metadata:
  name: export
  namespace: analytics
  labels:
    onelane.dev/concurrency: orders-db
  annotations:
    onelane.dev/concurrency: "{group: orders-db, namespace: shop}"
spec:
  template:
    spec:
      schedulingGates: [{name: onelane.dev/concurrency}]
      restartPolicy: Never
      containers:
        - name: export
          image: busybox:1.37
          command: [sh, -c, 'echo "exporting the orders"; sleep 2']
