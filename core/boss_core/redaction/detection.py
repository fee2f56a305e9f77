"""Tells keys and passwords from ordinary values, by their names and by their form."""

import json
import re
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

MIN_SECRET_LENGTH = (
    8  # hiding a password like "boss" everywhere would garble messages, and give it away
)
MIN_RANDOM_LENGTH = 12
_MAX_SAMPLE = 64  # of a value's characters, so that no text takes long
_MAX_FILE_BYTES = 2**16  # a larger one is data, and to look for its lines would be slow

_KEYWORDS = (
    *("key", "token", "secret", "pass", "pwd", "credential", "auth", "sig", "bearer", "basic"),
    *("login", "cookie", "webhook", "_pat", "_pw", "creds"),
)
KEYWORD = rf"(?i:(?:{'|'.join(_KEYWORDS)})(?:word|wd|phrase|code|nature|orization|s)?)(?![a-z])"
_PASSWORD_NAME = re.compile(r"(pass(word|wd|phrase|code)|secret|_pwd?)\d*$")
_KEY_NAME = re.compile(
    r"(token|authorization|credentials?|creds|webhook(_url)?|^_*(auth|pass)|(^|_)sig"
    r"|(amz|goog)_signature"
    r"|(api|access|account|app|auth|aws|client|comet|db|encryption|hf|kaggle|licen[cs]e|master"
    r"|neptune|openai|private|proxy|secret|signing|smtp|subscription|wandb)_?(key|pass))_?\d*$"
)
_HARMLESS_NAME = re.compile(
    r"^_*(use|no|max|min|num)_|(^|_)(blank|bos|class|cls|end|eos|eot|image|initializer|instance"
    r"|mask|pad|padding|per|placeholder|pool|sep|special|start|stop|unk|unknown)_?token$"
)
_KEY_VARIABLE = re.compile(
    r"(?!.*_(DIR|FILE|ID|NAME|PATH|TYPE|URL|USER)$)([A-Z\d]+_)*(KEY|PASS|PAT|SECRET|TOKEN)(_|$)"
)
_HASH_NAME = re.compile(r"checksum|commit|digest|hash|md5|ref|resume|rev|run|sha|version|id$")
_ORDINARY = re.compile(
    r"(?i)(true|false|none|null|\$\w+|[\w-]+\.(json|pem|txt|ya?ml)|)$|\$[({]|[<\[{]|--|[.~]{0,2}/"
)
_IDENTIFIER = re.compile(
    r"[A-Za-z][A-Za-z\d]{0,9}(_[A-Za-z\d]{1,10})+|([A-Z][a-z]{2,9}){2}[A-Za-z\d]{0,10}"
)

_NAME = re.compile(r"[\w.-]*")
_NAMED_VALUE = re.compile(
    rf"""{KEYWORD}[\w.-]{{0,32}}+(?=(?P<between>\\?["']?(?:\ ?[=:]\ *+|,?\ ++(?:is\ )?))
    (?:\\?["'](?P<quoted>[^"'\n\\]{{1,1024}}+)|(?P<bare>(?!--)[^\s"'\\,;&|)\]}}\x1b]{{1,1024}}+)))""",
    re.VERBOSE,
)
_URL_LOGIN = re.compile(r"""://(?:[^\s:/@]{0,128}+:(?!\d+/)([^\s"',]{1,256})|([\w-]{20,256}+))@""")
_CURL_LOGIN = re.compile(r"""(?:^|\s)(?:-u|--user)[ =]["']?[\w.@-]{1,128}:([^\s"']+)""")
_TOKEN_PREFIXES = (
    *("hf_", "ghp_", "gho_", "ghs_", "github_pat_", "glpat-", "sk-", "xoxb-", "AIza"),
    *("wandb_v1_", "eyJ"),
)
_TOKEN = re.compile(rf"(?<![\w-])(?:{'|'.join(_TOKEN_PREFIXES)})[\w-]{{20,}}+(?:\.[\w-]{{20,}})*")
_CHANGE_OF_CLASS = re.compile(r"[a-z](?=[A-Z\d])|[A-Z](?=\d)|\d(?=[A-Za-z])")
_LONG_RUN = re.compile(r"[A-Za-z\d]{20}|[\da-f]{8}(-[\da-f]{4}){3}-[\da-f]{12}")
_PUBLIC_PART = re.compile(r"(?s)-----BEGIN CERTIFICATE-----.*?-----END CERTIFICATE-----")


def secrets_in_files(path: Path) -> Iterator[str]:
    """Yield each file's whole text, and the secrets in one that holds settings."""
    for file in [path, *path.rglob("*")]:
        with suppress(OSError, UnicodeError):  # a folder, or no text
            if file.is_file() and file.stat().st_size <= _MAX_FILE_BYTES:
                text = _PUBLIC_PART.sub("", file.read_text(encoding="utf-8"))
                yield from (text, *secrets_in_settings(text))
                with suppress(ValueError, RecursionError):
                    yield from secrets_in_settings(json.loads(text))


def secrets_in_settings(settings: object, name: str = "") -> Iterator[str]:
    if isinstance(settings, dict):
        for _, inner, value in named_fields(settings, name):
            yield from secrets_in_settings(value, inner)
    elif isinstance(settings, list):
        for inner, value in named_items(settings, name):
            yield from secrets_in_settings(value, inner)
    elif isinstance(settings, str):
        pairs = [(name, settings), *((n, settings[a:b]) for n, a, b in named_values(settings))]
        if whole := re.fullmatch(r"(-[\w.-]+)=(.+)|\+*([\w.-]+)=(\S+)", settings):
            pairs.append((whole[1] or whole[3], whole[2] or whole[4]))
        yield from (value for inner, value in pairs if _is_secret(inner, value))
        yield from (settings[start:end] for start, end in recognizable_spans(settings))
        yield from _CURL_LOGIN.findall(f"{name} {settings}")


def named_items(items: list[Any], name: str) -> Iterator[tuple[str, Any]]:
    """Yield each item with its name, which in a command is the option before it."""
    for before, item in zip([None, *items], items, strict=False):
        is_a_name = isinstance(before, str) and re.fullmatch(r"-[\w.-]+|login", before)
        yield str(before) if is_a_name else name, item


def named_fields(fields: dict[str, Any], name: str) -> Iterator[tuple[str, str, Any]]:
    """Yield each field's key, name and value.

    A pod's variable has its name beside its value, and `api_keys` names all that is under it.
    """
    above = f"{name}." if re.search(KEYWORD, name) else ""
    for key, value in fields.items():
        is_the_only_choice = key == "choices" and isinstance(value, list) and len(value) == 1
        is_its_value = key == "value" or is_the_only_choice
        yield key, str(fields.get("name", name)) if is_its_value else f"{above}{key}", value


def _is_secret(name: str, value: str) -> bool:
    """Whether a named value is a secret: that of `--api-key` is, that of `--sort-key` not."""
    words = re.sub(r"(?<=[a-z])(?=[A-Z])|[.-]", "_", name).lower()
    if not re.search(KEYWORD, words):  # any argument may be a key, if it is no hash
        is_an_argument = name.startswith("-") or name == "command"
        is_long = re.fullmatch(r"[A-Za-z\d]{32,}", value) and looks_random(value)
        return bool(is_an_argument and is_long and not _HASH_NAME.search(words))
    if is_path(value):
        return False
    if looks_random(value):
        return True
    if _ORDINARY.match(value) or re.match(r"[-+]?\d*\.\d+$", value):
        return False
    is_a_phrase = len(value) >= MIN_RANDOM_LENGTH and not re.fullmatch(r"[a-z]+(_[a-z]+)+", value)
    is_named = _KEY_NAME.search(words) or (is_a_phrase and _KEY_VARIABLE.match(name))
    is_a_key = is_named and not _HARMLESS_NAME.search(words)
    return bool(_PASSWORD_NAME.search(words) or (is_a_key and len(value) >= MIN_SECRET_LENGTH))


def named_values(text: str) -> Iterator[tuple[str, int, int]]:
    """Yield the name and the span of each value that follows a keyword."""
    lowered = text.lower()
    if any(keyword in lowered for keyword in _KEYWORDS):  # much faster than the pattern
        for found in _NAMED_VALUE.finditer(text):
            before = _NAME.match(text[max(0, found.start() - 32) : found.start()][::-1])
            name = (before[0][::-1] if before else "") + found[0]
            is_given = name.startswith("-") or re.search("[=:]", found["between"])
            start = found.start("quoted" if found["quoted"] else "bare")
            value = found["quoted"] or found["bare"].rstrip(".")
            # In a sentence, the next word counts only if it looks random, as after `key`.
            yield name if is_given else "key", start, start + len(value)


def recognizable_spans(text: str) -> Iterator[tuple[int, int]]:
    """Yield the spans of passwords in URLs, and of tokens with a well-known prefix."""
    if "://" in text:
        for found in _URL_LOGIN.finditer(text):
            if not _ORDINARY.match(found[1] or found[2]):
                yield found.span(1 if found[1] else 2)
    if any(prefix in text for prefix in _TOKEN_PREFIXES):
        yield from (found.span() for found in _TOKEN.finditer(text) if looks_random(found[0]))


def looks_random(value: str) -> bool:
    """Whether it changes between letters and digits as often as a key does."""
    if len(value) < MIN_RANDOM_LENGTH or re.fullmatch(r"[-+\d.,eE]+", value):
        return False
    if _IDENTIFIER.fullmatch(value):  # such as resnet50_a1_in1k or ResNet50V2x4
        return False
    value = value[:_MAX_SAMPLE]
    changes = len(_CHANGE_OF_CLASS.findall(value))
    has_digits = re.search(r"\d", value)
    return changes >= max(4, len(value) / 4) or bool(has_digits and _LONG_RUN.search(value))


def is_path(value: str) -> bool:
    """Whether it is a path, and not a key in Base64 that starts with a slash."""
    return bool(re.match(r"[.~]{0,2}/|[\w/-]+/[\w.-]+\.\w+$", value)) and not re.fullmatch(
        r"[A-Za-z\d+/=]{32,}", value
    )
