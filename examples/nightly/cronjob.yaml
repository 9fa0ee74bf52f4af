# Submits a run each night. It needs the chart's ClusterRole onelane-submitter, and the image that you built.
#   kubectl apply -f examples/nightly/
#   kubectl create job --from cronjob/nightly nightly-now    # tries it at once
#   kubectl onelane logs nightly-now -f                      # once the Job has submitted it
apiVersion: v1
kind: ServiceAccount
metadata:
  name: nightly
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: nightly
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: onelane-submitter
subjects:
  - kind: ServiceAccount
    name: nightly
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: nightly
data:
  retrain.yaml: |
    id: retrain
    inputs:
      model_type: {type: string, required: true}
    # If last night's run is still going, tonight's waits for it.
    concurrency:
      group: train-${{ .inputs.model_type }}
    jobs:
      train:
        timeout: 6h
        steps:
          - run: echo "retraining ${{ .inputs.model_type }}"
---
apiVersion: batch/v1
kind: CronJob
metadata:
  name: nightly
spec:
  schedule: "30 2 * * *"
  timeZone: Etc/UTC
  jobTemplate:
    spec:
      backoffLimit: 3
      template:
        spec:
          serviceAccountName: nightly
          restartPolicy: Never
          securityContext:
            runAsNonRoot: true
            seccompProfile: {type: RuntimeDefault}
          containers:
            - name: submit
              image: onelane:dev
              # The run takes the Job's name, so a pod that is retried makes no second run.
              args:
                - submit
                - /workflows/retrain.yaml
                - --name=$(JOB_NAME)
                - --image=busybox:1.37
                - --input=model_type=xgboost
              env:
                - name: JOB_NAME
                  valueFrom:
                    fieldRef:
                      fieldPath: metadata.labels['batch.kubernetes.io/job-name']
              volumeMounts:
                - {name: workflows, mountPath: /workflows, readOnly: true}
              resources:
                requests: {cpu: 100m, memory: 128Mi}
              securityContext:
                allowPrivilegeEscalation: false
                readOnlyRootFilesystem: true
                capabilities: {drop: [ALL]}
          volumes:
            - name: workflows
              configMap: {name: nightly}
