"""The variables that tell each pod of an attempt on several nodes where it stands.

They are PyTorch's own: torchrun reads PET_*, and Lightning and `env://` read the others.
"""

from boss_core.contract.names import LOG_FILE

MAX_NODES = 64
MASTER_PORT = 29500  # in a pod, which has its ports to itself

NODES_VARIABLE = "PET_NNODES"  # like the others, not set for an attempt on one node
NODE_RANK_VARIABLE = "PET_NODE_RANK"
MASTER_ADDR_VARIABLE = "PET_MASTER_ADDR"
MASTER_PORT_VARIABLE = "PET_MASTER_PORT"
RANK_VARIABLES = NODE_RANK_VARIABLE, "NODE_RANK"  # each pod has its own value of these


def log_file(rank: int) -> str:
    """Return the name of that pod's output in the attempt's folder."""
    return f"trainer-{rank}.log" if rank else LOG_FILE


def group_variables(nodes: int, address: str, port: int = MASTER_PORT) -> dict[str, str]:
    """Return the variables that all the pods share. `address` is that of the first."""
    return {
        NODES_VARIABLE: str(nodes),
        MASTER_ADDR_VARIABLE: address,
        MASTER_PORT_VARIABLE: str(port),
        "MASTER_ADDR": address,
        "MASTER_PORT": str(port),
    }
