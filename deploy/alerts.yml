# Example Prometheus rules. They expect every API node to be scraped under the job "counterfoil".
groups:
  - name: counterfoil
    rules:
      - alert: CounterfoilNodeDown
        expr: up{job="counterfoil"} == 0
        for: 2m
        labels: { severity: warning }
        annotations: { summary: '{{ $labels.instance }} does not answer. Read its log.' }

      - alert: CounterfoilDatabaseDown
        expr: counterfoil_database_up == 0
        for: 1m
        labels: { severity: critical }
        annotations: { summary: '{{ $labels.instance }} cannot reach Postgres.' }

      - alert: CounterfoilRefusesWrites
        expr: counterfoil_accepting_writes == 0
        labels: { severity: critical }
        annotations: { summary: 'The log refuses writes. GET /health says what to do.' }

      - alert: CounterfoilNoWorker
        expr: max(counterfoil_workers) == 0
        for: 2m
        labels: { severity: critical }
        annotations: { summary: 'No worker is running, so no purchase is funded or settled.' }

      - alert: CounterfoilQueueUnreachable
        expr: max(counterfoil_workers) > 0 unless count(counterfoil_queue_depth)
        for: 2m
        labels: { severity: critical }
        annotations: { summary: 'The workers cannot reach their queue. Look at Redis.' }

      - alert: CounterfoilChainDown
        expr: max(counterfoil_chain_up) == 0 and max(counterfoil_database_up) == 1
        for: 5m
        labels: { severity: critical }
        annotations: { summary: "The chain's node does not answer. Run counterfoil doctor." }

      - alert: CounterfoilGasLow
        expr: min by (wallet) (counterfoil_gas_balance_eth) < 0.01
        for: 5m
        labels: { severity: warning }
        annotations: { summary: 'The {{ $labels.wallet }} wallet is down to {{ $value }} ETH.' }

      - alert: CounterfoilWorkFailing
        expr: max(counterfoil_work_failing) > 0
        for: 10m
        labels: { severity: warning }
        annotations: { summary: 'Jobs keep failing. GET /v1/queues says why.' }

      - alert: CounterfoilQueueDeep
        expr: max(counterfoil_queue_depth{state="waiting"}) > 1000
        for: 10m
        labels: { severity: warning }
        annotations: { summary: '{{ $value }} jobs are waiting. Add a worker.' }

      - alert: CounterfoilViewLagging
        expr: max by (view) (counterfoil_projection_lag_records) > 20000
        for: 5m
        labels: { severity: warning }
        annotations: { summary: 'The {{ $labels.view }} view is {{ $value }} records behind.' }

      # Set this above the longest delivery, review and dispute that your services allow.
      - alert: CounterfoilPurchaseOpenLong
        expr: max(counterfoil_oldest_unsettled_purchase_seconds) > 2 * 24 * 3600
        labels: { severity: warning }
        annotations: { summary: 'A purchase has been open for over two days. Look for a dispute.' }

      - alert: CounterfoilAppendsSlow
        expr: histogram_quantile(0.99, sum by (le) (rate(counterfoil_append_seconds_bucket[5m]))) > 0.5
        for: 10m
        labels: { severity: warning }
        annotations: { summary: "One commit in 100 takes over 0.5 s. Look at the database's disk." }

      - alert: CounterfoilRequestsFailing
        expr: sum(rate(counterfoil_problems_total{status=~"5.."}[5m])) > 0.1
        for: 5m
        labels: { severity: warning }
        annotations: { summary: 'Requests are failing or being shed. Read the logs.' }
