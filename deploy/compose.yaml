# SWARM_HOME=/path/to/home POSTGRES_PASSWORD=... docker compose -f deploy/compose.yaml up --build
# The home's .env holds the keys. It has to be writable by user 1000.
name: swarm-pipeline

x-swarm: &swarm
  build:
    context: ..
    dockerfile: deploy/Dockerfile
  restart: unless-stopped
  init: true
  environment:
    SWARM_DATABASE_URL: postgresql://swarm:${POSTGRES_PASSWORD:?choose one of letters and digits}@postgres/swarm
    SWARM_QUEUE_URL: redis://redis:6379/0
    SWARM_WORKERS: ${SWARM_WORKERS:-2}
  volumes:
    - ${SWARM_HOME:?name the home folder}:/home/swarm/home
  depends_on:
    postgres:
      condition: service_healthy
    redis:
      condition: service_healthy

services:
  # Dagster's UI and daemon. It is the one that trades, so never run two.
  scheduler:
    <<: *swarm
    command: [ui, --host, 0.0.0.0]
    ports:
      - 127.0.0.1:3000:3000

  worker:
    <<: *swarm
    command: [worker]
    deploy:
      replicas: ${SWARM_WORKERS:-2}

  postgres:
    image: postgres:15
    restart: unless-stopped
    environment:
      POSTGRES_USER: swarm
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD}
    volumes:
      - postgres:/var/lib/postgresql/data
    healthcheck:
      test: [CMD, pg_isready, -h, 127.0.0.1, -U, swarm]
      interval: 5s

  redis:
    image: redis:7
    restart: unless-stopped
    healthcheck:
      test: [CMD, redis-cli, ping]
      interval: 5s

volumes:
  postgres:
