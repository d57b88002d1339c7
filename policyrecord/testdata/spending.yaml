deployment:
  upstream: http://127.0.0.1:9000
  currency: SAR
  budget: 5,000.00/month

plans:
  free: {quota: 20000/month, budget: 20.00/month}
  pro: {quota: 2000000/month, quota_mode: soft, budget: 200.00 SAR/month}

classes:
  sms:
    routes: ["POST /{version}/sms"]
    spend: {reserve: 0.25, unit: message, idempotency: required}
    billing: completed
  otp:
    routes: ["POST /login/otp"]
    public: true
    limits:
      ip: {rate: 10/min, counted: global}
    spend: {reserve: 0.25, unit: message, budget: 300.00/day, release_on: []}
    billing: none
  bulk:
    routes: [POST /sms/bulk]
    bounds: {records: {path: to, max: 50}}
    billing: accepted
    spend:
      reserve: 0.1
      per: record
      disclose: false
      cost_path: result.price
      reference_path: result.sid
      release_on: [503, 4XX]
      deadline: 30s
      status_url: "http://127.0.0.1:9000/sms/{tenant}/status?id={operation}"
  chat:
    routes: [POST /v1/chat/completions]
    billing: attempted
    spend:
      models:
        gpt-4.1: {input: 7.50, output: 30, cache_read: 1.875, max_output: 4096}
        gpt-4.1*: {input: 1.50, output: 6.00 SAR}
        "meta/llama-3.1:8b": {input: 0.1, output: 0.1}
        claude-*: {input: 11.25, output: 56.25, cache_write: 14.0625}
  orders:
    routes: [POST /orders]
    idempotency: optional
