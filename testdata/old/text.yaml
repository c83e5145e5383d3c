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
      timeout: 5s
    password: example-one
  overview.json: '{"panels": [{"title": "Errors"}, {"title": "Latency", "unit": "ms"}]}'
  greeting: "hello"
