"""Real Postgres, S3 and Kubernetes servers for the tests. See docs/development/testing.md."""

from pathlib import Path

from ruamel.yaml import YAML

ROOT = Path(__file__).parents[2]
CHART = ROOT / "charts" / "boss-operator"
VERSION = YAML(typ="safe").load(CHART / "Chart.yaml")["appVersion"]
