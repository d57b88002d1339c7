# Envoy asks Falaj about each request: envoy -c envoy.yaml
# Falaj runs with --check 127.0.0.1:8082, and its policy has trusted_proxies: [127.0.0.1].
# This file has not been run against Envoy.
static_resources:
  listeners:
    - address: {socket_address: {address: 0.0.0.0, port_value: 8000}}
      filter_chains:
        - filters:
            - name: envoy.filters.network.http_connection_manager
              typed_config:
                "@type": type.googleapis.com/envoy.extensions.filters.network.http_connection_manager.v3.HttpConnectionManager
                stat_prefix: api
                # This puts the caller's real address in X-Forwarded-For.
                use_remote_address: true
                route_config:
                  virtual_hosts:
                    - name: api
                      domains: ["*"]
                      routes:
                        # Callers ask here about their limits and usage.
                        - match: {prefix: /.falaj/}
                          route: {cluster: falaj_gateway}
                          typed_per_filter_config:
                            envoy.filters.http.ext_authz:
                              "@type": type.googleapis.com/envoy.extensions.filters.http.ext_authz.v3.ExtAuthzPerRoute
                              disabled: true
                        - match: {prefix: /}
                          route: {cluster: api}
                http_filters:
                  # Envoy takes a 5xx for a failed check, so Falaj sends a 403 with the real status in a header.
                  # Envoy's own 503 or 504 must not carry Falaj-Request-Id, by which clients know the API's answers.
                  - name: envoy.filters.http.lua
                    typed_config:
                      "@type": type.googleapis.com/envoy.extensions.filters.http.lua.v3.Lua
                      default_source_code:
                        inline_string: |
                          function envoy_on_response(response)
                            local status = response:headers():get("falaj-status")
                            if status then
                              response:headers():replace(":status", status)
                              response:headers():remove("falaj-status")
                            elseif not response:headers():get("falaj-reason") and not response:headers():get("x-envoy-upstream-service-time") then
                              response:headers():remove("falaj-request-id")
                            end
                          end
                  - name: envoy.filters.http.ext_authz
                    typed_config:
                      "@type": type.googleapis.com/envoy.extensions.filters.http.ext_authz.v3.ExtAuthz
                      transport_api_version: V3
                      failure_mode_allow: false
                      status_on_error: {code: ServiceUnavailable}
                      # A body's first byte tells the check that there is one.
                      with_request_body: {max_request_bytes: 1, allow_partial_message: true}
                      # Falaj must see every header that the API will, to judge them and to have forged ones removed.
                      allowed_headers:
                        patterns: [{safe_regex: {regex: "[^:].*"}}]
                      disallowed_headers:
                        patterns: [{exact: content-length}, {exact: transfer-encoding}, {exact: expect}, {exact: upgrade}, {exact: connection}]
                      http_service:
                        # The timeout must be longer than any leaky bucket's max_wait.
                        server_uri: {uri: "http://127.0.0.1:8082", cluster: falaj_check, timeout: 30s}
                        path_prefix: /.falaj/check/envoy
                        authorization_response:
                          allowed_upstream_headers:
                            patterns: [{prefix: falaj-}, {exact: authorization}, {exact: x-api-key}]
                          allowed_client_headers_on_success:
                            patterns: [{exact: falaj-request-id}, {prefix: ratelimit}, {prefix: x-ratelimit-}]
                  - name: envoy.filters.http.router
                    typed_config:
                      "@type": type.googleapis.com/envoy.extensions.filters.http.router.v3.Router
  clusters:
    - name: api
      connect_timeout: 1s
      load_assignment:
        cluster_name: api
        endpoints:
          - lb_endpoints:
              - endpoint: {address: {socket_address: {address: 127.0.0.1, port_value: 9000}}}
    - name: falaj_gateway
      connect_timeout: 1s
      load_assignment:
        cluster_name: falaj_gateway
        endpoints:
          - lb_endpoints:
              - endpoint: {address: {socket_address: {address: 127.0.0.1, port_value: 8080}}}
    - name: falaj_check
      connect_timeout: 1s
      load_assignment:
        cluster_name: falaj_check
        endpoints:
          - lb_endpoints:
              - endpoint: {address: {socket_address: {address: 127.0.0.1, port_value: 8082}}}
