# In a chart's templates/, this holds up the release until the migration has had its turn and has succeeded.
apiVersion: batch/v1
kind: Job
metadata:
  name: migrate
  namespace: shop
  labels:
    onelane.dev/concurrency: orders-db
  annotations:
    # Helm's --timeout, 5 minutes by default, includes the wait for the group.
    helm.sh/hook: pre-install,pre-upgrade
spec:
  backoffLimit: 2 # it keeps the group between tries
  template:
    spec:
      # Where the chart has installed its mutating policy, this line is added for you.
      schedulingGates: [{name: onelane.dev/concurrency}]
      restartPolicy: Never
      containers:
        - name: migrate
          image: busybox:1.37
          command: [sh, -c, 'echo "migrating the schema"; sleep 2']
