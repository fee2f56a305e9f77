"""A page that has drifted from the product fails its test."""

import pytest

from tests.docs.tutorial import follow

SKIPPED = "<!-- CI skips this: it installs. -->\n```sh\nfalse\n```\n"
SOUND = f"""{SKIPPED}
```sh
mkdir work && cd work
```

Save this as `a.txt`:

```yaml
it's $HOME 12
```

```sh
cat a.txt ../installed
```

```text
it's $HOME 34
```
"""


def test_the_blocks_share_one_shell_and_files_are_saved_as_shown(tmp_path):
    assert follow(SOUND, tmp_path, ["echo yes > installed"]) == "it's $HOME 12\nyes\n"


@pytest.mark.parametrize(
    ("markdown", "complaint"),
    [
        ("```sh\nfalse | cat\ntrue\n```", "line 1 failed"),
        ("```sh\necho won 1\n```\n```text\nlost 1\n```", r"did not print \['lost'\]"),
        ("```python\nprint()\n```", "Nothing would test"),
        (SKIPPED, "does not expect"),
    ],
)
def test_a_fault_in_a_page_is_found(tmp_path, markdown, complaint):
    with pytest.raises(AssertionError, match=complaint):
        follow(markdown, tmp_path)
