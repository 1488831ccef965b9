spring:
  application.name: shop
  datasource:
    url: jdbc:postgresql://127.0.0.1:5432/postgres
    username: postgres
  data.redis.url: redis://127.0.0.1:6379

corral:
  defaults: {ttl: 10m}

server.address: 127.0.0.1
management.endpoints.web.exposure.include: health, metrics, caches, corral
