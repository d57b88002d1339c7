# A Falaj policy. Check it with `falaj check FILE` and run it with `falaj serve --config FILE`.
# To have your editor complete and check it, run `falaj schema > policy.schema.json` in its folder.
# yaml-language-server: $schema=policy.schema.json

deployment:
  # The API behind the gateway. This is the only required setting.
  upstream: UPSTREAM

  # observe lets requests through and records what would have been refused.
  # Change it to enforce once those records look right.
  mode: observe

  # What a change that loosens an enforced limit needs: evidence, two_person or none.
  # approval: evidence

  # Fixed windows and the console follow this zone.
  # timezone: Asia/Riyadh

  # Prices and budgets are in this currency. This budget bounds all paid work together.
  # currency: SAR
  # budget: 5000.00/month

  # Load balancers whose X-Forwarded-For can be believed.
  # trusted_proxies: [10.0.0.0/8]

  # Web pages that call with cookies and need to read a refusal.
  # cors_origins: ["https://app.example.com"]

  limits:
    # Each address that calls without a valid key.
    ip: {rate: 20/s, burst: 40}
    # All callers together: what the upstream can take.
    # deployment: {rate: 5000/s, concurrency: 2000}

# API keys always work. These let in callers with the credentials that they already have.
# identity:
#   jwt:
#     jwks_url: https://id.example.com/.well-known/jwks.json
#     issuer: https://id.example.com
#     audience: api
#     tenant_claim: org_id
#   lookup: # asks your API whose credential it is
#     url: http://127.0.0.1:9000/whoami
#     cookies: [app_session]
#   default_plan: free # for a tenant seen for the first time

# A plan's limits count a tenant's requests in all classes together.
plans:
  free:
    limits:
      tenant: {rate: 1000/h}
    # quota: 20000/month # billed requests for each tenant
    # quota_mode: hard # or soft, which counts overage and refuses nothing
    # budget: 20.00/month # what each tenant may spend in paid classes
  pro:
    limits:
      tenant: {rate: 100000/h}

# A class is a set of routes that share limits. The most specific route wins, whatever the
# order, and a request that matches none is in the class "default".
classes:
  reads:
    routes:
      - GET /{rest...}
    limits:
      # All of a tenant's keys share this: 600 a minute, up to 50 at once.
      tenant: {rate: 600/min, burst: 50}
    plans:
      pro:
        tenant: {rate: 6000/min, burst: 500}

  # reports:
  #   routes:
  #     - POST /reports
  #     - {match: "POST /reports/annual", weight: 5}
  #   limits:
  #     tenant: {rate: 10/min, algorithm: sliding_window, concurrency: 2}
  #   # Refuse these while counters cannot be saved. The default is to carry on for 15 minutes.
  #   outage: {action: reject}

  # imports:
  #   routes: [POST /imports]
  #   bounds: {body: 2 MB, records: {path: items, max: 500}}
  #   weigh: {by: records, per: 10} # 500 records count as 50 requests

  # login:
  #   routes: [POST /login]
  #   public: true # needs no key
  #   limits:
  #     ip: {rate: 10/min}
  #     field: {from: body.phone, rate: 3/10min} # for each phone number

  # Paid work reserves its estimate first, and settles at the cost in the Falaj-Cost header.
  # sms:
  #   routes: [POST /sms]
  #   mode: enforce # a paid class cannot only observe
  #   spend: {reserve: 0.25, unit: message, idempotency: required}
  #   billing: completed # only a 2xx counts against a quota

  # chat:
  #   routes: [POST /v1/chat/completions]
  #   mode: enforce
  #   spend:
  #     models: # prices for a million tokens
  #       my-model*: {input: 2.50, output: 10.00}

  default:
    limits:
      tenant: {rate: 120/min}

# Tenants and keys can also be managed in the console. A key is given by its digest:
#   printf %s "$KEY" | sha256sum
# tenants:
#   acme:
#     name: Acme
#     plan: pro
#     keys:
#       - {name: backend, sha256: "64 hex digits"}
