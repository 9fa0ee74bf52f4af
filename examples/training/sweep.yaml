# Six trainings on a pool with two places and a queue of two. The legs that do not fit are held back, and none is lost.
# The last job picks the best. It needs setup.yaml.
#
#   kubectl create -f examples/training/sweep.yaml
#   kubectl onelane timeline gpus --watch
#   kubectl onelane logs RUN --job best
apiVersion: onelane.dev/v1alpha1
kind: WorkflowRun
metadata:
  generateName: sweep-
spec:
  image: busybox:1.37
  jobs:
    train:
      strategy:
        matrix:
          depth: [2, 4, 6, 8, 10, 12]
        failFast: false # one bad leg does not cancel the others
      concurrency: {group: gpus, queue: max}
      retry: 2
      outputs:
        loss: ${{ steps.fit.outputs.loss }}
      steps:
        - id: fit
          env:
            DEPTH: ${{ matrix.depth }}
          run: |
            sleep 1 # stands for the training
            echo "loss=$(((DEPTH - 8) * (DEPTH - 8) + 3))" | tee -a "$GITHUB_OUTPUT"
    best:
      needs: train
      outputs:
        depth: ${{ steps.pick.outputs.depth }}
      steps:
        - id: pick
          env:
            # Both lists are in the legs' order. A program that reads JSON takes toJSON(legs.train) instead.
            DEPTHS: ${{ join(legs.train.*.matrix.depth, ' ') }}
            LOSSES: ${{ join(legs.train.*.outputs.loss, ' ') }}
          run: |
            cd "$ONELANE_WORKSPACE"
            printf '%s\n' $LOSSES > losses
            printf '%s\n' $DEPTHS | paste losses - | sort -g | head -n 1 > best
            read -r loss depth < best
            echo "the best depth is $depth, with a loss of $loss"
            echo "depth=$depth" >> "$GITHUB_OUTPUT"
