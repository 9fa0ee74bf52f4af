"""A real Argo CD beside a cluster: its application controller and repo server, reading local git repositories.

with argocd.running(cluster) as argo:
    repository = argo.repository("app")
    repository.commit({"run.yaml": text})
    argo.create_application(application, repository, namespace)
    wait_until(lambda: argo.status(name).get("health", {}).get("status") == "Healthy", "a healthy app")
"""

import contextlib
import json
import secrets
import subprocess

from . import tools
from .errors import ClusterError
from .ports import free_ports
from .repository import Repository
from .waiting import wait_until

API_VERSION = "argoproj.io/v1alpha1"
# Ends the program, and its children, when our end of its stdin closes: also if this process is killed.
TIED_TO_STDIN = ("sh", "-c", 'exec 3<&0; (read -r _ <&3; kill -KILL 0) & exec "$@"', "sh")


@contextlib.contextmanager
def running(cluster, config_patch=None):
    """`config_patch` is the path of a merge patch for the ConfigMap argocd-cm."""
    argo = ArgoCD(cluster)
    with contextlib.ExitStack() as clean_up:
        argo.install(config_patch)
        clean_up.callback(cluster.kubectl, "delete", "namespace", argo.namespace, "--wait=false", check=False)
        clean_up.callback(argo.stop)
        argo.start()
        yield argo


class ArgoCD:
    """Each has a namespace of its own. Several can share a cluster if their applications' names differ."""

    def __init__(self, cluster):
        self.cluster = cluster
        self.namespace = f"argocd-{secrets.token_hex(3)}"
        # Repositories and logs.
        self.folder = cluster.state / self.namespace
        self._processes = {}

    def repository(self, name):
        return Repository(self.folder / "repositories" / name)

    def create_application(self, application, repository, namespace):
        """Applies an Application's manifest, pointed at this repository and namespace."""
        spec = application["spec"]
        source, destination = (
            spec["source"] | {"repoURL": repository.url},
            spec["destination"] | {"namespace": namespace},
        )
        self._apply(application | {"spec": spec | {"source": source, "destination": destination}})

    def status(self, application):
        """Its `sync`, `health`, `operationState` and `resources`; each is absent until Argo CD has got that far."""
        return json.loads(self.kubectl("get", "application", application, "-o", "json").stdout).get("status", {})

    def refresh(self, application):
        """Looks at the repository now, not in a few seconds."""
        self.kubectl("annotate", "application", application, "argocd.argoproj.io/refresh=normal", "--overwrite")

    def kubectl(self, *args, **options):
        return self.cluster.kubectl("--namespace", self.namespace, *args, **options)

    def install(self, config_patch):
        self.folder.mkdir()
        self._apply(*map(_definition, ("Application", "AppProject", "ApplicationSet")))
        self.cluster.wait_for_crds()
        self.cluster.create_namespace(self.namespace)
        labels = {"app.kubernetes.io/part-of": "argocd"}
        anything = {
            "sourceRepos": ["*"],
            "destinations": [{"server": "*", "namespace": "*"}],
            "clusterResourceWhitelist": [{"group": "*", "kind": "*"}],
        }
        self._apply(
            {"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": "argocd-cm", "labels": labels}},
            {
                "apiVersion": "v1",
                "kind": "Secret",
                "metadata": {"name": "argocd-secret", "labels": labels},
                "stringData": {"server.secretkey": secrets.token_hex(16)},
            },
            {"apiVersion": API_VERSION, "kind": "AppProject", "metadata": {"name": "default"}, "spec": anything},
        )
        if config_patch:
            self.kubectl("patch", "configmap", "argocd-cm", "--type=merge", "--patch-file", config_patch)

    def start(self):
        argocd = tools.path("argocd")
        redis, repo_server, repo_metrics, controller_metrics = free_ports(4)
        # Argo CD takes its own namespace from the context.
        kubeconfig = self.folder / "kubeconfig"
        kubeconfig.write_text(self.cluster.kubeconfig.read_text())
        self.cluster.kubectl(
            f"--kubeconfig={kubeconfig}", "config", "set-context", "--current", "--namespace", self.namespace
        )

        redis_options = ["--bind", "127.0.0.1", "--port", redis, "--save", ""]
        self._launch("redis", "Ready to accept", tools.path("redis-server"), *redis_options)
        self._launch(
            *("argocd-repo-server", "is listening", argocd, f"--redis=127.0.0.1:{redis}"),
            *("--address=127.0.0.1", f"--port={repo_server}"),
            *("--metrics-address=127.0.0.1", f"--metrics-port={repo_metrics}"),
            "--revision-cache-expiration=1s",
        )
        self._launch(
            *("argocd-application-controller", "Starting configmap/secret informers", argocd),
            *(f"--redis=127.0.0.1:{redis}", f"--repo-server=127.0.0.1:{repo_server}"),
            *(f"--metrics-port={controller_metrics}", "--app-resync=3", "--app-resync-jitter=0"),
        )

    def stop(self):
        for process in self._processes.values():
            process.stdin.close()
            process.wait()

    def _launch(self, name, sign_of_readiness, *argv):
        env = self.cluster.env | {
            "KUBECONFIG": str(self.folder / "kubeconfig"),
            "ARGOCD_BINARY_NAME": name,  # one program plays every role
            "ARGOCD_FAKE_IN_CLUSTER": "true",
            "ARGOCD_GPG_ENABLED": "false",
        }
        env["PATH"] = f"{tools.path('helm').parent}:{env['PATH']}"
        for variable in ("TMPDIR", "ARGOCD_PLUGINSOCKFILEPATH", "ARGOCD_SSH_DATA_PATH", "ARGOCD_TLS_DATA_PATH"):
            env[variable] = str(self.folder)
        log = self.folder / f"{name}.log"
        with log.open("w") as output:
            streams = {"stdin": subprocess.PIPE, "stdout": output, "stderr": output}
            process = self._processes[name] = self.cluster.popen(
                [*TIED_TO_STDIN, *argv], env=env, cwd=self.folder, start_new_session=True, **streams
            )

        def is_ready():
            if process.poll() is not None:
                raise ClusterError(f"{name} has exited:\n{log.read_text()[-3000:]}")
            return sign_of_readiness in log.read_text()

        wait_until(is_ready, name)

    def _apply(self, *objects):
        # On the server, so that two instances cannot race to create the definitions.
        manifest = json.dumps({"apiVersion": "v1", "kind": "List", "items": objects})
        self.kubectl("apply", "--server-side", "-f-", input=manifest)


def _definition(kind):
    """The real definitions do not come with the program, which runs as well without their schemas."""
    plural = f"{kind.lower()}s"
    schema = {"openAPIV3Schema": {"type": "object", "x-kubernetes-preserve-unknown-fields": True}}
    return {
        "apiVersion": "apiextensions.k8s.io/v1",
        "kind": "CustomResourceDefinition",
        "metadata": {"name": f"{plural}.argoproj.io"},
        "spec": {
            "group": "argoproj.io",
            "scope": "Namespaced",
            "names": {"kind": kind, "plural": plural},
            "versions": [{"name": "v1alpha1", "served": True, "storage": True, "schema": schema}],
        },
    }
