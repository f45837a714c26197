import ast
import subprocess
import sys
from pathlib import Path

import pytest

from grammar.storage import default_model

ROOT = Path(__file__).parents[1]
LAYERS = ["grammar", "pivot", "scpn", "cli"]


@pytest.mark.parametrize("layer", LAYERS[:-1])
def test_imports_point_one_way(layer):
    imported = set()
    for path in (ROOT / layer).rglob("*.py"):
        for node in ast.walk(ast.parse(path.read_text("utf-8"))):
            if isinstance(node, ast.Import):
                imported.update(alias.name.split(".")[0] for alias in node.names)
            elif isinstance(node, ast.ImportFrom):
                imported.add(node.module.split(".")[0])
    assert imported.intersection(LAYERS) == set(LAYERS[: LAYERS.index(layer) + 1])


@pytest.mark.parametrize(
    ("command", "needs_torch"),
    [
        ("--help", False),
        ("lookup big", False),
        ("info", False),
        ("score {corpus}", False),
        ("export --format solr --min-score 5", False),
        ("import {corpus} -o {output}", False),
        ("align {corpus}", False),
        ("build {corpus} --labels none -o {output}", False),
        ("parse Hello", True),
    ],
)
def test_only_the_networks_import_torch(corpora, tmp_path, command, needs_torch):
    arguments = [part.format(corpus=corpora[0], output=tmp_path / "t") for part in command.split()]
    python = [sys.executable, "-X", "importtime", "-m", "cli"]
    done = subprocess.run(
        [*python, *arguments], cwd=ROOT, capture_output=True, text=True, check=True
    )
    assert any(line.endswith(" torch") for line in done.stderr.splitlines()) == needs_torch


def test_the_english_model_fits_its_budget_and_carries_its_credits():
    files = [path for path in default_model().rglob("*") if path.is_file()]
    assert sum(path.stat().st_size for path in files) <= 50_000_000
    assert "CC BY-SA 4.0" in (default_model() / "CREDITS.md").read_text("utf-8")
