"""The user's command, with some of its options set anew."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path, PurePath

from boss_client.init.options import Option, Options, config_text, in_command
from boss_core.programs.script.placeholders import BRACES
from boss_core.redaction import REDACTED, Secrets

_VALUE = re.compile(r"""(&\S+ +)?("(?:[^"\\]|\\.)*"|'[^']*'|.*?(?= +#| *[,}]| *$))""")
_MARK = "\0"  # stands for a new value while the user's own braces are escaped


@dataclass(frozen=True)
class Command:
    """The values of script.command and script.files."""

    words: list[str]
    files: dict[str, str]

    @classmethod
    def of(cls, given: list[str], options: Options, settings: Mapping[Option, str]) -> "Command":
        """Set the options in the command, or in a copy of the config file that has them."""
        words, unset = [*map(_escaped, given)], {o for o in settings if not o.place}
        for flag, value, at in in_command(given, options):
            if (option := options.with_flag(flag)) in settings and option and value is not None:
                words[at] = given[at].removesuffix(value) + settings[option]
                unset.discard(option)
        words += [f"{option.flag}={text}" for option, text in settings.items() if option in unset]
        files = {}
        for file in dict.fromkeys(option.place.file for option in settings if option.place):
            name = PurePath(file).name
            files[name] = _template(file, settings)
            words = [re.sub(f"(^|=){re.escape(file)}$", rf"\1{{dir}}/{name}", w) for w in words]
        return cls(words, files)

    @property
    def secrets(self) -> Secrets:
        return Secrets.of(self.words, [*self.files.values()])

    def without_secrets(self) -> tuple["Command", list[str]]:
        """Put $(NAME) in the place of each secret, and return the names too."""
        secrets, names = self.secrets, list[str]()

        def named(text: str, before: str = "") -> str:
            while REDACTED in text:
                label = re.findall(r"[A-Za-z][\w-]*", f"secret {before} {text.split(REDACTED)[0]}")
                name = label[-1].upper().replace("-", "_")
                name = name if re.search("KEY|TOKEN|PASS|SECRET", name) else "SECRET"
                names.append(f"{name}_{len(names) + 1}" if name in names else name)
                text = text.replace(REDACTED, f"$({names[-1]})", 1)
            return text

        hidden = secrets.redact_settings(self.words)
        words = [named(word, before) for before, word in zip(["", *hidden], hidden, strict=False)]
        files = {name: named(secrets.redact(text)) for name, text in self.files.items()}
        return Command(words, files), names


def relative(word: str) -> str:
    """Make a path into the current folder relative, so that it leads into a trial's copy."""
    flag, path = re.fullmatch(r"(?s)([-\w.]+=)?(.*)", word).groups("")  # type: ignore[union-attr]
    is_inside = PurePath(path).is_relative_to(Path.cwd()) and Path.cwd().name
    return flag + str(PurePath(path).relative_to(Path.cwd())) if is_inside else word


def _template(file: str, settings: Mapping[Option, str]) -> str:
    lines = config_text(file).split("\n")
    places = [(option.place, text) for option, text in settings.items() if option.place]
    places = sorted((place, text) for place, text in places if place.file == file)
    for (_, row, column), _ in reversed(places):
        value = _VALUE.match(lines[row], column)
        assert value
        lines[row] = f"{lines[row][: value.start(2)]}{_MARK}{lines[row][value.end() :]}"
    template = _escaped("\n".join(lines))
    for _, text in places:
        template = template.replace(_MARK, f'"{text}"' if "{dir}" in text else text, 1)
    return template


def _escaped(text: str) -> str:
    return re.sub(
        BRACES, lambda found: found[0] if found[0][0] == "$" else f"{{{found[0]}}}", text
    )
