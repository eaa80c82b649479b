# One shard of three nodes, with its history going through Kafka to PostgreSQL: see docs/deploying.md.
name: pitside

x-pitside: &pitside
  image: pitside
  pull_policy: never
  read_only: true
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]

x-cluster: &cluster
  PITSIDE_ETCD_ENDPOINTS: http://etcd:2379
  PITSIDE_CLUSTER_NAME: main

x-settings: &settings
  <<: *cluster
  PITSIDE_CLUSTER_SECRET_FILE: /run/secrets/pitside/cluster-secret
  PITSIDE_CLUSTER_PEER_LISTEN: 0.0.0.0:7000
  PITSIDE_KAFKA_BROKERS: kafka:9092

x-node: &node
  <<: *pitside
  restart: unless-stopped
  stop_grace_period: 30s
  depends_on:
    init: {condition: service_completed_successfully}

services:
  # It makes the cluster's secret too, in a volume that the nodes read.
  init:
    <<: *pitside
    command: [cluster, init, --if-missing, --nodes, "n1,n2,n3", --secret-file, /var/lib/pitside/cluster-secret]
    environment: *cluster
    volumes: ["secret:/var/lib/pitside"]
    depends_on:
      etcd: {condition: service_healthy}

  n1:
    <<: *node
    command: [serve, --name, n1, --peer-advertise, "n1:7000", --advertise-url, "http://127.0.0.1:8080"]
    environment: *settings
    ports: ["127.0.0.1:8080:8080"]
    volumes: ["n1:/var/lib/pitside", "secret:/run/secrets/pitside:ro"]

  n2:
    <<: *node
    command: [serve, --name, n2, --peer-advertise, "n2:7000", --advertise-url, "http://127.0.0.1:8081"]
    environment: *settings
    ports: ["127.0.0.1:8081:8080"]
    volumes: ["n2:/var/lib/pitside", "secret:/run/secrets/pitside:ro"]

  n3:
    <<: *node
    command: [serve, --name, n3, --peer-advertise, "n3:7000", --advertise-url, "http://127.0.0.1:8082"]
    environment: *settings
    ports: ["127.0.0.1:8082:8080"]
    volumes: ["n3:/var/lib/pitside", "secret:/run/secrets/pitside:ro"]

  sink:
    <<: *pitside
    restart: unless-stopped
    command: [sink]
    environment:
      PITSIDE_KAFKA_BROKERS: kafka:9092
      PITSIDE_SINK_POSTGRES: postgres://pitside@postgres/pitside
      PITSIDE_SINK_METRICS: 0.0.0.0:9464
      PGPASSWORD: &password ${POSTGRES_PASSWORD:?choose a password for PostgreSQL}

  etcd:
    image: quay.io/coreos/etcd:v3.5.21
    restart: unless-stopped
    command:
      - etcd
      - --data-dir=/var/lib/etcd/data
      - --listen-client-urls=http://0.0.0.0:2379
      - --advertise-client-urls=http://etcd:2379
    healthcheck: {test: [CMD, etcdctl, endpoint, health], interval: 2s, retries: 30}
    volumes: ["etcd:/var/lib/etcd"]

  kafka:
    image: docker.io/apache/kafka:4.1.0
    restart: unless-stopped
    env_file: kubernetes/development/kafka.env
    volumes: ["kafka:/var/lib/kafka/data"]

  postgres:
    image: docker.io/library/postgres:17
    restart: unless-stopped
    environment: {POSTGRES_USER: pitside, POSTGRES_PASSWORD: *password}
    volumes: ["postgres:/var/lib/postgresql/data"]

volumes: {secret: {}, n1: {}, n2: {}, n3: {}, etcd: {}, kafka: {}, postgres: {}}
