"""The variables that tell each pod of an attempt on several nodes where it stands.

They are PyTorch's own: torchrun reads PET_*, and Lightning and `env://` read the others.
"""

import re

from boss_core.contract.names import LOG_FILE

MAX_NODES = 64
# Below those that the system hands out by itself. A group also takes the port after its own.
MASTER_PORTS = range(20_000, 29_000, 2)
# What gloo and NCCL say when another rank has gone.
PEER_LOST_ERROR = re.compile("Connection (closed|reset) by peer|Broken pipe|ncclRemoteError")

NODES_VARIABLE = "PET_NNODES"  # like the others, not set for an attempt on one node
NODE_RANK_VARIABLE = "PET_NODE_RANK"
MASTER_ADDR_VARIABLE = "PET_MASTER_ADDR"
MASTER_PORT_VARIABLE = "PET_MASTER_PORT"
RANK_VARIABLES = NODE_RANK_VARIABLE, "NODE_RANK"  # each pod has its own value of these


def log_file(rank: int) -> str:
    """Return the name of that pod's output in the attempt's folder."""
    return f"trainer-{rank}.log" if rank else LOG_FILE


def group_variables(nodes: int, address: str, port: int) -> dict[str, str]:
    """Return the variables that all the pods share. `address` is that of the first."""
    return {
        NODES_VARIABLE: str(nodes),
        MASTER_ADDR_VARIABLE: address,
        MASTER_PORT_VARIABLE: str(port),
        "MASTER_ADDR": address,
        "MASTER_PORT": str(port),
    }
