package api_test

import (
	"net/http"
	"strings"
	"testing"
	"time"
)

func TestAlerts(t *testing.T) {
	r := newRig(t)
	r.call("PUT /alerts/rules/failed_credentials", `{"threshold": 5}`).want(http.StatusUnprocessableEntity, "code", "alert_threshold")
	r.call("PUT /alerts/rules/nothing", `{}`).want(http.StatusNotFound)
	r.call("PUT /alerts/rules/failed_credentials", `{"threshold": 10}`).want(http.StatusOK, "threshold", "10", "default", "100")
	evaluate := func() {
		r.clock.Advance(time.Minute)
		if err := r.Node.Alerts.Evaluate(t.Context()); err != nil {
			t.Fatal(err)
		}
	}
	for range 12 {
		r.read("wrong")
	}
	evaluate()
	id := r.call("GET /alerts", "").want(http.StatusOK, "items.#", "1", "items.0.subject", "127.0.0.1", "items.0.numbers.refused", "12").get("items.0.id")
	r.call("POST /alerts/"+id+"/acknowledge", "").want(http.StatusNoContent)
	r.call("PUT /alerts/rules/failed_credentials", `{"off": true}`).want(http.StatusOK, "threshold", "10")
	evaluate()
	r.call("GET /alerts/resolved", "").want(http.StatusOK, "items.0.id", id, "items.0.state", "resolved")
	r.call("POST /alerts/"+id+"/acknowledge", "").want(http.StatusNotFound, "code", "alert_not_firing")

	added := r.call("POST /alerts/channels", `{"format": "slack", "target": "`+r.ConsoleURL+`/T0SECRET"}`).want(http.StatusCreated)
	channel := added.get("destination.id")
	for _, shown := range []reply{added, r.call("GET /alerts/channels", ""), r.call("GET /destinations/"+channel, ""), r.call("GET /audit", "")} {
		if strings.Contains(shown.body, "T0SECRET") || !strings.Contains(shown.body, channel) {
			t.Errorf("the URL is shown, or the channel is not: %s", shown.body)
		}
	}
	r.call("POST /alerts/channels/"+channel+"/test", "").want(http.StatusOK, "delivered", "false", "attempt.cause", "address_not_allowed")
	r.call("DELETE /alerts/channels/"+channel, "").want(http.StatusNoContent)
	r.call("GET /alerts/channels", "").want(http.StatusOK, "items.#", "0")
}

func TestContactByAPIAndImport(t *testing.T) {
	r := newRig(t)
	r.call("PUT /tenants/new", `{"contact": "a@localhost\r\nBcc: b@localhost"}`).want(http.StatusUnprocessableEntity, "code", "tenant_contact")
	r.call("PUT /tenants/new", `{"contact": " mailto:a@localhost"}`).want(http.StatusCreated, "contact", "a@localhost")
	r.call("POST /tenants/import", "id,contract,Contact email\nnew,7,b@localhost\n", "Content-Type", "text/csv").want(http.StatusOK)
	r.call("PUT /tenants/new", `{"name": "New"}`).want(http.StatusOK, "contact", "b@localhost")
}
