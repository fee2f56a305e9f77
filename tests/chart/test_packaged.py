"""The chart as `make release` packages it. tests/cli/test_packaging.py installs the wheel."""

from tests.chart.release import template
from tests.testbed import CHART, tools
from tests.testbed.processes import run
from tools.release import Image, package_chart, version, write_checksums


def test_it_differs_from_the_checkout_only_in_its_pinned_images(helm, tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", str(tools.prefix("kubernetes") / "bin"), prepend=":")
    images = {
        "operator": Image("registry.example:5000/ml/boss-operator", f"sha256:{1:064}"),
        "trainer": Image("registry.example:5000/ml/boss-trainer", f"sha256:{2:064}"),
    }
    package_chart(images, "arm64", tmp_path)

    values = {
        "database": {"backup": {"schedule": "@daily", "existingClaim": "dumps"}},
        "prometheusRule": {"enabled": True},
        "grafanaDashboard": {"enabled": True},
    }
    pins = {part: {"image": vars(image)} for part, image in images.items()} | {
        "architecture": "arm64"
    }
    packaged = tmp_path / f"{CHART.name}-{version()}.tgz"
    assert template(helm, values, chart=packaged).stdout == template(helm, values | pins).stdout


def test_sha256sum_checks_every_file_of_a_release(tmp_path):
    (tmp_path / "images").mkdir()
    for name in ("images.txt", "chart.tgz"):
        (tmp_path / name).write_text(name)
    write_checksums(tmp_path)
    (tmp_path / "chart.tgz").write_text("another chart")
    output = run("sha256sum", "--check", "SHA256SUMS", cwd=tmp_path, check=False).stdout
    assert output.splitlines() == ["chart.tgz: FAILED", "images.txt: OK"]
