"""The store in a bucket of S3, or of a service that speaks its API."""

import math
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager, suppress
from functools import partial
from itertools import count
from typing import TYPE_CHECKING, Any, TypeVar
from urllib.parse import urlsplit

from botocore.exceptions import (
    BotoCoreError,
    ClientError,
    NoCredentialsError,
    ParamValidationError,
    PartialCredentialsError,
)
from botocore.parsers import ResponseParserError
from s3transfer.manager import TransferConfig, TransferManager
from urllib3.exceptions import HTTPError

from boss_core.store.base import (
    CHUNK_BYTES,
    Content,
    Entry,
    MissingError,
    Store,
    StoreError,
    StoreRefusedError,
    Stream,
    VersionsKeptError,
    open_binary,
    size_of,
)
from boss_core.store.s3_client import new_client, proxy_of

if TYPE_CHECKING:
    from mypy_boto3_s3 import S3Client
    from mypy_boto3_s3.type_defs import CompletedPartTypeDef, CopySourceTypeDef, ObjectTypeDef

T = TypeVar("T")

_REFUSALS = {401, 403, 404, 407}
# One request ends near 5 GiB. Smaller files go whole, as a killed upload leaves its parts behind.
_MAX_PUT_BYTES = 2**32
_PART_BYTES = 2**24
_COPIED_PART_BYTES = 2**27  # a server must copy one within the read timeout
_PARTS_AT_ONCE = 4
_MOST_PARTS = 9_500  # S3 takes 10,000, and a stream's size is an estimate
_CANNOT_COPY = {"InvalidArgument", "InvalidRequest", "EntityTooLarge", "NotImplemented"}


class S3Store(Store):
    def __init__(self, uri: str, client: "S3Client | None" = None) -> None:
        self.uri = uri.rstrip("/")
        self._bucket, _, self._prefix = f"{self.uri}/".removeprefix("s3://").partition("/")
        self._client = client or new_client()

    def write(self, key: str, data: Content) -> None:
        size, name = size_of(data), self._prefix + key
        with self._translated_errors(key), open_binary(data) as source:
            if size > (_PART_BYTES if isinstance(data, Stream) else _MAX_PUT_BYTES):
                with TransferManager(self._client, _parts(size)) as transfers:
                    transfers.upload(source, self._bucket, name).result()
            else:
                body = source if source.seekable() else source.read()
                self._client.put_object(Bucket=self._bucket, Key=name, Body=body)

    def copy(self, key: str, source_uri: str) -> None:
        bucket, _, name = source_uri.removeprefix("s3://").partition("/")
        source = S3Store(f"s3://{bucket}", self._client)
        with self._translated_errors(key):
            source._read_request(name, lambda: self._copy(key, source, name))

    def delete(self, key: str) -> None:
        self._delete(key)

    def purge(self, key: str) -> None:
        if not self._delete(key):
            return
        name, listing = self._prefix + key, self._client.get_paginator("list_object_versions")
        try:
            with self._translated_errors(key):
                pages = [*listing.paginate(Bucket=self._bucket, Prefix=name)]
                versions = [item for page in pages for item in page.get("Versions", [])]
                markers = [item for page in pages for item in page.get("DeleteMarkers", [])]
                # The markers last: without them, a version that is left would be current again.
                for item in (*versions, *markers):
                    if item["Key"] == name:
                        self._client.delete_object(
                            Bucket=self._bucket, Key=name, VersionId=item["VersionId"]
                        )
        except (StoreError, MissingError) as error:
            raise VersionsKeptError(str(error)) from error

    def entry(self, key: str) -> Entry | None:
        # The answer to a HEAD would not tell a missing key from a missing bucket.
        name = self._prefix + key
        with self._translated_errors(key):
            listing = self._client.list_objects_v2(Bucket=self._bucket, Prefix=name, MaxKeys=1)
        items = listing.get("Contents", [])
        return next((_entry(item) for item in items if item["Key"] == name), None)

    def entries(self) -> dict[str, Entry]:
        pages = self._client.get_paginator("list_objects_v2")
        with self._translated_errors(""):
            entries = sorted(
                (item["Key"].removeprefix(self._prefix), _entry(item))
                for page in pages.paginate(Bucket=self._bucket, Prefix=self._prefix)
                for item in page.get("Contents", [])
                if not item["Key"].endswith("/")
            )
        return dict(entries)

    def keys(self) -> list[str]:
        return list(self.entries())

    def folders(self) -> list[str]:
        pages = self._client.get_paginator("list_objects_v2")
        with self._translated_errors(""):
            return sorted(
                item["Prefix"].removeprefix(self._prefix).removesuffix("/")
                for page in pages.paginate(Bucket=self._bucket, Prefix=self._prefix, Delimiter="/")
                for item in page.get("CommonPrefixes", [])
            )

    def within(self, prefix: str) -> "S3Store":
        return S3Store(self.uri_of(prefix), self._client)

    def _chunks(self, key: str) -> Iterator[bytes]:
        """Yield the content. A connection that breaks after some progress is taken up again."""
        get = partial(self._client.get_object, Bucket=self._bucket, Key=self._prefix + key)
        with self._translated_errors(key):
            response, done = self._read_request(key, get), 0
            size, etag = response.get("ContentLength", 0), response.get("ETag")
            while True:
                start = done
                try:
                    with closing(response["Body"]) as body:
                        for chunk in body.iter_chunks(CHUNK_BYTES):
                            done += len(chunk)
                            yield chunk
                    return
                except (BotoCoreError, HTTPError):
                    if not (etag and start < done < size):
                        raise
                response = get(Range=f"bytes={done}-", IfMatch=etag)

    def _copy(self, key: str, source: "S3Store", name: str) -> None:
        target, size = self._prefix + key, 0
        original: CopySourceTypeDef = {"Bucket": source._bucket, "Key": name}
        with suppress(StoreRefusedError):  # whether it may be copied is for the copy to show
            size = entry.size if (entry := source.entry(name)) else 0
        try:
            if size <= _MAX_PUT_BYTES:
                self._client.copy_object(Bucket=self._bucket, Key=target, CopySource=original)
            else:
                self._copy_in_parts(original, target, size)
        except ClientError as error:
            if _code(error) not in _CANNOT_COPY or not size:
                raise
            # GCS copies no parts. Through this process is slow, but asks nothing of the server.
            self.write(key, Stream(size, lambda: source._chunks(name)))

    def _copy_in_parts(self, original: "CopySourceTypeDef", target: str, size: int) -> None:
        """Copy on the server. s3transfer's copy has a precondition that SeaweedFS misjudges."""
        where: dict[str, Any] = {"Bucket": self._bucket, "Key": target}
        where["UploadId"] = self._client.create_multipart_upload(**where)["UploadId"]

        def copy_part(number: int, start: int) -> "CompletedPartTypeDef":
            span = f"bytes={start}-{min(start + _COPIED_PART_BYTES, size) - 1}"
            answer = self._client.upload_part_copy(
                **where, PartNumber=number, CopySource=original, CopySourceRange=span
            )
            return {"PartNumber": number, "ETag": answer["CopyPartResult"]["ETag"]}

        try:
            with ThreadPoolExecutor(_PARTS_AT_ONCE) as threads:
                parts = [*threads.map(copy_part, count(1), range(0, size, _COPIED_PART_BYTES))]
            self._client.complete_multipart_upload(**where, MultipartUpload={"Parts": parts})
        except BaseException:
            with suppress(BotoCoreError, ClientError):
                self._client.abort_multipart_upload(**where)
            raise

    def _delete(self, key: str) -> bool:
        """Delete the key, and return whether the bucket has kept versions of it."""
        # One at a time: a bulk delete carries a checksum that many servers refuse.
        with suppress(MissingError), self._translated_errors(key):  # GCS answers 404
            answer = self._client.delete_object(Bucket=self._bucket, Key=self._prefix + key)
            return answer.get("DeleteMarker", False)
        return False

    def _read_request(self, key: str, request: Callable[[], T]) -> T:
        """Send a request that reads the key, and tell a missing key from a refusal.

        Where keys may list only their own folder, Ceph answers both with 403.
        """
        try:
            return request()
        except ClientError as error:
            if _code(error) != "AccessDenied":
                raise
            try:
                is_there = self.has(key)
            except StoreRefusedError:
                raise error from None
            if not is_there:
                raise MissingError(f"{self.uri_of(key)} does not exist") from error
        return request()  # it may have been written in between

    @contextmanager
    def _translated_errors(self, key: str) -> Iterator[None]:
        where = self.uri_of(key)
        try:
            yield
        except ClientError as error:
            if _code(error) == "NoSuchKey":
                raise MissingError(f"{where} does not exist") from error
            is_refused = error.response["ResponseMetadata"]["HTTPStatusCode"] in _REFUSALS
            advice = (
                "" if _code(error)[:1].isalpha() else self._proxy_advice()
            )  # S3's codes are words
            kind = StoreRefusedError if is_refused else StoreError
            raise kind(f"{where}: {error}{advice}") from error
        except (NoCredentialsError, PartialCredentialsError, ParamValidationError) as error:
            raise StoreRefusedError(f"{where}: {error}") from error
        except (BotoCoreError, HTTPError, ResponseParserError) as error:
            raise StoreError(f"{where}: {error}{self._proxy_advice()}") from error

    def _proxy_advice(self) -> str:
        if not (proxy := proxy_of(self._client)):
            return ""
        host = urlsplit(self._client.meta.endpoint_url).hostname
        return f". Requests go through the proxy {proxy}, unless you add {host} to NO_PROXY."


def _parts(size: int) -> TransferConfig:
    return TransferConfig(
        multipart_threshold=1,
        multipart_chunksize=max(_PART_BYTES, math.ceil(size / _MOST_PARTS)),
        max_in_memory_upload_chunks=_PARTS_AT_ONCE,
    )


def _code(error: ClientError) -> str:
    return error.response.get("Error", {}).get("Code") or ""


def _entry(item: "ObjectTypeDef") -> Entry:
    return Entry(item["Size"], item.get("ETag") or str(item["LastModified"]))
