package explain_test

import (
	"net/http/httptest"
	"testing"

	"github.com/falaj-gateway/falaj/enforce/history"
)

func TestASettingBeyondTheCheckEndpoint(t *testing.T) {
	r := newRig(t)
	r.publish("deployment.trusted_proxies", "192.0.2.1")
	answer := httptest.NewRecorder()
	r.Gateway.Check(answer, r.Request(r.key, "POST", "/.falaj/check/envoy/batch"))
	r.Restart()
	r.ask(answer.Header().Get("Falaj-Request-Id")).is(refusals, "The cause was our setup", "classes.batch.").replies("Nothing needs to change on your side")
	if party := r.ask("acme").Findings[0].Party; party != history.PartySetup {
		t.Errorf("the party is %s", party)
	}
}
