# One match a pod: the server exits after it, and Agones starts a fresh one in its place.
# Pods share one key, since a player may find a new pod at an old one's address. Make it first:
#   openssl genpkey -algorithm ed25519 -out host_key.pem
#   kubectl create secret generic constrictor --from-file=host_key.pem
apiVersion: agones.dev/v1
kind: Fleet
metadata:
  name: constrictor
spec:
  replicas: 2
  scheduling: Packed
  template:
    spec:
      ports:
        - name: game
          portPolicy: Dynamic
          containerPort: 27460
          protocol: UDP
      health:
        initialDelaySeconds: 30
        periodSeconds: 10
        failureThreshold: 3
      template:
        metadata:
          annotations:
            prometheus.io/scrape: "true"
            prometheus.io/port: "9090"
        spec:
          volumes:
            - { name: key, secret: { secretName: constrictor } }
          containers:
            - name: server
              image: constrictor-server:0.2.0 # Put the name that you pushed it under here.
              args: [server, --matches, "1", --bots, "20", --port, "27460", --metrics-port, "9090",
                     --key, /keys/host_key.pem]
              volumeMounts:
                - { name: key, mountPath: /keys, readOnly: true }
              ports:
                - name: metrics
                  containerPort: 9090
                  protocol: TCP
              resources:
                requests: { cpu: "1", memory: 512Mi }
                # No limit on CPU: being throttled would stall ticks.
                limits: { memory: 512Mi }
              securityContext:
                runAsNonRoot: true
                allowPrivilegeEscalation: false
                capabilities: { drop: [ALL] }
