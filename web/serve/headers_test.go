package serve_test

import (
	"log/slog"
	"net/http"
	"strings"
	"testing"

	"github.com/jonboulle/clockwork"

	"github.com/falaj-gateway/falaj/web/serve"
)

func TestHeadersAreBounded(t *testing.T) {
	options := serve.Options{Listen: "127.0.0.1:0", Admin: "127.0.0.1:0"}
	options.Data, options.Clock, options.Log = t.TempDir(), clockwork.NewRealClock(), slog.New(slog.DiscardHandler)
	options.Policy.Upstream, options.Scratch = "http://127.0.0.1:9", true
	server, err := serve.Start(t.Context(), options)
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = server.Stop(t.Context(), 0) }()
	for _, url := range []string{server.Node.GatewayURL + "/.falaj/ready", server.ConsoleURL + "/healthz"} {
		for kiB, want := range map[int]int{63: http.StatusOK, 80: http.StatusRequestHeaderFieldsTooLarge} {
			request, _ := http.NewRequestWithContext(t.Context(), http.MethodGet, url, nil)
			request.Header.Set("Long", strings.Repeat("a", kiB<<10))
			answer, err := http.DefaultClient.Do(request)
			if err != nil {
				t.Fatal(err)
			}
			if _ = answer.Body.Close(); answer.StatusCode != want {
				t.Errorf("%d KiB to %s got %s", kiB, url, answer.Status)
			}
		}
	}
}
