# What plain `dagster dev` reads in this folder. `gridhealth` writes the same into each home.
telemetry:
  enabled: false
nux:
  enabled: false
compute_logs:
  module: dagster._core.storage.noop_compute_log_manager
  class: NoOpComputeLogManager
python_logs:
  python_log_level: INFO
run_launcher:
  module: pipelines.run_launcher
  class: InterruptingRunLauncher
run_queue:
  dequeue_interval_seconds: 1
run_monitoring:
  enabled: true
retention:
  sensor:
    purge_after_days:
      skipped: 1
concurrency:
  runs:
    tag_concurrency_limits:
    - key: gridhealth/night
      limit: 1
    - key: dagster/backfill
      limit: 2
