"""Cleans a stored model.json that an older trainer, or one of the user's own, has written."""

import json
from contextlib import suppress

from boss_core.contract.model_card import ModelCard


def shareable_card(text: bytes) -> bytes:
    """Return it without secrets and names of files. One that has none keeps its bytes."""
    with suppress(ValueError):  # the user's own trainer may give it any shape
        card = ModelCard.model_validate_json(text)
        before, after = card.to_dict(), card.shareable().to_dict()
        if changed := {name: after[name] for name in after if after[name] != before[name]}:
            return json.dumps(json.loads(text) | changed, indent=2, ensure_ascii=False).encode()
    return text
