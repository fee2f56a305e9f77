"""A server that imports a trainer once, and then forks it for each attempt of `boss run`."""

import gc
import json
import multiprocessing
import os
import signal
import socket
import sys
from collections.abc import Callable
from typing import Any

from boss_core.contract import EXIT_INTERRUPTED

Main = Callable[[], int]


def serve(main: Main, import_for: Callable[[dict[str, str]], None] = lambda _: None) -> None:
    """Reads requests from the socket whose number is its argument, and answers with exit codes."""
    channel = socket.socket(fileno=int(sys.argv[1]))
    for line in channel.makefile():
        request = json.loads(line)
        gc.disable()  # nothing that imports make is garbage
        import_for(request["env"])
        gc.freeze()
        gc.enable()
        trainer = multiprocessing.get_context("fork").Process(target=_train, args=[main, request])
        trainer.start()
        _wait_for(trainer)
        channel.sendall(b"%d\n" % (trainer.exitcode or 0))


def _wait_for(trainer: multiprocessing.process.BaseProcess) -> None:
    def pass_on(*_: object) -> None:
        signal.signal(signal.SIGTERM, signal.SIG_IGN)
        trainer.terminate()
        trainer.join()
        os._exit(EXIT_INTERRUPTED)

    signal.signal(signal.SIGTERM, pass_on)
    trainer.join()
    signal.signal(signal.SIGTERM, signal.SIG_DFL)


def _train(main: Main, request: dict[str, Any]) -> None:
    log = os.open(request["log"], os.O_WRONLY | os.O_APPEND)
    for stream in (sys.stdout, sys.stderr):
        os.dup2(log, stream.fileno())
    os.chdir(request["cwd"])
    os.environ.update(request["env"])
    sys.dont_write_bytecode = bool(os.getenv("PYTHONDONTWRITEBYTECODE"))
    sys.path[:0] = filter(None, request["env"].get("PYTHONPATH", "").split(os.pathsep))
    sys.exit(main())
