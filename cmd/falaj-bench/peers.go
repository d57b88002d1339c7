package main

import (
	"context"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
)

// peers run beside the single binary. All but the first count requests by the Authorization header,
// which they do not verify; HAProxy can check a JWT's signature. They keep no access log, and reuse their upstream connections.
var peers = []contender{
	falajRedis,
	{name: "nginx", title: "nginx limit_req", needs: []program{nginx}, forgets: true, command: nginxLimitReq},
	{name: "haproxy", title: "HAProxy stick table", needs: []program{haproxy}, command: haproxyStickTable},
	{name: "nginx-redis", title: "nginx + Lua + Redis", needs: []program{nginx, redisServer}, redis: true, command: nginxLua},
	{name: "traefik", title: "Traefik", needs: []program{traefik}, command: traefikSetup{}.command},
	{name: "traefik-fast", title: "Traefik, fastProxy", needs: []program{traefik}, command: traefikSetup{fast: true}.command},
	{
		name: "traefik-redis", title: "Traefik, fastProxy + Redis", needs: []program{traefik, redisServer}, redis: true,
		command: traefikSetup{fast: true, redis: true}.command,
	},
}

// longestDirective is less than what nginx reads of one. A longer reply comes from a file.
const longestDirective = 4000

func upstreamCommand(r *rig) []string {
	setup := nginxSetup{
		name: "upstream", listen: r.upstream, http: "default_type application/json; sendfile on; open_file_cache max=8;",
		server:   fmt.Sprintf("location = %s { return 200 '%s'; }", keySetPath, r.authority.keySet),
		location: fmt.Sprintf("return 200 '%s';", r.workload.reply),
	}
	if body := r.workload.body; body != "" {
		setup.location = fmt.Sprintf("if ($content_length != %d) { return 400; } %s", len(body), setup.location)
	}
	if reply := r.workload.reply; len(reply) > longestDirective {
		setup.location = fmt.Sprintf("root %q; try_files /%s =404;", r.dir, filepath.Base(r.write("reply.json", "%s", reply)))
	}
	return setup.command(r)
}

func redisCommand(r *rig) []string {
	host, port, _ := net.SplitHostPort(r.redis)
	return []string{redisServer.path, "--bind", host, "--port", port, "--dir", r.dir, "--save", ""}
}

// nginxSetup holds the directives of each block of a configuration.
type nginxSetup struct{ name, listen, main, http, server, location string }

func (s nginxSetup) command(r *rig) []string {
	return []string{nginx.path, "-e", "stderr", "-p", r.dir, "-c", r.write(s.name+".conf", `
%[3]s
daemon off;
master_process off;
pid %[1]s.pid;
error_log stderr crit;
events { worker_connections 4096; }
http {
  access_log off;
  keepalive_requests 1000000000;
  client_body_temp_path temp; proxy_temp_path temp; fastcgi_temp_path temp; scgi_temp_path temp; uwsgi_temp_path temp;
  %[4]s
  server {
    listen %[2]s backlog=4096;
    %[6]s
    location / { %[5]s }
  }
}
`, s.name, s.listen, s.main, s.http, s.location, s.server)}
}

// proxy completes the setup with forwarding to the rig's upstream, on each of the workload's routes.
func (s nginxSetup) proxy(r *rig) []string {
	s.name, s.listen = "proxy", r.listen
	s.http += fmt.Sprintf("upstream api { server %s; keepalive 256; keepalive_requests 1000000000; } proxy_buffers 16 16k;", r.upstream)
	if r.workload.check {
		s.location += `content_by_lua_block { ngx.header.content_length = 0 }`
		return s.command(r)
	}
	s.location += `
      proxy_pass http://api;
      proxy_http_version 1.1;
      proxy_set_header Connection "";
      proxy_set_header X-Forwarded-For $remote_addr;`
	if r.workload.tls {
		certificate, key := r.certificateFiles()
		s.listen += " ssl"
		s.server += fmt.Sprintf("ssl_certificate %q; ssl_certificate_key %q; ssl_protocols TLSv1.3; ssl_conf_command Ciphersuites TLS_AES_128_GCM_SHA256;", certificate, key)
	}
	for route := range r.workload.routes {
		s.server += fmt.Sprintf("location %s { %s }\n", routePrefix(route), s.location)
	}
	if r.workload.routes > 0 {
		s.location = "return 404;"
	}
	return s.command(r)
}

func nginxLimitReq(_ context.Context, r *rig) ([]string, error) {
	rate, burst := "1000000r/s", "burst=1000000 nodelay"
	if r.workload.refused {
		rate, burst = "1r/m", ""
	}
	return nginxSetup{
		http:     fmt.Sprintf("limit_req_status 429; limit_req_zone $http_authorization zone=keys:%dk rate=%s;", 16<<10+r.tenants/4, rate),
		location: fmt.Sprintf("limit_req zone=keys %s;", burst),
	}.proxy(r), nil
}

var nginxModulesPath = regexp.MustCompile(`--modules-path=(\S+)`)

// nginxLua does the least that a Lua gateway with shared counters can: one call a request, of a script that Redis already has.
func nginxLua(ctx context.Context, r *rig) ([]string, error) {
	built, err := exec.CommandContext(ctx, nginx.path, "-V").CombinedOutput()
	if err != nil {
		return nil, err
	}
	var setup nginxSetup
	modules := nginxModulesPath.FindSubmatch(built)
	if modules == nil {
		return nil, fmt.Errorf("an nginx with a folder of modules %w", errNotInstalled)
	}
	for _, module := range []string{"ndk_http_module.so", "ngx_http_lua_module.so"} {
		path := filepath.Join(string(modules[1]), module)
		if _, err := os.Stat(path); err != nil {
			return nil, fmt.Errorf("nginx's %s %w", module, errNotInstalled)
		}
		setup.main += fmt.Sprintf("load_module %q;", path)
	}
	host, port, _ := net.SplitHostPort(r.redis)
	setup.http = `init_by_lua_block { require "nginx.redis"; package.loaded.script = {} }`
	setup.location = fmt.Sprintf(`access_by_lua_block {
        local store = require("nginx.redis"):new()
        assert(store:connect(%q, %s))
        local script = package.loaded.script
        script.digest = script.digest or assert(store:script("load",
          "local used = redis.call('INCR', KEYS[1]); if used == 1 then redis.call('EXPIRE', KEYS[1], 3600) end; return used"))
        local used = assert(store:evalsha(script.digest, 1, ngx.var.http_authorization))
        store:set_keepalive(60000, 256)
        local left = %d - used
        ngx.header["X-RateLimit-Remaining"] = math.max(left, 0)
        if left < 0 then return ngx.exit(429) end
      }`, host, port, r.workload.perHour())
	return setup.proxy(r), nil
}

func haproxyStickTable(_ context.Context, r *rig) ([]string, error) {
	identify := "http-request track-sc0 req.hdr(Authorization)"
	if r.workload.jwt {
		identify = fmt.Sprintf(`http-request deny deny_status 401 unless { http_auth_bearer,jwt_verify(ES256,%q) -m int 1 }
  http-request track-sc0 http_auth_bearer,jwt_payload_query('$.org_id')`, r.write("public.pem", "%s", r.authority.public))
	}
	return []string{haproxy.path, "-db", "-f", r.write("haproxy.cfg", `
global
  nbthread 1
  maxconn 2000
listen api
  bind %s
  mode http
  timeout connect 5s
  timeout client 30s
  timeout server 30s
  option forwardfor
  http-reuse always
  stick-table type string len 64 size %d expire 1h store http_req_rate(1h)
  %s
  http-request deny deny_status 429 if { sc_http_req_rate(0) gt %d }
  server api %s
`, r.listen, 10*r.tenants, identify, r.workload.perHour(), r.upstream)}, nil
}

type traefikSetup struct{ fast, redis bool }

func (s traefikSetup) command(_ context.Context, r *rig) ([]string, error) {
	var store, experimental, secure, certificates, routers string
	if s.redis {
		store = fmt.Sprintf("redis: {endpoints: [%q], poolSize: 128}", r.redis)
	}
	if s.fast {
		experimental = "experimental: {fastProxy: {debug: false}}"
	}
	if r.workload.tls {
		certificate, key := r.certificateFiles()
		secure = ", tls: {}"
		certificates = fmt.Sprintf("tls: {stores: {default: {defaultCertificate: {certFile: %q, keyFile: %q}}}}", certificate, key)
	}
	for route := range max(r.workload.routes, 1) {
		prefix := "/"
		if r.workload.routes > 0 {
			prefix = routePrefix(route)
		}
		routers += fmt.Sprintf("\n    api%d: {rule: 'PathPrefix(%q)', middlewares: [limit], service: api%s}", route, prefix, secure)
	}
	routes := r.write("routes.yml", `
%[4]s
http:
  routers:%[5]s
  services:
    api: {loadBalancer: {servers: [{url: "http://%[1]s"}]}}
  middlewares:
    limit:
      rateLimit:
        sourceCriterion: {requestHeaderName: Authorization}
        period: 1h
        average: %[2]d
        burst: %[2]d
        %s
`, r.upstream, r.workload.perHour(), store, certificates, routers)
	return []string{traefik.path, "--configFile", r.write("traefik.yml", `
global: {checkNewVersion: false, sendAnonymousUsage: false}
log: {level: ERROR}
entryPoints: {api: {address: %q}}
providers: {file: {filename: %q, watch: false}}
%s
`, r.listen, routes, experimental)}, nil
}
