apiVersion: example.com/v1
kind: Pipeline
metadata:
  name: nightly
  namespace: shop
spec:
  days: [mon, wed, fri]
  steps:
    - {name: build, run: make}
    - {name: test, run: make test, timeout: 9m}
    - {name: lint, run: make lint}
  pools:
    - {size: 1, zone: west}
    - {size: 4, zone: east}
