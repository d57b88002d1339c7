package poll

import (
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/falaj-gateway/falaj/enforce/pressure"
	"github.com/falaj-gateway/falaj/policyrecord"
)

func TestRead(t *testing.T) {
	for _, c := range []struct {
		status       int
		answer, path string
		want         float64
		fault        pressure.Fault
	}{
		{200, " 0.75\n", "", 0.75, ""},
		{200, `{"pool": {"used": 12}}`, "pool.used", 12, ""},
		{200, `{"data": {"result": [{"value": [1700000000, "81.5"]}]}}`, "data.result.0.value.1", 81.5, ""},
		{200, `{"cpu": 1}`, "", 0, pressure.FaultNoNumber},
		{200, `{"cpu": null}`, "cpu", 0, pressure.FaultNoNumber},
		{200, `{"cpu": "NaN"}`, "cpu", 0, pressure.FaultNoNumber},
		{200, "502 Bad Gateway", "", 0, pressure.FaultNoNumber},
		{200, strings.Repeat(" ", maxAnswerBytes) + "1", "", 0, pressure.FaultTooLarge},
		{500, "1", "", 0, pressure.FaultStatus},
		{302, "1", "", 0, pressure.FaultStatus},
	} {
		server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			if r.URL.Path != "/moved" {
				w.Header().Set("Location", "/moved")
				w.WriteHeader(c.status)
			}
			_, _ = io.WriteString(w, c.answer)
		}))
		if got, fault := New().Read(t.Context(), policyrecord.Signal{URL: server.URL, Path: c.path}); got != c.want || fault != c.fault {
			t.Errorf("%d %.40s gave %v and %q", c.status, c.answer, got, fault)
		}
		server.Close()
	}
}
