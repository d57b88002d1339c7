//go:build unix

package e2e

import (
	"fmt"
	"strings"
	"syscall"
	"testing"
)

// The real suite runs here, in the built binary.
func TestARaiseIsHeldUntilItIsProven(t *testing.T) {
	api, token := upstream(t, ok), "FALAJ_ADMIN_TOKEN=an-admin-token-for-tests"
	d := newDeployment(t, api, "")
	write := func(perDay int, evidence string) {
		d.writeWith(fmt.Sprintf("upstream: %q, approval: evidence", api), fmt.Sprintf("  default: {limits: {tenant: {rate: %d/day}}%s}", perDay, evidence))
	}
	falaj := func(status int, says string, arguments ...string) {
		t.Helper()
		p := start(t, "env", append([]string{token, "FALAJ_URL=" + d.console, binary}, arguments...)...)
		if got := p.wait(); got != status || !strings.Contains(p.output(), says) {
			t.Fatalf("%v exits %d, want %d and %q:\n%s", arguments, got, status, says, p.output())
		}
	}
	const shown = ", evidence: {supports: 40/day}"
	write(1, "")
	d.env = []string{token}
	d.serve().stop(syscall.SIGTERM)

	write(2, "")
	for range 2 {
		d.serve().await(`held as a draft.* draft=1 .*Nothing shows that this demand can be served.*SIGHUP`)
		d.stop(syscall.SIGTERM)
	}
	d.serve().admits(1, 3, 0, "GET", "/")
	write(2, shown)
	d.signal(syscall.SIGHUP)
	d.await("a new policy version is live")
	d.admits(2, 3, 1, "GET", "/")

	write(3, shown)
	falaj(0, "Policy version 3 is live. Its raise had all the evidence", "apply", d.config)
	write(6, shown)
	falaj(3, "demand allowed: 48 a day; capacity shown: 40 a day", "apply", d.config)
	falaj(1, "needs a reason", "apply", d.config, "--emergency", "")
	falaj(0, "Emergency 1 is undone at", "apply", d.config, "--emergency", "A launch")
	d.admits(6, 7, 2, "GET", "/")
	falaj(3, "HELD as draft", "emergency", "keep", "1")
	falaj(0, "Nearly over", "emergency", "renew", "1", "Nearly over", "--for", "1s")
	d.await(`a new policy version is live" version=5`)
	d.admits(3, 7, 3, "GET", "/")
	falaj(0, "No emergency raise is in force", "emergency", "list")
	falaj(3, "HELD as draft", "rollback")
}
