#!/usr/bin/env bash
# One Apache Kafka node on this machine, with no TLS or password, until a signal ends it. It needs Java 17, and at first
# Maven. Usage: local_kafka.sh [DIR [HOST [PORT [CONTROLLER PORT [SETTING=VALUE...]]]]], or --install to fetch it only.
set -euo pipefail

pom=$(dirname "${BASH_SOURCE[0]}")/kafka/pom.xml
jars=${XDG_CACHE_HOME:-$HOME/.cache}/pitside/kafka-$(sha256sum <"$pom" | cut -c1-16)
quick_start=(-XX:TieredStopAtLevel=1 -XX:+UseSerialGC -XX:-UsePerfData)

if [[ ! -e $jars/complete ]]; then
    echo "Installing Apache Kafka from Maven Central into $jars" >&2
    MAVEN_OPTS="${MAVEN_OPTS:-} ${quick_start[*]}" mvn --quiet --batch-mode --file "$pom" -DoutputDirectory="$jars" \
        org.apache.maven.plugins:maven-dependency-plugin:3.8.1:copy-dependencies >&2
    touch "$jars/complete"
fi
[[ ${1:-} != --install ]] || exit 0

folder=${1:-pitside-kafka}
host=${2:-127.0.0.1}
port=${3:-9092}
controller=$host:${4:-9093}
mkdir -p "$folder"
settings=$folder/server.properties
printf '%s\n' \
    process.roles=broker,controller \
    node.id=1 \
    "controller.quorum.voters=1@$controller" \
    controller.listener.names=CONTROLLER \
    "listeners=PLAINTEXT://$host:$port,CONTROLLER://$controller" \
    "log.dirs=$folder/logs" \
    num.partitions=3 \
    offsets.topic.num.partitions=1 \
    offsets.topic.replication.factor=1 \
    group.initial.rebalance.delay.ms=0 \
    "${@:5}" >"$settings"

java=(java "${quick_start[@]}" -Xmx512m -Dorg.slf4j.simpleLogger.defaultLogLevel=warn -cp "$jars/*")
[[ -e $folder/logs/meta.properties ]] ||
    "${java[@]}" kafka.tools.StorageTool format --cluster-id pitside-local-kafka-00 --config "$settings" >&2
exec "${java[@]}" kafka.Kafka "$settings"
