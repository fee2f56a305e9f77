import pytest

from boss_client import terminal


@pytest.mark.parametrize(
    ("written", "shown"),
    [
        ("\x1b[1;31mred\x1b[0m\x1b[K", "red"),
        ("\x1b[2J\x1b[H", "?[2J?[H"),
        ("\x1b]0;title\x07", "?]0;title?"),
        ("\x9b2J\x08\x7f", "?2J??"),
        ("\x1b\x1b[m[2J", "?[2J"),
        ("\N{RIGHT-TO-LEFT OVERRIDE}9.0", "?9.0"),
        ("caf\udce9", "caf?"),
        ("failed\rwon\r\n", "failed\nwon\n"),
        ("猫\N{IDEOGRAPHIC SPACE}é\t[b]\n", "猫\N{IDEOGRAPHIC SPACE}é\t[b]\n"),
    ],
    ids=ascii,
)
def test_only_text_reaches_the_terminal(written, shown):
    assert terminal.plain(written) == shown


def test_a_log_reads_the_same_wherever_its_chunks_end():
    log = "\x1b[32m猫\x1b[0m 1%\r2%\n\x1b[2J".encode() + b"\x9b\x1b["
    shown = "猫 1%\r2%\n?[2J\N{REPLACEMENT CHARACTER}?[".encode()
    for cut in range(len(log)):
        assert b"".join(terminal.plain_log([log[:cut], log[cut:]])) == shown
