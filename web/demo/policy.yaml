# The demo's policy. The sample API's real address replaces the one below.
deployment:
  name: demo-riyadh
  timezone: Asia/Riyadh
  currency: SAR
  budget: 2000.00/month
  upstream: http://127.0.0.1:9000
  trusted_proxies: [127.0.0.1] # The made-up callers all reach the gateway from here.
  breaker: true
  approval: none # The week begins without it. The admin asks for evidence on its last day.
  limits:
    deployment: {rate: 2000/s, concurrency: 500}
    ip: {rate: 20/s, burst: 40}

identity:
  lookup: {url: "http://127.0.0.1:9000/whoami", cookies: [sample_session]}
  default_plan: trial

plans:
  trial:
    limits: {tenant: {rate: 1000/h}}
    quota: 50000/month
    budget: 5.00/month
  starter:
    limits: {tenant: {rate: 1000/h}}
    quota: 600/day
    budget: 2.00/day
  growth:
    limits: {tenant: {rate: 5000/h}}
    quota: 5000/month
    quota_mode: soft
    budget: 50.00/month
  internal: {budget: 100.00/month}
  pro:
    limits: {tenant: {rate: 10000/h}}
    quota: 200000/month
    budget: 200.00/month

classes:
  reads:
    owner: platform@example.com
    routes:
      - GET /{version}/items/{id}
      - {match: "GET /{version}/items", weight: 2}
    bounds: {page_size: {param: limit, max: 100}}
    limits:
      tenant: {rate: 5/min}
    plans:
      internal: {tenant: {rate: 6000/min, burst: 400}}
      growth: {tenant: {rate: 30/min}}
      pro: {tenant: {rate: 60/min, burst: 20}}
    outage: {action: fallback, for: 15m, reason: Cached reads are cheap.}
    objective: {p95: 300ms}
    evidence: {supports: 900/s, note: "A made-up load test, on workers and database."}
    adaptive: {max: 1}
  writes:
    owner: platform@example.com
    routes: ["POST /{version}/items", "PUT /{version}/items/{id}"]
    limits:
      tenant: {rate: 60/min, algorithm: fixed_window}
      user: {rate: 30/min}
    bounds: {body: 64KiB}
  imports:
    owner: platform@example.com
    routes: [{match: "POST /{version}/items/import", note: One database write for each record.}]
    limits:
      tenant: {rate: 100/min}
    bounds: {body: 1MiB, records: {path: items, max: 500}}
    weigh: {by: records, per: 10}
  graphql:
    owner: platform@example.com
    routes: [/graphql]
    limits:
      tenant: {rate: 300/min}
      deployment: {rate: 10/s, burst: 20}
    bounds: {graphql: {depth: 6, complexity: 1000}}
    weigh: {by: complexity, per: 100}
  reports:
    owner: data@example.com
    routes: [{match: "POST /{version}/reports", note: Scans a year of orders.}]
    limits:
      tenant: {rate: 10/min, algorithm: sliding_window, concurrency: 2}
      deployment: {concurrency: 8}
    priority: low
    adaptive: {max: 1, signals: {db-pool: {high: 45, low: 30}}}
    outage: {action: reject}
  catalogue-sync:
    owner: platform@example.com
    background: true
    limits:
      tenant: {rate: 100/s, burst: 1000, concurrency: 1}
    queue: {wait: 10s, length: 20}
  search:
    owner: search@example.com
    routes: ["GET /{version}/search"]
    mode: observe
    limits:
      tenant: {rate: 20/min, burst: 5}
  otp:
    owner: security@example.com
    routes: [{match: POST /login/otp, note: Sends a text message.}]
    public: true
    limits:
      ip: {rate: 10/min, algorithm: sliding_window}
      field: {from: body.phone, rate: 3/10min}
    spend: {reserve: 0.25, unit: message, budget: 20.00/day}
  sms:
    owner: messaging@example.com
    routes: ["POST /{version}/sms"]
    limits:
      tenant: {rate: 60/min}
    spend: {reserve: 0.25, unit: message, idempotency: required}
  assistant:
    owner: data@example.com
    routes: ["POST /{version}/chat/completions"]
    limits:
      tenant: {rate: 30/min}
    spend:
      models:
        sample-small: {input: 100.00, output: 400.00}
