"""Keeps this process's secrets out of what it repeats, such as a trainer's last output."""

import os
import re
from urllib.parse import unquote

DATABASE_VARIABLE = "BOSS_DATABASE_URL"
MLFLOW_VARIABLE = "MLFLOW_TRACKING_URI"
_SECRET_VARIABLES = [DATABASE_VARIABLE, "AWS_SECRET_ACCESS_KEY", "AWS_SESSION_TOKEN"]
_PASSWORD = re.compile("://[^:/]*:(.*)@")
_SHORTEST = 8  # hiding a password like "boss" would garble every message, and give it away


def redacted(text: str) -> str:
    secrets = [os.getenv(name, "").strip() for name in _SECRET_VARIABLES]
    for url in (DATABASE_VARIABLE, MLFLOW_VARIABLE):
        if password := _PASSWORD.search(os.getenv(url, "")):
            secrets += [password[1], unquote(password[1])]
    for secret in secrets:
        if len(secret) >= _SHORTEST:
            text = text.replace(secret, "[redacted]")
    return text
