package gateway_test

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/falaj-gateway/falaj/enforce/ledger"
	"github.com/falaj-gateway/falaj/enforce/tenant"
	"github.com/falaj-gateway/falaj/web/internal/forward"
	"github.com/falaj-gateway/falaj/web/internal/nodetest"
)

// shop is a gateway on a port, with the real forwarder and a provider behind it.
type shop struct {
	rig
	url, key string
	provider *httptest.Server
	calls    atomic.Int64
}

// openShop gives acme a budget of 1.00, and the class sms, on /sms, the settings given.
func openShop(t *testing.T, sms string, provider http.HandlerFunc) *shop {
	t.Helper()
	s := &shop{}
	s.provider = httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		s.calls.Add(1)
		provider(w, r)
	}))
	t.Cleanup(s.provider.Close)
	s.rig = rig{nodetest.Open(t, fmt.Sprintf(`
deployment: {upstream: %q, currency: SAR, timezone: Asia/Riyadh}
plans: {pro: {budget: 1.00/month, limits: {tenant: {rate: 1000/h}}}}
classes:
  sms: {routes: [/sms], %s}
`, s.provider.URL, sms)), t}
	forwarder := forward.New(forward.Options{})
	server := httptest.NewServer(s.Gateway.Wrap(forwarder))
	t.Cleanup(forwarder.Close)
	t.Cleanup(server.Close)
	s.url, s.key = server.URL, s.AddTenant("acme", "pro")
	return s
}

const quarter = "spend: {reserve: 0.25}"

func (s *shop) begin(ctx context.Context, key, path, body string, headers ...string) (*http.Response, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, s.url+path, strings.NewReader(body))
	if err != nil {
		return nil, err
	}
	request.Close = true // so that this client resends nothing
	request.Header = s.Request(key, "POST", path, headers...).Header
	request.Header.Set("Content-Type", "application/json")
	return http.DefaultClient.Do(request)
}

// post returns the answer with its trailers among its headers, and the status 0 if it broke off.
func (s *shop) post(key, path, body string, headers ...string) *httptest.ResponseRecorder {
	answer := &httptest.ResponseRecorder{Body: httptest.NewRecorder().Body}
	response, err := s.begin(s.t.Context(), key, path, body, headers...)
	if err != nil {
		return answer
	}
	defer response.Body.Close()
	if _, err := io.Copy(answer.Body, response.Body); err == nil {
		answer.Code = response.StatusCode
	}
	for name, values := range response.Header {
		answer.Header()[name] = values
	}
	for name, values := range response.Trailer {
		answer.Header()["Trailer-"+name] = values
	}
	return answer
}

func (s *shop) sms(id string) *httptest.ResponseRecorder {
	return s.post(s.key, "/sms", `{"to": "1"}`, "Idempotency-Key", id)
}

// ends waits until an operation reads as "state cause cost", and then checks the books.
func (s *shop) ends(id, want string) {
	s.t.Helper()
	var got string
	defer func() {
		if got != want {
			s.t.Errorf("operation %s is %q, want %q", id, got, want)
		}
	}()
	eventually(s.t, "the operation is concluded", func() bool {
		o, err := s.Ledger.Operation(s.t.Context(), "acme", id)
		got = fmt.Sprint(o.State, " ", o.Cause, " ", o.Cost)
		return err == nil && o.Cause != ""
	})
	if err := s.Ledger.Check(s.t.Context()); err != nil {
		s.t.Error(err)
	}
}

func (s *shop) saw(want int64) {
	s.t.Helper()
	if got := s.calls.Load(); got != want {
		s.t.Errorf("the provider saw %d calls, want %d", got, want)
	}
}

func reply(status int, body string, headers ...string) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) {
		for i := 0; i < len(headers); i += 2 {
			w.Header().Add(headers[i], headers[i+1])
		}
		w.WriteHeader(status)
		_, _ = io.WriteString(w, body)
	}
}

func breaks(after http.HandlerFunc) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		if after != nil {
			flushed(after)(w, r)
		}
		panic(http.ErrAbortHandler)
	}
}

func flushed(after http.HandlerFunc) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		after(w, r)
		w.(http.Flusher).Flush()
	}
}

func withTrailer(amount string) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Trailer", "Falaj-Cost")
		_, _ = io.WriteString(w, "sent")
		w.Header().Set("Falaj-Cost", amount)
	}
}

func TestWhatEachAnswerDoesToAReservation(t *testing.T) {
	t.Parallel()
	const (
		byPath   = "spend: {reserve: 0.25, cost_path: data.price}"
		byTokens = "spend: {models: {small: {input: 100, output: 200, max_output: 1000}}}"
		usage    = `"usage": {"prompt_tokens": 100, "completion_tokens": 50}`
		chunk    = "data: {\"choices\": [{\"delta\": {\"content\": \"hi\"}}]}\n\n"
	)
	json, events := []string{"Content-Type", "application/json"}, []string{"Content-Type", "text/event-stream"}
	for name, c := range map[string]struct {
		class    string
		provider http.HandlerFunc
		status   int
		outcome  string
		headers  []string
	}{
		"no cost": {quarter, reply(201, "sent"), 201, "settled as_reserved 0.25", []string{"Falaj-Cost", "0.25", "Falaj-Budget-Remaining", "0.75"}},
		"header":  {quarter, reply(200, "", "Falaj-Cost", "0.1"), 200, "settled header 0.10", []string{"Falaj-Cost", "0.10", "Falaj-Budget-Remaining", "0.90"}},
		"overrun": {quarter, reply(200, "", "Falaj-Cost", "3"), 200, "settled header 3.00", []string{"Falaj-Budget-Remaining", "0.00"}},
		"trailer": {quarter, withTrailer("0.2"), 200, "settled trailer 0.20", []string{"Trailer-Falaj-Cost", "0.20"}},
		"undisclosed": {"spend: {reserve: 0.25, disclose: false}", withTrailer("0.2"), 200, "settled trailer 0.20",
			[]string{"Falaj-Cost", "", "Trailer-Falaj-Cost", "", "Falaj-Budget-Remaining", ""}},
		"pending":       {quarter, reply(202, "", "Falaj-Cost", "pending"), 202, "reserved pending 0.00", []string{"Falaj-Cost", "pending", "Falaj-Budget-Remaining", "0.75"}},
		"negative":      {quarter, reply(200, "", "Falaj-Cost", "-1"), 200, "uncertain unreadable_cost 0.00", []string{"Falaj-Cost", ""}},
		"two costs":     {quarter, reply(200, "", "Falaj-Cost", "1", "Falaj-Cost", "2"), 200, "uncertain unreadable_cost 0.00", nil},
		"4xx":           {quarter, reply(400, "no"), 400, "released status 0.00", []string{"Falaj-Cost", "0.00", "Falaj-Budget-Remaining", "1.00"}},
		"4xx with cost": {quarter, reply(400, "no", "Falaj-Cost", "0.05"), 400, "settled header 0.05", nil},
		"5xx":           {quarter, reply(500, "oops"), 500, "uncertain ambiguous_status 0.00", []string{"X-Should-Retry", "false", "Falaj-Budget-Remaining", "0.75"}},
		"5xx by rule":   {"spend: {reserve: 0.25, release_on: [503]}", reply(503, ""), 503, "released status 0.00", []string{"X-Should-Retry", ""}},
		"hang-up":       {quarter, breaks(nil), 502, "uncertain broken 0.00", []string{"X-Should-Retry", "false", "Falaj-Operation-Id", "id"}},
		"short body":    {quarter, breaks(reply(200, "se", "Content-Length", "4")), 502, "uncertain broken 0.00", []string{"Falaj-Reason", "upstream_failed"}},
		"short, costed": {quarter, breaks(reply(200, "se", "Content-Length", "4", "Falaj-Cost", "0.1")), 502, "settled header 0.10", []string{"X-Should-Retry", "false"}},
		"path":          {byPath, reply(200, `{"data": {"price": 0.07}}`, json...), 200, "settled body 0.07", []string{"Falaj-Cost", "0.07"}},
		"too large": {quarter + ", bounds: {response: 2B}", reply(200, "sent"), 502, "settled as_reserved 0.25",
			[]string{"Falaj-Reason", "response_too_large", "X-Should-Retry", "false", "Falaj-Operation-Id", "id", "Falaj-Cost", "0.25"}},
		"usage":          {byTokens, reply(200, `{`+usage+`}`, json...), 200, "settled usage 0.02", []string{"Falaj-Cost", "0.02", "Falaj-Budget-Remaining", "0.98"}},
		"streamed usage": {byTokens, reply(200, chunk+"data: {\"choices\": [], "+usage+"}\n\ndata: [DONE]\n\n", events...), 200, "settled usage 0.02", nil},
		"chunked":        {quarter, flushed(reply(200, "sent")), 200, "settled as_reserved 0.25", []string{"Falaj-Cost", "0.25"}},
		"cut chunks":     {quarter, breaks(reply(200, "se")), 0, "uncertain broken 0.00", nil},
		"cut and long":   {quarter, breaks(reply(200, "se", "Content-Length", "2000000")), 0, "uncertain broken 0.00", nil},
		"cut stream":     {byTokens, breaks(reply(200, chunk, events...)), 0, "uncertain no_usage 0.00", nil},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			s := openShop(t, c.class, c.provider)
			answer := s.post(s.key, "/sms", `{"model": "small"}`, "Idempotency-Key", "id")
			if answer.Code != c.status {
				t.Fatalf("got %d %s, want %d", answer.Code, answer.Body, c.status)
			}
			s.has(answer, c.headers...)
			s.ends("id", c.outcome)
			s.post(s.key, "/sms", `{"model": "small"}`, "Idempotency-Key", "id")
			s.saw(1)
		})
	}
}

func TestParallelRequestsStopAtTheBudget(t *testing.T) {
	t.Parallel()
	s := openShop(t, quarter, reply(200, "sent"))
	var all sync.WaitGroup
	for range 40 {
		all.Go(func() { s.post(s.key, "/sms", "") })
	}
	all.Wait()
	s.saw(4)
	refusal := s.sms("one more")
	s.refused(refusal, 429, "budget_exhausted")
	// The refusals spent no rate, and the month ends at midnight in Riyadh.
	s.has(refusal, "X-Should-Retry", "false", "Falaj-Budget-Remaining", "0.00", "X-RateLimit-Remaining", "996")
	if !strings.Contains(refusal.Body.String(), `"resets_at":"2027-01-31T21:00:00Z"`) {
		t.Errorf("no reset time in %s", refusal.Body)
	}
	if free := s.post(s.key, "/items", ""); free.Code != 200 {
		t.Errorf("a free operation got %d", free.Code)
	}
	s.Time.Advance(30 * 24 * time.Hour)
	if answer := s.sms("one more"); answer.Code != 200 {
		t.Errorf("the refused key got %d in the next month", answer.Code)
	}
}

func TestPublicSpendingMeetsTheClassBudget(t *testing.T) {
	t.Parallel()
	s := openShop(t, "public: true, spend: {reserve: 0.25, budget: 0.50/day}", reply(200, "code 1234"))
	s.post("", "/sms", "", "Idempotency-Key", "a")
	s.refused(s.post("", "/sms", "", "Idempotency-Key", "a"), 409, "operation_completed")
	s.post("", "/sms", "")
	refusal := s.post("", "/sms", "")
	if p := s.refused(refusal, 503, "capacity_exhausted"); p.Limit != nil || strings.Contains(refusal.Body.String(), "0.50") {
		t.Errorf("the class's budget shows in %s", refusal.Body)
	}
	s.has(refusal, "X-Should-Retry", "false", "Falaj-Budget-Remaining", "")
	s.saw(2)
}

func TestNoRemainderGivesAwayAHiddenCost(t *testing.T) {
	t.Parallel()
	s := openShop(t, "spend: {reserve: 0.75}}\n  chat: {routes: [/chat], spend: {reserve: 0.10, disclose: false}", reply(200, "sent"))
	s.post(s.key, "/chat", "")
	s.has(s.sms("id"), "Falaj-Cost", "0.75", "Falaj-Budget-Remaining", "")
	s.has(s.sms("id"), "Idempotent-Replayed", "true", "Falaj-Budget-Remaining", "")
	s.has(s.sms("more"), "Falaj-Reason", "budget_exhausted", "Falaj-Budget-Remaining", "")
}

func TestRetryGetsTheStoredAnswer(t *testing.T) {
	t.Parallel()
	s := openShop(t, "spend: {reserve: 0.25, idempotency: required}", reply(201, "sent", "Location", "/sms/7", "Set-Cookie", "a=b"))
	s.refused(s.post(s.key, "/sms", ""), 400, "idempotency_key_required")
	s.refused(s.sms(strings.Repeat("k", 256)), 400, "bad_request")
	s.has(s.sms("order/7"), "Idempotent-Replayed", "", "Set-Cookie", "a=b")

	retry := s.post(s.AddKey("acme", ""), "/sms", `{"to": "1"}`, "Idempotency-Key", `"order/7"`, "Accept-Language", "ar")
	if retry.Code != 201 || retry.Body.String() != "sent" {
		t.Errorf("the retry got %d %s", retry.Code, retry.Body)
	}
	s.has(retry, "Idempotent-Replayed", "true", "Location", "/sms/7", "Set-Cookie", "", "Falaj-Cost", "0.25", "Falaj-Budget-Remaining", "0.75")
	s.refused(s.post(s.key, "/sms", `{"to": "2"}`, "Idempotency-Key", "order/7"), 422, "idempotency_key_reused")
	s.refused(s.post(s.AddKey("acme", "analyst"), "/sms", `{"to": "1"}`, "Idempotency-Key", "order/7"), 409, "operation_completed")
	s.saw(1)

	other := s.AddTenant("other", "pro")
	if got := s.Call(other, "GET", "/.falaj/operations/order%2F7"); got.Code != 404 {
		t.Errorf("another tenant reads %s", got.Body)
	}
	s.has(s.post(other, "/sms", `{"to": "1"}`, "Idempotency-Key", "order/7"), "Idempotent-Replayed", "")
	s.saw(2)
	for _, path := range []string{"order%2F7", "order/7"} {
		if got := s.Call(s.key, "GET", "/.falaj/operations/"+path).Body.String(); !strings.Contains(got, `"state":"settled"`) || !strings.Contains(got, `"cost":"0.25"`) {
			t.Errorf("the operation reads %s", got)
		}
	}
}

func TestUnsentOperationMayBeTriedAgain(t *testing.T) {
	t.Parallel()
	s := openShop(t, quarter+", billing: attempted", reply(200, "sent"))
	s.Set("deployment.upstream", "http://127.0.0.1:9", "plans.pro.quota", "1/month")
	s.has(s.sms("id"), "Falaj-Reason", "upstream_failed", "X-Should-Retry", "", "Falaj-Budget-Remaining", "1.00")
	s.ends("id", "released unsent 0.00")
	s.Set("deployment.upstream", s.provider.URL)
	s.sms("id")
	s.ends("id", "settled as_reserved 0.25")
}

func TestTimeoutKeepsTheHold(t *testing.T) {
	t.Parallel()
	s := openShop(t, quarter+", bounds: {timeout: 20ms}", func(_ http.ResponseWriter, r *http.Request) {
		_, _ = io.Copy(io.Discard, r.Body)
		<-r.Context().Done()
	})
	s.has(s.sms("id"), "Falaj-Reason", "upstream_timeout", "X-Should-Retry", "false", "Falaj-Budget-Remaining", "0.75")
	s.ends("id", "uncertain timeout 0.00")
	retry := s.sms("id")
	s.refused(retry, 409, "operation_uncertain")
	s.has(retry, "X-Should-Retry", "false")
}

func TestCallerWhoHangsUpCancelsNothing(t *testing.T) {
	t.Parallel()
	for _, finishes := range []bool{true, false} {
		finish := make(chan struct{})
		s := openShop(t, "spend: {deadline: 1m, models: {small: {input: 100, output: 200, max_output: 1000}}}", func(w http.ResponseWriter, r *http.Request) {
			reply(200, "data: {\"choices\": [{}]}\n\n", "Content-Type", "text/event-stream")(w, r)
			w.(http.Flusher).Flush()
			select {
			case <-finish:
				_, _ = io.WriteString(w, strings.Repeat(": filler\n\n", 50_000)+"data: {\"usage\": {\"prompt_tokens\": 100, \"completion_tokens\": 50}}\n\ndata: [DONE]\n\n")
			case <-r.Context().Done():
			}
		})
		ctx, hangUp := context.WithCancel(t.Context())
		response, err := s.begin(ctx, s.key, "/sms", `{"model": "small"}`, "Idempotency-Key", "id")
		if err != nil {
			t.Fatal(err)
		}
		// The first event arrives while the provider is still at work.
		if line, _ := bufio.NewReader(response.Body).ReadString('\n'); !strings.HasPrefix(line, "data:") {
			t.Fatalf("the stream began with %q", line)
		}
		s.refused(s.post(s.key, "/sms", `{"model": "small"}`, "Idempotency-Key", "id"), 409, "operation_in_progress")
		hangUp()
		if finishes {
			close(finish)
			s.ends("id", "settled usage 0.02")
			if again := s.post(s.key, "/sms", `{"model": "small"}`, "Idempotency-Key", "id"); !strings.HasSuffix(again.Body.String(), "[DONE]\n\n") {
				t.Errorf("the retry got %d and %d bytes", again.Code, again.Body.Len())
			}
			continue
		}
		eventually(t, "the deadline passes", func() bool {
			s.Time.Advance(time.Second)
			o, _ := s.Ledger.Operation(t.Context(), "acme", "id")
			return o.State != ledger.Reserved
		})
		s.ends("id", "uncertain no_usage 0.00")
	}
}

func TestLongAnswerPassesButIsNotKept(t *testing.T) {
	t.Parallel()
	long := strings.Repeat("x", 3*ledger.MaxAnswerBytes)
	s := openShop(t, quarter, reply(200, long))
	if answer := s.sms("id"); answer.Code != 200 || answer.Body.String() != long {
		t.Errorf("got %d with %d bytes", answer.Code, answer.Body.Len())
	}
	s.refused(s.sms("id"), 409, "operation_completed")
}

func TestNothingPaidIsSentWhileTheStoreIsDown(t *testing.T) {
	t.Parallel()
	s := openShop(t, quarter, reply(200, "sent"))
	s.DiskFails.Store(true)
	s.refused(s.sms("id"), 503, "admission_unavailable")
	s.saw(0)
	s.DiskFails.Store(false)
	eventually(t, "the store is back", func() bool {
		s.Time.Advance(time.Second)
		return s.sms("id").Code == 200
	})
	s.ends("id", "settled as_reserved 0.25")
	s.saw(1)
}

func TestTestKeyNeverReachesAProvider(t *testing.T) {
	t.Parallel()
	s := openShop(t, quarter, reply(200, "sent"))
	_, key, err := s.Tenants.IssueKey(t.Context(), nodetest.Actor(), "acme", tenant.KeySpec{Name: "staging", Test: true})
	if err != nil {
		t.Fatal(err)
	}
	s.refused(s.post(key, "/sms", ""), 403, "test_key_refused")
	s.saw(0)
}

func TestUnpaidClassCanOptIn(t *testing.T) {
	t.Parallel()
	s := openShop(t, "idempotency: optional", reply(500, "oops"))
	s.sms("id")
	if retry := s.sms("id"); retry.Code != 500 || retry.Body.String() != "oops" {
		t.Errorf("the retry got %d %s", retry.Code, retry.Body)
	} else {
		s.has(retry, "Idempotent-Replayed", "true", "Falaj-Cost", "")
	}
	s.post(s.key, "/sms", "")
	s.post(s.key, "/sms", "")
	s.saw(3)
}

func TestQuotaCountsWhatItsClassBills(t *testing.T) {
	t.Parallel()
	for billing, want := range map[string]int64{"attempted": 4, "accepted": 2, "completed": 1, "none": 0} {
		for _, class := range []string{"", ", spend: {reserve: 0.01}"} {
			s := openShop(t, "billing: "+billing+class, func(w http.ResponseWriter, r *http.Request) {
				w.WriteHeader(map[string]int{"ok": 200, "same": 304, "bad": 400, "broken": 500}[r.URL.RawQuery])
			})
			s.Set("plans.pro.quota", "10/month")
			for _, kind := range []string{"ok", "same", "bad", "broken"} {
				s.post(s.key, "/sms?"+kind, "")
			}
			s.refused(s.post("wrong", "/sms?ok", ""), 401, "unauthenticated")
			eventually(t, fmt.Sprint(billing, class, " bills ", want), func() bool { return s.billed("acme") == want })
		}
	}
}

func TestRetryIsAnsweredAfterTheQuotaIsUsedUp(t *testing.T) {
	t.Parallel()
	s := openShop(t, quarter, func(w http.ResponseWriter, r *http.Request) {
		if r.URL.RawQuery != "" {
			w.WriteHeader(http.StatusNotFound)
		}
	})
	s.Set("plans.pro.quota", "1/month")
	s.post(s.key, "/items?missing", "") // Neither of these counts, so each gives its unit back.
	s.post(s.key, "/sms?missing", "")
	s.sms("id")
	s.has(s.sms("id"), "Idempotent-Replayed", "true")
	refusal := s.sms("new")
	s.refused(refusal, 429, "quota_exhausted")
	s.has(refusal, "X-Should-Retry", "false", "Retry-After", "2541300")
	// A known key buys nothing in a class that keeps no operations.
	s.refused(s.post(s.key, "/items", "", "Idempotency-Key", "id"), 429, "quota_exhausted")
	if got := s.billed("acme"); got != 1 {
		t.Errorf("billed %d units, want 1", got)
	}
}

func (s *shop) billed(id string) int64 {
	s.t.Helper()
	standing, err := s.Usage.Standing(s.t.Context(), s.Time.Now(), s.Tenants.Tenant(id))
	if err != nil {
		s.t.Fatal(err)
	}
	return standing.Used
}
