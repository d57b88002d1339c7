# Alerting rules for Falaj's metrics. They take one job to be one deployment.
# No metric names a tenant: Falaj's own alerts cover tenants, quotas and budgets.
groups:
  - name: falaj
    rules:
      - alert: FalajInstanceDown
        expr: up == 0 and on (job, instance) max_over_time(falaj_store_up[1h])
        for: 2m
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.instance }} does not answer, and so can raise no alert of its own."

      - alert: FalajCounterStoreDown
        expr: falaj_store_up == 0
        for: 1m
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.instance }} cannot write to its counter store. Check Redis or the disk."

      - alert: FalajFallbackActive
        expr: max by (job, class) (falaj_fallback_active) == 1
        for: 1m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.class }} runs on its fallback, and answers 503 once that expires."

      - alert: FalajCannotDecide
        expr: sum by (job, class) (rate(falaj_requests_refused_total{code="admission_unavailable"}[2m])) > 0
        for: 3m
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.class }} answers 503 because a store or the identity source is down."

      - alert: FalajCapacityExhausted
        expr: |
          sum by (job, class) (rate(falaj_requests_refused_total{code="capacity_exhausted"}[5m]))
            > 0.05 * sum by (job, class) (rate(falaj_requests_admitted_total[5m]))
          and sum by (job, class) (increase(falaj_requests_refused_total{code="capacity_exhausted"}[5m])) >= 20
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.class }} refuses callers that are within their own limits."

      - alert: FalajUpstreamFailing
        expr: |
          sum by (job, class) (rate(falaj_requests_failed_total[5m]))
            > 0.05 * sum by (job, class) (rate(falaj_requests_admitted_total[5m]))
          and sum by (job, class) (increase(falaj_requests_failed_total[5m])) >= 20
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "Over 5% of the admitted requests of {{ $labels.class }} fail at the upstream."

      - alert: FalajCircuitOpen
        expr: max by (job, upstream) (falaj_circuit_open) == 1
        for: 1m
        labels: {severity: critical}
        annotations:
          summary: "The circuit of {{ $labels.upstream }} is open."

      - alert: FalajLimitsLowered
        expr: min by (job, class) (falaj_limit_multiplier) < 1
        for: 30m
        labels: {severity: warning}
        annotations:
          summary: "Load has kept the limits of {{ $labels.class }} lowered for half an hour."

      - alert: FalajSignalStale
        expr: min by (job, signal) (falaj_signal_stale) == 1
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: "The signal {{ $labels.signal }} has no fresh reading."

      - alert: FalajReplicasDisagree
        expr: max by (job) (falaj_policy_version) != min by (job) (falaj_policy_version)
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: The replicas enforce different policy versions.

      - alert: FalajDeliveriesFailing
        expr: max by (job) (delta(falaj_deliveries{state="failed"}[1h])) > 0
        labels: {severity: warning}
        annotations:
          summary: Webhooks or mail have failed for good. The console can replay them.

      - alert: FalajMailHasNoServer
        expr: sum by (job) (falaj_delivery_attempts_total{outcome="no_mail_server"}) > 0
        labels: {severity: warning}
        annotations:
          summary: Mail is waiting, and FALAJ_SMTP is not set.
