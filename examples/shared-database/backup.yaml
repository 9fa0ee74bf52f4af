# A backup never sees half a migration.
apiVersion: batch/v1
kind: CronJob
metadata:
  name: backup
  namespace: shop
spec:
  schedule: "0 3 * * *"
  timeZone: Etc/UTC
  jobTemplate:
    metadata:
      labels: # here, so that each Job has it
        onelane.dev/concurrency: orders-db
    spec:
      template:
        spec:
          schedulingGates: [{name: onelane.dev/concurrency}]
          restartPolicy: Never
          containers:
            - name: backup
              image: busybox:1.37
              command: [sh, -c, 'echo "dumping the orders"; sleep 2']
