package client

import (
	"net/http"
	"testing"
	"time"
)

func FuzzHeaders(f *testing.F) {
	f.Add(`"reads.tenant";r=4;t=12, "slots";r=1`, `"reads.tenant";q=600;w=60;falaj-burst=50, "slots";q=2;qu="concurrent-requests"`, "2", "")
	f.Add(`"a";r=999999999999999`, `"a";q=1;w=0`, "Sat, 02 Jan 9999 11:05:00 GMT", "Sat, 02 Jan 2027 11:05:00 GMT")
	f.Fuzz(func(t *testing.T, standing, policy, wait, date string) {
		header := http.Header{"Ratelimit": {standing}, "Ratelimit-Policy": {policy}, "Retry-After": {wait}, "Date": {date}}
		if got := retryAfter(header, time.Unix(1_800_000_000, 0)); got < 0 || got > longestWait {
			t.Fatalf("the wait is %v", got)
		}
		readings := readLimits(header)
		for _, r := range readings {
			if len(readings) > maxLimits || r.quota <= 0 || r.burst <= 0 || min(r.window, r.remaining, r.reset) < 0 || max(r.quota, r.burst, r.window, r.remaining, r.reset) >= 1e15 {
				t.Fatalf("among %d readings is %+v", len(readings), r)
			}
		}
	})
}
