package web_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/labstack/echo/v4"

	"github.com/falaj-gateway/falaj/web"
)

// benchPolicies have each request meet one rate or three, and be billed.
var benchPolicies = map[int]string{
	1: `classes: {reads: {routes: [GET /items], limits: {tenant: {rate: 1000000000/min}}}}`,
	3: `classes: {reads: {routes: [GET /items], limits: {
  tenant: {rate: 1000000000/min}, key: {rate: 1000000000/min}, deployment: {rate: 1000000000/min}}}}`,
}

// discard keeps only the status.
type discard struct {
	header http.Header
	status int
}

func (d *discard) Header() http.Header            { return d.header }
func (d *discard) Write(data []byte) (int, error) { return len(data), nil }
func (d *discard) WriteHeader(status int)         { d.status = status }

func importTenants(b *testing.B, falaj *web.Falaj, count int) (keys []string) {
	var file strings.Builder
	file.WriteString("id,key\n")
	for i := range count {
		keys = append(keys, fmt.Sprintf("sk_%044d", i))
		fmt.Fprintf(&file, "tenant-%d,%s\n", i, keys[i])
	}
	request, answer := httptest.NewRequest("POST", "/api/v1/tenants/import", strings.NewReader(file.String())), httptest.NewRecorder()
	request.Header.Set("Authorization", "Bearer "+adminToken)
	request.Header.Set("Content-Type", "text/csv")
	if falaj.Admin().ServeHTTP(answer, request); answer.Code != http.StatusOK {
		b.Fatal(answer.Body)
	}
	return keys
}

// BenchmarkEmbedded times all that the middleware adds to a request, on real files: the key, the
// limits, the request id, history, metrics, billing, and the headers both ways. Tenants call in turn.
func BenchmarkEmbedded(b *testing.B) {
	for _, mount := range []string{"http", "echo"} {
		for _, tenants := range []int{100, 10_000} {
			for _, rates := range []int{1, 3} {
				b.Run(fmt.Sprintf("%s/tenants=%d/rates=%d", mount, tenants, rates), func(b *testing.B) {
					benchmarkEmbedded(b, mount, tenants, benchPolicies[rates])
				})
			}
		}
	}
}

func benchmarkEmbedded(b *testing.B, mount string, tenants int, policy string) {
	answer204 := http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusNoContent) })
	falaj := open(b, policy)
	keys, handler := importTenants(b, falaj, tenants), falaj.Middleware(answer204)
	if mount == "echo" {
		e := echo.New()
		e.Use(falaj.Echo)
		e.GET("/items", echo.WrapHandler(answer204))
		handler = e
	}
	request, answer := httptest.NewRequest("GET", "/items", nil), &discard{header: http.Header{}}
	call := func(i int) {
		clear(request.Header)
		clear(answer.header)
		request.Header["X-Api-Key"] = keys[i%len(keys):][:1]
		if handler.ServeHTTP(answer, request); answer.status != http.StatusNoContent {
			b.Fatal("refused with ", answer.status)
		}
	}
	for i := range keys { // The first request in each table of counters waits for the disk.
		call(i)
	}
	b.ReportAllocs()
	for i := 0; b.Loop(); i++ {
		call(i)
	}
}
