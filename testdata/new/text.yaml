apiVersion: v1
kind: ConfigMap
metadata:
  name: relay
  namespace: shop
data:
  relay.conf: |
    listen: 8080
    upstream:
      retries: 2
      timeout: 30s
    password: example-two
  overview.json: '{"panels": [{"title": "Errors"}, {"title": "Latency", "unit": "s"}]}'
  greeting: "hello "
