apiVersion: example.com/v1
kind: Pipeline
metadata:
  name: nightly
  namespace: shop
spec:
  days: [mon, fri]
  steps:
    - {name: lint, run: make lint}
    - {name: build, run: make}
    - {name: test, run: make test, timeout: 5m}
  pools:
    - {size: 1, zone: west}
    - {size: 2, zone: east}
