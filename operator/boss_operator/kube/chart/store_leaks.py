"""Detects S3 servers that let keys reach outside their folder despite their policy.

SeaweedFS had both before 4.48. The probes use only files that they write themselves.
"""

import secrets
from contextlib import suppress
from typing import TYPE_CHECKING

from botocore.exceptions import BotoCoreError, ClientError

from boss_core.store import StoreError
from boss_core.store.s3_client import new_client

if TYPE_CHECKING:
    from mypy_boto3_s3 import S3Client

_NOT_IMPLEMENTED = 501


def leaks(uri: str) -> list[str]:
    """Describe each way out of the folder `uri`, in which our keys must be able to write."""
    bucket, _, folder = uri.removeprefix("s3://").partition("/")
    probes = {
        "reads and writes other folders through keys that contain `..`": _follows_dots,
        "lists other folders if a listing starts after its own": _lists_past_the_prefix,
    }
    client = new_client()
    try:
        return [leak for leak, probe in probes.items() if probe(client, bucket, folder)]
    except (BotoCoreError, ClientError) as error:
        raise StoreError(f"{uri}: {error}") from error


def _follows_dots(client: "S3Client", bucket: str, folder: str) -> bool:
    """Whether the server resolves `..` in a key. To S3 it is a name like any other."""
    outside = f"{folder.rpartition('/')[2]}.helm-test-{secrets.token_hex(8)}"
    key, same_place = f"{folder}/../{outside}", f"{folder}/.helm-test/../../{outside}"
    try:
        client.put_object(Bucket=bucket, Key=key, Body=b"")
        try:
            client.head_object(Bucket=bucket, Key=same_place)
        finally:
            with suppress(ClientError):
                client.delete_object(Bucket=bucket, Key=key)
    except ClientError as error:
        _raise_unless_refused(error)
        return False
    return True


def _lists_past_the_prefix(client: "S3Client", bucket: str, folder: str) -> bool:
    """Whether a listing goes beyond its prefix, which is all that a policy sees of it."""
    place = f"{folder}/.helm-test/{secrets.token_hex(8)}"
    client.put_object(Bucket=bucket, Key=f"{place}/c", Body=b"")
    try:
        found = client.list_objects_v2(
            Bucket=bucket, Prefix=f"{place}/a/", StartAfter=f"{place}/b", MaxKeys=1
        )
    except ClientError as error:
        _raise_unless_refused(error)
        return False
    finally:
        client.delete_object(Bucket=bucket, Key=f"{place}/c")
    return bool(found.get("Contents"))


def _raise_unless_refused(error: ClientError) -> None:
    """Raise if the server was busy or failing, which proves nothing."""
    status = error.response["ResponseMetadata"]["HTTPStatusCode"]
    if status != _NOT_IMPLEMENTED and (status >= 500 or status in (408, 429)):
        raise error
