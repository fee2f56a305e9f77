"""`make gpu-check`: shows that trials work on this machine's GPU. See docs/guides/gpus.md."""
