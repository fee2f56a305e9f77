"""Makes a stored model.json safe to share, whichever trainer wrote it."""

import json
from contextlib import suppress

from boss_core.programs.recipe.model_card import ModelCard


def shareable_card(text: bytes) -> bytes:
    """Return the card without secrets and names of files. One that has none keeps its bytes."""
    with suppress(ValueError):  # the user's own trainer may give it any shape
        card = ModelCard.model_validate_json(text)
        before, after = card.to_dict(), card.shareable().to_dict()
        if changed := {name: after[name] for name in after if after[name] != before[name]}:
            return json.dumps(json.loads(text) | changed, indent=2, ensure_ascii=False).encode()
    return text
