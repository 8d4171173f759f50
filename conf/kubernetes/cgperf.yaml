# SPDX-License-Identifier: MIT
# cgperfd on every node. Set `image` to where you pushed what scripts/build-image made.
apiVersion: v1
kind: Namespace
metadata:
  name: cgperf
  labels:
    # The stricter levels allow neither hostPID nor a hostPath.
    pod-security.kubernetes.io/enforce: privileged
---
# A full node is where it is most wanted. There it displaces a pod of lower priority.
apiVersion: scheduling.k8s.io/v1
kind: PriorityClass
metadata:
  name: cgperf
value: 1000000
---
apiVersion: apps/v1
kind: DaemonSet
metadata:
  name: cgperf
  namespace: cgperf
spec:
  selector:
    matchLabels: &labels
      app.kubernetes.io/name: cgperf
  updateStrategy:
    # No surge: the archive takes one daemon at a time.
    rollingUpdate: {maxUnavailable: 10%, maxSurge: 0}
  template:
    metadata:
      labels: *labels
    spec:
      priorityClassName: cgperf
      # The image is for one architecture. In a mixed cluster, add kubernetes.io/arch.
      nodeSelector:
        kubernetes.io/os: linux
      tolerations:
        - operator: Exists
      automountServiceAccountToken: false
      enableServiceLinks: false
      # For `cgperfctl ps`, and the processes that `why` names.
      hostPID: true
      containers:
        - name: cgperfd
          image: localhost/cgperf:0.2.0
          imagePullPolicy: IfNotPresent
          # Where pods have IPv6 addresses, listen on [::]:9776.
          args: ["--hostname=$(NODE_NAME)", "--listen=0.0.0.0:9776"]
          env:
            - name: NODE_NAME
              valueFrom: {fieldRef: {fieldPath: spec.nodeName}}
          ports:
            - {name: metrics, containerPort: 9776}
          securityContext:
            # Kubernetes gives capabilities to root alone. Only the helper stays root.
            runAsUser: 0
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            seccompProfile: {type: RuntimeDefault}
            capabilities:
              drop: [ALL]
              add:
                - PERFMON
                - BPF
                # Remove this where kernel.perf_event_paranoid is 2 or less.
                - SYS_ADMIN
                # To list the kubelet's directories.
                - DAC_READ_SEARCH
                # To go on as the user cgperf, and give that the archive.
                - SETUID
                - SETGID
                - CHOWN
          resources:
            # It uses far less CPU, but the request is its weight when the node is full.
            requests: {cpu: 100m, memory: 64Mi}
            # The kernel's tables count too, and grow with the CPUs: see docs/performance.md.
            limits: {cpu: "1", memory: 512Mi}
          startupProbe:
            httpGet: &health {path: /healthz, port: metrics}
            periodSeconds: 2
            failureThreshold: 60
          readinessProbe: {httpGet: *health, timeoutSeconds: 5}
          livenessProbe: {httpGet: *health, timeoutSeconds: 5, failureThreshold: 6}
          volumeMounts:
            - {name: socket, mountPath: /run/cgperf}
            - {name: archive, mountPath: /var/lib/cgperf}
            # `cgperfctl export` drafts its file here.
            - {name: drafts, mountPath: /tmp}
            - {name: cgroups, mountPath: /host/sys/fs/cgroup, readOnly: true}
            # Pods and containers are named after what is in these. No log is opened.
            - {name: pods, mountPath: /host/var/log/pods, readOnly: true}
            - {name: containers, mountPath: /host/var/log/containers, readOnly: true}
      volumes:
        - {name: socket, emptyDir: {medium: Memory, sizeLimit: 1Mi}}
        - {name: archive, hostPath: {path: /var/lib/cgperf, type: DirectoryOrCreate}}
        - {name: drafts, emptyDir: {}}
        - {name: cgroups, hostPath: {path: /sys/fs/cgroup, type: Directory}}
        - {name: pods, hostPath: {path: /var/log/pods, type: Directory}}
        - {name: containers, hostPath: {path: /var/log/containers, type: Directory}}
---
# The port has no authentication. Name the namespace of your Prometheus here.
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: cgperf
  namespace: cgperf
spec:
  podSelector: {}
  # It opens no connection itself.
  policyTypes: [Ingress, Egress]
  ingress:
    - from:
        - namespaceSelector:
            matchLabels: {kubernetes.io/metadata.name: monitoring}
      ports:
        - port: metrics
