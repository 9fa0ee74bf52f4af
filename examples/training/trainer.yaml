# A training that survives the loss of its pod. It saves a checkpoint on SIGTERM, and the next attempt goes on from
# there. No other training of the model starts in between. It needs setup.yaml.
#
#   kubectl create -f examples/training/trainer.yaml
#   kubectl delete pod -l onelane.dev/job=train    # as a spot node would
#   kubectl onelane why RUN
apiVersion: onelane.dev/v1alpha1
kind: WorkflowRun
metadata:
  generateName: trainer-
spec:
  image: busybox:1.37
  inputs:
    model: resnet
    epochs: 60
  jobs:
    train:
      concurrency:
        group: train-${{ inputs.model }}
        queue: max
      retry: {limit: 3, delay: 10s}
      timeout: 12h # for each attempt
      env:
        # The same in every attempt, and after onelane rerun --failed.
        CHECKPOINT: /checkpoints/${{ github.run_id }}
        EPOCHS: ${{ inputs.epochs }}
      podTemplate:
        spec:
          terminationGracePeriodSeconds: 90 # how long saving may take
          volumes: [{name: checkpoints, persistentVolumeClaim: {claimName: checkpoints}}]
      stepTemplate:
        volumeMounts: [{name: checkpoints, mountPath: /checkpoints}]
      steps:
        - name: train
          run: |
            epoch=0
            if [ -e "$CHECKPOINT" ]; then epoch=$(cat "$CHECKPOINT"); fi

            save() {
              # A kill in mid-write must leave the last checkpoint whole.
              echo "$epoch" > "$CHECKPOINT.new"
              mv "$CHECKPOINT.new" "$CHECKPOINT"
              echo "saved epoch $epoch"
            }
            trap 'save; exit 143' TERM

            echo "attempt $ONELANE_ATTEMPT starts after epoch $epoch"
            while [ "$epoch" -lt "$EPOCHS" ]; do
              sleep 1 # stands for an epoch
              epoch=$((epoch + 1))
              echo "epoch $epoch"
              # A node can also vanish without a signal.
              if [ $((epoch % 25)) = 0 ]; then save; fi
            done
            echo "trained for $epoch epochs"
