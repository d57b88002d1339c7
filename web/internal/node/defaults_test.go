package node_test

import (
	"bytes"
	"io"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/falaj-gateway/falaj/enforce/delivery"
	"github.com/falaj-gateway/falaj/enforce/history"
	"github.com/falaj-gateway/falaj/enforce/records"
	"github.com/falaj-gateway/falaj/web/internal/identitytest"
	"github.com/falaj-gateway/falaj/web/internal/node"
	"github.com/falaj-gateway/falaj/web/internal/nodetest"
)

const paidPolicy = `
deployment: {upstream: "http://127.0.0.1:9000", currency: SAR}
classes: {sms: {routes: [POST /sms], spend: {reserve: 0.25}}}
`

func TestAnAnswerIsReplayedOnlyToWhomTheAPIWouldTakeForTheSame(t *testing.T) {
	t.Parallel()
	api := identitytest.NewLookup(t)
	for _, credential := range []string{"first", "second"} {
		api.Accept(credential, `{"tenant": "acme"}`)
	}
	for _, credential := range []string{"analyst", "refreshed"} {
		api.Accept(credential, `{"tenant": "acme", "user": "analyst"}`)
	}
	r := nodetest.Open(t, paidPolicy+"identity: {lookup: "+api.YAML()+"}")
	key, otherKey := r.AddTenant("acme", ""), r.AddKey("acme", "")
	token := func(text string) []string { return []string{"Authorization", "Bearer " + text} }
	for id, c := range map[string]struct {
		first, second []string
		replayed      bool
	}{
		"tokens":         {token("first"), token("second"), false},
		"cookies":        {[]string{"Cookie", identitytest.Cookie + "=first"}, []string{"Cookie", identitytest.Cookie + "=second"}, false},
		"beside-a-key":   {append(token("unknown"), "X-API-Key", key), []string{"X-API-Key", key}, false},
		"one-user":       {token("analyst"), token("refreshed"), true},
		"a-tenants-keys": {token(key), append(token(otherKey), "Cookie", "balancer=2"), true},
	} {
		send := func(credential []string) bool {
			return r.Call("", "POST", "/sms", append([]string{"Idempotency-Key", id}, credential...)...).Header().Get("Idempotent-Replayed") == "true"
		}
		if send(c.first) || !send(c.first) {
			t.Errorf("%s: the first caller's own retry was not replayed", id)
		}
		kept := strings.Contains(r.Call("", "GET", "/.falaj/operations/"+id, c.second...).Body.String(), `"answer_kept":true`)
		if replayed := send(c.second); replayed != c.replayed || kept != c.replayed {
			t.Errorf("%s: for the second caller it was kept: %v, and replayed: %v", id, kept, replayed)
		}
	}
}

type sharedLog struct {
	mu   sync.Mutex
	text bytes.Buffer
}

func (l *sharedLog) Write(line []byte) (int, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.text.Write(line)
}

func (l *sharedLog) count(words string) int {
	l.mu.Lock()
	defer l.mu.Unlock()
	return strings.Count(l.text.String(), words)
}

func TestASpoolThatFailsIsLoggedOnce(t *testing.T) {
	t.Parallel()
	var log sharedLog
	var spool string
	r := nodetest.Open(t, paidPolicy, func(o *node.Options) {
		o.Log, spool = slog.New(slog.NewTextHandler(&log, nil)), filepath.Join(o.Data, "spool")
	})
	key := r.AddTenant("acme", "")
	if err := os.Remove(spool); err != nil {
		t.Fatal(err)
	}
	for range 3 {
		request := r.Request(key, "POST", "/sms")
		request.Body, request.ContentLength = io.NopCloser(bytes.NewReader(make([]byte, 1<<20))), 1<<20
		if got := r.Send(request).Code; got != http.StatusServiceUnavailable {
			t.Errorf("got %d", got)
		}
	}
	if got := log.count(spool); got != 1 {
		t.Errorf("the log names the folder %d times", got)
	}
}

func TestAClockThatLeapsAheadDeletesAndClosesNothing(t *testing.T) {
	t.Parallel()
	gone := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusGone) }))
	defer gone.Close()
	r, ctx := nodetest.Open(t, paidPolicy), t.Context()
	check := func(_ any, err error) {
		if t.Helper(); err != nil {
			t.Fatal(err)
		}
	}
	key := r.AddTenant("acme", "")
	r.Call(key, "POST", "/sms", "Idempotency-Key", "order-1")
	r.Call("", "POST", "/sms")
	check(r.Deliveries.Allow(ctx, nodetest.Actor(), "127.0.0.1", ""))
	check(r.Deliveries.Hand(ctx, nodetest.Actor(), delivery.Message{Tenant: "acme", URL: gone.URL, Payload: []byte("{}")}))
	kept := func() (found []string) {
		operation, _ := r.Ledger.Operation(ctx, "acme", "order-1")
		refusals, _ := r.History.Rejections(ctx, history.Filter{}, "", 10)
		deliveries, _ := r.Deliveries.Totals(ctx)
		periods, _ := r.Usage.Periods(ctx, "acme", records.PageRequest{})
		for name, is := range map[string]bool{
			"answer": operation.AnswerKept, "operation": operation.ID != "", "refusal": len(refusals.Items) == 1,
			"delivery": deliveries.Failed == 1, "open period": len(periods.Items) == 1 && !periods.Items[0].Closed,
		} {
			if is {
				found = append(found, name)
			}
		}
		return slices.Sorted(slices.Values(found))
	}
	until(t, "all is stored", func() bool { r.Time.Advance(time.Second); return len(kept()) == 5 })
	startAfter := func(leap time.Duration) {
		check(nil, r.Close())
		r.Time.Advance(leap)
		r.Restart()
	}
	upkeep := func() {
		r.Time.Advance(time.Minute)
		check(nil, r.History.Tidy(ctx))
	}

	const year = 365 * 24 * time.Hour
	startAfter(year)
	for range 15 {
		upkeep()
		time.Sleep(20 * time.Millisecond) // The work that must do no harm is in the background.
	}
	startAfter(-year)
	if left := kept(); len(left) != 5 {
		t.Fatalf("once the clock is put right, there is only %q", left)
	}

	startAfter(year)
	r.Time.Advance(3 * 24 * time.Hour)
	until(t, "a leap that has stood is believed", func() bool { upkeep(); return len(kept()) == 0 })
}
