"""Passes connections on to the bundled store's S3 port, as the target of users' port-forwards.

RBAC cannot limit a port-forward to one port, and the store's own pod has ports that ask for no
keys.
"""

import argparse
import asyncio
import signal
import sys
from contextlib import closing

_CHUNK_BYTES = 2**16


async def _pass_on(source: asyncio.StreamReader, sink: asyncio.StreamWriter) -> None:
    try:
        while data := await source.read(_CHUNK_BYTES):
            sink.write(data)
            await sink.drain()
        sink.write_eof()
    except OSError:
        sink.close()  # which ends the other direction too


async def _serve(port: int, host: str, host_port: int) -> None:
    async def relay(reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        with closing(writer):
            try:
                answers, requests = await asyncio.open_connection(host, host_port)
            except OSError as error:
                print(f"The store does not answer at {host}:{host_port}: {error}", flush=True)
                return
            with closing(requests):
                await asyncio.gather(_pass_on(reader, requests), _pass_on(answers, writer))

    # Only a port-forward reaches this address.
    await (await asyncio.start_server(relay, "127.0.0.1", port)).serve_forever()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--port", type=int, required=True)
    parser.add_argument("--store", required=True, help="the store's HOST:PORT")
    args = parser.parse_args()
    host, _, port = args.store.rpartition(":")
    signal.signal(signal.SIGTERM, lambda *_: sys.exit())  # PID 1 would ignore it
    asyncio.run(_serve(args.port, host, int(port)))


if __name__ == "__main__":
    main()
