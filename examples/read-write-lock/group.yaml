# Backups share the database, and a migration has it alone. Backups that come later wait behind the migration.
#
#   kubectl apply -f examples/read-write-lock/group.yaml
#   kubectl create -f examples/read-write-lock/backup.yaml     # twice: both run at once
#   kubectl create -f examples/read-write-lock/migration.yaml
#   kubectl onelane lock catalog-db --weight all -- sleep 5    # the same from a terminal
apiVersion: onelane.dev/v1alpha1
kind: ConcurrencyGroup
metadata:
  name: catalog-db
spec:
  limit: 100
  queue: max
  protected: true
