package gateway_test

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/falaj-gateway/falaj/enforce/delivery"
	"github.com/falaj-gateway/falaj/enforce/tenant"
	"github.com/falaj-gateway/falaj/locales"
	"github.com/falaj-gateway/falaj/web/internal/nodetest"
)

const webhooksPath = "/.falaj/webhooks"

func (r rig) addDestination(owner string) (id string) {
	r.t.Helper()
	d, err := r.Deliveries.Add(r.t.Context(), nodetest.Actor(), owner, delivery.Settings{URL: new("http://127.0.0.1:9/path-secret")}, "")
	if err != nil {
		r.t.Fatal(err)
	}
	return d.ID
}

func (r rig) putPace(key, id, body string, headers ...string) *httptest.ResponseRecorder {
	request := r.Request(key, http.MethodPut, webhooksPath+"/"+id, headers...)
	request.Body = io.NopCloser(strings.NewReader(body))
	return r.Send(request)
}

func (r rig) saysOfWebhooks(answer *httptest.ResponseRecorder, status int, text string) {
	r.t.Helper()
	body := answer.Body.String()
	if answer.Code != status || !strings.Contains(body, text) || strings.Contains(body, "secret") || strings.Contains(body, locales.MissingMark) {
		r.t.Errorf("got %d %s, want %d with %s", answer.Code, body, status, text)
	}
}

func TestACustomerPacesItsOwnDestinations(t *testing.T) {
	r := open(t, "", "")
	key, otherKey := r.AddTenant("acme", ""), r.AddTenant("acme2", "")
	own, others, deployments := r.addDestination("acme"), r.addDestination("acme2"), r.addDestination("")
	r.saysOfWebhooks(r.putPace(key, own, `{"pace": "600/min"}`), 200, `"pace":"600/min"`)
	r.saysOfWebhooks(r.Call(key, "GET", webhooksPath), 200,
		`{"items":[{"id":"`+own+`","address":"http://127.0.0.1:9","pace":"600/min","max_pace":"100/s","health":"unused","waiting":0,"failed":0}]}`)
	r.saysOfWebhooks(r.putPace(key, own, `{"pace": "101/s"}`), 422, "at most 100/s")
	r.saysOfWebhooks(r.putPace(key, own, `{"pace": "fast"}`, "Accept-Language", "ar"), 422, "الوتيرة")
	r.saysOfWebhooks(r.putPace(key, own, `{"pace": "1/s", "max_pace": "900/s"}`), 422, "pace_body")
	for _, id := range []string{others, deployments, "dst_none"} {
		r.saysOfWebhooks(r.putPace(key, id, `{"pace": "1/s"}`), 404, "destination_not_found")
	}
	r.refused(r.Call("", "GET", webhooksPath), 401, "unauthenticated")
	r.refused(r.putPace("", own, `{"pace": "1/s"}`), 401, "unauthenticated")

	_, testKey, err := r.Tenants.IssueKey(t.Context(), nodetest.Actor(), "acme", tenant.KeySpec{Test: true})
	if err != nil {
		t.Fatal(err)
	}
	r.saysOfWebhooks(r.Call(testKey, "GET", webhooksPath), 403, "test_key_forbidden")
	r.saysOfWebhooks(r.putPace(testKey, own, `{"pace": "1/s"}`), 403, "test_key_forbidden")

	for i := range 19 {
		r.saysOfWebhooks(r.putPace(key, own, fmt.Sprintf(`{"pace": "%d/s"}`, i+1)), 200, own)
	}
	refused := r.putPace(key, own, `{"pace": "1/s"}`)
	r.saysOfWebhooks(refused, 429, "pace_too_often")
	r.has(refused, "Retry-After", "300")
	r.saysOfWebhooks(r.putPace(otherKey, others, `{"pace": "1/s"}`), 200, others)
}

func TestAnotherSiteCannotSetAPaceWithACookie(t *testing.T) {
	lookup := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { _, _ = io.WriteString(w, `{"tenant": "acme"}`) }))
	defer lookup.Close()
	const app, stranger = "http://localhost:1", "http://localhost:2"
	r := open(t, `cors_origins: ["`+app+`"]`, `identity: {lookup: {url: "`+lookup.URL+`", cookies: [session]}}`)
	key := r.AddTenant("acme", "")
	id := r.addDestination("acme")
	from := func(origin, site string) *httptest.ResponseRecorder {
		return r.putPace("", id, `{"pace": "2/s"}`, "Cookie", "session=1", "Origin", origin, "Sec-Fetch-Site", site)
	}
	r.saysOfWebhooks(from(stranger, "cross-site"), 403, "cross_site")
	r.saysOfWebhooks(from(stranger, "same-site"), 403, "cross_site")
	r.saysOfWebhooks(from(app, "cross-site"), 200, id)
	r.saysOfWebhooks(from(stranger, "same-origin"), 200, id)
	r.saysOfWebhooks(r.putPace(key, id, `{"pace": "3/s"}`, "Origin", stranger, "Sec-Fetch-Site", "cross-site"), 200, id)
	r.has(r.Call("", "OPTIONS", webhooksPath+"/"+id, "Origin", app), "Access-Control-Allow-Methods", "GET, PUT", "Access-Control-Allow-Origin", app)
}
