//go:build unix

package e2e

import (
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"syscall"
	"testing"
)

func TestBashCompletes(t *testing.T) {
	// As bash does on a tab, this runs what the script registered, with the line so far.
	const script = `PATH=$1:$PATH; source <(falaj completion bash); [[ $(complete -p falaj) =~ -C\ \'([^\']+) ]] && COMP_LINE=$2 ${BASH_REMATCH[1]}`
	for line, want := range map[string]string{
		"falaj sch": "schema", "falaj tenants im": "import", "falaj serve --tls": "--tls-cert --tls-key",
		"falaj completion ": "bash fish zsh", "falaj check ": "",
	} {
		p := start(t, needs(t, "bash"), "-c", script, "bash", filepath.Dir(binary), line)
		status, offered := p.wait(), strings.Fields(p.output())
		if slices.Sort(offered); status != 0 || strings.Join(offered, " ") != want {
			t.Errorf("%q was offered %q, with exit status %d", line, offered, status)
		}
	}
}

func TestASecretIsSentAndNeverKept(t *testing.T) {
	const secret, token = "s3cr3t &/#?@%", "an-admin-token-for-this-test-0123456789"
	var got sync.Map
	source := strings.TrimPrefix(upstream(t, func(_ http.ResponseWriter, r *http.Request) {
		_, password, _ := r.BasicAuth()
		got.Store(r.URL.Path, password+r.URL.Query().Get("key"))
		panic(http.ErrAbortHandler) // A failure is what would put the address in a log.
	}), "http://")
	d := newDeployment(t, "", "")
	check(t, os.WriteFile(d.config, fmt.Appendf(nil, `
deployment:
  upstream: http://%[1]s
  signals: {cpu: {url: "http://falaj:${FALAJ_SECRET_A}@%[1]s/signal", every: 1s}}
identity:
  jwt: {jwks_url: "http://%[1]s/keys?key=${FALAJ_SECRET_A}", issuer: i, audience: a, tenant_claim: t}
  lookup: {url: "http://%[1]s/whoami?key=${FALAJ_SECRET_A}"}
`, source), 0o600))
	if start(t, binary, "check", d.config).wait() != 0 {
		t.Error("checking offline needs the secret")
	}
	unset := d.launch("--config", d.config)
	if unset.wait() != 1 || !strings.Contains(unset.output(), "FALAJ_SECRET_A") {
		t.Errorf("without the secret, exit status %d", unset.wait())
	}

	t.Setenv("FALAJ_SECRET_A", secret)
	t.Setenv("FALAJ_ADMIN_TOKEN", token)
	d.serve().call(0, "GET", "/")
	for _, path := range []string{"/signal", "/keys", "/whoami"} {
		eventually(t, path+" gets the secret", func() bool {
			value, _ := got.Load(path)
			return value == secret
		})
	}
	exported := d.fetch("GET", d.console+"/api/v1/policy", "Authorization", "Bearer "+token).body
	if strings.Count(exported, "${FALAJ_SECRET_A}") != 3 {
		t.Errorf("the export is %s", exported)
	}
	d.stop(syscall.SIGTERM)
	kept := map[string]string{"the export": exported, "the log": d.output()}
	for _, path := range must(filepath.Glob(filepath.Join(d.data, "*.db"))) {
		kept[path] = string(must(os.ReadFile(path)))
	}
	for place, text := range kept {
		if strings.Contains(text, "s3cr3t") {
			t.Errorf("%s holds the secret", place)
		}
	}
}
