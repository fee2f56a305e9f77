"""The chart, installed on a real API server. No pod runs here: tests/e2e does that."""

from tests.chart.release import EXTERNAL, NAME, job_of, permissions, rendered, template
from tests.testbed.processes import wait_until

GRANTED = {
    "workloads.kueue.x-k8s.io": "list",
    "resourceclaims.resource.k8s.io": "list",
    "resourceclaimtemplates.resource.k8s.io": "list",
    "augsearches.boss-operator.dev": "get list watch patch",
    "augsearches.boss-operator.dev/status": "update",
    "augsearches.boss-operator.dev/finalizers": "update",
    "bossstudies.boss-operator.dev": "get list watch patch",
    "bossstudies.boss-operator.dev/status": "update",
    "bossstudies.boss-operator.dev/finalizers": "update",
    "jobs.batch": "list watch create delete",
    "services": "get create",
    "networkpolicies.networking.k8s.io": "get create",
    "pods": "list watch",
    "pods/log": "get",
    "namespaces": "get",
    "events": "list create",
}
REQUESTS = {"cpu": "250m", "memory": "1Gi"}


def test_the_operator_may_do_this_much_where_it_watches_and_cannot_read_secrets(release, cluster):
    granted = {(resource, verb) for resource, verbs in GRANTED.items() for verb in verbs.split()}
    own, team = release.namespace, cluster.create_namespace()

    def rights(watched):
        release.install(EXTERNAL | {"watchNamespaces": watched})
        return [permissions(cluster.within(name), release.account(NAME)) for name in (own, team)]

    assert rights(["*"]) == [granted, granted]
    assert rights([team]) == [set(), granted]
    assert rights([]) == [granted, set()]


def test_only_those_who_may_make_pods_may_make_studies(helm, release, cluster):
    roles = template(helm, {}, "--show-only=templates/user-roles.yaml").stdout
    cluster.kubectl("apply", "-f-", input=roles)
    for role in ("view", "edit", "admin"):
        release.kubectl("create", "rolebinding", role, f"--clusterrole={role}", f"--user={role}")

    def on_studies(user):
        rights = permissions(cluster.within(release.namespace), user)
        return {right for right in rights if "boss-operator.dev" in right[0]}

    def both_kinds(verbs):
        kinds = ("augsearches", "bossstudies")
        return {(f"{kind}.boss-operator.dev", verb) for kind in kinds for verb in verbs.split()}

    editing = both_kinds("get list watch create update patch delete deletecollection")
    wait_until(lambda: on_studies("admin") == editing, "the roles to be aggregated")
    assert on_studies("edit") == editing
    assert on_studies("view") == both_kinds("get list watch")


def test_only_an_editor_gets_the_bundled_stores_keys_and_pod_and_no_others(helm):
    def core_rights(role, values):
        values = {"crds": {"install": True}} | values
        rules = rendered(helm, values, "-s=templates/user-roles.yaml")
        return {
            f"{resource} {name}"
            for rule in rules[f"ClusterRole/{NAME}-{role}"]["rules"]
            if rule["apiGroups"] == [""]
            for resource in rule["resources"]
            for name in rule["resourceNames"]
        }

    finding, pod = {f"configmaps {NAME}-store"}, f"{NAME}-relay-0"
    reading = {f"secrets {NAME}-store", f"pods {pod}", f"pods/portforward {pod}"}
    assert core_rights("editor", {}) == finding | reading
    assert core_rights("viewer", {}) == core_rights("editor", EXTERNAL) == finding


def test_every_pod_is_admitted_as_restricted_under_the_longest_release_name(release):
    name = "n" * 53
    release.install({"dashboard": {"enabled": True}}, name=name)
    release.kubectl("create", "-f-", input=release.helm("get", "hooks", name).stdout)
    pods = release.pods(7)
    for pod in pods.values():
        assert pod["spec"]["containers"][0]["securityContext"]["readOnlyRootFilesystem"]
    with_a_token = {c for c, p in pods.items() if "kube-api-access" in str(p["spec"])}
    assert with_a_token == {"operator", "credentials"}


def test_on_openshift_no_pod_names_a_user_or_a_group(helm):
    values = {"dashboard": {"enabled": True}}
    objects = rendered(helm, values, "-a=security.openshift.io/v1").values()
    specs = [o["spec"].get("template", o)["spec"] for o in objects if "containers" in str(o)]
    assert [set(spec["securityContext"]) for spec in specs] == [
        {"runAsNonRoot", "fsGroupChangePolicy", "seccompProfile"}
    ] * 7


def test_by_default_the_operator_is_given_the_bundled_servers(release):
    release.install()
    endpoint = f"http://{NAME}-store.{release.namespace}.svc:8333"
    assert release.settings() == {
        "namespaces": [release.namespace],
        "cleanupGraceSeconds": 172800,
        "healthPort": 8080,
        "gpuLimits": {"total": None, "perNamespace": None, "namespaces": {}},
        "store": {
            "uri": "s3://boss",
            "endpoint": endpoint,
            "region": "us-east-1",
            "secretName": f"{NAME}-store",
            "bundled": True,
            "isolated": True,
        },
        "release": {
            "namespace": release.namespace,
            "fullname": NAME,
            "secrets": [],
            "claims": [],
        },
        "trainer": {
            "image": "boss-trainer:0.1.0",
            "imagePullPolicy": "IfNotPresent",
            "resources": {"limits": {"nvidia.com/gpu": 1}},
            "podTemplates": [{}],
            "jobMetadata": {"labels": {}, "annotations": {}},
            "defaultRequests": REQUESTS,
            "defaultDeadlineSeconds": 172800,
        },
        "launcher": {
            "image": "boss-operator:0.1.0",
            "imagePullPolicy": "IfNotPresent",
            "user": 65532,
        },
    }
    assert release.env()["BOSS_DATABASE_URL"] == (f"{NAME}-postgres", "uri")


def test_external_servers_replace_the_bundled_ones(release):
    release.install(EXTERNAL)
    assert release.get("statefulsets,jobs")["items"] == []
    assert {name: value for name, value in release.env().items() if "AWS" in name} == {
        "AWS_ACCESS_KEY_ID": ("s3-keys", "AWS_ACCESS_KEY_ID"),
        "AWS_SECRET_ACCESS_KEY": ("s3-keys", "AWS_SECRET_ACCESS_KEY"),
        "AWS_ENDPOINT_URL_S3": "https://s3.example",
        "AWS_DEFAULT_REGION": "north",
    }
    assert release.env()["BOSS_DATABASE_URL"] == ("pg-app", "url")
    assert release.settings()["store"]["uri"] == "s3://models/team"

    own = {"name": "AWS_ENDPOINT_URL", "value": "http://nearer"}
    release.install(EXTERNAL | {"operator": {"extraEnv": [own]}})
    assert [name for name in release.env() if "ENDPOINT" in name] == ["AWS_ENDPOINT_URL"]


def test_workload_identity_reaches_operator_trials_and_helm_test(release, cluster):
    team = cluster.within(cluster.create_namespace())
    role, label = "eks.amazonaws.com/role-arn", {"azure.workload.identity/use": "true"}
    operator = {
        "serviceAccount": {"annotations": {role: "operator"}},
        "podLabels": label,
        "podAnnotations": {"note": "operator"},
    }
    trainer = {
        "serviceAccount": {"annotations": {role: "trials"}},
        "podTemplate": {"metadata": {"labels": label, "annotations": {"note": "trials"}}},
    }
    values = {"store": {"uri": "s3://models"}, "operator": operator, "trainer": trainer}
    release.install(EXTERNAL | values | {"watchNamespaces": [team.namespace]})
    team.kubectl("create", "-f-", input=release.helm("get", "hooks", NAME).stdout)
    pods = [
        (release, release.pods(1)["operator"], "operator"),
        (team, job_of(release.settings())["spec"]["template"], "trials"),
        (team, team.get(f"pod/{NAME}-test"), "trials"),
    ]
    for namespace, pod, identity in pods:
        account = namespace.get(f"serviceaccount/{pod['spec']['serviceAccountName']}")
        assert account["metadata"]["annotations"][role] == identity
        assert pod["metadata"]["annotations"]["note"] == identity
        assert pod["metadata"]["labels"].items() >= label.items()
        assert "AWS_" not in str(pod["spec"]["containers"][0].get("env"))


def test_values_reach_the_pods_and_claims(release):
    def bundled(name, size):
        return {
            "image": {"repository": f"mirror/{name}", "tag": "1"},
            "resources": {"limits": {"memory": size}},
            "persistence": {"size": size, "storageClass": name},
        }

    pull, toleration = [{"name": "registry"}], {"key": "system", "operator": "Exists"}
    term = {"matchExpressions": [{"key": "spot", "operator": "DoesNotExist"}]}
    required = {"requiredDuringSchedulingIgnoredDuringExecution": {"nodeSelectorTerms": [term]}}
    affinity = {"nodeAffinity": required}
    operator = {
        "image": {"repository": "mirror/operator", "tag": "1", "pullPolicy": "Always"},
        "resources": {"limits": {"memory": "1Gi"}},
        "nodeSelector": {"pool": "system"},
        "tolerations": [toleration],
        "affinity": affinity,
        "priorityClassName": "system-cluster-critical",
        "extraEnv": [{"name": "HTTPS_PROXY", "value": "http://proxy.example"}],
    }
    trainer = {
        "image": {"repository": "mirror/trainer", "tag": "1", "pullPolicy": "Never"},
        "resources": None,
        "podTemplate": {"spec": {"priorityClassName": "batch"}},
    }
    dashboard = bundled("dashboard", "4Gi")
    del dashboard["persistence"]
    release.install(
        {
            "imagePullSecrets": pull,
            "cleanup": {"graceSeconds": 30 * 86400},
            "dashboard": {"enabled": True} | dashboard,
            "operator": operator,
            "trainer": trainer,
            "database": {"bundled": bundled("postgres", "2Gi")},
            "store": {"bundled": bundled("store", "3Gi")},
        }
    )

    release.kubectl("create", "-f-", input=release.helm("get", "hooks", NAME).stdout)
    pods = {component: pod["spec"] for component, pod in release.pods(7).items()}
    assert [pod["imagePullSecrets"] for pod in pods.values()] == [pull] * 7
    containers = [pod["containers"][0] for pod in pods.values()]
    assert {c["image"]: c["resources"]["limits"]["memory"] for c in containers} == {
        "mirror/operator:1": "1Gi",
        "mirror/postgres:1": "2Gi",
        "mirror/store:1": "3Gi",
        "mirror/dashboard:1": "4Gi",
    }
    claims = [claim["spec"] for claim in release.get("persistentvolumeclaims")["items"]]
    assert {c["storageClassName"]: c["resources"]["requests"]["storage"] for c in claims} == {
        "postgres": "2Gi",
        "store": "3Gi",
    }
    for pod in (pods["operator"], pods["credentials"], pods["dashboard"]):
        assert (pod["nodeSelector"], pod["affinity"]) == (
            {"pool": "system", "kubernetes.io/arch": "amd64"},
            affinity,
        )
        assert toleration in pod["tolerations"]
    assert pods["operator"]["priorityClassName"] == "system-cluster-critical"
    assert pods["operator"]["containers"][0]["imagePullPolicy"] == "Always"
    assert release.env()["HTTPS_PROXY"] == "http://proxy.example"
    assert release.settings()["cleanupGraceSeconds"] == 30 * 86400

    trial = job_of(release.settings())["spec"]["template"]["spec"]
    assert (trial["priorityClassName"], trial["imagePullSecrets"]) == ("batch", pull)
    [container] = trial["containers"]
    assert (container["image"], container["imagePullPolicy"]) == ("mirror/trainer:1", "Never")
    assert container["resources"] == {"requests": REQUESTS}
