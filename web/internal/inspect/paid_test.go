package inspect

import (
	"bytes"
	"encoding/hex"
	"io"
	"mime/multipart"
	"net/http"
	"strings"
	"testing"
	"testing/iotest"

	"golang.org/x/text/encoding/unicode"

	"github.com/falaj-gateway/falaj/enforce"
	"github.com/falaj-gateway/falaj/policyrecord"
)

const jsonMedia = "application/json"

func paid(class *policyrecord.Class, spend policyrecord.Spend) *policyrecord.Class {
	class.Spend, class.Idempotency = &spend, policyrecord.IdempotencyOptional
	return class
}

func keeping(class *policyrecord.Class) *policyrecord.Class {
	class.Idempotency = policyrecord.IdempotencyOptional
	return class
}

func fixedPrice() *policyrecord.Class {
	return paid(bounded(bounds{}), policyrecord.Spend{Reserve: 25})
}

// tokenPrice charges a millionth for a token of either kind.
func tokenPrice() *policyrecord.Class {
	return paid(bounded(bounds{}), policyrecord.Spend{Models: []policyrecord.ModelPrice{{Model: "m", Input: 1e6, Output: 1e6}}})
}

func TestEstimates(t *testing.T) {
	r := newRig(t, 0, 0)
	const chat = `{"model":"m","max_tokens":1000,"stream_options":{"include_usage":true}}`
	wide, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(chat)
	perRecord := paid(bounded(bounds{Records: &policyrecord.RecordsBound{Path: "to", Max: 9}}), policyrecord.Spend{Reserve: 25, PerRecord: true})
	for _, c := range []struct {
		class    *policyrecord.Class
		want     enforce.Finding
		requests []sent
	}{
		{fixedPrice(), enforce.Finding{Estimate: 25}, []sent{{}, {contentType: jsonMedia, body: "{broken"}, {body: "opaque", encoding: "aws-chunked"}}},
		{perRecord, enforce.Finding{Estimate: 25}, as(jsonMedia, ``, `{"to":[]}`, `{"to":"a"}`)},
		{perRecord, enforce.Finding{Estimate: 75}, []sent{{query: "to=a,b,c"}, compressed("gzip", jsonMedia, `{"to":[1,2,3]}`)}},
		{tokenPrice(), enforce.Finding{Estimate: policyrecord.Money(1000 + len(chat)), Model: "m", AsksUsage: true}, []sent{
			{body: chat}, {contentType: jsonMedia, body: "\ufeff" + chat}, {contentType: jsonMedia, body: wide},
			compressed("gzip", jsonMedia, chat), compressed("zstd", "", chat),
		}},
		{tokenPrice(), enforce.Finding{Unpriced: true}, as(jsonMedia, ``, ` `, `{}`)},
		{tokenPrice(), enforce.Finding{Unpriced: true, Model: "x"}, as(jsonMedia, `{"model":"x"}`)},
	} {
		for _, s := range c.requests {
			if c.want.Class = "c"; r.find(c.class, s) != c.want {
				t.Errorf("%q: got %+v, want %+v", s, r.find(c.class, s), c.want)
			}
		}
	}
	r.expect(tokenPrice(), "unreadable", sent{contentType: jsonMedia, body: `{"model":"m","model":"x"}`}, sent{body: "model=m"},
		sent{contentType: jsonMedia + "; charset=utf-7", body: chat}, sent{contentType: jsonMedia, body: chat, encoding: "lzma"})
}

func TestOnlyOperationsAreHeld(t *testing.T) {
	r := newRig(t, 0, 0)
	off := bounded(bounds{})
	off.Idempotency = policyrecord.IdempotencyOff
	for _, c := range []struct {
		class *policyrecord.Class
		key   string
		held  bool
	}{{fixedPrice(), "", true}, {tokenPrice(), "", true}, {keeping(bounded(bounds{})), "k", true}, {keeping(bounded(bounds{})), "", false}, {off, "k", false}} {
		body := &counted{Reader: io.MultiReader(strings.NewReader(`{"model":"m"}`), iotest.ErrReader(io.ErrUnexpectedEOF))}
		request := post(jsonMedia, body)
		if c.key != "" {
			request.Header.Set(idempotencyHeader, c.key)
		}
		if f, _ := r.Head(request, c.class); f.Unpriced {
			t.Error("a request is unpriced before its body is read")
		}
		findings, release := r.start(request, 1, c.class)
		release()
		if f := findings[0]; f.Unreadable != c.held || body.readBytes > 0 != c.held || (f.Fingerprint != [16]byte{}) != (c.held && c.key != "") {
			t.Errorf("%+v: a broken upload gave %+v after %d bytes", c, f, body.readBytes)
		}
	}
}

func form(boundary string, values ...string) sent {
	var body bytes.Buffer
	w := multipart.NewWriter(&body)
	_ = w.SetBoundary(boundary)
	for _, value := range values {
		_ = w.WriteField("f", value)
	}
	_ = w.Close()
	return sent{contentType: w.FormDataContentType(), body: body.String()}
}

func TestFingerprints(t *testing.T) {
	r := newRig(t, 0, 0)
	type variant struct {
		sent
		change func(*http.Request)
	}
	header := func(name, value string) func(*http.Request) {
		return func(request *http.Request) { request.Header.Set(name, value) }
	}
	base, long := sent{contentType: jsonMedia, body: `{"a":1}`}, strings.Repeat("x", 20_000)
	// Those in a row are one request, and no two rows are.
	rows := [][]variant{
		{{sent: base}, {base, header("Authorization", "Bearer b")}, {base, header("Accept-Language", "ar")}, {sent: compressed("gzip", jsonMedia, base.body)}},
		{{base, func(request *http.Request) { request.Method = http.MethodPut }}},
		{{base, header("X-HTTP-Method-Override", "put")}, {base, header("X-Method-Override", "PUT")}},
		{{base, func(request *http.Request) { request.RequestURI = "/other" }}},
		{{sent: sent{query: base.body}}}, {{sent: sent{}}}, {{sent: sent{body: long + "a"}}}, {{sent: sent{body: long + "b"}}},
		{{sent: form("one", "a", long)}, {sent: form("another-boundary", "a", long)}},
		{{sent: form("one", "b", long)}}, {{sent: form("one", "a", long, "")}},
	}
	for _, class := range []*policyrecord.Class{fixedPrice(), observed(keeping(bounded(bounds{BodyBytes: new(int64(3))})))} {
		rowOf := map[[16]byte]int{{}: len(rows)}
		for at, row := range rows {
			for _, v := range row {
				for _, body := range []io.Reader{strings.NewReader(v.body), iotest.OneByteReader(strings.NewReader(v.body))} {
					request := v.request(body)
					if request.Header.Set(idempotencyHeader, "k"); v.change != nil {
						v.change(request)
					}
					findings, release := r.start(request, 1, class)
					release()
					rowOf[findings[0].Fingerprint] = at
				}
			}
			if len(rowOf) != at+2 {
				t.Fatalf("%s: %d fingerprints in the first %d rows", class.Mode, len(rowOf)-1, at+1)
			}
		}
	}
}

// The ledger stores fingerprints, so every release must make the same ones.
func TestFingerprintsDoNotChange(t *testing.T) {
	request := sent{contentType: jsonMedia, query: "a=1"}.request(strings.NewReader("{}"))
	request.Header.Set(idempotencyHeader, "k")
	findings, release := newRig(t, 0, 0).start(request, 1, fixedPrice())
	defer release()
	if got := hex.EncodeToString(findings[0].Fingerprint[:]); got != "4c8bf1b053ea3f890dc4bb25e0f0293c" {
		t.Errorf("got %s", got)
	}
}

func TestIdempotencyKey(t *testing.T) {
	longest := strings.Repeat("k", maxKeyBytes)
	for want, spellings := range map[string][][]string{
		"":      {nil},
		"8e-1":  {{"8e-1"}, {`"8e-1"`}, {` "8e-1"	`}, {"8e-1", `"8e-1"`}},
		`a "\b`: {{`a "\b`}, {`"a \"\\b"`}},
		longest: {{longest}, {`"` + longest + `"`}},
	} {
		for _, lines := range spellings {
			if key, ok := IdempotencyKey(http.Header{idempotencyHeader: lines}); key != want || !ok {
				t.Errorf("%q: got %q, %v", lines, key, ok)
			}
		}
	}
	for _, lines := range [][]string{{""}, {`""`}, {longest + "k"}, {`"a`}, {`"a\`}, {`"a\n"`}, {`"a"b`}, {`"a", "b"`}, {"مفتاح"}, {"a\tb"}, {"a", "b"}, {"a", ""}} {
		if key, ok := IdempotencyKey(http.Header{idempotencyHeader: lines}); key != "" || ok {
			t.Errorf("%q: got %q, %v", lines, key, ok)
		}
	}
}

func BenchmarkPaidRequest(b *testing.B) {
	const body = `{"model":"m","max_tokens":200,"messages":[{"role":"user","content":"Where is my order? It was due on Tuesday."}]}`
	for name, class := range map[string]*policyrecord.Class{"fixed": fixedPrice(), "tokens": tokenPrice()} {
		b.Run(name, func(b *testing.B) {
			r, request := newRig(b, 0, 0), post(jsonMedia, strings.NewReader(body))
			request.Header.Set(idempotencyHeader, "k")
			b.ReportAllocs()
			for b.Loop() {
				request.Body = io.NopCloser(strings.NewReader(body))
				_, release := r.start(request, 1, class)
				release()
			}
		})
	}
}
