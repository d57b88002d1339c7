package gateway_test

import (
	"bufio"
	"bytes"
	"compress/gzip"
	"encoding/json"
	"fmt"
	"io"
	"mime/multipart"
	"net"
	"net/http"
	"strings"
	"sync/atomic"
	"testing"
	"testing/iotest"
	"time"
)

// echoing is the gateway and the real forwarder in front of an API that answers with the body it got.
type echoing struct {
	rig
	front string
	// heard counts the requests of which the API saw so much as the headers.
	heard *atomic.Int64
}

func openEchoing(t *testing.T, settings string) echoing {
	e := echoing{heard: new(atomic.Int64)}
	e.rig, e.front = proxied(t, settings, func(w http.ResponseWriter, r *http.Request) {
		e.heard.Add(1)
		body, _ := io.ReadAll(r.Body)
		_, _ = w.Write(body)
	})
	return e
}

const echoed = "200"

// posts checks the outcome of a request, sent with a declared length or chunked: echoed, or else a
// refusal's status, code and bound.
func (e echoing) posts(want string, chunked bool, target, body string, headers ...string) {
	e.t.Helper()
	var reader io.Reader = strings.NewReader(body)
	if chunked {
		reader = iotest.HalfReader(reader)
	}
	request, _ := http.NewRequestWithContext(e.t.Context(), http.MethodPost, e.front+target, reader)
	for i := 0; i < len(headers); i += 2 {
		request.Header.Set(headers[i], headers[i+1])
	}
	before := e.heard.Load()
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		e.t.Fatal(err)
	}
	defer response.Body.Close()
	answer, _ := io.ReadAll(response.Body)
	var refusal struct{ Code, Bound string }
	if response.StatusCode != http.StatusOK {
		_ = json.Unmarshal(answer, &refusal)
	}
	switch got := strings.TrimSpace(fmt.Sprint(response.StatusCode, " ", refusal.Code, " ", refusal.Bound)); {
	case got != want:
		e.t.Errorf("%s %.80q: got %s, want %s", target, body, got, want)
	case got == echoed && string(answer) != body:
		e.t.Errorf("%d bytes were sent, and the API got %d others", len(body), len(answer))
	case got != echoed && e.heard.Load() != before:
		e.t.Errorf("%s %.80q was refused, but reached the API", target, body)
	}
}

func gzipped(text string) string {
	var out bytes.Buffer
	w := gzip.NewWriter(&out)
	_, _ = io.WriteString(w, text)
	_ = w.Close()
	return out.String()
}

func batchOf(records int) string {
	return `{"items":[` + strings.TrimSuffix(strings.Repeat(`{"id":1},`, records), ",") + `]}`
}

func uploadOf(sizes ...int) string {
	var out bytes.Buffer
	w := multipart.NewWriter(&out)
	_ = w.SetBoundary("boundary-of-the-test")
	for _, size := range sizes {
		file, _ := w.CreateFormFile("file", "scan.pdf")
		_, _ = file.Write(bytes.Repeat([]byte{'x'}, size))
	}
	_ = w.Close()
	return out.String()
}

func TestTheUpstreamGetsOnlyWhatKeepsToTheBounds(t *testing.T) {
	const bounds = "bounds: {body: 512KiB, records: {path: items, max: 5}, files: 2, file_size: 300KiB, page_size: {param: limit, max: 100}}"
	asJSON, asGzip := []string{"Content-Type", "application/json"}, []string{"Content-Encoding", "gzip"}
	asUpload := []string{"Content-Type", "multipart/form-data; boundary=boundary-of-the-test"}
	full := batchOf(5) + strings.Repeat(" ", 512<<10-len(batchOf(5)))
	enforcing, observing := openEchoing(t, bounds), openEchoing(t, "mode: observe, "+bounds)
	for _, c := range []struct {
		want, target, body string
		headers            []string
	}{
		{echoed, "/?limit=100", "", nil},
		{echoed, "/", full, asJSON},
		{echoed, "/", gzipped(full), asGzip},
		{echoed, "/", uploadOf(300<<10, 10), asUpload},
		{"413 body_too_large body", "/", full + " ", asJSON},
		{"413 body_too_large body", "/", gzipped(full + " "), asGzip},
		{"422 bounds_exceeded records", "/", batchOf(6), []string{"Content-Type", "text/plain"}},
		{"422 bounds_exceeded records", "/", gzipped(batchOf(6)), asGzip},
		{"422 bounds_exceeded files", "/", uploadOf(1, 1, 1), asUpload},
		{"422 bounds_exceeded file_size", "/", uploadOf(300<<10 + 1), asUpload},
		{"422 bounds_exceeded page_size", "/?limit=5&limit=5e3", "", nil},
		{"422 bounds_exceeded page_size", "/", `{"limit":500}`, asJSON},
		{"400 bad_request", "/", `{items:[1,2,3,4,5,6]}`, asJSON},
		{"400 bad_request", "/", batchOf(1), []string{"Content-Encoding", "compress"}},
	} {
		for _, chunked := range []bool{false, true} {
			enforcing.posts(c.want, chunked, c.target, c.body, c.headers...)
			observing.posts(echoed, chunked, c.target, c.body, c.headers...)
		}
	}
	observing.posts(echoed, true, "/", batchOf(500_000), asJSON...)
}

func TestABatchWeighsItsRecordsAndARefusedOneNothing(t *testing.T) {
	e := openEchoing(t, "limits: {ip: {rate: 10/h}}, bounds: {records: {path: items, max: 80}}, weigh: {by: records, per: 10}")
	e.posts("422 bounds_exceeded records", false, "/", batchOf(81))
	e.posts(echoed, false, "/", batchOf(71))
	e.posts("429 rate_limited", false, "/", batchOf(21))
	e.posts(echoed, false, "/", batchOf(20))
	e.posts("429 rate_limited", false, "/", batchOf(0))
}

func TestAGraphQLRequestWeighsItsComplexity(t *testing.T) {
	e := openEchoing(t, "limits: {ip: {rate: 5/h}}, bounds: {graphql: {depth: 2, complexity: 4}}, weigh: {by: complexity}")
	for _, step := range [][2]string{
		{"{a{b{c}}}", "422 bounds_exceeded depth"}, {"{a b c d e}", "422 bounds_exceeded complexity"}, {"{a", "400 bad_request"},
		{"{a b c d}", echoed}, {"{a b}", "429 rate_limited"}, {"{a}", echoed},
	} {
		e.posts(step[1], false, "/", `{"query":"`+step[0]+`"}`, "Content-Type", "application/json")
	}
}

func TestAPhoneNumberGetsThreeCodesInTenMinutes(t *testing.T) {
	e := openEchoing(t, "limits: {field: {from: body.phone, region: SA, rate: 3/10min, algorithm: sliding_window}}")
	e.posts(echoed, false, "/", `{"phone":"+966 50 123 4567"}`, "Content-Type", "application/json")
	e.posts(echoed, true, "/", "phone=050-123-4567", "Content-Type", "application/x-www-form-urlencoded")
	e.posts("400 bad_request", false, "/?phone=0501234567", `{"phone":"0559876543"}`)
	e.posts(echoed, false, "/", `{"phone":966501234567}`, "Content-Type", "text/plain")
	e.posts("429 rate_limited", false, "/", `{"phone":"٠٥٠١٢٣٤٥٦٧"}`)
	e.posts(echoed, false, "/", `{"phone":"+971 50 123 4567"}`)
	e.Time.Advance(10 * time.Minute)
	e.posts(echoed, false, "/", `{"phone":"00966501234567"}`)
}

// firstStatus sends the start of a request, and returns the status that answers it.
func (e echoing) firstStatus(headersAndStart string) int {
	e.t.Helper()
	connection, err := net.Dial("tcp", strings.TrimPrefix(e.front, "http://"))
	if err != nil {
		e.t.Fatal(err)
	}
	defer connection.Close()
	_ = connection.SetDeadline(time.Now().Add(20 * time.Second))
	_, _ = io.WriteString(connection, "POST / HTTP/1.1\r\nHost: api.example.com\r\n"+headersAndStart)
	response, err := http.ReadResponse(bufio.NewReader(connection), nil)
	if err != nil {
		e.t.Fatal(err)
	}
	defer response.Body.Close()
	return response.StatusCode
}

func TestARefusalDoesNotWaitForTheBody(t *testing.T) {
	e := openEchoing(t, "limits: {ip: {rate: 1/h}}, bounds: {body: 1MiB, records: {max: 2}}")
	for start, want := range map[string]int{
		"Expect: 100-continue\r\nContent-Length: 2000000\r\n\r\n": http.StatusRequestEntityTooLarge,
		"Expect: 100-continue\r\nContent-Length: 20\r\n\r\n":      http.StatusContinue,
		"Content-Length: 1000000\r\n\r\n[1,2,3,":                  http.StatusUnprocessableEntity,
	} {
		if got := e.firstStatus(start); got != want || e.heard.Load() > 0 {
			t.Errorf("%q: got %d, want %d; the API heard %d", start, got, want, e.heard.Load())
		}
	}
	e.posts(echoed, false, "/", "[1]", "Expect", "100-continue")
	if got := e.firstStatus("Expect: 100-continue\r\nContent-Length: 20\r\n\r\n"); got != http.StatusTooManyRequests {
		t.Errorf("a caller over its rate got %d", got)
	}
}
