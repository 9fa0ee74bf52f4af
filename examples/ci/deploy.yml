# For .github/workflows/. The job stays on its own runner, and takes turns with all in examples/shared-database/.
# In any other CI system, the last step is the same command.
name: deploy

on:
  push:
    branches: [main]

jobs:
  apply:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
      - uses: hashicorp/setup-terraform@v3
      - name: Install Onelane
        run: pipx install git+https://git.example.com/platform/onelane.git # your copy of Onelane's repository
      - name: Log in
        env:
          CREDENTIALS: ${{ secrets.ONELANE_KUBECONFIG }} # see access.yaml
        run: (umask 077; printenv CREDENTIALS > "$RUNNER_TEMP/kubeconfig")
      - run: terraform init
      # exec lets a cancel reach the lock, which passes it on. If the runner is killed outright, the group stays held
      # until someone has checked on Terraform and run `onelane cancel --abandon`.
      - name: Apply
        run: |
          exec onelane lock orders-db --kubeconfig "$RUNNER_TEMP/kubeconfig" --namespace ci --group-namespace shop \
            --timeout 30m --reason "$GITHUB_REPOSITORY, run $GITHUB_RUN_ID" -- terraform apply -auto-approve
