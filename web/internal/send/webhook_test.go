package send

import (
	"context"
	"crypto/x509"
	"io"
	"net/http"
	"net/http/httptest"
	"net/netip"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/falaj-gateway/falaj/enforce/delivery"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// published is the example of the Standard Webhooks libraries, allowed to reach loopback.
func published(url string) delivery.Attempt {
	return delivery.Attempt{
		ID: "msg_p5jXN8AQM9LWM0D4loKWxJek", URL: url, Secrets: []string{"whsec_MfKQ9r8GKYqrTwjUPD8ILPZIo2LaLaSw"},
		Time: time.Unix(1614265330, 0), Payload: []byte(`{"test": 2432232314}`),
		Allowed: []netip.Prefix{netip.MustParsePrefix("127.0.0.1/32")},
	}
}

func serve(t *testing.T, handler http.HandlerFunc) (*Sender, string) {
	server, sender := httptest.NewServer(handler), must(New(""))
	t.Cleanup(server.Close)
	t.Cleanup(sender.Close)
	return sender, server.URL
}

func TestThePublishedSignature(t *testing.T) {
	got := make(chan *http.Request, 1)
	sender, url := serve(t, func(_ http.ResponseWriter, r *http.Request) {
		r.Header.Set("Body", string(must(io.ReadAll(r.Body))))
		got <- r
	})
	attempt := published(strings.Replace(url, "//", "//user:p%40ss@", 1))
	attempt.Secrets = append(attempt.Secrets, attempt.Secrets[0])
	if outcome := sender.Send(t.Context(), attempt); outcome != (delivery.Outcome{Status: 200}) {
		t.Fatalf("the outcome is %+v", outcome)
	}
	const signature = "v1,g0hM9SsE+OTPJTGt/tmIKtSyZlE3uFJELVlNIOLJ1OE="
	request := <-got
	for name, want := range map[string]string{
		"webhook-id": attempt.ID, "webhook-timestamp": "1614265330", "webhook-signature": signature + " " + signature,
		"Content-Type": "application/json", "Authorization": "Basic dXNlcjpwQHNz", "Body": `{"test": 2432232314}`,
	} {
		if got := request.Header.Get(name); got != want {
			t.Errorf("%s is %q, want %q", name, got, want)
		}
	}
}

func TestAnswers(t *testing.T) {
	for _, c := range []struct {
		retryAfter string
		want       delivery.Outcome
	}{
		{"5", delivery.Outcome{Status: 204}},
		{"", delivery.Outcome{Status: 307, Cause: delivery.Redirected}},
		{"", delivery.Outcome{Status: 410, Cause: delivery.Gone}},
		{"-1", delivery.Outcome{Status: 404, Cause: delivery.Refused}},
		{"120", delivery.Outcome{Status: 429, Cause: delivery.Refused, RetryAfter: 2 * time.Minute}},
		{"99999999999999999999", delivery.Outcome{Status: 429, Cause: delivery.Refused, RetryAfter: (1<<32 - 1) * time.Second}},
		{"Sat, 02 Jan 2027 11:05:30 GMT", delivery.Outcome{Status: 503, Cause: delivery.Refused, RetryAfter: 30 * time.Second}},
	} {
		var requests atomic.Int64
		sender, url := serve(t, func(w http.ResponseWriter, _ *http.Request) {
			requests.Add(1)
			w.Header().Set("Location", "/elsewhere")
			w.Header().Set("Date", "Sat, 02 Jan 2027 11:05:00 GMT")
			w.Header().Set("Retry-After", c.retryAfter)
			w.WriteHeader(c.want.Status)
		})
		if got := sender.Send(t.Context(), published(url)); got != c.want || requests.Load() != 1 {
			t.Errorf("got %+v after %d requests, want %+v", got, requests.Load(), c.want)
		}
	}
}

func TestAnAnswerThatNeverEnds(t *testing.T) {
	for _, chunk := range []int{0, 4096} {
		sender, url := serve(t, func(w http.ResponseWriter, r *http.Request) {
			_, _ = io.Copy(io.Discard, r.Body)
			for http.NewResponseController(w).Flush() == nil && chunk > 0 {
				_, _ = w.Write(make([]byte, chunk))
			}
			<-r.Context().Done()
		})
		if got := sender.Send(t.Context(), published(url)); got.Cause != "" {
			t.Errorf("the outcome is %+v", got)
		}
	}
}

func TestFailuresNameTheirCauseAndNotTheURL(t *testing.T) {
	secure := httptest.NewTLSServer(http.NotFoundHandler())
	defer secure.Close()
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	_, silent := serve(t, func(_ http.ResponseWriter, r *http.Request) {
		_, _ = io.Copy(io.Discard, r.Body)
		cancel()
		<-r.Context().Done()
	})
	sender, rude := serve(t, func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) })
	for _, c := range []struct {
		url  string
		want delivery.Cause
	}{{secure.URL, delivery.Untrusted}, {rude, delivery.Unreachable}, {silent, delivery.TimedOut}} {
		if got := sender.Send(ctx, published(c.url+"/secret")); got.Cause != c.want || got.Status != 0 || strings.Contains(got.Detail, "secret") {
			t.Errorf("got %+v, want %s", got, c.want)
		}
	}
	trusting := &Sender{roots: x509.NewCertPool()}
	defer trusting.Close()
	trusting.roots.AddCert(secure.Certificate())
	if got := trusting.Send(t.Context(), published(secure.URL)); got.Status != http.StatusNotFound {
		t.Errorf("with its certificate trusted, the outcome is %+v", got)
	}
}

func TestAWithdrawnAllowanceLeavesNoConnectionToUse(t *testing.T) {
	peers := make(chan string, 3)
	sender, url := serve(t, func(_ http.ResponseWriter, r *http.Request) { peers <- r.RemoteAddr })
	attempt := published(url)
	sender.Send(t.Context(), attempt)
	sender.Send(t.Context(), attempt)
	if first, second := <-peers, <-peers; first != second {
		t.Errorf("the connection was not kept: %s, then %s", first, second)
	}
	attempt.Allowed = nil
	for _, attempt.URL = range []string{url, strings.Replace(url, "127.0.0.1", "localhost", 1)} {
		if got := sender.Send(t.Context(), attempt); got.Cause != delivery.NotAllowed || len(peers) > 0 {
			t.Errorf("%s: the outcome is %+v", attempt.URL, got)
		}
	}
}

// The guard is called as a dialer would call it. None of these addresses is dialled.
func TestGuard(t *testing.T) {
	passes := func(address string, allowed ...netip.Prefix) bool {
		return guard(allowed)("tcp", netip.AddrPortFrom(netip.MustParseAddr(address), 443).String(), nil) == nil
	}
	forms := func(v4 string) []string {
		b := netip.MustParseAddr(v4).As4()
		return []string{v4, "::ffff:" + v4, "64:ff9b::" + v4, netip.AddrFrom16([16]byte{0x20, 0x02, b[0], b[1], b[2], b[3], 15: 1}).String()}
	}
	refused := strings.Fields(":: ::1 fe80::1 fe80::1%eth0 fc00::1 fd00::254 fec0::1 ff02::1 ::10.0.0.1 ::ffff:0:10.0.0.1 64:ff9b:1::1 2001::1 2001:db8::1 2002:a00:1::1%eth0")
	for _, v4 := range strings.Fields(`0.0.0.0 0.1.2.3 10.0.0.1 100.64.0.1 100.127.255.255 127.0.0.1 127.255.0.1 169.254.0.1
		172.16.0.1 172.31.255.255 192.0.0.1 192.168.1.1 198.18.0.1 224.0.0.1 240.0.0.1 255.255.255.255`) {
		refused = append(refused, forms(v4)...)
	}
	for _, address := range refused {
		if passes(address) {
			t.Errorf("%s is let through", address)
		}
	}
	for _, address := range append(forms("11.0.0.1"), "100.128.0.1", "172.32.0.1", "223.255.255.255", "2600::1") {
		if !passes(address) {
			t.Errorf("%s is refused", address)
		}
	}
	office := netip.MustParsePrefix("10.1.0.0/16")
	for address, want := range map[string]bool{"10.1.2.3": true, "::ffff:10.1.2.3": true, "10.2.0.1": false, "64:ff9b::10.1.2.3": false} {
		if passes(address, office) != want {
			t.Errorf("with %s allowed, %s passes: %v", office, address, !want)
		}
	}
}
