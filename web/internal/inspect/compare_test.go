package inspect

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"mime/multipart"
	"net/url"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/falaj-gateway/falaj/web/internal/jsonscan"
)

// transcript is a document's keys and scalars, in order.
type transcript []string

func (t *transcript) Key(_ int, name []byte)   { *t = append(*t, string(name)) }
func (t *transcript) Value(int, byte) bool     { return true }
func (t *transcript) Text(text []byte, _ bool) { *t = append(*t, string(text)) }

func standardTranscript(document []byte) (words transcript, valid bool) {
	values := json.NewDecoder(bytes.NewReader(document))
	for {
		if err := values.Decode(new(json.RawMessage)); errors.Is(err, io.EOF) {
			break
		} else if err != nil {
			return nil, false
		}
	}
	tokens := json.NewDecoder(bytes.NewReader(document))
	tokens.UseNumber()
	for {
		switch token, err := tokens.Token(); token.(type) {
		case json.Delim:
		case nil:
			if err != nil {
				return words, true
			}
			words = append(words, "null")
		default:
			words = append(words, fmt.Sprint(token))
		}
	}
}

// compareJSON allows two differences: the scanner takes control characters in strings, and wants a
// space between top-level words, where encoding/json reads 01 as two numbers.
func compareJSON(t *testing.T, document []byte, chunkSize int) {
	t.Helper()
	var got transcript
	scanner := jsonscan.Scanner{Sink: &got}
	for chunk := range slices.Chunk(document, chunkSize) {
		scanner.Scan(chunk)
	}
	scanner.End()
	want, valid := standardTranscript(document)
	switch {
	case len(document) > jsonscan.MaxDepth:
	case json.Valid(document) && scanner.Broken:
		t.Fatalf("%q is valid", document)
	case scanner.Broken:
	case !valid && !bytes.ContainsFunc(document, func(r rune) bool { return r < ' ' }):
		t.Fatalf("%q is not valid", document)
	case valid && utf8.Valid(document) && !slices.Equal(got, want):
		t.Fatalf("%q: got %q, want %q", document, got, want)
	}
}

func randomJSON(random *rand.Rand, depth int) string {
	pick := func(from ...string) string { return from[random.IntN(len(from))] }
	kind := random.IntN(4)
	if depth == 0 || kind == 0 {
		return pick(`0`, `-1.5e+3`, `12E2`, `true`, `null`, `""`, `"a,]}"`, `"\\"`, `"\"\/\n"`, `"\ud83d\ude00\ud83d"`, `"طلب\u0637"`)
	}
	members := make([]string, random.IntN(5))
	for i := range members {
		if members[i] = pick("", " ") + randomJSON(random, depth-1); kind > 1 {
			members[i] = pick(`"items"`, `"Items"`, `"it\u0065ms"`, `"item"`, `"a"`, `"b"`, `""`) + pick(":", " : ") + members[i]
		}
	}
	if kind > 1 {
		return "{" + strings.Join(members, ",") + "}"
	}
	return "[" + strings.Join(members, ",") + "]"
}

func TestJSONIsReadAsEncodingJSONReadsIt(t *testing.T) {
	r, class, exact := newRig(t, 0, 0), weighed("items", 1000), 0
	for seed := range uint64(2000) {
		random := rand.New(rand.NewPCG(seed, 0))
		document := []byte(randomJSON(random, 3))
		compareJSON(t, document, 1+random.IntN(20))

		var batch struct{ Items []any }
		f := r.find(class, sent{contentType: jsonType, body: string(document)})
		if json.Unmarshal(document, &batch) == nil && len(batch.Items) > 0 {
			alone := bytes.Count(document, []byte(`ms"`)) == 1
			if n := int64(len(batch.Items)); hasFailed(f) || f.Work < n || alone && f.Work != n {
				t.Fatalf("seed %d: %s has %d records, but %+v", seed, document, n, f)
			}
			if alone {
				exact++
			}
		}

		const marks = `"\,:[]{}e.-0 x`
		document[random.IntN(len(document))] = marks[random.IntN(len(marks))]
		compareJSON(t, document, 1+random.IntN(20))
	}
	if exact < 10 {
		t.Errorf("only %d documents had one array of records", exact)
	}
}

func FuzzJSON(f *testing.F) {
	f.Add([]byte(`{"a":[1,-2.5e3,"\u0637\ud83d\ude00\\"],"b":{"c":null}} [true]`), uint8(3))
	f.Fuzz(func(t *testing.T, document []byte, chunkSize uint8) { compareJSON(t, document, 1+int(chunkSize)) })
}

// FuzzBody holds a body that passes to what the standard parsers find in it.
func FuzzBody(f *testing.F) {
	for _, body := range []string{
		`{"items":[1,2],"limit":5,"user":{"phone":"1"}}`, `items=1&items[0][a]=%32;limit=5&user[phone]=1`, "\xff\xfe[\x001\x00]\x00",
		parts(file("a\r\nb"), part(`name="items"`, "[1]"), part("name=limit", "5")),
	} {
		f.Add(body)
	}
	class := weighed("items", 3)
	class.Field, class.Bounds.PageSize = metered("body", "user.phone").Field, paged("limit").Bounds.PageSize
	class.Bounds.Files, class.Bounds.FileBytes = new(int64(1)), new(int64(5))
	r := newRig(f, 0, 0)
	f.Fuzz(func(t *testing.T, body string) {
		r := rig{r.Inspector, t}
		var batch struct{ Items []any }
		_ = json.NewDecoder(strings.NewReader(body)).Decode(&batch)
		form, _ := url.ParseQuery(body)
		if found := r.find(class, sent{body: body}); !hasFailed(found) && found.Work < int64(max(len(batch.Items), len(form["items"]))) {
			t.Fatalf("%q: %+v", body, found)
		}
		if hasFailed(r.find(class, sent{contentType: multipartType, body: body})) {
			return
		}
		if upload, err := multipart.NewReader(strings.NewReader(body), "----FormBoundaryX").ReadForm(1 << 20); err == nil {
			var files []*multipart.FileHeader
			for _, named := range upload.File {
				files = append(files, named...)
			}
			if len(files) > 1 || len(files) == 1 && files[0].Size > 5 || len(upload.Value["items"]) > 3 {
				t.Fatalf("%q passed", body)
			}
		}
	})
}

func BenchmarkBody(b *testing.B) {
	const record = `{"id":184467,"sku":"AB-1234-XY","name":"قهوة عربية بالهيل","price":42.5,"tags":["hot","new"],"active":true}`
	batch := `{"items":[` + strings.Repeat(record+",", 8000) + `{}]}`
	for name, s := range map[string]sent{
		"json":         {contentType: jsonType, body: batch},
		"json-small":   {contentType: jsonType, body: `{"items":[` + record + `]}`},
		"json-numbers": {contentType: jsonType, body: `{"items":[` + strings.Repeat("12345,", 160_000) + `1]}`},
		"json-untyped": {body: batch},
		"json-gzip":    compressed("gzip", jsonType, batch),
		"ndjson":       {contentType: "application/x-ndjson", body: strings.Repeat(record+"\n", 8000)},
		"multipart":    {contentType: multipartType, body: parts(file(string(noise(1 << 20))))},
	} {
		b.Run(name, func(b *testing.B) {
			r, class, request := newRig(b, 0, 0), weighed("items", 1<<20), s.request(nil)
			if b.SetBytes(int64(len(s.body))); s.encoding != "" {
				b.SetBytes(int64(len(batch)))
			}
			b.ReportAllocs()
			for b.Loop() {
				request.Body, request.ContentLength = io.NopCloser(strings.NewReader(s.body)), int64(len(s.body))
				findings, release := r.start(request, 1, class)
				if release(); hasFailed(findings[0]) {
					b.Fatal(findings)
				}
			}
		})
	}
}

func BenchmarkHead(b *testing.B) {
	r, request := newRig(b, 0, 0), sent{query: "sort=created_at&limit=50&phone=050+123+4567"}.request(nil)
	b.Run("page-size", func(b *testing.B) {
		for class := paged("limit"); b.Loop(); {
			r.Head(request, class)
		}
	})
	b.Run("phone", func(b *testing.B) {
		for class := metered("query", "phone"); b.Loop(); {
			r.Head(request, class)
		}
	})
}
