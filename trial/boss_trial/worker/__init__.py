"""A worker imports a trainer once, and forks it for each attempt (`forking`).

In a pod it takes its orders from the store (`polling`), and under `boss run` from a socket
(`fork_server`). It has a single thread and never touches CUDA, so it is safe to fork.
"""
