# Neo4j, Browser's style and guide, and signrec as a command. See docs/production.md.
name: signrec

services:
  neo4j:
    image: neo4j:5.26.30
    restart: unless-stopped
    stop_grace_period: 2m  # a stop writes a checkpoint, and a kill would make the next start replay the log
    ports:
      - 127.0.0.1:7474:7474
      - 127.0.0.1:7687:7687
    volumes:
      - graph:/data
    # The image makes a setting of every other NEO4J_ variable, with _ for a dot and __ for an underscore.
    environment:
      NEO4J_AUTH: neo4j/${NEO4J_PASSWORD:?choose one of 8 characters or more, with no slash, and put it in docker/.env}
      NEO4J_server_memory_heap_max__size: ${HEAP:-2g}
      NEO4J_server_memory_pagecache_size: ${PAGE_CACHE:-1g}
      NEO4J_db_tx__log_rotation_retention__policy: keep_none
      NEO4J_dbms_usage__report_enabled: "false"
      NEO4J_client_allow__telemetry: "false"
      NEO4J_server_bolt_telemetry_enabled: "false"
      NEO4J_browser_post__connect__cmd: >-
        config autoComplete: false; style http://localhost:8001/signrec.grass; guide http://localhost:8001/guide.html
      # Without this policy, Browser calls outside hosts.
      NEO4J_dbms_security_http__static__content__security__policy__header: >-
        default-src 'self' 'unsafe-inline' 'unsafe-eval' data: blob:;
        connect-src 'self' http://localhost:8001 ws://localhost:* ws://127.0.0.1:*
    healthcheck:
      test: [CMD, wget, --quiet, --output-document=/dev/null, "http://127.0.0.1:7474/"]
      interval: 5s
      timeout: 5s
      start_period: 10m  # after a crash, Neo4j replays its log before it answers

  # Neo4j cannot serve files beside Browser's own.
  guide:
    image: nginxinc/nginx-unprivileged:1.28-alpine
    restart: unless-stopped
    ports:
      - 127.0.0.1:8001:8001
    volumes:
      - ./guide.conf:/etc/nginx/conf.d/default.conf:ro
      - ../graph/browser/static:/srv/guide:ro

  # docker compose run --rm signrec COMMAND
  signrec:
    profiles: [command]
    build:
      context: ..
      dockerfile: docker/Dockerfile
    init: true
    depends_on:
      neo4j:
        condition: service_healthy
    environment:
      NEO4J_URI: bolt://neo4j:7687
      NEO4J_PASSWORD: ${NEO4J_PASSWORD:-}
    volumes:
      - models:/data

volumes:
  graph:
  models:
