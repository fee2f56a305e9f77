import json

from boss_client.pull.cards import shareable_card
from boss_core.documents import digest_of

CARD = {
    "task": "Classification",
    "model": {"factory": "mine:net", "args": {"depth": 3}},
    "weights": digest_of(b""),
    "metric": {"name": "accuracy"},
    "selectedOn": "Validation",
    "score": 0.5,
    "lineage": {"trial": 0, "parameters": {}},
    "ofMyOwn": True,
}


def test_a_card_with_nothing_private_keeps_its_bytes():
    for text in (json.dumps(CARD).encode(), b"[1]"):
        assert shareable_card(text) == text


def test_a_card_loses_its_secrets_and_examples_and_nothing_else():
    def card(token, **warning):
        model = {"factory": "mine:net", "args": {"depth": 3, "token": token}}
        return CARD | {"model": model, "warnings": [{"reason": "Copies", **warning}]}

    stored = card("opensesame", message="Two. Examples: Ada = Bea. Fix.", examples=["Ada = Bea"])
    cleaned = shareable_card(json.dumps(stored).encode())
    assert json.loads(cleaned) == card("[redacted]", message="Two. Fix.")
