# A Corral node. Run it with: scripts/corral node conf/node.yaml
# docs/node.md describes this file, and docs/options.md every cache option.
# A value may read the environment, as "${NAME}", or a file, as "${file:/run/secrets/name}".

# Nodes with the same namespace and Redis share their caches.
namespace: shop

# The shared tier. Without redis and cluster, the node keeps its caches in its own memory.
redis: redis://127.0.0.1:6379
# With a password:
# redis: {endpoints: ["redis://127.0.0.1:6379"], password: "${REDIS_PASSWORD}"}

# How the nodes find each other. Give each node on one machine its own port.
# Any host but loopback needs a private network, and tls for the event bus: see docs/deploying.md.
cluster:
  host: 127.0.0.1
  port: 5701
  members: ["127.0.0.1:5701", "127.0.0.1:5702", "127.0.0.1:5703"]

http:
  host: 127.0.0.1
  port: 8080
  # Required on any host but loopback. Clients send it as "Authorization: Bearer ...".
  # token: "${CORRAL_TOKEN}"
  # A second token, which may only read.
  # readToken: "${CORRAL_READ_TOKEN}"
  # tls: {certFile: /etc/corral/http.crt, keyFile: /etc/corral/http.key}

# Invalidates what PostgreSQL's committed changes concern. See docs/changes.md.
# changes: {url: "postgresql://corral@127.0.0.1:5432/shop", password: "${PGPASSWORD}", tables: {products: {caches: [product]}}}

# Relays the invalidations that transactions insert into PostgreSQL. See docs/outbox.md.
# outbox: {url: "postgresql://corral@127.0.0.1:5432/shop", password: "${PGPASSWORD}"}

caches:
  # curl -i http://127.0.0.1:8080/v1/caches/product/entries/42
  product:
    ttl: 5m # How long a value is fresh, at most. The only required option.
    negativeTtl: 30s # How long the origin's 404 is remembered.
    localMaxSize: 64MB # The most that this cache takes of the node's maxMemory.
    loadTimeout: 10s
    loader:
      url: "http://127.0.0.1:9000/products/{key}"
      # headers: {Authorization: "Bearer ${ORIGIN_TOKEN}"}
    # Lets PUT write to the origin. See docs/writes.md.
    # writer: {url: "http://127.0.0.1:9000/products/{key}"}
