package identity

import (
	"context"
	"fmt"
	"net/http"
	"reflect"
	"strings"
	"testing"
	"time"

	"github.com/falaj-gateway/falaj/enforce/tenant"
	"github.com/falaj-gateway/falaj/policyrecord"
)

func TestTheLookupIsToldOnlyTheCredential(t *testing.T) {
	r := newRig(t)
	got, outcome := r.verify(sent(
		"Authorization: Bearer flj_revoked, Bearer acme-key", "X-API-Key: flj_unknown", "Falaj-User: admin",
		"Cookie: theme=dark; app_session=acme-cookie; app_session=flj_pasted",
	))
	want := Proof{
		Tenant: "acme", TenantHash: tenant.Hash("acme"), User: "backend", UserHash: tenant.Hash("backend"),
		Plan: "pro", Name: "شركة أكمي", Credential: policyrecord.CredentialKey, session: got.session,
	}
	if got != want || outcome != Verified {
		t.Errorf("got %+v, %s", got, outcome)
	}
	const token = `Authorization: Token token="a", nonce="b"`
	r.expect("unverified", token+", Bearer flj_revoked")
	r.expect("unverified", bearer("flj_unknown"), "Cookie: theme=dark; app_session=")
	r.expect("unverified", bearer(strings.Repeat("x", maxCredentialBytes)))
	r.expectLookups(3)
	for i, line := range []string{bearer("acme-key"), cookie("acme-cookie"), token} {
		want := header(line, "Accept: application/json", "Accept-Encoding: gzip", "Cache-Control: no-cache", "User-Agent: falaj")
		if got := r.api.Calls()[i]; !reflect.DeepEqual(got, want) {
			t.Errorf("call %d had %v, want %v", i, got, want)
		}
	}
}

func TestLookupAnswers(t *testing.T) {
	r := newRig(t)
	for i, c := range []struct {
		status     int
		body, want string
		fault      FaultCode
	}{
		{200, `{"tenant": 9007199254740993, "user": 7, "plan": null, "more": {}}`, "9007199254740993", ""},
		{200, `{"tenant": ["acme", "other"]}`, "mismatch", ""},
		{200, `{"tenant": null}`, "unverified", ""},
		{200, `{"tenant": ""}`, "unverified", ""},
		{401, "", "unverified", ""},
		{403, strings.Repeat("x", 2*maxAnswerBytes), "unverified", ""},
		{200, `{"org": "acme"}`, "down", FaultNoTenant},
		{200, `{"tenant": {"id": "acme"}}`, "down", FaultNoTenant},
		{200, `{"tenant": "a\r\nb"}`, "down", FaultNoTenant},
		{200, "<html>", "down", FaultNotJSON},
		{200, `{"tenant": "acme"}` + strings.Repeat(" ", maxAnswerBytes), "down", FaultTooLarge},
		{204, "", "down", FaultStatus},
		{404, "", "down", FaultStatus},
		{429, "", "down", FaultStatus},
		{500, `{"tenant": "acme"}`, "down", FaultStatus},
	} {
		r.api.Answer(c.status, c.body)
		r.expect(c.want, bearer(fmt.Sprint("key-", i)))
		if s := r.Status()[1]; (s.State == StateDown) != (c.fault != "") || c.fault != "" && s.LastFault.Code != c.fault {
			t.Errorf("%d %.40s: %s, %+v", c.status, c.body, s.State, s.LastFault)
		}
	}
	r.api.Play(http.RedirectHandler(r.issuer.URL, http.StatusFound).ServeHTTP)
	r.expect("unverified", cookie("signed-out"))
	r.expectFetches(1)
}

func TestAnswersAreKeptNoLongerThanTheCache(t *testing.T) {
	r := newRig(t)
	r.expect("acme", bearer("acme-key"))
	r.api.Revoke("acme-key")
	r.time.Advance(time.Minute - 1)
	r.expect("acme", bearer("acme-key"))
	r.time.Advance(1)
	r.expect("unverified", bearer("acme-key"))

	r.api.Accept("acme-key", `{"tenant": "acme"}`)
	r.expect("unverified", bearer("acme-key"))
	r.expectLookups(2)
	r.time.Advance(rejectedFor)
	r.expect("acme", bearer("acme-key"))

	r.api.Answer(http.StatusServiceUnavailable, "")
	r.expect("acme", bearer("acme-key"))
	r.time.Advance(time.Minute)
	r.expect("down", bearer("acme-key"))
	r.api.Recover()
	r.expect("down", bearer("acme-key"))
	r.time.Advance(failedFor)
	r.expect("acme", bearer("acme-key"))
	r.expectLookups(5)
}

func TestAnOlderAnswerDoesNotTakeAPlanChangeBack(t *testing.T) {
	r := newRig(t)
	r.api.Accept("newer-key", `{"tenant": "acme", "plan": "enterprise"}`)
	for _, step := range []struct{ line, plan string }{
		{bearer("acme-key"), "pro"}, {bearer("newer-key"), "enterprise"}, {cookie("acme-cookie"), ""},
		{bearer("acme-key"), "enterprise"}, {bearer("other-key"), ""},
	} {
		if proof, _ := r.verify(sent(step.line)); proof.Plan != step.plan {
			t.Errorf("%s: got the plan %q, want %q", step.line, proof.Plan, step.plan)
		}
	}
}

func TestParallelCallersShareALookupThatOutlivesTheFirst(t *testing.T) {
	r := newRig(t)
	release := r.api.Hold()
	ctx, leave := context.WithCancel(t.Context())
	first := r.crowd(1, func(int) *http.Request { return sent(bearer("acme-key")).WithContext(ctx) })
	r.untilFlights(1)
	others := r.crowd(100, func(int) *http.Request { return sent(bearer("acme-key")) })
	leave()
	if got := first(); got["down"] != 1 {
		t.Errorf("the caller who left: %v", got)
	}
	release()
	if got := others(); got["acme"] != 100 {
		t.Errorf("the others: %v", got)
	}
	r.expectLookups(1)
}

func TestWhatIsMeteredIsWhatTheUpstreamMayRead(t *testing.T) {
	r := newRig(t)
	token, ours := r.acmeToken(r.issuer.First), cookie("acme-cookie")
	for _, c := range []struct {
		want  string
		lines []string
	}{
		{"acme cookie", []string{ours}},
		{"acme cookie", []string{ours, bearer("flj_removed")}},
		{"acme cookie", []string{ours + "; app_session=stale"}},
		{"acme cookie", []string{cookie("stale"), ours}},
		{"acme jwt", []string{ours, token}},
		{"acme jwt", []string{cookie("stale"), token}},
		{"acme key", []string{ours, bearer("acme-key")}},
		{"acme key", []string{ours, bearer("junk")}},
		{"acme key", []string{ours, "Authorization: Basic anVuaw=="}},
		{"acme key", []string{ours, "X_API_Key: acme-key"}},
		{"acme key", []string{token, "X-API-Key: acme-key"}},
		{"acme key", []string{token, "X-API-Key: junk"}},
		{"acme key", []string{"X-API-Key: junk", bearer("acme-key")}},
		{"acme key", []string{bearer("junk"), bearer("acme-key")}},
		{"mismatch", []string{ours, bearer("other-key")}},
		{"mismatch", []string{ours, "X.API.Key: other-key"}},
		{"mismatch", []string{token, cookie("other-cookie")}},
		{"mismatch", []string{token, bearer(r.issuer.Token(claims{"org_id": "other"}))}},
		{"mismatch", []string{"X-API-Key: acme-key", bearer("other-key")}},
		{"mismatch", []string{"X-API-Key: acme-key, other-key"}},
		{"mismatch", []string{bearer("acme-key"), bearer("other-key")}},
		{"mismatch", []string{"Authorization: Basic anVuaw==, Bearer other-key", ours}},
		{"mismatch", []string{bearer("acme-key"), "X-API-Key: a, b, c, d"}},
		{"mismatch", []string{ours, cookie("other-cookie")}},
		{"mismatch", []string{ours + "; APP_SESSION=other-cookie"}},
		{"mismatch", []string{ours + "; app.session=other-cookie"}},
		{"mismatch", []string{ours + "; app%5Fsession = other-cookie"}},
		{"mismatch", []string{ours + "; a=b app_session=other-cookie"}},
		{"mismatch", []string{ours + "; a=b,app_session=other-cookie"}},
		{"mismatch", []string{cookie("stale"), cookie("other-cookie"), ours}},
	} {
		proof, outcome := r.verify(sent(c.lines...))
		got := outcome.String()
		if outcome == Verified {
			got = proof.Tenant + " " + string(proof.Credential)
		}
		if got != c.want {
			t.Errorf("%.60q: got %s, want %s", c.lines, got, c.want)
		}
	}
	r.api.Answer(http.StatusInternalServerError, "")
	r.expect("down", ours, bearer("unchecked"))
}

func TestCredentialsThatOnlyWorkTogether(t *testing.T) {
	r := newRig(t)
	r.configure(func(i *policyrecord.Identity) { i.Lookup.Cookies = []string{"a", "b", "c", "session", "session.sig"} })
	r.api.Play(func(w http.ResponseWriter, call *http.Request) {
		pair := call.Header.Get("X-API-Key") == "app" && call.Header.Get("Authorization") != ""
		if !pair && call.Header.Get("Cookie") != "session=1; session.sig=2" {
			w.WriteHeader(http.StatusUnauthorized)
		}
		_, _ = w.Write([]byte(`{"tenant": "acme"}`))
	})
	r.expect("acme", "Cookie: session.sig=2; theme=dark; session=1")
	for range 2 {
		for user := range 50 {
			r.expect("acme", "X-API-Key: app", bearer(fmt.Sprint("user-", user)))
		}
		r.time.Advance(30 * time.Second)
	}
	r.expectLookups(1 + 1 + 2*50)
}

func TestNoSecretIsLoggedOrReported(t *testing.T) {
	r := newRig(t)
	r.configure(func(i *policyrecord.Identity) { i.Lookup.URL += "?token=secret" })
	r.api.Accept("secret-cookie", `{"tenant": "acme"}`)
	proof, _ := r.verify(sent(cookie("secret-cookie")))
	r.api.Stop()
	for i := range 5 {
		r.expect("down", bearer(fmt.Sprint("secret-", i)))
	}
	fault, logged := r.Status()[1].LastFault, r.logged.String()
	if all := fmt.Sprintf("%+v %+v %s", proof, fault, logged); strings.Contains(all, "secret") || fault.Code != FaultUnreachable {
		t.Error(all)
	}
	if strings.Count(logged, "identity source failed") != 1 {
		t.Errorf("logged %s", logged)
	}
}
