# A freeze that one hotfix gets through.
#
#   kubectl apply -f examples/release-freeze/group.yaml
#   kubectl onelane pause storefront --reason "holiday freeze"
#   kubectl onelane submit examples/release-freeze/release.yaml -i version=2.0     # waits, and its clock stands
#   hotfix=$(kubectl onelane submit examples/release-freeze/release.yaml -i version=1.9.1 -o name)
#   kubectl onelane promote "$hotfix" --through-pause --reason "checkout is down"
#   kubectl onelane wait "$hotfix"
#   kubectl onelane resume storefront                                              # now 2.0 follows
apiVersion: onelane.dev/v1alpha1
kind: ConcurrencyGroup
metadata:
  name: storefront
spec:
  queue: max
  protected: true
