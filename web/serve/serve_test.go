package serve_test

import (
	"context"
	"io"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"testing"
	"time"

	"github.com/jonboulle/clockwork"

	"github.com/falaj-gateway/falaj/web/serve"
)

func TestAStopWaitsForAnswersButNotForSubscriptions(t *testing.T) {
	finish := make(chan struct{})
	api := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Type", "text/event-stream; charset=utf-8")
		w.(http.Flusher).Flush()
		select {
		case <-finish:
			_, _ = io.WriteString(w, "data: done\n\n")
		case <-r.Context().Done():
		}
	}))
	defer api.Close()
	options := serve.Options{Listen: "127.0.0.1:0", Admin: "127.0.0.1:0"}
	options.Data, options.Clock, options.Log = t.TempDir(), clockwork.NewRealClock(), slog.New(slog.DiscardHandler)
	options.Policy.Upstream, options.Scratch = api.URL, true
	server, err := serve.Start(t.Context(), options)
	if err != nil {
		t.Fatal(err)
	}
	stream := func(method string) io.Reader {
		request, _ := http.NewRequestWithContext(t.Context(), method, server.Node.GatewayURL+"/events", nil)
		answer, err := http.DefaultClient.Do(request)
		if err != nil {
			t.Fatal(err)
		}
		t.Cleanup(func() { _ = answer.Body.Close() })
		return answer.Body
	}
	subscription, completion := stream(http.MethodGet), stream(http.MethodPost)

	drain, cancel := context.WithTimeout(t.Context(), 20*time.Second)
	defer cancel()
	stopped := make(chan error)
	go func() { stopped <- server.Stop(drain, 0) }()
	if _, err := io.ReadAll(subscription); err == nil || drain.Err() != nil {
		t.Errorf("the subscription ended with %v, and the drain with %v", err, drain.Err())
	}
	close(finish)
	if got, err := io.ReadAll(completion); err != nil || string(got) != "data: done\n\n" {
		t.Errorf("the POST got %q, %v", got, err)
	}
	if err := <-stopped; err != nil {
		t.Error(err)
	}
}
