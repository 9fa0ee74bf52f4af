# One database, and everything that must have it alone: a release's migration, the nightly backup, another team's
# export, the CI job in examples/ci/, and you.
#
#   kubectl create namespace shop
#   kubectl create namespace analytics
#   kubectl apply -f examples/shared-database/
#   kubectl create job -n shop --from cronjob/backup backup-now
#   kubectl onelane lock -n shop orders-db --reason reindex -- sleep 5
#   kubectl onelane timeline -n shop
apiVersion: onelane.dev/v1alpha1
kind: ConcurrencyGroup
metadata:
  name: orders-db
  namespace: shop
spec:
  allowedNamespaces: [analytics, ci] # their members need no rights in shop
  protected: true # no newcomer cancels work that has started
  maxQueuedDuration: 1h
