package demo

import (
	"encoding/json"
	"net/http"
	"time"
)

// reportTakes is long enough for parallel reports to run into their concurrency limit.
const reportTakes = 2 * time.Second

// busyPath stands for a call that the API's own supplier throttles.
const busyPath = "/v1/shipping/quote"

// sessionCookie is the one sign-in that the sample API knows, for a tenant that Falaj does not yet.
const sessionCookie = "sample_session=made-up"

// sampleAPI is a catalogue that knows nothing of limits. It repeats who the gateway says is calling.
func sampleAPI() http.Handler {
	mux := http.NewServeMux()
	answer := func(pattern string, status int, takes time.Duration, body func(*http.Request) any) {
		mux.HandleFunc(pattern, func(w http.ResponseWriter, r *http.Request) {
			select {
			case <-time.After(takes):
			case <-r.Context().Done():
				return
			}
			w.Header().Set("Content-Type", "application/json")
			w.WriteHeader(status)
			_ = json.NewEncoder(w).Encode(map[string]any{"tenant": r.Header.Get("Falaj-Tenant"), "data": body(r)})
		})
	}
	item := func(id string) map[string]string {
		return map[string]string{"id": id, "name": "Sample dates, 1 kg", "price": "24.00"}
	}
	items := func(*http.Request) any { return []any{item("1"), item("2")} }
	byID := func(r *http.Request) any { return item(r.PathValue("id")) }
	done := func(*http.Request) any { return "done" }

	answer("GET /v1/items", http.StatusOK, 0, items)
	answer("GET /v1/items/{id}", http.StatusOK, 0, byID)
	answer("POST /v1/items", http.StatusCreated, 0, done)
	answer("PUT /v1/items/{id}", http.StatusOK, 0, byID)
	answer("GET /v1/search", http.StatusOK, 0, items)
	answer("POST /v1/reports", http.StatusOK, reportTakes, done)
	answer("POST /login/otp", http.StatusOK, 0, done)
	answer("POST /v1/items/import", http.StatusOK, 0, done)
	answer("/graphql", http.StatusOK, 0, items)
	answer("GET /v1/invoices/{id}", http.StatusOK, 0, done) // in no class
	answer("GET "+busyPath, http.StatusTooManyRequests, 0, func(*http.Request) any { return "the courier is busy" })
	mux.HandleFunc("POST "+smsPath, sendMessage)
	mux.HandleFunc("POST "+chatPath, streamChat)
	mux.HandleFunc("GET /whoami", func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get("Cookie") != sessionCookie {
			w.WriteHeader(http.StatusUnauthorized)
			return
		}
		_ = json.NewEncoder(w).Encode(map[string]string{"tenant": "sample-bakery", "user": "user-1", "name": "مخبز العينات التجريبي"})
	})
	receiveWebhooks(mux)
	return mux
}
