# The whole pipeline, with nothing to set. See docs/deployment.md.
#   docker compose up -d                    starts it, and runs the quick-start grid
#   docker compose run --rm secrets link    prints the dashboard's link
#   docker compose up -d --scale worker=8   one worker for each core that you can spare
name: stargrid

x-service: &service
  restart: unless-stopped
  init: true
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  # A worker takes up to 20 s to hand its work back, and MongoDB writes a checkpoint.
  stop_grace_period: 60s
  logging:
    driver: local

x-health: &health
  interval: 5s
  timeout: 10s
  retries: 6
  start_period: 5m

x-project: &project
  STARGRID_PROJECT: ${STARGRID_PROJECT:-stargrid}

x-pipeline: &pipeline
  <<: *service
  build: .
  environment: *project
  networks: [stores]
  volumes:
    - secrets-stores:/secrets/stores:ro
  depends_on:
    setup: { condition: service_completed_successfully }

services:
  secrets:
    <<: *service
    build: .
    restart: "no"
    network_mode: none
    entrypoint: [node, /app/deploy/compose/secrets.js]
    # "run secrets link" prints a token, which no log may keep.
    logging:
      driver: none
    environment:
      <<: *project
      MONGO: mongo:27017
      REDIS: redis:6379
      HOST_SERVER: 127.0.0.1:${STARGRID_PORT:-8080}
      HOST_MONGO: 127.0.0.1:${STARGRID_MONGO_PORT:-27027}
      HOST_REDIS: 127.0.0.1:${STARGRID_REDIS_PORT:-6389}
    volumes:
      - secrets:/secrets/all
      - secrets-mongo:/secrets/mongo
      - secrets-redis:/secrets/redis
      - secrets-stores:/secrets/stores
      - secrets-server:/secrets/server
      - secrets-worker:/secrets/worker

  mongo:
    <<: *service
    image: mongo:8.0
    user: mongodb
    # The image sets rseq=0, with which mongod cannot run on Linux 6.19 to 7.0.13 (SERVER-121912).
    environment:
      GLIBC_TUNABLES: glibc.pthread.rseq=1
    # With a key file MongoDB demands a password from its first moment. It accepts only a private one.
    entrypoint: [sh, -c]
    command:
      - >-
        install -m 600 /secrets/mongo/mongo.key /tmp/mongo.key &&
        exec mongod --dbpath /data/db --bind_ip 0.0.0.0 --port 27017 --nounixsocket --quiet
        --auth --keyFile /tmp/mongo.key --setParameter enableLocalhostAuthBypass=false
        --wiredTigerCacheSizeGB ${STARGRID_MONGO_CACHE_GB:-1}
    healthcheck:
      <<: *health
      test: [CMD, bash, -c, ": </dev/tcp/127.0.0.1/27017"]
    networks: [stores]
    ports: ["127.0.0.1:${STARGRID_MONGO_PORT:-27027}:27017"]
    volumes:
      - mongo:/data/db
      - secrets-mongo:/secrets/mongo:ro
    depends_on:
      secrets: { condition: service_completed_successfully }

  redis:
    <<: *service
    image: redis:7.4
    user: redis
    # Nothing is saved: the patrol rebuilds the streams from MongoDB.
    command: [redis-server, /secrets/redis/redis.conf, --bind, 0.0.0.0, --port, "6379", --save, ""]
    healthcheck:
      <<: *health
      test: [CMD, sh, -c, "redis-cli -h 127.0.0.1 -p 6379 ping 2>&1 | grep -q NOAUTH"]
    networks: [stores]
    ports: ["127.0.0.1:${STARGRID_REDIS_PORT:-6389}:6379"]
    volumes:
      - secrets-redis:/secrets/redis:ro
    depends_on:
      secrets: { condition: service_completed_successfully }

  setup:
    <<: *service
    build: .
    restart: "no"
    # It signs in with the key file, over MongoDB's own loopback.
    network_mode: service:mongo
    entrypoint: [node, /app/deploy/compose/setup.js, /app/configs/quickstart.yaml]
    environment: *project
    volumes:
      - secrets:/secrets/all:ro
      - secrets-mongo:/secrets/mongo:ro
      - secrets-stores:/secrets/stores:ro
    depends_on:
      mongo: { condition: service_healthy }
      redis: { condition: service_healthy }

  server:
    <<: *pipeline
    command: [serve, --host, 0.0.0.0, --port, "8080"]
    environment:
      <<: *project
      TLUSTY: ${TLUSTY:+/tlusty}
    healthcheck:
      <<: *health
      test: [CMD, node, -e, "fetch('http://127.0.0.1:8080/healthz').then((r) => process.exit(r.ok ? 0 : 1))"]
    networks: [stores, workers]
    ports: ["127.0.0.1:${STARGRID_PORT:-8080}:8080"]
    volumes:
      - server:/data
      - secrets-stores:/secrets/stores:ro
      - secrets-server:/secrets/server:ro
      # A mount cannot be optional, so without TLUSTY an unused folder stands here.
      - type: bind
        source: ${TLUSTY:-./deploy/compose}
        target: /tlusty
        read_only: true

  sniffers:
    <<: *pipeline
    command: [sniff, grid, model, spectrum]

  patrol:
    <<: *pipeline
    command: [sniff, patrol]

  # A worker runs your programs, so it has only the worker token, and reaches only the server.
  worker:
    <<: *service
    build: .
    command: [work, --server, "http://server:8080", --slots, "${STARGRID_SLOTS:-1}"]
    # Docker gives every container the proxy of its own settings.
    environment:
      no_proxy: server
    networks: [workers]
    volumes:
      - workers:/data
      - secrets-worker:/secrets/worker:ro
    depends_on:
      server: { condition: service_healthy }

networks:
  stores:
  workers:
    internal: true

volumes:
  mongo:
  server:
  workers:
  secrets:
  secrets-mongo:
  secrets-redis:
  secrets-stores:
  secrets-server:
  secrets-worker:
