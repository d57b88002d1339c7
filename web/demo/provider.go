package demo

import (
	"encoding/json"
	"fmt"
	"net/http"
)

// The paid routes.
const (
	smsPath  = "/v1/sms"
	chatPath = "/v1/chat/completions"
)

// The sample provider answers by whom a message is for.
const (
	toAnyone = "customer"
	// A campaign is queued, and its cost known only later.
	toCampaign = "campaign"
	// For a customer who is roaming the provider fails without saying whether it sent anything.
	toRoaming = "roaming"
	// A message abroad costs more than its estimate.
	toAbroad = "abroad"
)

func messageTo(recipient string) string { return `{"to": "` + recipient + `"}` }

const chatRequest = `{"model": "sample-small", "stream": true, "stream_options": {"include_usage": true}, "max_tokens": 800,
 "messages": [{"role": "user", "content": "Describe these dates for the catalogue."}]}`

func sendMessage(w http.ResponseWriter, r *http.Request) {
	var message struct{ To string }
	_ = json.NewDecoder(r.Body).Decode(&message) // Anything else is an ordinary message.
	status, cost := http.StatusCreated, "0.22"
	switch message.To {
	case toRoaming:
		w.WriteHeader(http.StatusBadGateway)
		return
	case toCampaign:
		status, cost = http.StatusAccepted, "pending"
	case toAbroad:
		cost = "0.60"
	}
	w.Header().Set("Falaj-Cost", cost)
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	_ = json.NewEncoder(w).Encode(map[string]string{"status": "accepted"})
}

// streamChat answers as OpenAI's chat completions do, with the usage last.
func streamChat(w http.ResponseWriter, _ *http.Request) {
	w.Header().Set("Content-Type", "text/event-stream")
	for _, event := range []string{
		`{"model": "sample-small", "choices": [{"index": 0, "delta": {"content": "Soft and sweet."}, "finish_reason": null}]}`,
		`{"model": "sample-small", "choices": [{"index": 0, "delta": {}, "finish_reason": "stop"}]}`,
		`{"model": "sample-small", "choices": [], "usage": {"prompt_tokens": 100, "completion_tokens": 300}}`,
		"[DONE]",
	} {
		fmt.Fprintf(w, "data: %s\n\n", event)
		_ = http.NewResponseController(w).Flush()
	}
}
