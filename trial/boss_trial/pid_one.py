"""Makes SIGTERM end a container's first process, which would ignore it. Import this first.

The other imports take a second, and a pod that is deleted while it starts gets its one SIGTERM
just then. It would go on to train, and keep its GPUs until its grace period is over.
"""

import os
import signal

if os.getpid() == 1:
    signal.signal(signal.SIGTERM, lambda *_: os._exit(128 + signal.SIGTERM))
