"""An ordinary torchrun script. On two ranks, each epoch adds exactly 1 to the score."""

import argparse
import time
from pathlib import Path

import torch
from torch import distributed, nn

parser = argparse.ArgumentParser()
parser.add_argument("--out", type=Path)
parser.add_argument("--epochs", type=int)
parser.add_argument("--init-from")
options = parser.parse_args()

distributed.init_process_group("gloo")
rank, model, done = distributed.get_rank(), nn.Linear(40_000, 1), 0
nn.init.zeros_(model.bias)
if options.out.exists():
    done, weights = torch.load(options.out)
    model.load_state_dict(weights)
elif options.init_from:
    model.load_state_dict(torch.load(options.init_from)[1])
parallel = nn.parallel.DistributedDataParallel(model)
for epoch in range(done + 1, options.epochs + 1):
    time.sleep(0.7)
    model.zero_grad()
    (parallel(torch.zeros(40_000)) * 2 * rank).backward()  # the mean of 0 and 2
    model.bias.data += model.bias.grad
    if rank == 0:
        torch.save((epoch, model.state_dict()), options.out.with_suffix(".tmp"))
        options.out.with_suffix(".tmp").replace(options.out)
        print("Epoch", str(epoch) + ": score=" + str(model.bias.item()))
distributed.destroy_process_group()
