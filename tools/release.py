"""Builds the files of a release, and publishes nothing. Needs buildah, helm and syft on PATH."""

import argparse
import hashlib
import os
import shutil
import subprocess
import sys
import tempfile
import tomllib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from ruamel.yaml import YAML

ROOT = Path(__file__).parents[1]
CHART = ROOT / "charts" / "boss-operator"
PROJECTS = (ROOT, ROOT / "light")
CHECKSUMS = "SHA256SUMS"


@dataclass(frozen=True)
class Image:
    repository: str
    digest: str


def version() -> str:
    """Return the one version of the wheels, the chart and the images."""
    ours, light = (
        str(tomllib.loads((project / "pyproject.toml").read_text())["project"]["version"])
        for project in PROJECTS
    )
    if light != ours:
        sys.exit(f"Set version in light/pyproject.toml to {ours}, as in pyproject.toml.")
    chart = YAML().load(CHART / "Chart.yaml")
    if {chart["version"], chart["appVersion"]} != {ours}:
        sys.exit(f"Set version and appVersion in Chart.yaml to {ours}, as in pyproject.toml.")
    return ours


def build_wheels(out: Path) -> None:
    """Build both wheels. The full one asks for the light one by version, and not by its path."""
    command = sys.executable, "-m", "hatchling", "build", "--target=wheel", f"--directory={out}"
    for project in PROJECTS:
        _run(*command, cwd=project, env={"BOSS_LIGHT_SPECIFIER": f"=={version()}"})


def build_image(part: str, registry: str, flags: Sequence[str], out: Path) -> Image:
    """Build an image as an OCI layout, which has its digest before any registry has seen it."""
    name = f"boss-{part}"
    layout = out / "images" / name
    layout.mkdir(parents=True)
    with tempfile.TemporaryDirectory() as scratch:
        built, digest = Path(scratch, "id"), Path(scratch, "digest")
        dockerfile = f"--file=images/{part}.Dockerfile"
        label = f"--label=org.opencontainers.image.version={version()}"
        _run("buildah", "build", dockerfile, label, f"--iidfile={built}", *flags, ".")
        _run("buildah", "push", f"--digestfile={digest}", built.read_text(), f"oci:{layout}")
        _run("buildah", "rmi", built.read_text())
        return Image(f"{registry}/{name}" if registry else name, digest.read_text())


def write_sbom(part: str, out: Path) -> None:
    name = f"boss-{part}"
    _run(
        *("syft", "scan", f"oci-dir:{out / 'images' / name}"),
        *(f"--source-name={name}", f"--source-version={version()}"),
        f"--output=spdx-json={out / f'{name}-{version()}.spdx.json'}",
        env={"SYFT_CHECK_FOR_APP_UPDATE": "false"},
    )


def package_chart(images: Mapping[str, Image], architecture: str, out: Path) -> None:
    """Package the chart with these images as its defaults, keyed by section of the values."""
    yaml = YAML()
    yaml.preserve_quotes = True
    with tempfile.TemporaryDirectory() as scratch:
        chart = shutil.copytree(CHART, Path(scratch, CHART.name))
        shutil.copy(ROOT / "LICENSE", chart)
        values = yaml.load(chart / "values.yaml")
        for part, image in images.items():
            values[part]["image"].update(repository=image.repository, digest=image.digest)
        values["architecture"] = architecture
        yaml.dump(values, chart / "values.yaml")
        _run("helm", "package", chart, f"--destination={out}")


def write_checksums(out: Path) -> None:
    """Write the checksums of the published files. images.txt stands for the images."""
    files = sorted(path for path in out.iterdir() if path.is_file() and path.name != CHECKSUMS)
    lines = [f"{hashlib.sha256(file.read_bytes()).hexdigest()}  {file.name}\n" for file in files]
    (out / CHECKSUMS).write_text("".join(lines))


def _run(*command: str | Path, cwd: Path = ROOT, env: Mapping[str, str] | None = None) -> None:
    subprocess.run(command, check=True, cwd=cwd, env={**os.environ, **(env or {})})


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--registry", default="", help="where the images will be pushed")
    parser.add_argument("--architecture", choices=["amd64", "arm64"], default="amd64")
    parser.add_argument("flags", nargs="*", help="for `buildah build`, after --")
    args = parser.parse_args()
    if missing := [name for name in ("buildah", "helm", "syft") if not shutil.which(name)]:
        sys.exit(f"Install {' and '.join(missing)}, and run this again.")

    tag, out = version(), ROOT / "dist"
    shutil.rmtree(out, ignore_errors=True)
    build_wheels(out)
    images, flags = {}, [f"--platform=linux/{args.architecture}", *args.flags]
    for part in ("operator", "trainer"):
        images[part] = build_image(part, args.registry.rstrip("/"), flags, out)
        write_sbom(part, out)
    references = [f"{image.repository}:{tag}@{image.digest}\n" for image in images.values()]
    (out / "images.txt").write_text("".join(references))
    package_chart(images, args.architecture, out)
    write_checksums(out)


if __name__ == "__main__":
    main()
