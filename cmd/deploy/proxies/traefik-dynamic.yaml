# Traefik 3.3 or later asks Falaj about each request. This is dynamic configuration:
#   traefik --entrypoints.web.address=:8000 --providers.file.filename=traefik-dynamic.yaml
# Falaj runs with --check 127.0.0.1:8082, and its policy has trusted_proxies: [127.0.0.1].
http:
  routers:
    api:
      rule: PathPrefix(`/`)
      priority: 10
      middlewares: [falaj]
      service: api
    reads:
      rule: Method(`GET`) || Method(`HEAD`) || Method(`OPTIONS`)
      priority: 20
      middlewares: [falaj-reads]
      service: api
    # Callers ask here about their limits and usage.
    falaj:
      rule: PathPrefix(`/.falaj/`)
      priority: 30
      service: falaj

  middlewares:
    falaj:
      forwardAuth: &check
        address: http://127.0.0.1:8082/.falaj/check/traefik
        # With true, a caller could name a cheaper method and path than it really asks for.
        trustForwardHeader: false
        # The caller's headers of these names are removed, and Falaj's put in their place. Its
        # credentials come back without the keys that Falaj issued.
        authResponseHeadersRegex: (?i)^(falaj[-_.].*|authorization|x[-_.]api[-_.]key|x[-_.](original|rewrite)[-_.]url)$
    # Traefik can tell the check of a body only by sending it. It answers 401 to a larger one.
    falaj-reads:
      forwardAuth:
        <<: *check
        forwardBody: true
        maxBodySize: 8192

  services:
    api:
      loadBalancer:
        servers: [{url: "http://127.0.0.1:9000"}]
    falaj:
      loadBalancer:
        servers: [{url: "http://127.0.0.1:8080"}]
