"""A real kube-apiserver, and a stand-in for the kubelet that runs what it admits."""

import contextlib
import json
import re
import secrets
import subprocess

from support.containers import Container
from support.etcd import Authority, Etcd, free_ports, own_host
from support.programs import from_conda_forge, run
from support.trading import eventually


@contextlib.contextmanager
def api_server(folder):
    """Gives the kubectl command that reaches it."""
    program, host, token = from_conda_forge("kube-apiserver"), own_host(), secrets.token_hex()
    (port,) = free_ports(host, 1)
    authority = Authority(folder / "tls")
    cert, key = authority.issue("apiserver", host)
    (folder / "tokens.csv").write_text(f"{token},admin,admin,system:masters\n")
    kubectl = [from_conda_forge("kubectl"), f"--server=https://{host}:{port}", f"--token={token}"]
    kubectl += [f"--certificate-authority={authority.cert}", "--kubeconfig=/dev/null", f"--cache-dir={folder}/cache"]

    with Etcd(folder / "etcd") as etcd, (folder / "apiserver.log").open("w+") as log:
        flags = {
            "etcd-servers": etcd.url,
            "bind-address": host,
            "advertise-address": host,
            "secure-port": port,
            "endpoint-reconciler-type": "none",
            "service-cluster-ip-range": "127.1.0.0/24",
            "tls-cert-file": cert,
            "tls-private-key-file": key,
            "token-auth-file": folder / "tokens.csv",
            "service-account-issuer": "test",
            "service-account-key-file": cert,
            "service-account-signing-key-file": key,
        }
        with subprocess.Popen([program, *(f"--{name}={value}" for name, value in flags.items())], stderr=log) as server:

            def ready():
                assert server.poll() is None, (folder / "apiserver.log").read_text()
                with contextlib.suppress(subprocess.TimeoutExpired):
                    server.wait(timeout=0.5)
                return subprocess.run([*kubectl, "get", "--raw=/readyz"], capture_output=True).returncode == 0

            try:
                eventually(ready, seconds=200)
                yield kubectl
            finally:
                server.kill()


def admitted(kubectl, folder):
    """The objects of a kustomization, as the server would store them. A warning fails."""
    strictly = ["--dry-run=server", "--validate=strict", "--warnings-as-errors"]
    return json.loads(run(*kubectl, "apply", *strictly, "--output=json", "--kustomize", folder))["items"]


def selects(selector, labels):
    return selector.items() <= labels.items()


class Pods:
    """The containers of every workload, by pod's name, or POD.CONTAINER for any but its first. None is started."""

    def __init__(self, network, objects, secret, image_of):
        self.network, self.secret, self.image_of = network, secret, image_of
        self.config_maps = {each["metadata"]["name"]: each["data"] for each in objects if each["kind"] == "ConfigMap"}
        self.services = {each["metadata"]["name"]: each["spec"] for each in objects if each["kind"] == "Service"}
        self.containers = {}
        for workload in objects:
            name, spec = workload["metadata"]["name"], workload.get("spec", {})
            if workload["kind"] == "StatefulSet":
                for number in range(spec["replicas"]):
                    self.add(f"{name}-{number}", spec)
            elif workload["kind"] in ("Deployment", "Job"):
                self.add(name, spec)

    def __getitem__(self, name):
        return self.containers[name]

    def add(self, pod, workload):
        labels, spec = workload["template"]["metadata"]["labels"], workload["template"]["spec"]
        # A pod's name resolves before it is ready only if its service says so.
        names = [
            name
            for service, terms in self.services.items()
            if selects(terms["selector"], labels) and terms.get("publishNotReadyAddresses")
            for name in ([service, f"{pod}.{service}"] if service == workload.get("serviceName") else [service])
        ]
        host = self.network.add_host(*names)
        claims = [claim["metadata"]["name"] for claim in workload.get("volumeClaimTemplates", [])]
        volumes = {name: self.network.volume(f"{name}-{pod}") for name in claims}
        volumes |= {volume["name"]: self.secret_volume(volume["secret"]) for volume in spec.get("volumes", [])}
        fields = {"metadata.name": pod} | {f"metadata.labels['{name}']": value for name, value in labels.items()}

        for index, given in enumerate(spec["containers"] + spec.get("initContainers", [])):
            environment = self.environment_of(given, fields)
            words = given.get("command", []) + given.get("args", [])
            arguments = [re.sub(r"\$\((\w+)\)", r"{\1}", word).format(**environment) for word in words]
            mounts = [(volumes[m["name"]], m["mountPath"], m.get("readOnly")) for m in given.get("volumeMounts", [])]
            name = f"{pod}.{given['name']}" if index else pod
            image = self.image_of(given["image"])
            container = Container(self.network, host, name, image, arguments, environment, mounts)
            container.spec, container.component = given, labels.get("app.kubernetes.io/component")
            container.runs_once = workload.get("backoffLimit") is not None or index >= len(spec["containers"])
            self.containers[name] = container

    def environment_of(self, container, fields):
        environment = {}
        for source in container.get("envFrom", []):
            environment |= self.config_maps[source["configMapRef"]["name"]]
        for variable in container.get("env", []):
            match variable.get("valueFrom"):
                case {"fieldRef": {"fieldPath": path}}:
                    environment[variable["name"]] = fields[path]
                case {"secretKeyRef": {"name": "pitside", "key": key}}:
                    environment[variable["name"]] = self.secret[key]
                case _:
                    environment[variable["name"]] = variable["value"]
        return environment

    def secret_volume(self, source):
        folder = self.network.volume(source["secretName"])
        for item in source["items"]:
            (folder / item["path"]).write_text(self.secret[item["key"]])
        return folder


def passes(container, probe):
    request = container.spec[probe]["httpGet"]
    return container.get(port_of(container, request["port"]), request["path"]) is not None


def port_of(container, name):
    return next(port["containerPort"] for port in container.spec["ports"] if port["name"] == name)
