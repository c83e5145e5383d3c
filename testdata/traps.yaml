# A chart's template of objects that the server stores differently than they are written.
---
apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: db
  labels: null
  annotations: {}
spec:
  serviceName: db
  selector: {matchLabels: {app: db}}
  template:
    metadata: {labels: {app: db}, annotations: null, creationTimestamp: null}
    spec:
      hostNetwork: false
      serviceAccountName: robot
      affinity: {}
      nodeSelector: {}
      tolerations: []
      priorityClassName: ""
      containers:
      - name: db
        image: db
        imagePullPolicy: ""
        tty: false
        ports: [{containerPort: 5432, hostPort: 0}]
        env:
        - {name: EMPTY, value: ""}
        - {name: POD, valueFrom: {fieldRef: {fieldPath: metadata.name}}}
        - {name: CPU, valueFrom: {resourceFieldRef: {resource: limits.cpu}}}
        resources: {requests: {memory: 1000000, cpu: 1}, limits: {}}
        readinessProbe: {grpc: {port: 1}, initialDelaySeconds: 0, timeoutSeconds: 0}
        volumeMounts: [{name: data, mountPath: /data, readOnly: false, subPath: ""}]
      volumes:
      - {name: scratch}
      - {name: host, hostPath: {path: /tmp}}
      - {name: login, secret: {secretName: web}}
      - {name: token, projected: {sources: [{serviceAccountToken: {path: token}}]}}
  volumeClaimTemplates:
  - metadata: {name: data}
    spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1024Mi}}}
---
apiVersion: apps/v1
kind: DaemonSet
metadata: {name: agent}
spec:
  selector: {matchLabels: {app: agent}}
  template:
    metadata: {labels: {app: agent}}
    spec: {containers: [{name: agent, image: "agent:latest"}]}
---
apiVersion: batch/v1
kind: Job
metadata: {name: once}
spec: {template: {spec: {restartPolicy: Never, containers: [{name: job, image: job}]}}}
---
apiVersion: batch/v1
kind: CronJob
metadata: {name: nightly}
spec:
  schedule: 0 3 * * *
  jobTemplate: {spec: {template: {spec: {restartPolicy: Never, containers: [{name: job, image: job}]}}}}
---
{apiVersion: v1, kind: ServiceAccount, metadata: {name: robot}, imagePullSecrets: []}
---
apiVersion: v1
kind: List
items:
- {apiVersion: v1, kind: Pod, metadata: {name: bare}, spec: {containers: [{name: a, image: a}]}}
- apiVersion: v1
  kind: Service
  metadata: {name: outside}
  spec: {type: LoadBalancer, clusterIP: "", sessionAffinity: ClientIP, ports: [{port: 80, nodePort: null}]}
---
apiVersion: v1
kind: Secret
type: kubernetes.io/service-account-token
metadata: {name: token, annotations: {kubernetes.io/service-account.name: robot}}
---
apiVersion: v1
kind: Secret
metadata: {name: mixed}
data:
  overridden: YQ==
  wrapped: |
    YWJj
    ZGVm
stringData: {overridden: b, empty: ""}
---
apiVersion: v1
kind: ConfigMap
metadata: {name: sparse}
data: {nothing: null, empty: ""}
---
apiVersion: v1
kind: PersistentVolumeClaim
metadata: {name: files}
spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 0.5Gi}}}
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata: {name: closed}
spec:
  podSelector: {matchLabels: {}}
  ingress: [{ports: [{port: 80}], from: [{namespaceSelector: {matchLabels: {}}}]}]
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata: {name: db}
spec: {maxUnavailable: 0, selector: {matchLabels: {app: db}}}
---
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata: {name: absent}
spec:
  maxReplicas: 3
  scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: absent}
  behavior: {scaleUp: {stabilizationWindowSeconds: 0}}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata: {name: robot}
roleRef: {kind: ClusterRole, name: view}
subjects: [{kind: User, name: robot}, {kind: ServiceAccount, name: robot, apiGroup: ""}]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: "{{ .Release.Namespace }}:part"
  namespace: ignored
  labels: {sum: "{{ .Release.Namespace }}"}
rules: [{apiGroups: [""], resources: [pods], verbs: [get], resourceNames: []}]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata: {name: "{{ .Release.Namespace }}-sum"}
aggregationRule: {clusterRoleSelectors: [{matchLabels: {sum: "{{ .Release.Namespace }}"}}]}
rules: []
---
apiVersion: v1
kind: Namespace
metadata: {name: "{{ .Release.Namespace }}-annex"}
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingWebhookConfiguration
metadata: {name: "{{ .Release.Namespace }}"}
webhooks:
- name: nothing.example.com
  clientConfig: {caBundle: "", service: {name: absent, namespace: absent}}
  rules: [{apiGroups: [absent.example.com], apiVersions: [v1], operations: [CREATE], resources: [absent]}]
  admissionReviewVersions: [v1]
  sideEffects: None
