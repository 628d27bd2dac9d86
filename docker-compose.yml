# Copy .env.example to .env and fill it in, then: docker compose up --detach --build --wait
# docs/deployment.md has the rest.

x-graphdeck: &graphdeck
  build: .
  init: true
  restart: unless-stopped
  # The web server gives calls GRAPHDECK_STOP_SECONDS (25), and then needs up to 5 more.
  stop_grace_period: 40s
  # Unlike the default driver, this one rotates its files.
  logging: &rotated {driver: local}
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  env_file:
    - {path: .env, required: false}
  environment:
    GRAPHDECK_SECRET_KEY: ${GRAPHDECK_SECRET_KEY:?set it in .env}
    GRAPHDECK_LOG_FORMAT: ${GRAPHDECK_LOG_FORMAT:-json}
    GRAPHDECK_LOG_LEVEL: ${GRAPHDECK_LOG_LEVEL:-info}
    GRAPHDECK_ALLOWED_HOSTS: web,${GRAPHDECK_ALLOWED_HOSTS:-}
    DATABASE_URL: postgresql://graphdeck:${POSTGRES_PASSWORD:?set it in .env}@postgres:5432/graphdeck
    REDIS_URL: redis://:${REDIS_PASSWORD:?set it in .env}@redis:6379/0
    NEO4J_URI: bolt://neo4j:7687
    NEO4J_USERNAME: neo4j
    NEO4J_PASSWORD: ${NEO4J_PASSWORD:?set it in .env}
  volumes:
    # Each container has a home of its own, which holds only mirrors and caches. Downloaded models are shared.
    - /var/lib/graphdeck
    - models:/var/cache/graphdeck
  depends_on:
    postgres: {condition: service_healthy}
    redis: {condition: service_healthy}
    neo4j: {condition: service_healthy}

x-check: &check
  interval: 15s
  timeout: 10s
  retries: 4
  start_period: 90s

services:
  web:
    <<: *graphdeck
    command: [graphdeck, web, --host, 0.0.0.0, --port, "8000"]
    ports: ["${PUBLISH:-127.0.0.1:8000}:8000"]
    healthcheck:
      <<: *check
      test: [CMD, python, -c, "import http.client as h; c = h.HTTPConnection('127.0.0.1:8000'); c.request('GET', '/alive'); assert c.getresponse().status == 200"]

  worker:
    <<: *graphdeck
    command: [graphdeck, worker]
    healthcheck:
      <<: *check
      test: [CMD, graphdeck, doctor, --alive, worker]

  beat:
    <<: *graphdeck
    command: [graphdeck, beat]
    healthcheck:
      <<: *check
      test: [CMD, graphdeck, doctor, --alive, scheduler]

  postgres:
    image: postgres:17
    restart: unless-stopped
    logging: *rotated
    command: [postgres, -c, max_connections=200, -c, shared_buffers=256MB, -c, jit=off, -c, random_page_cost=1.1]
    shm_size: 256m
    environment:
      POSTGRES_USER: graphdeck
      POSTGRES_DB: graphdeck
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?set it in .env}
    volumes: ["postgres:/var/lib/postgresql/data"]
    healthcheck:
      <<: *check
      test: [CMD, pg_isready, --host, 127.0.0.1, --username, graphdeck]

  # It holds only wake-up calls and rate counters, so it keeps nothing on disk.
  redis:
    image: redis:7
    restart: unless-stopped
    logging: *rotated
    command: [redis-server, --save, "", --requirepass, "${REDIS_PASSWORD:?set it in .env}"]
    environment:
      REDISCLI_AUTH: ${REDIS_PASSWORD:?set it in .env}
    healthcheck:
      <<: *check
      test: [CMD-SHELL, redis-cli ping | grep -q PONG]

  neo4j:
    image: neo4j:5.26-community
    restart: unless-stopped
    logging: *rotated
    stop_grace_period: 60s
    environment:
      NEO4J_AUTH: neo4j/${NEO4J_PASSWORD:?set it in .env}
      NEO4J_server_http_enabled: "false"
      NEO4J_server_memory_heap_max__size: ${NEO4J_HEAP:-2g}
      NEO4J_server_memory_pagecache_size: ${NEO4J_PAGE_CACHE:-1g}
      NEO4J_db_memory_transaction_max: 512m
      NEO4J_db_tx__log_rotation_retention__policy: keep_none
      NEO4J_dbms_security_allow__csv__import__from__file__urls: "false"
      NEO4J_dbms_usage__report_enabled: "false"
    volumes: ["neo4j:/data"]
    healthcheck:
      <<: *check
      timeout: 30s
      test: [CMD-SHELL, 'NEO4J_USERNAME=neo4j NEO4J_PASSWORD="$${NEO4J_AUTH#neo4j/}" cypher-shell "RETURN 1"']

volumes:
  models:
  neo4j:
  postgres:
