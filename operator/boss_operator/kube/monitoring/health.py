"""Serves /healthz, /readyz and /metrics, from before the database is reached."""

import socket
import threading
from collections.abc import Callable, Mapping
from contextlib import suppress
from http import HTTPStatus
from http.server import ThreadingHTTPServer

from prometheus_client import MetricsHandler

Probe = Callable[[], str | None]  # what is wrong, if anything


def serve(port: int, probes: Mapping[str, Probe]) -> None:
    class Handler(MetricsHandler):
        def handle(self) -> None:
            # A probe that has timed out hangs up. The server would print that outside the log.
            with suppress(ConnectionError):
                super().handle()

        def do_GET(self) -> None:
            if self.path in probes:
                problem = probes[self.path]()
                self.send_response(HTTPStatus.SERVICE_UNAVAILABLE if problem else HTTPStatus.OK)
                self.end_headers()
                self.wfile.write(f"{problem or 'ok'}\n".encode())
            else:
                super().do_GET()

    server = ThreadingHTTPServer(("", port), Handler, bind_and_activate=False)
    server.socket.close()
    ipv6 = socket.has_dualstack_ipv6()  # a pod may have an address of either family
    family = socket.AF_INET6 if ipv6 else socket.AF_INET
    server.socket = socket.create_server(("", port), family=family, dualstack_ipv6=ipv6)
    threading.Thread(target=server.serve_forever, daemon=True).start()
