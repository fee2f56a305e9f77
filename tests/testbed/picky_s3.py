"""A front for the S3 server, which is as strict as AWS, GCS, R2 and Ceph are between them."""

import contextlib
import http.client
import ssl
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qs, unquote, urlsplit

from botocore.exceptions import ClientError


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def _serve(self):
        body = self._body()
        if code := self._refusal(body):
            self.server.refused.append(code)
            return self._error(400, code)
        # S3 keeps a request to its own key or prefix, which the SeaweedFS behind does not.
        if ".." in unquote(urlsplit(self.path).path).split("/"):
            return self._error(400, "InvalidRequest")
        if self._starts_past_its_prefix():
            empty = b"<ListBucketResult><IsTruncated>false</IsTruncated></ListBucketResult>"
            return self._answer(200, {"Content-Length": len(empty)}, empty)
        if self._is_too_soon():
            self.server.throttled += 1
            return self._error(429, "TooManyRequests")
        deletes_nothing = self.command == "DELETE" and self._size(self.path) is None
        with contextlib.closing(http.client.HTTPConnection(self.server.upstream)) as upstream:
            upstream.request(self.command, self.path, body, dict(self.headers))
            response = upstream.getresponse()
            body, headers = response.read(), dict(response.getheaders())
        if deletes_nothing and response.status != 403:
            return self._error(404, "NoSuchKey")  # GCS
        if response.status != 200 and self._would_read_a_missing_key():
            return self._error(403, "AccessDenied")  # Ceph, if keys may list only their folder
        if headers.pop("Transfer-Encoding", None):
            headers["Content-Length"] = len(body)
        return self._answer(response.status, headers, body)

    do_GET = do_HEAD = do_PUT = do_POST = do_DELETE = _serve

    def _body(self):
        if "Transfer-Encoding" not in self.headers:
            return self.rfile.read(int(self.headers.get("Content-Length", 0)))
        chunks = []
        while not chunks or chunks[-1]:
            chunks.append(self.rfile.read(int(self.rfile.readline(), 16)))
            self.rfile.readline()
        return b"".join(chunks)

    def _refusal(self, body):
        if "partNumber=" not in self.path:
            if len(body) > self.server.largest_put:
                return "EntityTooLarge"
            source = self.headers.get("X-Amz-Copy-Source")
            if source and (self._size(source) or 0) > self.server.largest_put:
                return "InvalidRequest"
        if "X-Amz-Trailer" in self.headers:
            return "InvalidArgument"
        is_bulk_delete = "delete" in parse_qs(urlsplit(self.path).query, keep_blank_values=True)
        if is_bulk_delete and "Content-MD5" not in self.headers:
            return "MissingContentMD5"
        return None

    def _starts_past_its_prefix(self):
        query = parse_qs(urlsplit(self.path).query)
        [prefix], [start] = query.get("prefix", [""]), query.get("start-after", [""])
        return start > prefix and not start.startswith(prefix)

    def _is_too_soon(self):
        """GCS and R2 take one write a second to a key."""
        if self.command != "PUT" or "?" in self.path:
            return False
        if (now := time.monotonic()) < self.server.free_at.get(self.path, 0):
            return True
        self.server.free_at[self.path] = now + self.server.seconds_between_writes
        return False

    def _would_read_a_missing_key(self):
        is_a_read = self.command == "GET" and "?" not in self.path
        path = self.path if is_a_read else self.headers.get("X-Amz-Copy-Source")
        return path and self._size(path) is None

    def _size(self, path):
        if "?" in path:  # a version, or an upload in parts
            return 0
        bucket, _, key = unquote(path).lstrip("/").partition("/")
        with contextlib.suppress(ClientError):
            return self.server.s3.head_object(Bucket=bucket, Key=key)["ContentLength"]
        return None

    def _error(self, status, code):
        body = f"<Error><Code>{code}</Code></Error>".encode()
        self._answer(status, {"Content-Length": len(body)}, body)

    def _answer(self, status, headers, body):
        self.send_response_only(status)
        for name, value in headers.items():
            self.send_header(name, str(value))
        self.end_headers()
        self.wfile.write(body[: self.server.longest_answer])
        self.close_connection |= len(body) > self.server.longest_answer


@contextlib.contextmanager
def running_picky_s3(s3, certificate=None):
    """Yields a server with a `url`, and what it has `refused`. A trustme certificate gives TLS."""
    with ThreadingHTTPServer(("127.0.0.1", 0), _Handler) as server:
        if certificate:
            tls = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
            certificate.configure_cert(tls)
            server.socket = tls.wrap_socket(server.socket, server_side=True)
        server.url = f"{'https' if certificate else 'http'}://127.0.0.1:{server.server_port}"
        server.upstream = urlsplit(s3.env["AWS_ENDPOINT_URL"]).netloc
        server.s3, server.refused, server.throttled, server.free_at = s3.client, [], 0, {}
        server.largest_put, server.seconds_between_writes = 5 * 2**30, 1
        server.longest_answer = 2**40
        threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        try:
            yield server
        finally:
            server.shutdown()
