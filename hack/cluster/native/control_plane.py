"""Credentials and command lines of etcd, the API server, the controller manager and the scheduler."""

import base64
import json
import secrets

from .. import tools
from ..commands import run
from .sandbox import API_SERVICE_ADDRESS, NODE_ADDRESS, SERVICE_RANGE


def configure(state, port, has_node):
    """Writes their files into `state`, their working directory, and returns their command lines by name."""
    _write_credentials(state, port)
    scheduler = {
        "apiVersion": "kubescheduler.config.k8s.io/v1",
        "kind": "KubeSchedulerConfiguration",
        "clientConnection": {"kubeconfig": str(state / "kubeconfig"), "qps": 500, "burst": 1000},
        "leaderElection": {"leaderElect": False},
    }
    (state / "scheduler.json").write_text(json.dumps(scheduler))
    # A socket file of that name. etcd insists on a port even here.
    etcd_url = "unix://etcd:2379"
    arguments = {
        "etcd": [
            "--data-dir=etcd-data",
            "--unsafe-no-fsync",
            f"--listen-client-urls={etcd_url}",
            f"--advertise-client-urls={etcd_url}",
            "--listen-peer-urls=unix://etcd:2380",
            # A lone member elects itself only after this timeout.
            "--heartbeat-interval=50",
            "--election-timeout=250",
        ],
        "kube-apiserver": [
            f"--etcd-servers={etcd_url}",
            f"--bind-address={'0.0.0.0' if has_node else '127.0.0.1'}",
            f"--advertise-address={NODE_ADDRESS}",
            f"--secure-port={port}",
            "--tls-cert-file=tls.crt",
            "--tls-private-key-file=tls.key",
            "--token-auth-file=tokens.csv",
            "--authorization-mode=RBAC",
            "--enable-admission-plugins=OwnerReferencesPermissionEnforcement",
            "--feature-gates=MutatingAdmissionPolicy=true",
            "--runtime-config=admissionregistration.k8s.io/v1beta1=true",
            "--allow-privileged",
            f"--service-cluster-ip-range={SERVICE_RANGE}",
            "--service-account-issuer=https://kubernetes.default.svc",
            "--service-account-key-file=accounts.key",
            "--service-account-signing-key-file=accounts.key",
            "--kubelet-preferred-address-types=InternalIP",
        ],
        "kube-controller-manager": [
            "--kubeconfig=kubeconfig",
            "--leader-elect=false",
            "--secure-port=0",
            "--service-account-private-key-file=accounts.key",
            "--root-ca-file=tls.crt",
            "--kube-api-qps=500",
            "--kube-api-burst=1000",
        ],
        "kube-scheduler": ["--config=scheduler.json", "--secure-port=0"],
    }
    return {name: [tools.path(name), *words] for name, words in arguments.items()}


def _write_credentials(state, port):
    openssl = tools.path("openssl")
    for key in ("tls.key", "accounts.key"):
        run(openssl, "ecparam", "-genkey", "-name", "prime256v1", "-noout", "-out", state / key)
    names = f"IP:127.0.0.1,IP:{NODE_ADDRESS},IP:{API_SERVICE_ADDRESS},DNS:kubernetes.default.svc"
    run(
        *(openssl, "req", "-x509", "-key", state / "tls.key", "-out", state / "tls.crt", "-days", "365"),
        *("-subj", "/CN=onelane", "-addext", f"subjectAltName={names}"),
        *("-addext", "keyUsage=digitalSignature,keyCertSign"),
    )
    token = secrets.token_hex(16)
    (state / "tokens.csv").write_text(f"{token},admin,admin,system:masters\n")
    server = {
        "server": f"https://127.0.0.1:{port}",
        "certificate-authority-data": base64.b64encode((state / "tls.crt").read_bytes()).decode(),
    }
    kubeconfig = {
        "apiVersion": "v1",
        "kind": "Config",
        "clusters": [{"name": "onelane", "cluster": server}],
        "users": [{"name": "admin", "user": {"token": token}}],
        "contexts": [{"name": "onelane", "context": {"cluster": "onelane", "user": "admin", "namespace": "default"}}],
        "current-context": "onelane",
    }
    (state / "kubeconfig").touch(mode=0o600)
    (state / "kubeconfig").write_text(json.dumps(kubeconfig, indent=1))
