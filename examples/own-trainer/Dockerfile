FROM python:3.11-slim
RUN python -m pip install --no-cache-dir boto3 numpy safetensors scikit-learn

WORKDIR /app
COPY contract.py train.py ./
RUN chmod -R a+rX /app

# A numeric user lets the kubelet verify that it is not root. The study sets the command.
USER 65532:65532
