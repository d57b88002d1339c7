package demo

import (
	"cmp"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"time"
)

// call is one request of the script.
type call struct {
	caller
	at           time.Time
	method, path string
}

// burst is a tenant's habit of sending too much at once.
type burst struct {
	tenant, method, path string
	// It lasts for minutes, once in every so many.
	minutes, every int64
	// calls are spread over that many seconds of each minute.
	calls, seconds int
}

func bursts() []burst {
	return []burst{
		{importer, "GET", "/v1/items/7", 4, 211, 190, 60},
		{reporter, "POST", "/v1/reports", 1, 47, 6, 1},
		{outgrown, "GET", "/v1/items/3", 2, 9, 9, 60},
		{shipper, "GET", "/v1/search", 2, 67, 45, 60},
		{shipper, "GET", busyPath, 1, 173, 8, 60},
		{stranger, "POST", "/login", 2, 359, 30, 60},
		{stranger, "GET", "/v1/items", 1, 131, 6, 60},
	}
}

// minute returns the calls of the minute that begins at start, in order. The same minute always
// has the same calls, whether it is played as the past or live.
func (c *cast) minute(start time.Time) (calls []call) {
	number := start.Unix() / 60
	random := rand.New(rand.NewPCG(uint64(number), 0))
	add := func(by caller, method, path string, seconds int) {
		calls = append(calls, call{by, start.Add(time.Duration(random.Int64N(int64(seconds) * int64(time.Second)))), method, path})
	}
	// Ordinary traffic peaks at one in the afternoon in Riyadh, and favours the first tenants.
	daylight := (1 + math.Cos(2*math.Pi*float64((number-10*60)%(24*60))/(24*60))) / 2
	for range 4 + int(14*daylight) + random.IntN(4) {
		callers := c.callers[c.ids[min(random.IntN(len(c.ids)), random.IntN(len(c.ids)))]]
		method, path := ordinaryRequest(random)
		add(callers[random.IntN(len(callers))], method, path, 60)
	}
	for _, b := range bursts() {
		if number%b.every < b.minutes {
			for range b.calls*3/4 + random.IntN(b.calls/2) {
				add(c.callers[b.tenant][0], b.method, b.path, b.seconds)
			}
		}
	}
	slices.SortFunc(calls, func(a, b call) int { return cmp.Compare(a.at.UnixNano(), b.at.UnixNano()) })
	return calls
}

func ordinaryRequest(random *rand.Rand) (method, path string) {
	id := 1 + random.IntN(500)
	switch share := random.IntN(100); {
	case share < 60:
		return "GET", fmt.Sprint("/v1/items/", id)
	case share < 72:
		return "GET", "/v1/items"
	case share < 84:
		return "GET", "/v1/search"
	case share < 95:
		return "PUT", fmt.Sprint("/v1/items/", id)
	case share < 99:
		return "GET", fmt.Sprint("/v1/invoices/", id)
	}
	return "POST", "/v1/reports"
}
