package nodetest

import (
	"net/http"
	"net/http/httptest"

	"github.com/falaj-gateway/falaj/enforce/ledger"
)

// ChargingPolicy has paid classes, each at POST /NAME. Of them, otp needs no key.
const ChargingPolicy = `
deployment: {name: sa-riyadh, timezone: Asia/Riyadh, currency: SAR, budget: 500.00/month, upstream: "http://127.0.0.1:9000"}
classes:
  sms: {routes: [POST /sms], spend: {reserve: 0.25, unit: message, budget: 15.00/day}}
  calls: {routes: [POST /calls], spend: {reserve: 1.00}}
  otp: {routes: [POST /otp], public: true, limits: {ip: {rate: 1000/min}}, spend: {reserve: 0.10, budget: 300.00/day}}
`

// Lost is the cost with which Charge leaves an operation uncertain.
const Lost = "lost"

// Charge sends an operation to a class of ChargingPolicy. Its upstream reports the cost, which may
// also be "pending" or Lost, and the reference unless that is empty.
func (r *Rig) Charge(key, class, id, cost, reference string) {
	r.t.Helper()
	answer, reached := httptest.NewRecorder(), false
	r.Gateway.Wrap(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		if reached = true; reference != "" {
			w.Header().Set("Falaj-Reference", reference)
		}
		if cost == Lost {
			w.WriteHeader(http.StatusBadGateway)
			return
		}
		w.Header().Set("Falaj-Cost", cost)
		w.WriteHeader(http.StatusOK)
	})).ServeHTTP(answer, r.Request(key, http.MethodPost, "/"+class, "Idempotency-Key", id))
	if !reached {
		r.t.Fatalf("the operation %q was not dispatched: %d %s", id, answer.Code, answer.Body)
	}
}

// Dispute leaves an operation of the class sms that was released while it ran, and then cost 0.30.
func (r *Rig) Dispute(key, tenantID, id string) {
	r.t.Helper()
	r.Gateway.Wrap(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		_, err := r.Ledger.Release(r.t.Context(), Actor(), tenantID, id, ledger.Resolution{})
		r.must(err)
		w.Header().Set("Falaj-Cost", "0.30")
	})).ServeHTTP(httptest.NewRecorder(), r.Request(key, http.MethodPost, "/sms", "Idempotency-Key", id))
}
