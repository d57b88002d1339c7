# The demo's policy. Its upstream is replaced by the sample API's address.
deployment:
  name: demo-riyadh
  timezone: Asia/Riyadh
  currency: SAR
  upstream: http://127.0.0.1:9000
  trusted_proxies: [127.0.0.1] # The made-up callers all reach the gateway from here.
  limits:
    deployment: {rate: 2000/s, concurrency: 500}
    ip: {rate: 20/s, burst: 40}

plans:
  trial:
    limits: {tenant: {rate: 1000/h}}
  pro:
    limits: {tenant: {rate: 10000/h}}

classes:
  reads:
    owner: platform@example.com
    routes:
      - GET /{version}/items/{id}
      - {match: "GET /{version}/items", weight: 2}
    limits:
      tenant: {rate: 5/min}
    plans:
      pro: {tenant: {rate: 60/min, burst: 20}}
    outage: {action: fallback, for: 15m, reason: Cached reads are cheap.}
  writes:
    owner: platform@example.com
    routes: ["POST /{version}/items", "PUT /{version}/items/{id}"]
    limits:
      tenant: {rate: 60/min, algorithm: fixed_window}
      user: {rate: 30/min}
  reports:
    owner: data@example.com
    routes: ["POST /{version}/reports"]
    limits:
      tenant: {rate: 10/min, algorithm: sliding_window, concurrency: 2}
      deployment: {concurrency: 8}
    outage: {action: reject}
  search:
    owner: search@example.com
    routes: ["GET /{version}/search"]
    mode: observe
    limits:
      tenant: {rate: 20/min, burst: 5}
  login:
    owner: security@example.com
    routes: [POST /login]
    public: true
    limits:
      ip: {rate: 10/min, algorithm: sliding_window}
