"""The Job that makes the bundled servers' Secrets, running with its own account's rights."""

import json
import ssl

from tests.chart.release import NAME, permissions, secrets

POSTGRES, STORE, ADMIN = f"{NAME}-postgres", f"{NAME}-store", f"{NAME}-store-admin"
MARK = ("BOSS_ISOLATED", "true")


def keys_in(secret):
    return {(name, secret[name]) for name in ("AWS_ACCESS_KEY_ID", "AWS_SECRET_ACCESS_KEY")}


def test_secrets_are_made_once_and_each_team_gets_keys_of_its_own(release, cluster, tmp_path):
    own, team = cluster.within(release.namespace), cluster.within(cluster.create_namespace())
    with release.making_credentials(tmp_path) as install:
        first = install({})
        values = {"watchNamespaces": [team.namespace]}
        second, [keys] = install(values), secrets(team).values()
        assert second | {ADMIN: first[ADMIN]} == first
        assert first[ADMIN].items() & second[ADMIN].items() == {*keys_in(first[ADMIN]), MARK}
        assert MARK in keys.items()
        assert not keys_in(keys) & (keys_in(first[ADMIN]) | keys_in(first[STORE]))

        # With nothing pruned, the Job of the first values would not run again if it had stayed.
        release.helm("rollback", NAME, "1")
        assert secrets(release) == first
        account = release.account(f"{NAME}-credentials")
        assert own.get("jobs")["items"] == []
        assert permissions(own, account) == permissions(team, account) == set()

        release.helm("uninstall", NAME)
        own.kubectl("delete", "secret", ADMIN)
        again = install(values)
    assert again | {name: first[name] for name in (ADMIN, STORE)} == first
    assert not keys_in(again[ADMIN]) & keys_in(first[ADMIN])
    assert not keys_in(secrets(team)[STORE]) & keys_in(keys)

    host = f"{POSTGRES}.{release.namespace}.svc"
    login = first[POSTGRES]
    assert login["uri"] == f"postgresql://boss:{login['password']}@{host}:5432/boss"
    pair = first[f"{STORE}-grpc"]
    (tmp_path / "grpc.pem").write_text(pair["tls.crt"] + pair["tls.key"])
    ssl.create_default_context(ssl.Purpose.CLIENT_AUTH).load_cert_chain(tmp_path / "grpc.pem")
    # The label by which Argo CD would take them for strays, and prune them.
    assert "app.kubernetes.io/instance" not in json.dumps(own.get("secrets", *first))


def test_the_jobs_account_cannot_read_the_databases_secret_or_a_teams(release, cluster):
    team = cluster.within(cluster.create_namespace())
    release.install({"watchNamespaces": [team.namespace]})
    cluster.kubectl("create", "-f-", input=release.helm("get", "hooks", NAME).stdout)
    account = release.account(f"{NAME}-credentials")
    assert permissions(team, account) == {("secrets", "create"), ("secrets", "update")}
    refusal = release.kubectl("get", "secret", POSTGRES, f"--as={account}", check=False)
    assert "Forbidden" in refusal.stderr


def test_an_install_fails_with_the_value_to_set_if_a_claim_will_get_no_volume(release, tmp_path):
    def install(database, store):
        values = {
            section: {"bundled": {"persistence": {"storageClass": name}}}
            for section, name in {"database": database, "store": store}.items()
        }
        return release.install(values, hooks=True, check=False)

    late = {"apiVersion": "storage.k8s.io/v1", "kind": "StorageClass", "metadata": {"name": "gp2"}}
    late |= {"provisioner": "disks.example", "volumeBindingMode": "WaitForFirstConsumer"}
    release.kubectl("apply", "-f-", input=json.dumps(late))
    with release.running_the_job(tmp_path):
        assert install("", "gp3").returncode == 1
        # Helm prints the log, which the stand-in kubelet does not serve.
        [pod] = release.get("pods")["items"]
        message = pod["status"]["containerStatuses"][0]["state"]["terminated"]["message"]
        assert "no default StorageClass. Set database.bundled.persistence.storageClass" in message
        assert "no StorageClass gp3. Set store.bundled.persistence.storageClass" in message
        assert install("gp2", "gp2").returncode == 0
    release.pods(4)
    claims = release.get("pvc", f"--selector=app.kubernetes.io/instance={NAME}")["items"]
    assert [claim["spec"]["storageClassName"] for claim in claims] == ["gp2", "gp2"]
