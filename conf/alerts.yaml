# Prometheus alerts for Corral. docs/runbook.md says what to do about each, and
# conf/alerts-test.yaml tests them. They take one job to be one cluster, scraped every 15 to 30 s.
groups:
  - name: corral
    rules:
      # Failed reads count as misses.
      - record: job_cache:corral_reads:rate5m
        expr: sum by (job, cache) (rate(corral_lookups_total{tier="local"}[5m]))
      - record: job_cache:corral_misses:rate5m
        expr: sum by (job, cache) (rate(corral_lookups_total{tier="redis", result="miss"}[5m]))
      # "Usual" is the hour that ended ten minutes ago. A cache that was all but idle has none.
      - record: job_cache:corral_miss_ratio:usual
        expr: |
          avg_over_time(job_cache:corral_misses:rate5m[1h] offset 10m)
            / (avg_over_time(job_cache:corral_reads:rate5m[1h] offset 10m) > 0.1)
      # Local hits are left out: they are sampled, and would hide the reads that wait.
      - record: job_cache_le:corral_nonlocal_read_duration_seconds_bucket:rate5m
        expr: sum by (job, cache, le) (rate(corral_read_duration_seconds_bucket{source!="local"}[5m]))
      - record: job_cache:corral_hot_key_misses:rate2m
        expr: sum by (job, cache) (rate(corral_hot_key_misses_total[2m]))
      - record: job_cache:corral_write_backlog:max
        expr: max by (job, cache) (corral_write_backlog)
      - record: job:corral_outbox_backlog:max
        expr: max by (job) (corral_outbox_backlog)

      # From 99% to 96% is only three points, but four times the origin's work. So the drop that
      # counts is twice the usual share of misses, kept between 2 and 10 points.
      - alert: CorralHitRatioDropped
        expr: |
          job_cache:corral_misses:rate5m / (job_cache:corral_reads:rate5m > 1)
            > job_cache:corral_miss_ratio:usual + clamp(2 * job_cache:corral_miss_ratio:usual, 0.02, 0.1)
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.cache }} misses {{ $value | humanizePercentage }} of its reads, well above the hour before"
          runbook: docs/runbook.md#corralhitratiodropped

      - alert: CorralReadLatencyRising
        expr: |
          histogram_quantile(0.99, job_cache_le:corral_nonlocal_read_duration_seconds_bucket:rate5m) > 0.1
          and on (job, cache)
            job_cache_le:corral_nonlocal_read_duration_seconds_bucket:rate5m{le="+Inf"} > 1
          and on (job, cache)
            histogram_quantile(0.99, job_cache_le:corral_nonlocal_read_duration_seconds_bucket:rate5m)
              > 2 * histogram_quantile(0.99,
                avg_over_time(job_cache_le:corral_nonlocal_read_duration_seconds_bucket:rate5m[1h] offset 10m))
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "The p99 of {{ $labels.cache }} beyond the local tier has doubled, to {{ $value | humanizeDuration }}"
          runbook: docs/runbook.md#corralreadlatencyrising

      # With "unless", a cache that has no past is judged by the floor alone.
      - alert: CorralHotKeyMisses
        expr: |
          job_cache:corral_hot_key_misses:rate2m > 5
          unless job_cache:corral_hot_key_misses:rate2m
            <= 5 * avg_over_time(job_cache:corral_hot_key_misses:rate2m[1h] offset 10m)
        for: 3m
        labels: {severity: warning}
        annotations:
          summary: "The most read keys of {{ $labels.cache }} miss {{ $value | humanize }} times a second"
          runbook: docs/runbook.md#corralhotkeymisses

      # These two wait out their window, so one burst, as at a failover, does not fire them.
      - alert: CorralRedisErrors
        expr: sum by (job, instance, kind) (rate(corral_redis_errors_total{kind!="script_missing"}[2m])) > 0
        for: 3m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.instance }} keeps having trouble with Redis: {{ $labels.kind }}"
          runbook: docs/runbook.md#corralrediserrors

      # A stale window can hide a dead origin from every caller.
      - alert: CorralLoadsFailing
        expr: |
          sum by (job, cache) (rate(corral_loads_total{outcome=~"failed|timeout"}[5m]))
            / (sum by (job, cache) (rate(corral_loads_total[5m])) > 0) > 0.1
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "More than a tenth of the loads of {{ $labels.cache }} are failing"
          runbook: docs/runbook.md#corralloadsfailing

      # A full budget is no trouble, since the local tiers fill what they are given. This one waits
      # out its window too, so one burst does not fire it.
      - alert: CorralMemoryRefusals
        expr: sum by (job, instance, use) (rate(corral_memory_refusals_total[2m])) > 0
        for: 3m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.instance }} keeps refusing work for lack of memory: {{ $labels.use }}"
          runbook: docs/runbook.md#corralmemoryrefusals

      - alert: CorralElectionErrors
        expr: |
          sum by (job) (rate(corral_election_timeouts_total[2m]))
            + sum by (job) (rate(corral_election_takeovers_total[2m])) > 0
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: Elections keep timing out or losing their leader
          runbook: docs/runbook.md#corralelectionerrors

      - alert: CorralInvalidationsUnconfirmed
        expr: sum by (job, cache) (increase(corral_invalidations_total{outcome="unconfirmed"}[5m])) > 0
        labels: {severity: critical}
        annotations:
          summary: "Invalidations of {{ $labels.cache }} were not confirmed, so old values may be served"
          runbook: docs/runbook.md#corralinvalidationsunconfirmed

      - alert: CorralWritesUnconfirmed
        expr: sum by (job, cache) (increase(corral_writes_total{outcome="unconfirmed"}[5m])) > 0
        labels: {severity: critical}
        annotations:
          summary: "Writes to {{ $labels.cache }} were not confirmed, so old values may be served"
          runbook: docs/runbook.md#corralwritesunconfirmed

      - alert: CorralLeaseLost
        expr: corral_lease_held == 0
        for: 1m
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.instance }} has no lease, so its reads go to the origin"
          runbook: docs/runbook.md#corralleaselost

      # Lapses that are too short for a scrape to see.
      - alert: CorralLeaseFlapping
        expr: increase(corral_lease_lapses_total[10m]) > 2.5
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.instance }} keeps losing its lease"
          runbook: docs/runbook.md#corralleaseflapping

      - alert: CorralWriteBacklogGrowing
        expr: |
          job_cache:corral_write_backlog:max > 1000 and delta(job_cache:corral_write_backlog:max[5m]) > 100
          or max by (job, cache) (corral_write_backlog_age_seconds) > 60
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "Queued writes of {{ $labels.cache }} are not reaching the origin fast enough"
          runbook: docs/runbook.md#corralwritebackloggrowing

      - alert: CorralDeadLetters
        expr: max by (job, cache) (corral_dead_letters) > 0
        for: 1m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.cache }} serves writes that the origin has rejected: {{ $value }}"
          runbook: docs/runbook.md#corraldeadletters

      - alert: CorralAuditDiffers
        expr: sum by (job, cache) (increase(corral_audit_total{outcome="differs"}[15m])) > 0
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.cache }} has served values that differ from its origin"
          runbook: docs/runbook.md#corralauditdiffers

      - alert: CorralChangeStreamLate
        expr: max by (job) (corral_changes_late) > 0
        for: 1m
        labels: {severity: critical}
        annotations:
          summary: The change stream is behind, so values expire after maxLag
          runbook: docs/runbook.md#corralchangestreamlate

      # A node that cannot ask PostgreSQL gives NaN, which max passes over.
      - alert: CorralSlotHoldsWal
        expr: max by (job, slot) (corral_changes_wal_bytes) > 1024 * 1024 * 1024
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: "PostgreSQL keeps {{ $value | humanize1024 }}B of WAL for the slot {{ $labels.slot }}"
          runbook: docs/runbook.md#corralslotholdswal

      - alert: CorralOutboxBacklogGrowing
        expr: |
          job:corral_outbox_backlog:max > 1000 and delta(job:corral_outbox_backlog:max[5m]) > 100
          or max by (job) (corral_outbox_age_seconds) > 30
        for: 2m
        labels: {severity: critical}
        annotations:
          summary: Committed changes are waiting for their invalidation
          runbook: docs/runbook.md#corraloutboxbackloggrowing

      - alert: CorralOutboxRowsSetAside
        expr: max by (job) (corral_outbox_set_aside) > 0
        for: 1m
        labels: {severity: warning}
        annotations:
          summary: "Malformed rows of the outbox have invalidated nothing: {{ $value }}"
          runbook: docs/runbook.md#corraloutboxrowssetaside

      # The gauge is then NaN, which no comparison above would notice.
      - alert: CorralOutboxUnreadable
        expr: count by (job) (corral_outbox_backlog) unless count by (job) (corral_outbox_backlog >= 0)
        for: 2m
        labels: {severity: critical}
        annotations:
          summary: No node can read the outbox
          runbook: docs/runbook.md#corraloutboxunreadable

      - alert: CorralEdgePurgesLate
        expr: |
          max by (job, edge) (corral_edge_purge_lag_seconds) > 15
          or max by (job, edge) (corral_edge_purging) == 0
        for: 1m
        labels: {severity: critical}
        annotations:
          summary: "Invalidations are not reaching {{ $labels.edge }}"
          runbook: docs/runbook.md#corraledgepurgeslate
