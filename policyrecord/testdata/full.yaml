deployment:
  name: sa-riyadh
  timezone: Asia/Riyadh
  currency: SAR
  upstream: http://127.0.0.1:9000/api
  mode: enforce
  docs_url: https://docs.example.com/limits
  approval: none
  trusted_proxies: [10.0.0.0/8, 192.0.2.7]
  cors_origins: [https://app.example.com]
  limits:
    deployment: {rate: 5000/s, concurrency: 2000}
    ip: {rate: 20/s, burst: 40}

identity:
  unverified: refuse

plans:
  free: {limits: {tenant: {rate: 1000/h}}}
  pro: {limits: {tenant: {rate: 10000/h, algorithm: fixed_window}}}
  trial:

classes:
  reads:
    owner: platform@example.com
    routes:
      - GET /{version}/items/{id}
      - {match: "GET /{version}/items", weight: 2}
    limits:
      tenant: {rate: 600/min, burst: 50, algorithm: token_bucket}
      user: {rate: 120/min}
    plans:
      pro: {tenant: {rate: 6000/min, burst: 500}}
    outage: {action: fallback, ceiling: 60/min, for: 15m, reason: Cached reads are cheap.}
  reports:
    routes: ["POST /{version}/reports"]
    mode: observe
    limits:
      tenant: {rate: 100/min, algorithm: sliding_window, concurrency: 2, counted: deployment}
      deployment: {concurrency: 8}
    bounds: {timeout: 90s}
    outage: {action: reject}
    retry: {attempts: 5, deadline: 10m}
  otp:
    routes: ["POST /login/otp"]
    public: true
    limits:
      ip: {rate: 3/10min, algorithm: leaky_bucket, max_wait: 2s, counted: instance}
  later: {}

tenants:
  acme.example:
    name: شركة أكمي
    plan: pro
    language: ar
    keys:
      - name: backend
        sha256: 2bb80d537b1da3e38bd30361aa855686bde0eacd7162fef6a25fe97bf527a25b
        user: u-1
    overrides: {reports: {tenant: {concurrency: 4}}}
