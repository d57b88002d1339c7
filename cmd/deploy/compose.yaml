# Two replicas on one Redis and one PostgreSQL. Point your load balancer at ports 8080 and 8090.
# docs/operating/replicas.md has the variables to set. The passwords go into URLs, so make them hexadecimal.
name: falaj

x-replica: &replica
  build: {context: ../.., dockerfile: cmd/deploy/Dockerfile}
  restart: unless-stopped
  read_only: true
  cap_drop: [ALL]
  environment:
    FALAJ_UPSTREAM: ${FALAJ_UPSTREAM:?the address of your API, as a container reaches it}
    FALAJ_REDIS: redis://:${REDIS_PASSWORD:?make one with openssl rand -hex 24}@redis:6379
    FALAJ_POSTGRES: postgres://falaj@postgres:5432/falaj?sslmode=disable
    PGPASSWORD: ${POSTGRES_PASSWORD:?make one with openssl rand -hex 24}
    # Every address of the container, but published only on the host's loopback.
    FALAJ_ADMIN: ":8081"
    FALAJ_DRAIN_NOTICE: 5s
  # The notice, 25 s for requests in flight, and 15 s for the last writes.
  stop_grace_period: 50s
  healthcheck:
    test: [CMD, wget, -q, -O, /dev/null, "http://127.0.0.1:8080/.falaj/ready"]
    interval: 2s
    start_period: 30s
  depends_on:
    redis: {condition: service_healthy}
    postgres: {condition: service_healthy}

services:
  falaj-1:
    <<: *replica
    hostname: falaj-1
    ports: ["8080:8080", "127.0.0.1:8081:8081"]
    volumes: ["falaj-1:/data"]

  falaj-2:
    <<: *replica
    hostname: falaj-2
    ports: ["8090:8080", "127.0.0.1:8091:8081"]
    volumes: ["falaj-2:/data"]

  redis:
    image: redis:7
    restart: unless-stopped
    command: [redis-server, --maxmemory-policy, noeviction, --appendonly, "yes", --requirepass, "${REDIS_PASSWORD}"]
    environment:
      REDISCLI_AUTH: ${REDIS_PASSWORD}
    healthcheck:
      test: [CMD, redis-cli, -e, ping]
      interval: 2s
      start_period: 30s
    volumes: ["redis:/data"]

  postgres:
    image: postgres:15
    restart: unless-stopped
    environment:
      POSTGRES_USER: falaj
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD}
    healthcheck:
      test: [CMD, pg_isready, -h, 127.0.0.1, -U, falaj]
      interval: 2s
      start_period: 30s
    volumes: ["postgres:/var/lib/postgresql/data"]

volumes:
  falaj-1:
  falaj-2:
  redis:
  postgres:
