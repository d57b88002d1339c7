package api_test

import (
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	webhooks "github.com/standard-webhooks/standard-webhooks/libraries/go"
)

// awaitDelivery moves the clock on until a delivery has the value at a path.
func (r *rig) awaitDelivery(id, path, value string) reply {
	r.t.Helper()
	for deadline := time.Now().Add(time.Minute); time.Now().Before(deadline); r.clock.Advance(100 * time.Millisecond) {
		if got := r.call("GET /deliveries/"+id, ""); got.get(path) == value {
			return got
		}
	}
	r.t.Fatalf("the %s of %s never became %s", path, id, value)
	return reply{}
}

func TestADeliveryFromHandOverToReplay(t *testing.T) {
	r := newRig(t)
	var status atomic.Int64
	status.Store(http.StatusGone)
	received := make(chan *http.Request, 8)
	customer := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
		body, _ := io.ReadAll(request.Body)
		request.Header.Set("Body", string(body))
		received <- request
		w.WriteHeader(int(status.Load()))
	}))
	defer customer.Close()

	const payload = "{ \"id\": 1.50,\n \"ID\": \"<\\u0627ل>\", \"n\": null }"
	message := `{"tenant": "acme", "url": "` + customer.URL + `/path-secret", "reference": "order-1", "payload": ` + payload + `}`
	first := r.call("POST /deliveries", message).want(202, "state", "waiting", "tenant", "acme")
	id, destination := first.get("id"), "/destinations/"+first.get("destination")
	r.call("POST /deliveries", message).want(200, "id", id, "secret", "null")
	r.awaitDelivery(id, "last_attempt.cause", "address_not_allowed")
	r.call("GET /deliveries?state=waiting&destination="+first.get("destination"), "").want(200, "items.0.id", id)

	r.call("POST /webhook-networks", `{"network": "127.0.0.1"}`).want(201, "network", "127.0.0.1/32")
	r.clock.Advance(10 * time.Minute)
	r.awaitDelivery(id, "state", "failed").want(200, "last_attempt.status", "410")
	r.call("GET /deliveries", "").want(200, "items.#", "1")
	r.call("GET /destinations?troubled=true", "").want(200, "items.0.health", "disabled", "items.0.gone", "true", "items.0.secret", "null")
	r.call("POST /deliveries", strings.Replace(message, "order-1", "order-2", 1)).want(409, "code", "destination_disabled")

	desk := "Bearer " + r.call("POST /tokens", `{"name": "desk", "role": "support"}`).get("secret")
	for _, path := range []string{destination, "/destinations", "/deliveries/" + id, "/audit"} {
		if body := r.call("GET "+path, "", "Authorization", desk).want(200).body; strings.Contains(body, "path-secret") || strings.Contains(body, "whsec_") || strings.Contains(body, "payload") {
			t.Errorf("%s shows support %s", path, body)
		}
	}

	status.Store(http.StatusNoContent)
	rotated := r.call("POST "+destination+"/rotate", "").want(200).get("secret")
	r.call("PUT "+destination, `{"disabled": false, "pace": "50/s"}`).want(200, "pace", "50/s", "gone", "false")
	r.call("POST "+destination+"/replay", "").want(200, "count", "1")
	r.awaitDelivery(id, "state", "delivered")
	<-received
	replayed := <-received
	for _, secret := range []string{first.get("secret"), rotated} {
		verifier, err := webhooks.NewWebhook(secret)
		if err != nil || verifier.VerifyIgnoringTimestamp([]byte(payload), replayed.Header) != nil || replayed.Header.Get("Body") != payload {
			t.Errorf("%v: the replay is %v", err, replayed.Header)
		}
	}
	r.call("DELETE /deliveries/"+id, "").want(409, "code", "delivery_not_failed")

	xml := r.call("POST /deliveries", `{"destination": "`+first.get("destination")+`", "payload_base64": "PGEvPg==", "content_type": "text/xml"}`).want(202)
	r.awaitDelivery(xml.get("id"), "state", "delivered")
	if header := (<-received).Header; header.Get("Body") != "<a/>" || header.Get("Content-Type") != "text/xml" {
		t.Errorf("the XML came as %v", header)
	}
	r.call("GET /deliveries/totals", "").want(200, "delivered", "2", "failed", "0")
	if metrics := r.send(r.ConsoleURL, "GET /metrics", "").body; !strings.Contains(metrics, `falaj_delivery_attempts_total{outcome="delivered"} 2`) ||
		!strings.Contains(metrics, "falaj_deliveries_accepted_total 2") {
		t.Errorf("the metrics are %s", metrics)
	}
	r.call("DELETE /webhook-networks?network=127.0.0.1/32", "").want(204)
	r.call("GET /webhook-networks", "").want(200, "items.#", "0")
	r.call("DELETE "+destination, "").want(204)
	r.call("GET /deliveries/"+id, "").want(404, "code", "delivery_not_found")
}

func TestAnApplicationsToken(t *testing.T) {
	r := newRig(t)
	token := "Bearer " + r.call("POST /tokens", `{"name": "backend", "role": "application"}`).want(201).get("secret")
	as := func(route, body string) reply { return r.call(route, body, "Authorization", token) }
	own := r.call("POST /deliveries", `{"url": "mailto:ops@localhost", "subject": "Hello", "payload": "text"}`).want(202, "secret", "null")

	added := as("POST /destinations", `{"tenant": "acme", "url": "http://127.0.0.1:9/"}`).want(201, "pace", "10/s").get("id")
	as("POST /deliveries", `{"destination": "`+added+`", "payload": {}}`).want(202)
	as("GET /destinations?tenant=acme", "").want(200, "items.#", "1")
	as("GET /destinations", "").want(422, "code", "destination_tenant_required")
	as("POST /deliveries", `{"url": "mailto:other@localhost", "payload": 1}`).want(422, "code", "destination_tenant_required")
	as("POST /deliveries", `{"destination": "`+own.get("destination")+`", "payload": 1}`).want(404)
	as("GET /deliveries/"+own.get("id"), "").want(404)
	as("DELETE /destinations/"+own.get("destination"), "").want(404)

	calls, _ := r.documentedCalls()
	for route, call := range calls {
		if open := len(call.Security) > 1; !open {
			as(route, "").want(403)
		}
	}
	as("POST /webhook-networks", `{"network": "127.0.0.1"}`).want(403)
	r.call("POST /users", `{"name": "backend", "role": "application"}`).want(422)
}
