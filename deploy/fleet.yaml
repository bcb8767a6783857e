# Servers that share one PostgreSQL, under Agones. Set the image and the public URL, and first make the secret:
#
#     kubectl create secret generic my-game --from-literal saves=postgres://USER:PASSWORD@HOST/DATABASE
apiVersion: agones.dev/v1
kind: Fleet
metadata:
  name: my-game
spec:
  replicas: 3
  template:
    spec:
      ports:
        - name: game
          containerPort: 7460
          protocol: TCPUDP
      health:
        # A start that migrates has to read all the saves first.
        initialDelaySeconds: 60
        periodSeconds: 5
        failureThreshold: 3
      # A server that is told to stop saves its rooms and hands them on.
      eviction:
        safe: Always
      template:
        metadata:
          labels:
            app: my-game
        spec:
          # The drain, and 20 seconds for the last checkpoint.
          terminationGracePeriodSeconds: 60
          containers:
            - name: server
              image: my-game
              args: [--public-url, "http://play.example.com:7460/", --metrics, "0.0.0.0:7461", --drain-seconds, "30"]
              env:
                - name: GAGGLE_SAVES
                  valueFrom:
                    secretKeyRef: { name: my-game, key: saves }
              readinessProbe:
                httpGet: { path: /healthz, port: 7461 }
              resources:
                requests: { cpu: "1", memory: 1Gi }
---
# Keeps two servers with no players at hand.
apiVersion: autoscaling.agones.dev/v1
kind: FleetAutoscaler
metadata:
  name: my-game
spec:
  fleetName: my-game
  policy:
    type: Buffer
    buffer: { bufferSize: 2, minReplicas: 3, maxReplicas: 20 }
---
# Where the public URL leads. Whichever server answers sends the player on to the one that has their room.
apiVersion: v1
kind: Service
metadata:
  name: my-game
spec:
  type: LoadBalancer
  selector:
    app: my-game
  ports:
    - { name: tcp, protocol: TCP, port: 7460 }
    - { name: udp, protocol: UDP, port: 7460 }
