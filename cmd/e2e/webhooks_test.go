//go:build unix

package e2e

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"testing"

	webhooks "github.com/standard-webhooks/standard-webhooks/libraries/go"
)

func TestAcceptedWebhooksOutliveAKill(t *testing.T) {
	const token, count = "an-admin-token-for-this-test", 20
	t.Setenv("FALAJ_ADMIN_TOKEN", token)
	var verifier atomic.Pointer[webhooks.Webhook] // nil until the kill
	var hung atomic.Bool
	var verified sync.Map
	customer := upstream(t, func(_ http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		if v := verifier.Load(); v == nil {
			hung.Store(true)
			<-r.Context().Done()
		} else if v.Verify(body, r.Header) == nil {
			verified.Store(r.Header.Get("webhook-id"), string(body))
		}
	})
	d := newDeployment(t, upstream(t, ok), "  default: {}").serve()
	post := func(path, body string, status int) (answer struct{ ID, Secret string }) {
		t.Helper()
		request := must(http.NewRequestWithContext(t.Context(), "POST", d.console+"/api/v1"+path, strings.NewReader(body)))
		request.Header.Set("Authorization", "Bearer "+token)
		response := must(d.client.Do(request))
		defer response.Body.Close()
		if check(t, json.NewDecoder(response.Body).Decode(&answer)); response.StatusCode != status {
			t.Fatalf("%s gave %d, want %d", path, response.StatusCode, status)
		}
		return answer
	}
	payload := func(i int) string { return fmt.Sprintf(`{"order":  %d}`, i) }
	message := func(i int) string {
		return fmt.Sprintf(`{"tenant": "t0", "url": %q, "reference": "order-%d", "payload": %s}`, customer, i, payload(i))
	}
	post("/webhook-networks", `{"network": "127.0.0.1"}`, http.StatusCreated)
	first := post("/deliveries", message(0), http.StatusAccepted)
	eventually(t, "an attempt is in flight", hung.Load)
	ids := []string{first.ID}
	for i := 1; i < count; i++ {
		ids = append(ids, post("/deliveries", message(i), http.StatusAccepted).ID)
	}
	d.stop(syscall.SIGKILL)

	verifier.Store(must(webhooks.NewWebhook(first.Secret)))
	d.serve()
	for i, id := range ids {
		eventually(t, id+" arrives, signed and unchanged", func() bool {
			body, _ := verified.Load(id)
			return body == payload(i)
		})
	}
	if again := post("/deliveries", message(0), http.StatusOK); again.ID != first.ID || strings.Contains(d.output(), first.Secret) {
		t.Errorf("a repeat is %+v, or the secret was printed", again)
	}
}
