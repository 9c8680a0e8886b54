"""Dagster's run launcher, extended so that *Terminate* also reaches the runs that a night or a command launches."""

import weakref

import dagster as dg

from resources.fs import process_id
from resources.run_settings import PROCESS_TAG


class InterruptingRunLauncher(dg.DefaultRunLauncher):
    """Ends a run by interrupting its process, and so ends the whole night to which the run belongs."""

    def register_instance(self, instance: dg.DagsterInstance) -> None:
        super().register_instance(instance)
        self.records = weakref.proxy(instance)

    def terminate(self, run_id: str) -> bool:
        record = self.records.get_run_record_by_id(run_id)
        process = record and record.dagster_run.tags.get(PROCESS_TAG)
        if not process or not process_id.is_here(process, record.update_timestamp.timestamp()):
            return bool(super().terminate(run_id))
        under_way = self.records.get_runs(
            dg.RunsFilter(tags={PROCESS_TAG: process}, statuses=[dg.DagsterRunStatus.STARTED])
        )
        for run in under_way:
            self.records.report_run_canceling(run)
        process_id.interrupt(process)
        if process_id.INTERRUPT_KILLS:  # A killed process cannot say that its runs have ended.
            for run in under_way:
                self.records.report_run_canceled(run)
        return True
