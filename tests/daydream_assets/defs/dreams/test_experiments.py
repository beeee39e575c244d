import dagster as dg
import pytest

from daydream_assets.defs.dreams import dream_definitions
from tests.support.checkout import examples
from tests.support.experiments import CORPUS, configure, runs
from tests.support.yaml_text import from_yaml


def test_an_experiment_runs_from_dagster(cli):
    launch = from_yaml(examples("experiments.md", "yaml")[0])
    launch["resources"]["experiment"]["config"] |= {"config": configure(), "slug": "launched", "corpus": str(CORPUS)}
    job = dream_definitions({}).resolve_job_def("experiment")
    job.execute_in_process(launch, asset_selection=[dg.AssetKey("experiment_estimate")])
    assert runs() == []
    (made,) = job.execute_in_process(launch).asset_materializations_for_node("experiment_tables")
    assert runs()[0].name.endswith("launched")
    assert cli("run-all", "config.yaml", "--backend", "fake").out.startswith(made.metadata["summary"].value)


def test_dagster_starts_no_experiment_that_was_not_named():
    with pytest.raises(dg.Failure, match="Set `config`"):
        dream_definitions({}).resolve_job_def("experiment").execute_in_process()
