# promtool test rules conf/alerts-test.yaml
# Samples are a minute apart: "0+600x70" counts 10 a second for 70 minutes. In each case, the
# series that are not among the expected alerts must not fire.
rule_files: [alerts.yaml]
evaluation_interval: 1m

tests:
  - name: hit ratio
    interval: 1m
    input_series:
      - {series: 'corral_lookups_total{cache="fell", tier="local"}', values: 0+6000x90}
      - {series: 'corral_lookups_total{cache="fell", tier="redis", result="miss"}', values: 0+1200x70 86400+2400x20}
      - {series: 'corral_lookups_total{cache="quadrupled", tier="local"}', values: 0+6000x90}
      - {series: 'corral_lookups_total{cache="quadrupled", tier="redis", result="miss"}', values: 0+60x70 4440+240x20}
      - {series: 'corral_lookups_total{cache="dipped", tier="local"}', values: 0+6000x90}
      - {series: 'corral_lookups_total{cache="dipped", tier="redis", result="miss"}', values: 0+1200x70 85500+1500x20}
      - {series: 'corral_lookups_total{cache="always-low", tier="local"}', values: 0+6000x90}
      - {series: 'corral_lookups_total{cache="always-low", tier="redis", result="miss"}', values: 0+4000x90}
      - {series: 'corral_lookups_total{cache="nearly-perfect", tier="local"}', values: 0+6000x90}
      - {series: 'corral_lookups_total{cache="nearly-perfect", tier="redis", result="miss"}', values: 0+0x70 60+60x20}
      - {series: 'corral_lookups_total{cache="quiet", tier="local"}', values: 0+30x90}
      - {series: 'corral_lookups_total{cache="quiet", tier="redis", result="miss"}', values: 0+0x70 30+30x20}
      - {series: 'corral_lookups_total{cache="idle", tier="local"}', values: 0x90}
      - {series: 'corral_lookups_total{cache="idle", tier="redis", result="miss"}', values: 0x90}
      - {series: 'corral_lookups_total{cache="woken", tier="local"}', values: 0+0x70 6000+6000x20}
      - {series: 'corral_lookups_total{cache="woken", tier="redis", result="miss"}', values: 0+0x70 3000+3000x20}
      - {series: 'corral_lookups_total{cache="restarted", tier="local"}', values: 0+6000x70 6000+6000x20}
      - {series: 'corral_lookups_total{cache="restarted", tier="redis", result="miss"}', values: 0+60x70 60+60x20}
    alert_rule_test:
      - {alertname: CorralHitRatioDropped, eval_time: 70m, exp_alerts: []}
      - {alertname: CorralHitRatioDropped, eval_time: 75m, exp_alerts: []}
      - alertname: CorralHitRatioDropped
        eval_time: 79m
        exp_alerts:
          - exp_labels: {cache: fell, severity: warning}
            exp_annotations:
              summary: "fell misses 40% of its reads, well above the hour before"
              runbook: docs/runbook.md#corralhitratiodropped
          - exp_labels: {cache: quadrupled, severity: warning}
            exp_annotations:
              summary: "quadrupled misses 4% of its reads, well above the hour before"
              runbook: docs/runbook.md#corralhitratiodropped

  - name: p99
    interval: 1m
    input_series:
      - {series: 'corral_read_duration_seconds_bucket{cache="slower", source="origin", le="0.01"}', values: 0+600x70 42000+0x20}
      - {series: 'corral_read_duration_seconds_bucket{cache="slower", source="origin", le="0.05"}', values: 0+600x70 42000+0x20}
      - {series: 'corral_read_duration_seconds_bucket{cache="slower", source="origin", le="1"}', values: 0+600x90}
      - {series: 'corral_read_duration_seconds_bucket{cache="slower", source="origin", le="+Inf"}', values: 0+600x90}
      - {series: 'corral_read_duration_seconds_bucket{cache="slower", source="local", le="0.01"}', values: 0+600000x90}
      - {series: 'corral_read_duration_seconds_bucket{cache="slower", source="local", le="0.05"}', values: 0+600000x90}
      - {series: 'corral_read_duration_seconds_bucket{cache="slower", source="local", le="1"}', values: 0+600000x90}
      - {series: 'corral_read_duration_seconds_bucket{cache="slower", source="local", le="+Inf"}', values: 0+600000x90}
      - {series: 'corral_read_duration_seconds_bucket{cache="always-slow", source="origin", le="0.01"}', values: 0x90}
      - {series: 'corral_read_duration_seconds_bucket{cache="always-slow", source="origin", le="0.05"}', values: 0x90}
      - {series: 'corral_read_duration_seconds_bucket{cache="always-slow", source="origin", le="1"}', values: 0+600x90}
      - {series: 'corral_read_duration_seconds_bucket{cache="always-slow", source="origin", le="+Inf"}', values: 0+600x90}
      - {series: 'corral_read_duration_seconds_bucket{cache="still-quick", source="origin", le="0.01"}', values: 0+600x70 42000+0x20}
      - {series: 'corral_read_duration_seconds_bucket{cache="still-quick", source="origin", le="0.05"}', values: 0+600x90}
      - {series: 'corral_read_duration_seconds_bucket{cache="still-quick", source="origin", le="1"}', values: 0+600x90}
      - {series: 'corral_read_duration_seconds_bucket{cache="still-quick", source="origin", le="+Inf"}', values: 0+600x90}
      - {series: 'corral_read_duration_seconds_bucket{cache="quiet", source="origin", le="0.01"}', values: 0+6x70 420+0x20}
      - {series: 'corral_read_duration_seconds_bucket{cache="quiet", source="origin", le="0.05"}', values: 0+6x70 420+0x20}
      - {series: 'corral_read_duration_seconds_bucket{cache="quiet", source="origin", le="1"}', values: 0+6x90}
      - {series: 'corral_read_duration_seconds_bucket{cache="quiet", source="origin", le="+Inf"}', values: 0+6x90}
      - {series: 'corral_read_duration_seconds_bucket{cache="idle", source="origin", le="0.01"}', values: 0x90}
      - {series: 'corral_read_duration_seconds_bucket{cache="idle", source="origin", le="0.05"}', values: 0x90}
      - {series: 'corral_read_duration_seconds_bucket{cache="idle", source="origin", le="1"}', values: 0x90}
      - {series: 'corral_read_duration_seconds_bucket{cache="idle", source="origin", le="+Inf"}', values: 0x90}
    alert_rule_test:
      - {alertname: CorralReadLatencyRising, eval_time: 70m, exp_alerts: []}
      - {alertname: CorralReadLatencyRising, eval_time: 74m, exp_alerts: []}
      - alertname: CorralReadLatencyRising
        eval_time: 79m
        exp_alerts:
          - exp_labels: {cache: slower, severity: warning}
            exp_annotations:
              summary: "The p99 of slower beyond the local tier has doubled, to 990.5ms"
              runbook: docs/runbook.md#corralreadlatencyrising

  - name: hot keys
    interval: 1m
    input_series:
      - {series: 'corral_hot_key_misses_total{cache="spiked"}', values: 0+0x70 1200+1200x20}
      - {series: 'corral_hot_key_misses_total{cache="always-missing"}', values: 0+1200x90}
      - {series: 'corral_hot_key_misses_total{cache="few"}', values: 0+0x70 60+60x20}
      - {series: 'corral_hot_key_misses_total{cache="one-expiry"}', values: 0x70 5000x20}
    alert_rule_test:
      - {alertname: CorralHotKeyMisses, eval_time: 72m, exp_alerts: []}
      - alertname: CorralHotKeyMisses
        eval_time: 75m
        exp_alerts:
          - exp_labels: {cache: spiked, severity: warning}
            exp_annotations:
              summary: "The most read keys of spiked miss 20 times a second"
              runbook: docs/runbook.md#corralhotkeymisses

  - name: Redis errors
    interval: 1m
    input_series:
      - {series: 'corral_redis_errors_total{instance="a", kind="timeout"}', values: 0x4 3+3x10}
      - {series: 'corral_redis_errors_total{instance="b", kind="disconnected"}', values: 0x4 40x10}
      - {series: 'corral_redis_errors_total{instance="c", kind="script_missing"}', values: 0+5x15}
    alert_rule_test:
      - {alertname: CorralRedisErrors, eval_time: 7m, exp_alerts: []}
      - alertname: CorralRedisErrors
        eval_time: 8m
        exp_alerts:
          - exp_labels: {instance: a, kind: timeout, severity: warning}
            exp_annotations:
              summary: "a keeps having trouble with Redis: timeout"
              runbook: docs/runbook.md#corralrediserrors

  - name: election errors
    interval: 1m
    input_series:
      - {series: 'corral_election_timeouts_total{job="timeouts", of="arbiter"}', values: 0x4 2+2x10}
      - {series: 'corral_election_takeovers_total{job="timeouts"}', values: 0x15}
      - {series: 'corral_election_timeouts_total{job="takeovers", of="arbiter"}', values: 0x15}
      - {series: 'corral_election_takeovers_total{job="takeovers"}', values: 0x4 1+1x10}
      - {series: 'corral_election_timeouts_total{job="one-crash", of="arbiter"}', values: 0x4 90x10}
      - {series: 'corral_election_takeovers_total{job="one-crash"}', values: 0x4 30x10}
    alert_rule_test:
      - {alertname: CorralElectionErrors, eval_time: 7m, exp_alerts: []}
      - alertname: CorralElectionErrors
        eval_time: 10m
        exp_alerts:
          - exp_labels: {job: timeouts, severity: warning}
            exp_annotations:
              summary: "Elections keep timing out or losing their leader"
              runbook: docs/runbook.md#corralelectionerrors
          - exp_labels: {job: takeovers, severity: warning}
            exp_annotations:
              summary: "Elections keep timing out or losing their leader"
              runbook: docs/runbook.md#corralelectionerrors

  - name: unconfirmed invalidations
    interval: 1m
    input_series:
      - {series: 'corral_invalidations_total{cache="price", outcome="unconfirmed"}', values: 0x4 1x10}
      - {series: 'corral_invalidations_total{cache="menu", outcome="unconfirmed"}', values: 7x4 0x10}
      - {series: 'corral_invalidations_total{cache="menu", outcome="confirmed"}', values: 0+100x15}
    alert_rule_test:
      - {alertname: CorralInvalidationsUnconfirmed, eval_time: 4m, exp_alerts: []}
      - alertname: CorralInvalidationsUnconfirmed
        eval_time: 5m
        exp_alerts:
          - exp_labels: {cache: price, severity: critical}
            exp_annotations:
              summary: "Invalidations of price were not confirmed, so old values may be served"
              runbook: docs/runbook.md#corralinvalidationsunconfirmed
      - {alertname: CorralInvalidationsUnconfirmed, eval_time: 11m, exp_alerts: []}

  - name: unconfirmed writes
    interval: 1m
    input_series:
      - {series: 'corral_writes_total{cache="price", outcome="unconfirmed"}', values: 0x4 1x10}
      - {series: 'corral_writes_total{cache="menu", outcome="unconfirmed"}', values: 7x4 0x10}
      - {series: 'corral_writes_total{cache="menu", outcome="confirmed"}', values: 0+100x15}
    alert_rule_test:
      - {alertname: CorralWritesUnconfirmed, eval_time: 4m, exp_alerts: []}
      - alertname: CorralWritesUnconfirmed
        eval_time: 5m
        exp_alerts:
          - exp_labels: {cache: price, severity: critical}
            exp_annotations:
              summary: "Writes to price were not confirmed, so old values may be served"
              runbook: docs/runbook.md#corralwritesunconfirmed
      - {alertname: CorralWritesUnconfirmed, eval_time: 11m, exp_alerts: []}

  - name: a lost lease
    interval: 1m
    input_series:
      - {series: 'corral_lease_held{instance="a"}', values: 1x4 0x3 1x3}
      - {series: 'corral_lease_held{instance="b"}', values: 1x4 0 1x6}
    alert_rule_test:
      - {alertname: CorralLeaseLost, eval_time: 5m, exp_alerts: []}
      - alertname: CorralLeaseLost
        eval_time: 6m
        exp_alerts:
          - exp_labels: {instance: a, severity: critical}
            exp_annotations:
              summary: "a has no lease, so its reads go to the origin"
              runbook: docs/runbook.md#corralleaselost
      - {alertname: CorralLeaseLost, eval_time: 9m, exp_alerts: []}

  - name: a flapping lease
    interval: 1m
    input_series:
      - {series: 'corral_lease_lapses_total{instance="a"}', values: 0x10 1 1 2 2 3x5}
      - {series: 'corral_lease_lapses_total{instance="b"}', values: 9x10 10x10}
    alert_rule_test:
      - {alertname: CorralLeaseFlapping, eval_time: 14m, exp_alerts: []}
      - alertname: CorralLeaseFlapping
        eval_time: 15m
        exp_alerts:
          - exp_labels: {instance: a, severity: warning}
            exp_annotations:
              summary: "a keeps losing its lease"
              runbook: docs/runbook.md#corralleaseflapping

  - name: the write-behind backlog
    interval: 1m
    input_series:
      - {series: 'corral_write_backlog{cache="growing", instance="a"}', values: 0+500x15}
      - {series: 'corral_write_backlog_age_seconds{cache="growing", instance="a"}', values: 10x15}
      - {series: 'corral_write_backlog{cache="stuck", instance="a"}', values: 3x15}
      - {series: 'corral_write_backlog_age_seconds{cache="stuck", instance="a"}', values: 0+60x15}
      - {series: 'corral_write_backlog{cache="draining", instance="a"}', values: 9000-500x15}
      - {series: 'corral_write_backlog_age_seconds{cache="draining", instance="a"}', values: 10x15}
      - {series: 'corral_write_backlog{cache="level", instance="a"}', values: 5000x15}
      - {series: 'corral_write_backlog_age_seconds{cache="level", instance="a"}', values: 10x15}
      - {series: 'corral_write_backlog{cache="small", instance="a"}', values: 0+90x15}
      - {series: 'corral_write_backlog_age_seconds{cache="small", instance="a"}', values: 10x15}
      - {series: 'corral_write_backlog{cache="small", instance="b"}', values: 0+90x15}
      - {series: 'corral_write_backlog_age_seconds{cache="small", instance="b"}', values: 10x15}
    alert_rule_test:
      - {alertname: CorralWriteBacklogGrowing, eval_time: 6m, exp_alerts: []}
      - alertname: CorralWriteBacklogGrowing
        eval_time: 11m
        exp_alerts:
          - exp_labels: {cache: growing, severity: warning}
            exp_annotations:
              summary: "Queued writes of growing are not reaching the origin fast enough"
              runbook: docs/runbook.md#corralwritebackloggrowing
          - exp_labels: {cache: stuck, severity: warning}
            exp_annotations:
              summary: "Queued writes of stuck are not reaching the origin fast enough"
              runbook: docs/runbook.md#corralwritebackloggrowing

  - name: dead letters
    interval: 1m
    input_series:
      - {series: 'corral_dead_letters{cache="cart", instance="a"}', values: 0x4 2x3 0x3}
      - {series: 'corral_dead_letters{cache="cart", instance="b"}', values: 0x4 2x3 0x3}
      - {series: 'corral_dead_letters{cache="viewed"}', values: 0x12}
    alert_rule_test:
      - {alertname: CorralDeadLetters, eval_time: 4m, exp_alerts: []}
      - alertname: CorralDeadLetters
        eval_time: 6m
        exp_alerts:
          - exp_labels: {cache: cart, severity: warning}
            exp_annotations:
              summary: "cart serves writes that the origin has rejected: 2"
              runbook: docs/runbook.md#corraldeadletters
      - {alertname: CorralDeadLetters, eval_time: 9m, exp_alerts: []}

  - name: the change stream
    interval: 1m
    input_series:
      - {series: 'corral_changes_late{job="shop", instance="a"}', values: 0 1 0 0 1 1 1 0 0}
      - {series: 'corral_changes_late{job="shop", instance="b"}', values: 0x8}
      - {series: 'corral_changes_wal_bytes{job="shop", instance="a", slot="corral_shop"}', values: 2147483648x8}
      - {series: 'corral_changes_wal_bytes{job="shop", instance="b", slot="corral_shop"}', values: NaN NaN NaN NaN NaN NaN NaN NaN NaN}
      - {series: 'corral_changes_wal_bytes{job="blog", instance="a", slot="corral_blog"}', values: 1000000x8}
    alert_rule_test:
      - {alertname: CorralChangeStreamLate, eval_time: 2m, exp_alerts: []}
      - alertname: CorralChangeStreamLate
        eval_time: 6m
        exp_alerts:
          - exp_labels: {job: shop, severity: critical}
            exp_annotations:
              summary: The change stream is behind, so values expire after maxLag
              runbook: docs/runbook.md#corralchangestreamlate
      - {alertname: CorralChangeStreamLate, eval_time: 8m, exp_alerts: []}
      - {alertname: CorralSlotHoldsWal, eval_time: 4m, exp_alerts: []}
      - alertname: CorralSlotHoldsWal
        eval_time: 6m
        exp_alerts:
          - exp_labels: {job: shop, slot: corral_shop, severity: critical}
            exp_annotations:
              summary: PostgreSQL keeps 2GiB of WAL for the slot corral_shop
              runbook: docs/runbook.md#corralslotholdswal

  - name: the outbox backlog
    interval: 1m
    input_series:
      - {series: 'corral_outbox_backlog{job="growing", instance="a"}', values: 0+600x6}
      - {series: 'corral_outbox_age_seconds{job="growing", instance="a"}', values: 5x6}
      - {series: 'corral_outbox_backlog{job="stuck", instance="a"}', values: 1x6}
      - {series: 'corral_outbox_age_seconds{job="stuck", instance="a"}', values: 0+60x6}
      - {series: 'corral_outbox_backlog{job="stuck", instance="b"}', values: NaN NaN NaN NaN NaN NaN NaN}
      - {series: 'corral_outbox_age_seconds{job="stuck", instance="b"}', values: NaN NaN NaN NaN NaN NaN NaN}
      - {series: 'corral_outbox_backlog{job="draining", instance="a"}', values: 9000-1000x6}
      - {series: 'corral_outbox_age_seconds{job="draining", instance="a"}', values: 5x6}
      - {series: 'corral_outbox_backlog{job="blind", instance="a"}', values: 0 NaN NaN NaN NaN NaN NaN NaN}
      - {series: 'corral_outbox_age_seconds{job="blind", instance="a"}', values: 0 NaN NaN NaN NaN NaN NaN NaN}
    alert_rule_test:
      - {alertname: CorralOutboxBacklogGrowing, eval_time: 2m, exp_alerts: []}
      - alertname: CorralOutboxBacklogGrowing
        eval_time: 5m
        exp_alerts:
          - exp_labels: {job: growing, severity: critical}
            exp_annotations:
              summary: "Committed changes are waiting for their invalidation"
              runbook: docs/runbook.md#corraloutboxbackloggrowing
          - exp_labels: {job: stuck, severity: critical}
            exp_annotations:
              summary: "Committed changes are waiting for their invalidation"
              runbook: docs/runbook.md#corraloutboxbackloggrowing
      - {alertname: CorralOutboxUnreadable, eval_time: 2m, exp_alerts: []}
      - alertname: CorralOutboxUnreadable
        eval_time: 5m
        exp_alerts:
          - exp_labels: {job: blind, severity: critical}
            exp_annotations:
              summary: "No node can read the outbox"
              runbook: docs/runbook.md#corraloutboxunreadable

  - name: rows set aside
    interval: 1m
    input_series:
      - {series: 'corral_outbox_set_aside{job="shop"}', values: 0x4 1x3 0x3}
      - {series: 'corral_outbox_set_aside{job="blog"}', values: 0x12}
    alert_rule_test:
      - {alertname: CorralOutboxRowsSetAside, eval_time: 4m, exp_alerts: []}
      - alertname: CorralOutboxRowsSetAside
        eval_time: 6m
        exp_alerts:
          - exp_labels: {job: shop, severity: warning}
            exp_annotations:
              summary: "Malformed rows of the outbox have invalidated nothing: 1"
              runbook: docs/runbook.md#corraloutboxrowssetaside
      - {alertname: CorralOutboxRowsSetAside, eval_time: 9m, exp_alerts: []}

  - name: purges
    interval: 1m
    input_series:
      - {series: 'corral_edge_purge_lag_seconds{job="shop", instance="a", edge="down"}', values: 0 0 30 90 150}
      - {series: 'corral_edge_purge_lag_seconds{job="shop", instance="b", edge="down"}', values: 0x4}
      - {series: 'corral_edge_purge_lag_seconds{job="shop", instance="a", edge="well"}', values: 0.1x4}
      - {series: 'corral_edge_purging{job="shop", instance="a", edge="well"}', values: 1 1 0 0 0}
      - {series: 'corral_edge_purging{job="shop", instance="b", edge="well"}', values: 0 0 1 1 1}
      - {series: 'corral_edge_purging{job="shop", instance="a", edge="orphan"}', values: 1 1 0 0 0}
    alert_rule_test:
      - {alertname: CorralEdgePurgesLate, eval_time: 2m, exp_alerts: []}
      - alertname: CorralEdgePurgesLate
        eval_time: 4m
        exp_alerts:
          - exp_labels: {job: shop, edge: down, severity: critical}
            exp_annotations:
              summary: "Invalidations are not reaching down"
              runbook: docs/runbook.md#corraledgepurgeslate
          - exp_labels: {job: shop, edge: orphan, severity: critical}
            exp_annotations:
              summary: "Invalidations are not reaching orphan"
              runbook: docs/runbook.md#corraledgepurgeslate

  - name: audit
    interval: 1m
    input_series:
      - {series: 'corral_audit_total{job="shop", instance="a", cache="forgot", outcome="differs"}', values: 0x4 1x25}
      - {series: 'corral_audit_total{job="shop", instance="b", cache="forgot", outcome="differs"}', values: 0x30}
      - {series: 'corral_audit_total{job="shop", cache="well", outcome="same"}', values: 0+300x30}
      - {series: 'corral_audit_total{job="shop", cache="well", outcome="unsure"}', values: 0+30x30}
      - {series: 'corral_audit_total{job="shop", cache="restarted", outcome="differs"}', values: 7x3 0x26}
    alert_rule_test:
      - {alertname: CorralAuditDiffers, eval_time: 4m, exp_alerts: []}
      - alertname: CorralAuditDiffers
        eval_time: 6m
        exp_alerts:
          - exp_labels: {job: shop, cache: forgot, severity: warning}
            exp_annotations:
              summary: "forgot has served values that differ from its origin"
              runbook: docs/runbook.md#corralauditdiffers
      - {alertname: CorralAuditDiffers, eval_time: 25m, exp_alerts: []}

  - name: failing loads
    interval: 1m
    input_series:
      - {series: 'corral_loads_total{job="shop", cache="down", outcome="found"}', values: 100x10}
      - {series: 'corral_loads_total{job="shop", cache="down", outcome="timeout"}', values: 0+10x10}
      - {series: 'corral_loads_total{job="shop", cache="well", outcome="found"}', values: 0+100x10}
      - {series: 'corral_loads_total{job="shop", cache="well", outcome="failed"}', values: 0+1x10}
      - {series: 'corral_loads_total{job="shop", cache="idle", outcome="failed"}', values: 7x10}
    alert_rule_test:
      - {alertname: CorralLoadsFailing, eval_time: 4m, exp_alerts: []}
      - alertname: CorralLoadsFailing
        eval_time: 8m
        exp_alerts:
          - exp_labels: {job: shop, cache: down, severity: warning}
            exp_annotations:
              summary: "More than a tenth of the loads of down are failing"
              runbook: docs/runbook.md#corralloadsfailing

  - name: memory
    interval: 1m
    input_series:
      - {series: 'corral_memory_refusals_total{job="shop", instance="flooded", use="reads"}', values: 0+600x10}
      - {series: 'corral_memory_refusals_total{job="shop", instance="flooded", use="writes"}', values: 7x10}
      - {series: 'corral_memory_refusals_total{job="shop", instance="burst", use="reads"}', values: 0 0 0 5000x7}
    alert_rule_test:
      - {alertname: CorralMemoryRefusals, eval_time: 2m, exp_alerts: []}
      - alertname: CorralMemoryRefusals
        eval_time: 6m
        exp_alerts:
          - exp_labels: {job: shop, instance: flooded, use: reads, severity: warning}
            exp_annotations:
              summary: "flooded keeps refusing work for lack of memory: reads"
              runbook: docs/runbook.md#corralmemoryrefusals
