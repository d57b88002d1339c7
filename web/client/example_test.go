package client_test

import (
	"errors"
	"fmt"
	"log"
	"net/http"
	"net/http/httptest"
	"strings"
	"time"

	"github.com/falaj-gateway/falaj/web/client"
)

func ExampleTransport() {
	gateway := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		w.WriteHeader(http.StatusCreated)
	}))
	defer gateway.Close()

	api := &http.Client{Transport: &client.Transport{Deadline: 30 * time.Second}}
	response, err := api.Post(gateway.URL+"/v1/sms", "application/json", strings.NewReader(`{"text": "Hello"}`))
	if err != nil {
		log.Fatal(err)
	}
	defer response.Body.Close()
	fmt.Println(response.Status)
	// Output: 201 Created
}

// A job names its own operation, so that its next run is a retry and not a second message.
func ExampleError() {
	gateway := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Falaj-Reason", "rate_limited")
		w.Header().Set("Retry-After", "3600")
		w.WriteHeader(http.StatusTooManyRequests)
	}))
	defer gateway.Close()

	request, _ := http.NewRequest(http.MethodPost, gateway.URL+"/v1/sms", strings.NewReader(`{"text": "Hello"}`))
	request.Header.Set("Idempotency-Key", "order-7")
	_, err := (&http.Client{Transport: &client.Transport{}}).Do(request)
	if failure, is := errors.AsType[*client.Error](err); is {
		switch failure.Outcome {
		case client.Failed, client.Pending:
			fmt.Println("run", failure.OperationID, "again in", failure.RetryAfter)
		case client.Completed:
			fmt.Println("it was sent")
		case client.Unknown:
			fmt.Println("find out whether it was sent")
		}
	}
	// Output: run order-7 again in 1h0m0s
}
