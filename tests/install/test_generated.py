"""Generated files, and the version that is written in two places."""

import tomllib

import yaml

from hack.cluster.tools import CHECKOUT
from hack.codegen.chart import CHART
from hack.codegen.files import generated_files


def test_no_generated_file_has_drifted_from_its_source():
    paths = {CHECKOUT / name: text for name, text in generated_files().items()}
    stale = [str(path) for path, text in paths.items() if not path.exists() or path.read_text() != text]
    assert stale == [], "run `make generate`"
    assert set((CHECKOUT / "crds").iterdir()) <= set(paths), "kubectl would apply a file that the chart lacks"


def test_no_description_splits_a_row_of_the_fields_page():
    lines = generated_files()["docs/fields.md"].splitlines()
    assert [line for line in lines if line.startswith("|") != line.endswith("|")] == []


def test_the_chart_has_the_version_of_the_package():
    version = tomllib.loads((CHECKOUT / "pyproject.toml").read_text())["project"]["version"]
    chart = yaml.safe_load((CHART / "Chart.yaml").read_text())
    assert (chart["version"], chart["appVersion"]) == (version, version)
