# Two API nodes and a worker, on Postgres and Redis. It needs POSTGRES_PASSWORD, REDIS_PASSWORD and
# COUNTERFOIL_ADMIN_KEY in .env, where other settings go too. docs/operating.md has the steps.

name: counterfoil

x-confined: &confined
  restart: unless-stopped
  cap_drop: [ALL]
  security_opt: ['no-new-privileges:true']

x-settings: &settings
  COUNTERFOIL_DATABASE_URL: postgres://counterfoil:${POSTGRES_PASSWORD:?set it in .env, in letters and digits}@postgres:5432/counterfoil
  COUNTERFOIL_REDIS_URL: redis://:${REDIS_PASSWORD:?set it in .env, in letters and digits}@redis:6379
  COUNTERFOIL_ADMIN_KEY: ${COUNTERFOIL_ADMIN_KEY:?set it in .env, to 32 characters or more}
  COUNTERFOIL_HOST: 0.0.0.0
  COUNTERFOIL_DATA_DIR: /data

x-node: &node
  <<: *confined
  build: .
  init: true
  read_only: true
  tmpfs: [/tmp]
  env_file: [{ path: .env, required: false }]
  volumes: ['data:/data']
  network_mode: service:loopback
  # A node answers what it has taken for up to 20 s.
  stop_grace_period: 30s
  depends_on:
    postgres: { condition: service_healthy }
    redis: { condition: service_healthy }

services:
  api-1:
    <<: *node
    command: [serve, --no-workers]
    environment: { <<: *settings, COUNTERFOIL_PORT: '4020' }

  api-2:
    <<: *node
    command: [serve, --no-workers]
    environment: { <<: *settings, COUNTERFOIL_PORT: '4021' }

  worker:
    <<: *node
    command: [worker]
    environment: *settings
    healthcheck:
      test: [CMD, counterfoil, worker-health]
      interval: 30s
      timeout: 20s
      start_period: 90s

  # The local chain listens on loopback only, so the three nodes share this container's network.
  # It does nothing, and so outlasts a restart of any of them.
  loopback:
    <<: *confined
    image: node:20-bookworm-slim
    user: node
    init: true
    read_only: true
    command: [sleep, infinity]
    ports: ['127.0.0.1:4020:4020', '127.0.0.1:4021:4021']

  postgres:
    <<: *confined
    image: postgres:15-bookworm
    user: postgres
    shm_size: 256m
    environment:
      POSTGRES_USER: counterfoil
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?set it in .env, in letters and digits}
      POSTGRES_INITDB_ARGS: --encoding=UTF8
    volumes: ['postgres:/var/lib/postgresql/data']
    # Over TCP: while the image sets a new database up, it answers on its socket only.
    healthcheck:
      test: [CMD, pg_isready, --host=127.0.0.1, --username=counterfoil]
      interval: 5s
      start_period: 60s

  # Every job is derived from the log again, so nothing is saved.
  redis:
    <<: *confined
    image: redis:7-bookworm
    user: redis
    environment:
      REDISCLI_AUTH: ${REDIS_PASSWORD:?set it in .env, in letters and digits}
    command: [sh, -c, 'exec redis-server --save "" --requirepass "$$REDISCLI_AUTH"']
    healthcheck:
      test: [CMD-SHELL, 'redis-cli ping | grep -q PONG']
      interval: 5s

volumes:
  data:
  postgres:
