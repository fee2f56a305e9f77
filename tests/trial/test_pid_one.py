import subprocess
import sys

import pytest

from boss_operator.runners import INTERRUPTED_CODES

AS_PID_ONE = """
import os, runpy, signal, sys

def on_event(name, arguments):
    if name == "import" and arguments[0] == "pydantic":
        signal.raise_signal(signal.SIGTERM)

os.getpid = lambda: 1
signal.signal(signal.SIGTERM, signal.SIG_IGN)
sys.addaudithook(on_event)
runpy.run_module(sys.argv.pop(), run_name="__main__")
"""


@pytest.mark.parametrize(
    "module", ["boss_trial.launcher", "boss_trial.worker", "boss_trainer", "boss_trainer.worker"]
)
def test_a_pod_that_is_deleted_during_its_imports_stops(module):
    ended = subprocess.run([sys.executable, "-c", AS_PID_ONE, module], check=False)
    assert ended.returncode in INTERRUPTED_CODES
