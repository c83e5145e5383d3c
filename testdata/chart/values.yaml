replicas: 2
image:
  repository: example.com/web
  tag: "1"
logLevel: info
password: change-me
resources:
  limits:
    cpu: 0.5
    memory: 1024Mi
