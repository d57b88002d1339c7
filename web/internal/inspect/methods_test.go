package inspect

import (
	"errors"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/falaj-gateway/falaj/web/internal/identity"
)

const (
	formType      = "application/x-www-form-urlencoded"
	jsonType      = "application/json; charset=utf-8"
	multipartType = "multipart/form-data; boundary=----FormBoundaryX"
	lastDelimiter = "------FormBoundaryX--\r\n"
)

var padding = strings.Repeat("x", 3*peekBytes)

func always() bool { return true }

func part(parameters, content string) string {
	return "------FormBoundaryX\r\nContent-Disposition: form-data; " + parameters + "\r\n\r\n" + content + "\r\n"
}

func post(contentType string, body io.Reader) *http.Request {
	r := httptest.NewRequest(http.MethodPost, "/", body)
	r.Header.Set("Content-Type", contentType)
	return r
}

func methodsOf(t *testing.T, r *http.Request) string {
	t.Helper()
	methods, err := Methods(r, namesOf(r), always, nil)
	if err != nil {
		t.Fatal(err)
	}
	return strings.Join(methods, " ")
}

func TestOverridesInHeadersAndQuery(t *testing.T) {
	for _, c := range []struct {
		query, want string
		header      http.Header
	}{
		{query: "page=2&payment_method=card&_methods=PUT&a=_method=PUT&_method=", want: "POST"},
		{query: "_method=post", want: "POST"},
		{query: "a=1&_method=delete", want: "DELETE POST"},
		{query: "%5F%6dethod=%50UT&a=%zz", want: "PUT POST"},
		{query: "a=1;_method=PUT&_method=GET", want: "GET PUT POST"},
		{query: strings.Repeat("+", 100) + ".method=PUT&_method%5B%5D=GET", want: "GET PUT POST"},
		{header: http.Header{"X-Http-Method-Override": {"put", "DELETE, PUT"}}, want: "DELETE PUT POST"},
		{header: http.Header{"X_http_method": {"PUT"}, "X-Method_override": {"GET"}}, want: "GET PUT POST"},
	} {
		r := httptest.NewRequest(http.MethodPost, "/?"+c.query, nil)
		r.Header = c.header
		if got := methodsOf(t, r); got != c.want {
			t.Errorf("%s %v: got %s, want %s", c.query, c.header, got, c.want)
		}
	}
	r := httptest.NewRequest(http.MethodPost, "/?_method=GET,PUT,PATCH,DELETE", nil)
	if _, err := Methods(r, namesOf(r), always, nil); !errors.Is(err, ErrTooManyMethods) {
		t.Errorf("five methods: %v", err)
	}
}

func TestOverridesInABodyThatArrivesIntact(t *testing.T) {
	capture := "--other\r\nContent-Disposition: form-data; name=\"_method\"\r\n\r\nPUT\r\n&_method=PUT"
	for name, c := range map[string]struct{ contentType, body, want string }{
		"form":              {formType, "a=1&%5Fmethod=put", "PUT POST"},
		"form, untyped":     {"", "_method=PUT", "PUT POST"},
		"form, long":        {formType, "_method=PUT&a=" + padding, "PUT POST"},
		"form, in a value":  {formType, "a=" + padding + "_method=PUT%26_method%3DPUT", "POST"},
		"form, just peeked": {formType, "a=" + padding[:peekBytes-15] + "&_method=PUT&", "PUT POST"},
		"json":              {jsonType, `{"a":{"b":["}\"\\"]}, "_method" : "put"}`, "PUT POST"},
		"json, escaped":     {"Application/VND.api+JSON", `{"\u005f\u006dethod":"\u0050UT","a":"` + padding + `"}`, "PUT POST"},
		"json, no string":   {jsonType, `{"_method":{"a":"PUT"},"b":"GET"}`, "POST"},
		"json, nested":      {jsonType, `{"a":"` + padding + `","b":{"_method":"PUT"},"c":"_method","d":"\"_method\":"}`, "POST"},
		"json, array":       {jsonType, `["_method",{"_method":"PUT"}]`, "POST"},
		"json, as a form":   {formType + "; x=/json", `{"_method":"PUT"}`, "PUT POST"},
		"multipart":         {multipartType, part(`name="a"`, "1") + part(`name="_method"`, "put") + lastDelimiter, "PUT POST"},
		"multipart, folded": {multipartType, part("\r\n NAME=_method", "PUT") + part("name=a", padding), "PUT POST"},
		"multipart, LF":     {multipartType, strings.ReplaceAll(part(`name='_method'`, "PUT"), "\r", ""), "PUT POST"},
		"multipart, file":   {multipartType, part(`name="f"; filename="_method"`, padding+"\r\n"+capture) + lastDelimiter, "POST"},
		"two boundaries":    {"multipart/form-data; xboundary=other; boundary=b", capture, "PUT POST"},
	} {
		t.Run(name, func(t *testing.T) {
			for _, body := range []io.Reader{strings.NewReader(c.body), iotest.OneByteReader(strings.NewReader(c.body))} {
				r := post(c.contentType, body)
				if got := methodsOf(t, r); got != c.want {
					t.Errorf("got %s, want %s", got, c.want)
				}
				if err := iotest.TestReader(r.Body, []byte(c.body)); err != nil {
					t.Errorf("%.200v", err)
				}
			}
		})
	}
}

// The field slides across the end of the peeked bytes, so that it is cut at each of its own.
func TestAnOverrideIsReportedOrWithheld(t *testing.T) {
	for contentType, build := range map[string]func(string) string{
		formType:      func(pad string) string { return "a=" + pad + "&%5Fmethod=PUT" },
		jsonType:      func(pad string) string { return `{"a":"` + pad + `","\u005fmethod":"PUT"}` },
		multipartType: func(pad string) string { return part("name=a", pad) + part(`name="_method"`, "PUT") + lastDelimiter },
	} {
		outcomes := map[string]int{}
		for size := peekBytes - 200; size < peekBytes+10; size++ {
			r := post(contentType, strings.NewReader(build(padding[:size])))
			methods, err := Methods(r, namesOf(r), always, nil)
			outcome, forwarded := "refused", []byte{}
			if err == nil {
				outcome = "withheld"
				forwarded, err = io.ReadAll(iotest.HalfReader(r.Body))
			}
			if err == nil && methods[0] == http.MethodPut {
				outcome = "reported"
			} else if !errors.Is(err, ErrLateOverride) || strings.Contains(string(forwarded), "P") {
				t.Fatalf("%s, padded by %d: methods %v, error %v", contentType, size, methods, err)
			}
			outcomes[outcome]++
		}
		if len(outcomes) != 3 {
			t.Errorf("%s: outcomes %v", contentType, outcomes)
		}
	}
}

func TestAPartHeaderCannotBePaddedOutOfSight(t *testing.T) {
	r := post(multipartType, strings.NewReader(part("a="+padding+"; name=_method", "PUT")))
	if _, err := Methods(r, namesOf(r), always, nil); !errors.Is(err, ErrLateOverride) {
		t.Error(err)
	}
}

func TestOtherBodiesAreLeftAlone(t *testing.T) {
	for _, c := range []struct {
		method, contentType string
		matters             bool
	}{{"PUT", formType, true}, {"POST", "image/png", true}, {"POST", formType, false}} {
		r := post(c.contentType, iotest.ErrReader(errors.New("the body was read")))
		r.Method = c.method
		before := r.Body
		if _, err := Methods(r, namesOf(r), func() bool { return c.matters }, nil); err != nil || r.Body != before {
			t.Errorf("%+v: %v", c, err)
		}
	}
}

func TestABrokenBodyStaysBroken(t *testing.T) {
	for _, size := range []int{10, len(padding)} {
		r := post(formType, io.MultiReader(strings.NewReader(padding[:size]), iotest.ErrReader(io.ErrUnexpectedEOF)))
		if _, err := Methods(r, namesOf(r), always, nil); (err != nil) != (size < peekBytes) {
			t.Errorf("cut at %d: Methods gave %v", size, err)
		}
		if read, err := io.ReadAll(r.Body); len(read) != size || !errors.Is(err, io.ErrUnexpectedEOF) {
			t.Errorf("cut at %d: read %d, %v", size, len(read), err)
		}
	}
}

func TestAClosedBodyCannotReadTheNextCallers(t *testing.T) {
	first := post(formType, strings.NewReader("a=first"))
	methodsOf(t, first)
	if err := first.Body.Close(); err != nil {
		t.Fatal(err)
	}
	methodsOf(t, post(formType, strings.NewReader("a=second")))
	if read, err := io.ReadAll(first.Body); len(read) > 0 || err == nil {
		t.Errorf("read %q, %v", read, err)
	}
}

func TestAllocations(t *testing.T) {
	r := post(jsonType, strings.NewReader("{}"))
	r.URL.RawQuery = "page=2&filter%5Bname%5D=%D8%B7%D9%84%D8%A8&sort=created_at"
	var into [MaxMethods]string
	names := namesOf(r)
	if n := testing.AllocsPerRun(20, func() { _, _ = Methods(r, names, func() bool { return false }, into[:0]) }); n > 0 {
		t.Errorf("%v allocations for an ordinary request", n)
	}
	for contentType, opening := range map[string]string{formType: "a=", jsonType: `{"a":"`, multipartType: part("name=a", "")} {
		r := post(contentType, strings.NewReader(opening+strings.Repeat(padding, 20)))
		methodsOf(t, r)
		chunk := make([]byte, 32<<10)
		// Each run passes 384 KiB, so a scanner that kept its input would have to grow.
		if n := testing.AllocsPerRun(1, func() {
			for range 12 {
				if _, err := io.ReadFull(r.Body, chunk); err != nil {
					t.Fatal(err)
				}
			}
		}); n > 0 {
			t.Errorf("%s: %v allocations while streaming", contentType, n)
		}
	}
}

func BenchmarkMethods(b *testing.B) {
	text := `{"name":"widget","tags":["a","b"],"note":"` + padding[:200] + `"}`
	for name, matters := range map[string]bool{"headers": false, "json_body": true} {
		b.Run(name, func(b *testing.B) {
			source := strings.NewReader(text)
			r, into := post(jsonType, source), make([]string, MaxMethods)
			body := r.Body
			b.ReportAllocs()
			for b.Loop() {
				source.Reset(text)
				r.Body = body
				if _, err := Methods(r, namesOf(r), func() bool { return matters }, into); err != nil {
					b.Fatal(err)
				}
				_ = r.Body.Close()
			}
		})
	}
}

func namesOf(r *http.Request) []string { return identity.Extensions(r.Header, nil) }
