"""A real Kubernetes control plane on loopback. It has no nodes, so pods are admitted but never run."""

import json
import secrets
import socket
from contextlib import ExitStack

from harness.deployment import Deployment
from harness.processes import Argument, Machine, Process, wait_until


class ControlPlane:
    def __init__(self, machine: Machine) -> None:
        self._machine = machine
        self._config = machine.folder / "kubeconfig"
        # Any certificate for 127.0.0.1 will do.
        secret = Deployment.make(machine).secret
        key = secret("tls.key")
        certificate = secret("tls.crt")
        machine.run("openssl", "genrsa", "-out", "accounts.key", "2048")
        store, peers, api = (f"127.0.0.1:{port}" for port in _free_ports(3))
        token = secrets.token_hex()
        (machine.folder / "users.csv").write_text(f"{token},tester,tester,system:masters\n")
        config = {
            "apiVersion": "v1",
            "kind": "Config",
            "current-context": "test",
            "contexts": [{"name": "test", "context": {"cluster": "test", "user": "tester", "namespace": "ecotone"}}],
            "clusters": [
                {"name": "test", "cluster": {"server": f"https://{api}", "certificate-authority": str(certificate)}}
            ],
            "users": [{"name": "tester", "user": {"token": token}}],
        }
        self._config.write_text(json.dumps(config))

        machine.start(
            "etcd",
            "--data-dir=etcd",
            f"--listen-client-urls=http://{store}",
            f"--advertise-client-urls=http://{store}",
            f"--listen-peer-urls=http://{peers}",
            f"--initial-advertise-peer-urls=http://{peers}",
            f"--initial-cluster=default=http://{peers}",
        )
        server = machine.start(
            "kube-apiserver",
            f"--etcd-servers=http://{store}",
            "--bind-address=127.0.0.1",
            "--advertise-address=127.0.0.1",
            f"--secure-port={api.split(':')[1]}",
            # The default reconciler refuses a loopback address.
            "--endpoint-reconciler-type=none",
            f"--tls-cert-file={certificate}",
            f"--tls-private-key-file={key}",
            "--token-auth-file=users.csv",
            "--service-account-issuer=test",
            "--service-account-key-file=accounts.key",
            "--service-account-signing-key-file=accounts.key",
            "--service-cluster-ip-range=10.96.0.0/24",
        )
        wait_until(
            "the API server is ready",
            lambda: not server.running or self.kubectl("get", "--raw=/readyz").exit_status() == 0,
        )
        assert server.running, server.stderr
        machine.start(
            "kube-controller-manager",
            f"--kubeconfig={self._config}",
            "--controllers=deployment,replicaset,statefulset,job,serviceaccount",
            "--leader-elect=false",
            "--secure-port=0",  # Serves nothing.
        )

    def kubectl(self, *words: Argument) -> Process:
        return self._machine.start("kubectl", f"--kubeconfig={self._config}", "--cache-dir=kubectl-cache", *words)


def _free_ports(count: int) -> list[int]:
    """For programs that cannot be given port 0."""
    with ExitStack() as held:
        return [held.enter_context(socket.create_server(("127.0.0.1", 0))).getsockname()[1] for _ in range(count)]
