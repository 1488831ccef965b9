# Three Corral nodes in the namespace shop. docs/deploying.md says how to make the image and the
# three Secrets.
#
# NOT RUN ON KUBERNETES. The tests parse the node file below, and check that its ports, files and
# names agree with the rest. Discovery and both kinds of TLS are tested on loopback. Scheduling,
# probes, volumes, the NetworkPolicy and a real cluster's DNS are not.
apiVersion: v1
kind: ConfigMap
metadata: {name: corral, namespace: shop}
data:
  node.yaml: |
    namespace: shop
    redis:
      endpoints: ["redis://redis.shop.svc.cluster.local:6379"]
      password: "${file:/etc/corral/secrets/redis-password}"
    cluster:
      host: "${POD_IP}"
      port: 5701
      busPort: 5702
      dns: corral-members.shop.svc.cluster.local
      tls:
        certFile: /etc/corral/bus/tls.crt
        keyFile: /etc/corral/bus/tls.key
        caFile: /etc/corral/bus/ca.crt
    http:
      host: 0.0.0.0
      port: 8443
      token: "${file:/etc/corral/secrets/token}"
      readToken: "${file:/etc/corral/secrets/read-token}"
      tls: {certFile: /etc/corral/https/tls.crt, keyFile: /etc/corral/https/tls.key}
    caches:
      product:
        ttl: 5m
        loader: {url: "http://catalog.shop.svc.cluster.local/products/{key}"}
---
# How the nodes find each other: a name with an address for each pod.
apiVersion: v1
kind: Service
metadata: {name: corral-members, namespace: shop}
spec:
  clusterIP: None
  # A node joins before it is ready, so the others must be able to find it by then.
  publishNotReadyAddresses: true
  selector: {app: corral}
  ports:
    - {name: hazelcast, port: 5701}
---
# What clients call.
apiVersion: v1
kind: Service
metadata: {name: corral, namespace: shop}
spec:
  selector: {app: corral}
  ports:
    - {name: https, port: 443, targetPort: https}
---
# A node keeps nothing on disk and needs no stable name, so this is no StatefulSet.
apiVersion: apps/v1
kind: Deployment
metadata: {name: corral, namespace: shop}
spec:
  replicas: 3
  strategy:
    rollingUpdate: {maxSurge: 1, maxUnavailable: 0}
  selector:
    matchLabels: {app: corral}
  template:
    metadata:
      labels: {app: corral}
    spec:
      automountServiceAccountToken: false # Corral never calls the Kubernetes API.
      enableServiceLinks: false
      # The pause before the stop, and then up to 30 s for the node.
      terminationGracePeriodSeconds: 40
      securityContext:
        runAsNonRoot: true
        runAsUser: 10001
        fsGroup: 10001
        seccompProfile: {type: RuntimeDefault}
      containers:
        - name: corral
          image: corral-node:0.1.0 # Yours: a Java runtime and /app/corral-node.jar.
          command:
            - java
            - -XX:+ExitOnOutOfMemoryError
            - -XX:MaxRAMPercentage=60
            - -Dsun.net.inetaddr.ttl=5 # The JVM would keep the members' addresses for 30 s.
            - -jar
            - /app/corral-node.jar
            - node
            - /etc/corral/conf/node.yaml
          env:
            - name: POD_IP
              valueFrom: {fieldRef: {fieldPath: status.podIP}}
          ports:
            - {name: https, containerPort: 8443}
            - {name: hazelcast, containerPort: 5701}
            - {name: bus, containerPort: 5702}
          startupProbe:
            httpGet: {path: /health/live, port: https, scheme: HTTPS}
            periodSeconds: 2
            failureThreshold: 30
          livenessProbe:
            httpGet: {path: /health/live, port: https, scheme: HTTPS}
            timeoutSeconds: 5
          readinessProbe:
            httpGet: {path: /health/ready, port: https, scheme: HTTPS}
            periodSeconds: 2
            timeoutSeconds: 2
          lifecycle:
            # SIGTERM closes the port at once, so first let the Service stop sending to this pod.
            preStop: {exec: {command: [sleep, "5"]}}
          resources:
            requests: {cpu: "1", memory: 1Gi}
            limits: {memory: 1Gi}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
          volumeMounts:
            - {name: conf, mountPath: /etc/corral/conf, readOnly: true}
            - {name: secrets, mountPath: /etc/corral/secrets, readOnly: true}
            - {name: bus, mountPath: /etc/corral/bus, readOnly: true}
            - {name: https, mountPath: /etc/corral/https, readOnly: true}
            - {name: tmp, mountPath: /tmp}
      volumes:
        - {name: conf, configMap: {name: corral}}
        - {name: secrets, secret: {secretName: corral, defaultMode: 0440}}
        - {name: bus, secret: {secretName: corral-bus, defaultMode: 0440}}
        - {name: https, secret: {secretName: corral-https, defaultMode: 0440}}
        - {name: tmp, emptyDir: {}}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata: {name: corral, namespace: shop}
spec:
  maxUnavailable: 1
  selector:
    matchLabels: {app: corral}
---
# Hazelcast's port has no TLS and no authentication: this policy is all that keeps it private. It
# does nothing unless the cluster's network plugin enforces policies.
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata: {name: corral, namespace: shop}
spec:
  podSelector:
    matchLabels: {app: corral}
  policyTypes: [Ingress]
  ingress:
    - from:
        - podSelector: {matchLabels: {app: corral}}
      ports: [{port: 5701}, {port: 5702}]
    # Pods of this namespace with this label. Add your Prometheus.
    - from:
        - podSelector: {matchLabels: {corral-client: "true"}}
      ports: [{port: 8443}]
