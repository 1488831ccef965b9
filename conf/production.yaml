# One of three nodes in production, with Redis under Sentinel. conf/node.yaml has the basics.
namespace: shop

redis:
  type: sentinel
  masterName: shop
  # Every Sentinel: Corral uses a primary only while a majority of them names it.
  endpoints:
    - rediss://sentinel-1.shop.internal:26379
    - rediss://sentinel-2.shop.internal:26379
    - rediss://sentinel-3.shop.internal:26379
  user: corral
  password: "${REDIS_PASSWORD}"
  caFile: /etc/corral/redis-ca.pem

# Nodes stay warm through a failover or restart of Redis. The price: on first boot, invalidations
# are applied but reported UNCONFIRMED for this long. See docs/faults.md.
rideThrough: 60s

# On a private network: nothing here authenticates peers.
cluster:
  host: "${NODE_ADDRESS}"
  port: 5701
  members: ["10.0.0.1:5701", "10.0.0.2:5701", "10.0.0.3:5701"]

http:
  host: "${NODE_ADDRESS}"
  port: 8080
  token: "${CORRAL_TOKEN}"

caches:
  product:
    ttl: 5m
    loader: {url: "http://catalog.shop.internal/products/{key}"}
  best-sellers:
    ttl: 1m
    consistency: eventual # An old list is better than a load, even when the node has no lease.
    loader: {url: "http://catalog.shop.internal/best-sellers/{key}"}
