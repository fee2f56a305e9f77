"""What S3 and the services that speak its API do, and the bundled server does not."""

import os

import pytest
import trustme
from botocore import UNSIGNED
from botocore.config import Config

from boss_core.contract import MAX_SNAPSHOT_BYTES, ZIP_HEADER_BYTES
from boss_core.store import (
    MissingError,
    StoreError,
    StoreRefusedError,
    Stream,
    VersionsKeptError,
    open_store,
    s3_client,
)
from boss_core.store import s3 as s3_store
from tests.testbed.picky_s3 import running_picky_s3
from tests.testbed.proxy import refusing_proxy


@pytest.fixture
def front(s3, monkeypatch):
    authority = trustme.CA()
    with (
        running_picky_s3(s3, authority.issue_cert("127.0.0.1")) as server,
        authority.cert_pem.tempfile() as bundle,
    ):
        env = s3.env | {"AWS_ENDPOINT_URL": server.url, "AWS_CA_BUNDLE": bundle}
        for name, value in env.items():
            monkeypatch.setenv(name, value)
        yield server


@pytest.fixture
def store(front, s3):
    return open_store(s3.create_bucket())


def refuse(store, action):
    """Has the server answer an action with AccessDenied, by sending it unsigned."""

    def unsigned(**_):
        return UNSIGNED

    store._client.meta.events.register_first(f"choose-signer.s3.{action}", unsigned)


def test_deleting_a_missing_key_is_no_error_where_it_gives_404(store):
    store.delete("nothing")
    store.purge("nothing")
    assert store.keys() == []


def test_a_key_that_is_rewritten_too_soon_gets_its_new_content(store, tmp_path):
    (tmp_path / "file").write_bytes(b"second")
    store.write("key", b"first")
    store.write("key", tmp_path / "file")
    assert store.read("key", limit=9) == b"second"


def test_a_server_that_throttles_for_ever_is_an_outage(store, front, monkeypatch):
    monkeypatch.setattr(s3_client, "_THROTTLED_SECONDS", 0.001)
    front.seconds_between_writes = 3600
    store.write("key", b"")
    with pytest.raises(StoreError, match="TooManyRequests") as raised:
        store.write("key", b"")
    assert (type(raised.value), front.throttled) == (StoreError, 15)


def test_a_missing_key_is_missing_where_it_gives_403(store):
    store.write("key-2", b"")
    with pytest.raises(MissingError, match="/key does"):
        store.read("key", limit=1)
    with pytest.raises(MissingError, match="/key does"):
        store.copy("copy", store.uri_of("key"))


def test_a_key_that_is_written_just_after_its_403_is_read(store):
    def write(**_):
        store.write("key", b"new")

    store._client.meta.events.register("before-call.s3.ListObjectsV2", write)
    assert store.read("key", limit=3) == b"new"


def test_a_real_refusal_stays_one(store):
    store.write("key", b"")
    refuse(store, "GetObject")
    with pytest.raises(StoreRefusedError, match="GetObject"):
        store.read("key", limit=1)
    refuse(store, "ListObjectsV2")
    with pytest.raises(StoreRefusedError, match="GetObject"):
        store.read("nothing", limit=1)


def test_a_file_that_is_too_large_for_one_request_is_written_and_copied_in_parts(
    store, front, tmp_path, monkeypatch
):
    assert front.largest_put > s3_store._MAX_PUT_BYTES
    front.largest_put = 2**24
    monkeypatch.setattr(s3_store, "_MAX_PUT_BYTES", front.largest_put)
    monkeypatch.setattr(s3_store, "_COPIED_PART_BYTES", 2**23)
    (tmp_path / "file").write_bytes(data := os.urandom(front.largest_put + 1))
    store.write("a b+é", tmp_path / "file")
    store.copy("copy", store.uri_of("a b+é"))
    assert store.read("copy", limit=len(data)) == data
    assert front.refused == []


def test_a_stream_is_stored_whole_or_leaves_nothing(store, s3):
    def cut_short():
        yield from [bytes(2**20)] * 17
        raise LookupError

    with pytest.raises(LookupError):
        store.write("key", Stream(2**25, cut_short))
    bucket = store.uri.removeprefix("s3://")
    assert store.keys() == []
    assert not s3.client.list_multipart_uploads(Bucket=bucket).get("Uploads")
    chunks = [b"", b"odd", os.urandom(2**24)]
    store.write("key", Stream(2**25, lambda: iter(chunks)))
    assert store.read("key", limit=2**25) == b"".join(chunks)


def test_the_largest_snapshot_fits_in_the_parts_that_s3_allows():
    size = MAX_SNAPSHOT_BYTES + ZIP_HEADER_BYTES
    assert size / s3_store._parts(size).multipart_chunksize < 10_000


def test_a_download_goes_on_where_its_connection_broke(store, front):
    data = os.urandom(2**24 + 1)  # in two parts, which gives another kind of ETag
    store.write("key", Stream(len(data), lambda: iter([data])))
    front.longest_answer = 2**23 + 7
    assert store.read("key", limit=len(data)) == data


@pytest.fixture
def versions(store, s3, front):
    """Turns versioning on. Returns a function that lists the key of each version and marker."""
    where = {"Bucket": store.uri.removeprefix("s3://")}
    s3.client.put_bucket_versioning(**where, VersioningConfiguration={"Status": "Enabled"})
    front.seconds_between_writes = 0
    for key in ("a/key", "a/key", "a/key-2"):
        store.write(key, b"weights")

    def listed(kind):
        return [item["Key"] for item in s3.client.list_object_versions(**where).get(kind, [])]

    return lambda: (listed("Versions"), listed("DeleteMarkers"))


def test_purging_frees_the_versions_of_one_key_and_deleting_keeps_them(store, versions):
    store.within("a").purge("key")
    store.delete("a/key-2")
    assert versions() == (["a/key-2"], ["a/key-2"])


def test_keys_that_may_not_purge_still_delete(store, versions):
    refuse(store, "ListObjectVersions")
    with pytest.raises(VersionsKeptError, match="AccessDenied"):
        store.purge("a/key")
    assert store.keys() == ["a/key-2"]


@pytest.mark.parametrize(("scheme", "status"), [("https", 403), ("http", 407), ("http", 502)])
def test_a_proxy_that_is_in_the_way_is_named_without_its_password(scheme, status, monkeypatch):
    once = Config(retries={"mode": "standard", "total_max_attempts": 1})
    monkeypatch.setattr(s3_client, "_CONFIG", s3_client._CONFIG.merge(once))
    monkeypatch.setenv("AWS_ENDPOINT_URL", f"{scheme}://store.invalid")
    for name in ("AWS_ACCESS_KEY_ID", "AWS_SECRET_ACCESS_KEY"):
        monkeypatch.setenv(name, "test")
    with refusing_proxy(monkeypatch, status) as proxy, pytest.raises(StoreError) as raised:
        open_store("s3://bucket").read("key", limit=1)
    assert f"proxy {proxy.address}, unless you add store.invalid to NO_PROXY" in str(raised.value)
    assert "hunter2" not in str(raised.value)


def test_a_store_inside_the_cluster_is_reached_without_the_proxy(front, s3, monkeypatch):
    bucket = s3.create_bucket()
    with refusing_proxy(monkeypatch) as proxy:
        assert open_store(bucket).keys() == []
    assert proxy.asked_for == []


def test_which_addresses_are_inside_the_cluster():
    inside = ["store.boss.svc:8333", "a.b.svc.cluster.local.", "minio", "localhost", "[::1]:1"]
    outside = ["s3.amazonaws.com", "svc.example.com", "10.0.0.1", "[fd00::1]"]
    found = [host for host in inside + outside if s3_client.is_inside_the_cluster(f"//{host}")]
    assert found == inside
