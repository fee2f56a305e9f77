"""The nodes of one attempt, which start together and end together.

Each keeps a connection to the first node. When one leaves or dies, its connection closes, and the
others stop as they would on SIGTERM. PyTorch alone would crash, or wait for half an hour, and a
script might take its peer's end for the end of the training.
"""

import os
import random
import select
import signal
import socket
import sys
import threading
import time
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Self

from boss_core import contract
from boss_core.contract import nodes
from boss_trial.errors import InterruptionError

LOOPBACK = "127.0.0.1"
JOIN_SECONDS = 600
_RETRY_SECONDS = 0.1
_GREETING_SECONDS = 5
_START, _FINISHED = b"s", b"f"
# A machine that has lost power closes nothing. This notices it within a minute.
_KEEPALIVE = {"TCP_KEEPIDLE": 20, "TCP_KEEPINTVL": 10, "TCP_KEEPCNT": 4}


def free_port() -> int:
    """Return a master port for a group on this machine."""
    for port in random.SystemRandom().sample(nodes.MASTER_PORTS, 100):
        with suppress(OSError), socket.socket() as one, socket.socket() as other:
            one.bind((LOOPBACK, port))
            other.bind((LOOPBACK, port + 1))
            break
    return port


def local_variables(count: int) -> dict[str, str]:
    """Return the variables that the nodes of a group on this machine share."""
    interface = "lo0" if sys.platform == "darwin" else "lo"
    # Else gloo and NCCL, which ask for no password, would listen to the machine's network.
    private = dict.fromkeys(("GLOO_SOCKET_IFNAME", "NCCL_SOCKET_IFNAME"), interface)
    return nodes.group_variables(count, LOOPBACK, free_port()) | private


@dataclass
class Group:
    """This node's place in its attempt. For an attempt on one node, no method does anything."""

    nodes: int = 1
    rank: int = 0
    address: str = LOOPBACK
    port: int | None = None
    has_lost_a_peer: bool = False
    """Whether another node has left before this one did."""
    _peers: list[socket.socket] = field(default_factory=list)
    _has_left: bool = False
    _is_broken: threading.Event = field(default_factory=threading.Event)

    @classmethod
    def from_environment(cls, env: Mapping[str, str] = os.environ) -> Self:
        if (count := env.get(nodes.NODES_VARIABLE, "1")) == "1":
            return cls()
        rank, port = int(env[nodes.NODE_RANK_VARIABLE]), int(env[nodes.MASTER_PORT_VARIABLE])
        return cls(int(count), rank, env[nodes.MASTER_ADDR_VARIABLE], port)

    @property
    def is_first(self) -> bool:
        return self.rank == 0

    def join(self, attempt: str, snapshot: str | None = None) -> None:
        """Wait for all nodes, which must have that snapshot. Then stop if one of them leaves."""
        if self.nodes == 1:
            return
        assert self.port
        meet = self._gather if self.is_first else self._report
        meet(self.port + 1, attempt.encode(), str(snapshot).encode())
        for peer in self._peers:
            peer.settimeout(None)
            peer.setsockopt(socket.SOL_SOCKET, socket.SO_KEEPALIVE, 1)
            for name in filter(lambda name: hasattr(socket, name), _KEEPALIVE):
                peer.setsockopt(socket.IPPROTO_TCP, getattr(socket, name), _KEEPALIVE[name])
        threading.Thread(target=self._watch, daemon=True).start()

    def leave(self) -> None:
        """Make the other nodes stop. This is safe in a signal handler."""
        self._has_left = True
        for peer in self._peers:
            with suppress(OSError):
                peer.shutdown(socket.SHUT_WR)

    def wait_for_the_first(self, seconds: float) -> None:
        """Wait until the first node has left. Call it on another one."""
        self._is_broken.wait(seconds)

    def exit(self, code: int, message: str) -> tuple[int, str]:
        """Leave the group, and return this node's exit code and its message."""
        if not (code or self.is_first):  # the first node goes on, to its upload
            with suppress(OSError):
                self._peers[0].sendall(_FINISHED)
        self.leave()
        if code == contract.EXIT_INTERRUPTED and self.has_lost_a_peer:
            return contract.EXIT_PEER_LOST, f"Node {self.rank} stops, as another node has ended."
        return code, message

    def _gather(self, port: int, attempt: bytes, snapshot: bytes) -> None:
        deadline = time.monotonic() + JOIN_SECONDS
        with self.listen(port) as server:
            while missing := self.nodes - 1 - len(self._peers):
                if not select.select([server], [], [], max(0, deadline - time.monotonic()))[0]:
                    raise self._timed_out(f"{missing} of the other nodes")
                peer, greeting = server.accept()[0], [b""]
                peer.settimeout(_GREETING_SECONDS)
                with suppress(OSError), peer.makefile("rb") as lines:
                    greeting = lines.readline(1024).rstrip().rsplit(b" ", 1)
                if greeting[0] != attempt:  # such as a health check
                    peer.close()
                    continue
                self._peers.append(peer)
                if greeting[-1] != snapshot:
                    raise InterruptionError(
                        "The snapshot changed while the nodes were reading it."
                    )
        for peer in self._peers:
            with suppress(OSError):  # which `_watch` will find
                peer.sendall(_START)

    def listen(self, port: int) -> socket.socket:
        """Open a port of the first node to the others, and on one machine to nobody else."""
        try:
            if self.address == LOOPBACK:
                return socket.create_server((LOOPBACK, port))
            if socket.has_dualstack_ipv6():
                return socket.create_server(
                    ("", port), family=socket.AF_INET6, dualstack_ipv6=True
                )
            return socket.create_server(("", port))
        except OSError as error:
            raise InterruptionError(f"Cannot wait for the other nodes: {error}") from error

    def _report(self, port: int, attempt: bytes, snapshot: bytes) -> None:
        deadline = time.monotonic() + JOIN_SECONDS
        while (left := deadline - time.monotonic()) > 0:
            # The first node's name may not resolve yet, and a proxy may accept in its place.
            with (
                suppress(OSError),
                socket.create_connection((self.address, port), _GREETING_SECONDS) as peer,
            ):
                peer.settimeout(left)
                peer.sendall(b"%b %b\n" % (attempt, snapshot))
                if peer.recv(1) == _START:
                    self._peers.append(peer.dup())
                    return
            time.sleep(_RETRY_SECONDS)
        raise self._timed_out("the first node")

    def _timed_out(self, whom: str) -> InterruptionError:
        return InterruptionError(
            f"Node {self.rank} did not hear from {whom} in {JOIN_SECONDS} s. Check that the pods "
            f"can reach {self.address} on every port."
        )

    def _watch(self) -> None:
        running = [*self._peers]
        with suppress(OSError):
            while (peer := select.select(running, [], [])[0][0]).recv(1) == _FINISHED:
                running.remove(peer)
                if not running:
                    return
        self.has_lost_a_peer = not self._has_left
        self._is_broken.set()
        if self.has_lost_a_peer:
            signal.pthread_kill(threading.main_thread().ident or 0, signal.SIGTERM)
