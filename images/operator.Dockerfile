# Build from the repository's root: docker build -f images/operator.Dockerfile .
ARG BASE_IMAGE=python:3.11-slim
FROM ${BASE_IMAGE}

ENV PYTHONPATH=/app PYTHONUNBUFFERED=1
# Or glibc keeps a heap, and all that was ever freed in it, for each thread of the work queue.
ENV MALLOC_ARENA_MAX=2

# Dependencies first, so that a change to our code does not install them again.
COPY pyproject.toml constraints.txt /build/
RUN python -m pip install --no-cache-dir "pip>=25.1" \
    && python -m pip install --no-cache-dir -c /build/constraints.txt \
        --group /build/pyproject.toml:operator --group /build/pyproject.toml:operator-extras

COPY core/boss_core /app/boss_core
COPY operator/boss_operator /app/boss_operator
# The launcher of scripts, which this image brings to their pods.
COPY trial/boss_trial /app/boss_trial
# A pod cannot write bytecode, and the checkout's umask must not decide what it can read.
RUN python -m compileall -q /app && chmod -R a+rX /app \
    && mkdir /opt/launcher && python -m boss_trial.launcher.bundle /opt/launcher \
    && chmod -R a+rX /opt/launcher

USER 65532:65532
CMD ["python", "-m", "boss_operator.kube"]
