apiVersion: v1
kind: PersistentVolumeClaim
metadata:
  name: cache
  namespace: shop
spec:
  accessModes: [ReadWriteOnce]
status:
  phase: Bound
