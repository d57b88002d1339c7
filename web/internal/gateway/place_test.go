package gateway_test

import (
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/falaj-gateway/falaj/locales"
	"github.com/falaj-gateway/falaj/web/internal/node"
	"github.com/falaj-gateway/falaj/web/internal/nodetest"
)

func TestOneTenantsHungRequestsLeaveRoomForOthers(t *testing.T) {
	policy := "deployment: {upstream: \"http://127.0.0.1:9\"}\n" + oneClass("limits: {tenant: {rate: 13/h}}")
	r := rig{nodetest.Open(t, policy, func(o *node.Options) { o.MaxRequests = 16 }), t}
	greedy, other := r.AddTenant("greedy", ""), r.AddTenant("other", "")
	var held []func()
	for range 12 {
		held = append(held, r.hold(greedy, "GET", "/items"))
	}
	r.refused(r.Call(greedy, "GET", "/items"), 503, "capacity_exhausted")
	r.admits(5, 5, other, "GET", "/items")
	for _, release := range held {
		release()
	}
	r.admits(1, 2, greedy, "GET", "/items") // The refusal was free.
	if left := r.metric("falaj_requests_in_flight"); left != 0 {
		t.Errorf("%v places are still taken", left)
	}
}

func TestATenantsQuestionsAreBounded(t *testing.T) {
	r := open(t, "", oneClass(""))
	curious, other := r.AddTenant("curious", ""), r.AddTenant("other", "")
	r.admits(3000, 3000, curious, "GET", "/.falaj/webhooks")
	r.Time.Advance(4 * time.Second)
	answer := r.Call(curious, "GET", "/.falaj/usage")
	r.has(answer, "Falaj-Reason", "asked_too_often", "Retry-After", "6")
	if answer.Code != http.StatusTooManyRequests || strings.Contains(answer.Body.String(), locales.MissingMark) {
		t.Errorf("got %d %s", answer.Code, answer.Body)
	}
	r.admits(1, 1, curious, "GET", "/items")
	r.admits(1, 1, other, "GET", "/.falaj/limits")
	r.Time.Advance(6 * time.Second)
	r.admits(1, 1, curious, "GET", "/.falaj/limits")
}
