import shutil

import dagster as dg

from pipelines.instance import open_instance
from resources.event_log import EventLog
from resources.home import Home


@dg.asset
def table():
    return dg.MaterializeResult()


def test_dagsters_own_class_and_ours_continue_one_log_in_a_home_that_is_moved(tmp_path):
    def materialize(instance):
        run_id = dg.materialize([table], instance=instance).run_id
        assert instance.all_logs(run_id)[-1].dagster_event.is_job_success
        return len(instance.fetch_materializations(table.key, limit=9).records)

    (tmp_path / "old/dagster").mkdir(parents=True)
    with dg.DagsterInstance.from_config(str(tmp_path / "old/dagster")) as plain:
        assert materialize(plain) == 1
    with open_instance(Home(tmp_path / "old")) as ours:
        assert isinstance(ours.event_log_storage, EventLog)
        assert materialize(ours) == 2
    with open_instance(Home(shutil.move(tmp_path / "old", tmp_path / "new"))) as moved:
        assert materialize(moved) == 3
