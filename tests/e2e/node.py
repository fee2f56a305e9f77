"""A one-node cluster. Runs as the first process of fresh namespaces, and takes them with it.

Usage: python -m tests.e2e.node FOLDER CGROUP IMAGE_ARCHIVE...
"""

import json
import os
import resource
import signal
import socket
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from tests.e2e.images import PAUSE
from tests.testbed import tools
from tests.testbed.cluster import running_control_plane
from tests.testbed.processes import Daemon, run

NAME = "node"
ADDRESS = "10.200.0.1"
POD_NETWORK = "10.244.0.0/24"
CONTAINERD = Path("/run/containerd/containerd.sock")
STOP_API_SERVER, START_API_SERVER = signal.SIGUSR1, signal.SIGUSR2
# No namespace confines these, and the kubelet insists on them.
KUBELET_SYSCTLS = {
    "vm/overcommit_memory": 1,
    "vm/panic_on_oom": 0,
    "kernel/panic": 10,
    "kernel/panic_on_oops": 1,
    "kernel/keys/root_maxkeys": 1_000_000,
    "kernel/keys/root_maxbytes": 25_000_000,
}


def main(folder, cgroup, *archives):
    if os.getpid() != 1:
        sys.exit("This changes mounts and routes, so it runs only in namespaces of its own.")
    folder = Path(folder)
    os.chdir(folder)
    os.environ["PATH"] = f"{tools.prefix('node') / 'bin'}:{os.environ['PATH']}:/usr/sbin:/sbin"
    isolate_files(folder)
    create_network()
    with running_control_plane(folder, ADDRESS) as (cluster, api_server):
        start_containerd(folder, archives)
        start_node(cluster, cgroup)
        for server in ("first", "second"):
            create_volume(cluster, server)
        signal.signal(STOP_API_SERVER, lambda *_: api_server.stop())
        signal.signal(START_API_SERVER, lambda *_: api_server.start())
        (folder / "ready").touch()
        while True:
            os.wait()  # Orphans become our children.


def start(name, *flags):
    return Daemon([name, *flags], Path(f"{name}.log"))


def isolate_files(folder):
    """Covers the paths that the programs below would write to on the host."""
    for path in ("/run", "/var/lib", "/var/log"):
        private = folder / "root" / path.lstrip("/")
        private.mkdir(parents=True)
        run("mount", "--no-mtab", "--bind", private, path)
    for name, value in KUBELET_SYSCTLS.items():
        decoy = folder / "root" / Path(name).name
        decoy.write_text(f"{value}\n")
        run("mount", "--bind", decoy, f"/proc/sys/{name}")
    run("mount", "--make-rshared", "/")  # Shared with containers. unshare cut the host off.


def create_network():
    socket.sethostname(NAME)
    for command in (
        "link set lo up",
        "link add node type bridge",
        f"address add {ADDRESS}/24 dev node",
        "link set node up",
    ):
        run("ip", *command.split())
    for setting in ("ipv4/ip_forward", "bridge/bridge-nf-call-iptables"):
        Path("/proc/sys/net", setting).write_text("1")


def start_containerd(folder, archives):
    addresses = {"type": "host-local", "subnet": POD_NETWORK, "routes": [{"dst": "0.0.0.0/0"}]}
    bridge = {"type": "bridge", "isGateway": True, "ipam": addresses}
    network = {"cniVersion": "1.0.0", "name": "pods", "plugins": [bridge]}
    Path("cni").mkdir()
    Path("cni/pods.conflist").write_text(json.dumps(network))
    Path("containerd.toml").write_text(f"""
        version = 2
        disabled_plugins = ["io.containerd.internal.v1.opt"]  # It writes to /opt.
        [plugins."io.containerd.grpc.v1.cri"]
        sandbox_image = "{PAUSE}"
        disable_apparmor = true
        restrict_oom_score_adj = true  # Root may lack CAP_SYS_RESOURCE.
        cni = {{ bin_dir = "/usr/lib/cni", conf_dir = "{folder}/cni" }}
    """)
    # On a slow disk, unpacking the images takes minutes.
    run("mount", "--mkdir", "--types=tmpfs", "-osize=8g", "images", "/var/lib/containerd")
    start("containerd", "--config=containerd.toml").wait_until(CONTAINERD.exists)
    load = ["ctr", f"--address={CONTAINERD}", "--namespace=k8s.io", "images", "import"]
    with ThreadPoolExecutor(2) as threads:
        list(threads.map(lambda archive: run(*load, archive), archives))


def start_node(cluster, cgroup):
    login = f"--kubeconfig={cluster.kubeconfig}"
    settings = {
        "apiVersion": "kubelet.config.k8s.io/v1beta1",
        "kind": "KubeletConfiguration",
        "containerRuntimeEndpoint": f"unix://{CONTAINERD}",
        # Nothing outside these namespaces can reach it.
        "authentication": {"anonymous": {"enabled": True}, "webhook": {"enabled": False}},
        "authorization": {"mode": "AlwaysAllow"},
        "clusterDNS": [ADDRESS],
        "clusterDomain": "cluster.local",
        "resolvConf": "",
        # Or an operator that has been killed a few times would stay down for five minutes.
        "featureGates": {"KubeletCrashLoopBackOffMax": True},
        "crashLoopBackOff": {"maxContainerRestartPeriod": "2s"},
        # Leave the host as it is.
        "cgroupRoot": f"/{cgroup}",
        "protectKernelDefaults": True,
        "failSwapOn": False,
        "oomScoreAdj": 0,
        "maxOpenFiles": resource.getrlimit(resource.RLIMIT_NOFILE)[1],
        "volumePluginDir": "/var/lib/kubelet/plugins",
        # A full disk is no reason to drop images that cannot be pulled again.
        "imageGCHighThresholdPercent": 100,
        "evictionHard": {"nodefs.available": "500Mi"},
    }
    Path("kubelet.json").write_text(json.dumps(settings))
    Path("Corefile").write_text(
        f".:53 {{\n kubernetes cluster.local {{\n kubeconfig {cluster.kubeconfig}\n }}\n}}\n"
    )
    scheduler = tools.program("kubernetes", "kube-scheduler")
    Daemon([scheduler, login, "--leader-elect=false", "--secure-port=0"], Path("scheduler.log"))
    start("coredns")
    # The zeros keep it from changing settings of the whole machine.
    start("kube-proxy", login, "--conntrack-max-per-core=0", "--oom-score-adj=0")
    kubelet = start("kubelet", login, "--config=kubelet.json", f"--node-ip={ADDRESS}")
    kubelet.wait_until(lambda: cluster.get("nodes")["items"])
    cluster.kubectl("wait", "--for=condition=Ready", f"node/{NAME}", "--timeout=3m")
    pretend_gpus(cluster, 2)


def pretend_gpus(cluster, count):
    gpus = {"nvidia.com/gpu": str(count)}
    patch = json.dumps({"status": {"capacity": gpus, "allocatable": gpus}})
    cluster.kubectl("patch", f"node/{NAME}", "--subresource=status", f"--patch={patch}")


def create_volume(cluster, name):
    """Create a `local` volume, because hostPath would ignore fsGroup."""
    here = {"key": "kubernetes.io/hostname", "operator": "In", "values": [NAME]}
    (path := cluster.folder / "volumes" / name).mkdir(parents=True)
    spec = {
        "capacity": {"storage": "100Gi"},
        "accessModes": ["ReadWriteOnce"],
        "local": {"path": str(path)},
        "nodeAffinity": {"required": {"nodeSelectorTerms": [{"matchExpressions": [here]}]}},
    }
    cluster.apply(
        {"apiVersion": "v1", "kind": "PersistentVolume", "metadata": {"name": name}, "spec": spec}
    )


if __name__ == "__main__":
    main(*sys.argv[1:])
