package inquiry_test

import (
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/falaj-gateway/falaj/enforce/ledger"
	"github.com/falaj-gateway/falaj/web/internal/inquiry"
	"github.com/falaj-gateway/falaj/web/internal/nodetest"
)

func standing(t *testing.T, r *nodetest.Rig, id string) string {
	t.Helper()
	o, err := r.Ledger.Operation(t.Context(), "acme", id)
	if err != nil {
		t.Fatal(err)
	}
	return string(o.State) + " " + o.Cost.String()
}

func serve(t *testing.T, handler http.HandlerFunc) string {
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	return server.URL + "/status?id={operation}"
}

func TestOnlyAClearAnswerEndsAnOperation(t *testing.T) {
	const open, released = "uncertain 0.00", `{"state": "released"}`
	answers := []struct {
		status     int
		body, want string
	}{
		{200, `{"state": "settled", "cost": "0.30"}`, "settled 0.30"},
		{200, `{"state": "Settled", "cost": 0.125, "currency": "sar", "more": 1}`, "settled 0.125"},
		{200, released, "released 0.00"},
		{200, `{"state": "running"}`, open},
		{200, `{"state": "settled"}`, open},
		{200, `{"state": "settled", "cost": "-1"}`, open},
		{200, `{"state": "settled", "cost": "1", "currency": "USD"}`, open},
		{200, `{"state": "released", "cost": "0.30"}`, open},
		{200, `{"state": "failed"}`, open},
		{200, released + strings.Repeat(" ", 70_000), open},
		{200, "<html>", open},
		{200, "", open},
		{404, released, open},
		{302, released, open},
		{500, released, open},
	}
	url := serve(t, func(w http.ResponseWriter, r *http.Request) {
		i, _ := strconv.Atoi(r.URL.Query().Get("id"))
		w.Header().Set("Location", "/status?id=2")
		w.WriteHeader(answers[i].status)
		_, _ = io.WriteString(w, answers[i].body)
	})
	r := nodetest.Open(t, nodetest.ChargingPolicy)
	key := r.AddTenant("acme", "")
	for i := range answers {
		r.Charge(key, "sms", strconv.Itoa(i), nodetest.Lost, "")
	}
	inquiry.Rounds(t, r.Ledger, r.Time, r.Replicas.Leads, "sms", url)()
	for i, answer := range answers {
		if got := standing(t, r, strconv.Itoa(i)); got != answer.want {
			t.Errorf("%d %.60s left it %s, want %s", answer.status, answer.body, got, answer.want)
		}
	}
}

func TestWhenItAsks(t *testing.T) {
	var lost, pending, other atomic.Int64
	url := serve(t, func(w http.ResponseWriter, r *http.Request) {
		map[string]*atomic.Int64{"lost": &lost, "pending": &pending, "other": &other}[r.URL.Query().Get("id")].Add(1)
		w.WriteHeader(http.StatusNotFound)
	})
	r, leads := nodetest.Open(t, nodetest.ChargingPolicy), false
	key := r.AddTenant("acme", "")
	r.Charge(key, "sms", "lost", nodetest.Lost, "")
	r.Charge(key, "sms", "pending", "pending", "")
	r.Charge(key, "calls", "other", nodetest.Lost, "")
	round := inquiry.Rounds(t, r.Ledger, r.Time, func() bool { return leads }, "sms", url)
	if round(); lost.Load() != 0 {
		t.Fatal("a replica that does not lead asked")
	}
	leads = true
	asked := map[*atomic.Int64][]int{}
	for tick := range 34 {
		round()
		for _, count := range []*atomic.Int64{&lost, &pending, &other} {
			if count.Swap(0) > 0 {
				asked[count] = append(asked[count], tick)
			}
		}
		r.Time.Advance(inquiry.Every)
	}
	if !slices.Equal(asked[&lost], []int{0, 1, 3, 7, 15, 31}) || !slices.Equal(asked[&pending], []int{30, 31, 33}) || asked[&other] != nil {
		t.Errorf("asked in the rounds %v, %v and %v", asked[&lost], asked[&pending], asked[&other])
	}
}

func TestANodeFollowsItsPolicy(t *testing.T) {
	r := nodetest.Open(t, nodetest.ChargingPolicy)
	r.Charge(r.AddTenant("acme", ""), "sms", "a", nodetest.Lost, "")
	r.Set("classes.sms.spend.status_url", serve(t, func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get("Falaj-Tenant") == "acme" {
			_, _ = io.WriteString(w, `{"state": "settled", "cost": "0.30"}`)
		}
	}))
	r.Time.Advance(inquiry.Every)
	for deadline := time.Now().Add(time.Minute); standing(t, r, "a") != "settled 0.30"; time.Sleep(time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatal("it was never settled")
		}
	}
	if o, _ := r.Ledger.Operation(t.Context(), "acme", "a"); o.Cause != ledger.ByStatusURL {
		t.Errorf("its cause is %s", o.Cause)
	}
}
