//go:build unix

package e2e

import (
	"encoding/json"
	"net/http/cookiejar"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
)

func TestDemo(t *testing.T) {
	d := newDeployment(t, "", "")
	d.process = start(t, binary, "demo")
	link, key, url := d.await(`(http://\S+/enter/\S+)\n`), d.await(`curl .*'Authorization: (.*)'`), d.await(`curl .* (http://\S+)\n`)
	for call := range 5 {
		if got := d.fetch("GET", url, "Authorization", key); got.status != 200 {
			t.Fatalf("call %d: %+v", call+1, got)
		}
	}
	refused := d.fetch("GET", url, "Authorization", key, "Accept-Language", "ar")
	if refused.status != 429 || !strings.Contains(refused.body, "تم تجاوز حد معدل الطلبات") {
		t.Fatalf("the sixth call: %+v", refused)
	}
	d.client.Jar = must(cookiejar.New(nil))
	if overview := d.fetch("GET", link); overview.status != 200 {
		t.Fatalf("the link gave %d", overview.status)
	}
	console, _, _ := strings.Cut(link, "/enter/")
	for language, reason := range map[string]string{"en": "Rate limit", "ar": "حد المعدل"} {
		page := d.fetch("GET", console+"/rejections?tenant=try-me", "Accept-Language", language).body
		if !strings.Contains(page, reason) || !strings.Contains(page, "/explain?") {
			t.Errorf("the console in %s does not list the refusal", language)
		}
	}
	if status := d.stop(syscall.SIGINT); status != 0 || strings.Contains(d.output(), "level=") {
		t.Errorf("exit status %d, or the demo complained", status)
	}
}

func TestInitPrintsWhatCheckAccepts(t *testing.T) {
	file := filepath.Join(t.TempDir(), "policy.yaml")
	printed := start(t, binary, "init")
	printed.wait()
	check(t, os.WriteFile(file, []byte(printed.output()), 0o600))
	if checked := start(t, binary, "check", "--records", file); checked.wait() != 0 || !strings.Contains(checked.output(), "600 a minute") {
		t.Error("the starter is not valid, or has no record")
	}

	check(t, os.WriteFile(file, []byte("deployment:\n  upstream: http://127.0.0.1:9000\n  timezon: UTC\nplans:\n  free: {quota: 10/fortnight}\n"), 0o600))
	checked := start(t, binary, "check", file)
	status, lines := checked.wait(), strings.Split(strings.TrimSpace(checked.output()), "\n")
	if status != 1 || len(lines) != 2 || !strings.HasPrefix(lines[0], file+":3: ") || !strings.Contains(lines[0], "timezone") || !strings.HasPrefix(lines[1], file+":5: ") {
		t.Errorf("exit status %d", status)
	}
	var report struct{ Problems []struct{ Line int } }
	checked = start(t, binary, "check", "--json", file)
	if checked.wait() != 1 || json.Unmarshal([]byte(checked.output()), &report) != nil || len(report.Problems) != 2 || report.Problems[1].Line != 5 {
		t.Errorf("the JSON report is %+v", report)
	}
}

func TestCheckWantsAnUpstreamUnlessToldOtherwise(t *testing.T) {
	file := filepath.Join(t.TempDir(), "policy.yaml")
	check(t, os.WriteFile(file, []byte("deployment: {name: sa-riyadh}\n"), 0o600))
	if p := start(t, binary, "check", file); p.wait() != 1 || !strings.HasPrefix(p.output(), file+":1: deployment.upstream") || !strings.Contains(p.output(), "add --no-upstream") {
		t.Error("a policy with no upstream passed")
	}
	if start(t, binary, "check", "--no-upstream", file).wait() != 0 {
		t.Error("a policy for embedding failed")
	}
}

func TestCheckWarnsAndPasses(t *testing.T) {
	file := filepath.Join(t.TempDir(), "policy.yaml")
	check(t, os.WriteFile(file, []byte("deployment:\n  upstream: http://127.0.0.1:9000\nclasses:\n  a: {routes: [/a credential=jwt]}\n"), 0o600))
	if checked := start(t, binary, "check", file); checked.wait() != 0 || !strings.Contains(checked.output(), file+":4: warning: ") {
		t.Error("a warning failed the check, or was not printed")
	}
	var report struct {
		Valid    bool
		Warnings []struct{ Line int }
	}
	checked := start(t, binary, "check", "--json", file)
	if checked.wait() != 0 || json.Unmarshal([]byte(checked.output()), &report) != nil || !report.Valid || len(report.Warnings) != 1 || report.Warnings[0].Line != 4 {
		t.Errorf("the JSON report is %+v", report)
	}
}

func TestUpstreamAloneObservesAndOffersSetup(t *testing.T) {
	d := newDeployment(t, "", "")
	d.serveWith("--upstream", upstream(t, ok))
	d.admits(50, 50, 0, "POST", "/anything")
	if page := d.fetch("GET", d.await(`(http://\S+/setup/\S+)\n`)); page.status != 200 || !strings.Contains(page.body, "password") {
		t.Errorf("the setup link gave %d", page.status)
	}
	if got := d.fetch("GET", d.console+"/healthz"); got.status != 200 {
		t.Errorf("%+v", got)
	}
	d.fetch("GET", d.gateway+"/", "X-Forwarded-For", "203.0.113.1")
	d.await(`trusted_proxies: \[127\.0\.0\.1`)
}

func TestAFileEndsTheObservingThatUpstreamAloneBegan(t *testing.T) {
	api := upstream(t, ok)
	d := newDeployment(t, "", "")
	d.writeWith(`upstream: "`+api+`"`, "  default: {limits: {tenant: {rate: 2/day}}}")
	d.serveWith("--upstream", api).stop(syscall.SIGTERM)
	d.serve().admits(2, 3, 0, "GET", "/")
}

func TestAFileThatClashesWithTheStoredPolicySaysSo(t *testing.T) {
	api := upstream(t, ok)
	d := newDeployment(t, api, "  api: {routes: [GET /items]}")
	d.env = []string{"FALAJ_ADMIN_TOKEN=" + fixtureToken}
	d.serve().ask("POST", "/policy/apply", "deployment: {upstream: \""+api+"\", approval: none}\nclasses: {other: {routes: [GET /orders]}}")
	d.stop(syscall.SIGTERM)
	d.write(api, "  reads: {routes: [GET /orders]}")
	if p := d.launch("--config", d.config); p.wait() != 1 || !strings.Contains(p.output(), "over the stored policy") {
		t.Errorf("exit status %d, with %q", p.wait(), p.output())
	}
}

func TestUpstreamFlagChangesNothingElse(t *testing.T) {
	d := newDeployment(t, "http://127.0.0.1:9", "  default: {limits: {tenant: {rate: 2/day}}}").serve()
	d.stop(syscall.SIGTERM)
	d.serveWith("--upstream", upstream(t, ok)).admits(2, 3, 0, "GET", "/")
}

func TestBadPolicyNeverReplacesAGoodOne(t *testing.T) {
	api := upstream(t, ok)
	d := newDeployment(t, api, "  default: {limits: {tenant: {rate: 1/day}}}").serve()
	d.write(api, "  default: {limits: {tenant: {rate: 2/day}}}")
	d.signal(syscall.SIGHUP)
	d.await("a new policy version is live")
	d.write(api, "  default: {limits: {tenant: {rate: lots}}}")
	d.signal(syscall.SIGHUP)
	d.await(`was not applied.*policy.yaml:3`)
	d.admits(2, 3, 0, "GET", "/")
	d.stop(syscall.SIGTERM)
	refusedWith(t, d.launch("--config", d.config), "policy.yaml:3", "lots")
	d.serveWith().admits(2, 3, 1, "GET", "/")
}

// refusedWith checks that a process ends with status 1 and one line that holds each text.
func refusedWith(t *testing.T, p *process, texts ...string) {
	t.Helper()
	if p.wait() != 1 || strings.Count(p.output(), "\n") != 1 {
		t.Errorf("%s: exit status %d, with %q", p.cmd, p.wait(), p.output())
	}
	for _, text := range texts {
		if !strings.Contains(p.output(), text) {
			t.Errorf("%q does not mention %q", p.output(), text)
		}
	}
}

func TestBadInputGetsOneSentence(t *testing.T) {
	d := newDeployment(t, "http://"+freeAddress(t), "  default: {}")
	refusedWith(t, d.launch(), "no policy yet", "--upstream")
	refusedWith(t, d.launch("--config", "missing.yaml"), "missing.yaml", "falaj init")
	refusedWith(t, d.launch("--upstream", "ftp://example.com"), "--upstream", "http")
	refusedWith(t, d.launch("--tls-cert", d.config), "--tls-key")
	refusedWith(t, d.launch("--listen", "8080"), ":8080")
	refusedWith(t, d.launch("--admin", "nonsense"), "--admin", "HOST:PORT")
	refusedWith(t, d.launch("--redis", "redis://127.0.0.1:9"), "--postgres")

	d.serve()
	refusedWith(t, d.launch("--listen", strings.TrimPrefix(d.gateway, "http://")), "address already in use", "--listen")
	refusedWith(t, d.launch(), "in use by another process", "--data")
	if got := d.call(0, "GET", "/"); got.status != 502 || got.header.Get("Falaj-Reason") != "upstream_failed" {
		t.Errorf("a dead upstream gave %+v", got)
	}
	d.await("check that it is running.*connection refused")
	d.stop(syscall.SIGTERM)

	for _, name := range []string{"records.db", "counters.db", "history.db"} {
		path := filepath.Join(d.data, name)
		whole := must(os.ReadFile(path))
		check(t, os.WriteFile(path, []byte(strings.Repeat("damage", 9000)), 0o600))
		refusedWith(t, d.launch("--upstream", "http://127.0.0.1:9"), path, "is damaged", "backup")
		check(t, os.WriteFile(path, whole, 0o600))
	}
	d.serveWith().await("policy version 1,") // No failed start published anything.
}

func TestUpstreamThatIsTheGatewayItself(t *testing.T) {
	d, address := newDeployment(t, "", ""), freeAddress(t)
	d.serveWith("--listen", address, "--upstream", "http://"+address)
	if got := d.fetch("GET", d.gateway+"/"); got.status != 502 {
		t.Errorf("%+v", got)
	}
	d.await("leads back to this gateway")
}
