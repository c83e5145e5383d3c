apiVersion: apps/v1
kind: Deployment
metadata:
  name: web
  namespace: shop
  labels:
    helm.sh/chart: web-1.41.1
spec:
  replicas: 3
  selector:
    matchLabels: {app: web}
  template:
    metadata:
      labels: {app: web}
    spec:
      containers:
        - name: app
          image: example.com/web:1.4
          resources:
            limits: {cpu: 0.5}
---
apiVersion: v1
kind: Secret
metadata:
  name: db
  namespace: shop
  labels:
    helm.sh/chart: web-1.41.1
stringData:
  password: example-one
---
apiVersion: v1
kind: Service
metadata:
  name: web
  namespace: shop
  labels:
    helm.sh/chart: web-1.41.1
spec:
  selector: {app: web}
  ports:
    - port: 80
---
apiVersion: v1
kind: ServiceAccount
metadata:
  name: web
  namespace: shop
  labels:
    helm.sh/chart: web-1.41.1
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: flags
  namespace: shop
data:
  checkout: "on"
