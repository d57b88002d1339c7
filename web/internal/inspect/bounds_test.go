package inspect

import (
	"bytes"
	"compress/gzip"
	"mime/multipart"
	"net/url"
	"strings"
	"testing"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/encoding/unicode/utf32"

	"github.com/falaj-gateway/falaj/policyrecord"
	"github.com/falaj-gateway/falaj/web/internal/graphql"
)

func TestRecordsAtAPath(t *testing.T) {
	r, class := newRig(t, 0, 0), weighed("items", 3)
	r.expect(class, "0", as(jsonType, ``, ` `, `{}`, `{"items":[]}`, `{"items":null}`, `{"a":{"items":[1,2,3,4]},"items2":[1,2,3,4]}`,
		`{"note":"\"items\":[1,2,3,4] &items=1,2,3,4"}`)...)
	three := []string{
		`{"items":[1,"a,]",{"items":[1,2,3,4]}]}`, `{"items":[[1,2],[3,4],null],"other":[1,2,3,4]}`,
		`{"items":[1],"items":[2,3]}`, `{"ITEMS":[1,2,3]}`, `{"\u0069tem\u017f":[1,2,3]}`, `{"items":{"0":1,"1":2,"2":3}}`,
		`{"items":[1]} {"items":[2,3]}`, `[{"items":[1,2]},{"items":[3]}]`, "\ufeff" + `{"items":[1,2,3]}`, `[1,2,3]`, "{}\n{}\r\n\n{}\n",
	}
	for _, contentType := range []string{jsonType, "", formType, "text/plain", "image/png", "application/x-ndjson"} {
		r.expect(class, "3", as(contentType, three...)...)
		r.expect(class, "records", as(contentType, `{"items":[1,2,3,4]}`, `{"items":[1,2,3,4],"items":[]}`)...)
		r.expect(class, "unreadable", as(contentType, `{items:[1,2,3,4]}`, `/**/{"items":[1,2,3,4]}`, `{'items':[1]}`, `)]}'[1,2,3,4]`,
			`{"items":[1 2 3]}`, `{"items":[,,,]}`, `{"\x69tems":[1,2,3,4]}`, `{"items":[1`, `{"a":`+strings.Repeat("[", 600)+strings.Repeat("]", 600)+`}`)...)
	}
	r.expect(class, "unreadable", sent{contentType: "text/xml", body: `<items/>`}, sent{contentType: "text/plain", body: "a\nb"},
		sent{contentType: "application/json; charset=utf-7", body: `{"a":"+ACI-"}`}, sent{contentType: formType + "; charset=utf-16", body: "abcd"})
	r.expect(weighed("order.items", 3), "3", as("", `{"order":{"items":[1,2,3]},"items":[1]}`, `{"order":[{"items":[1]},{"items":[2,3]}]}`,
		`{"order.items":[1,2,3]}`, `order[0][items][0]=1&order[1][items][0]=2&order.items=3`)...)
}

func TestTopLevelRecords(t *testing.T) {
	r, class := newRig(t, 0, 0), weighed("", 3)
	r.expect(class, "1", as(jsonType, `{"a":[1,2,3,4],"b":1}`, `7`)...)
	r.expect(class, "3", as("", `[1,[2,2],{"a":3}]`, "1\n2\n3", "\x1e{}\n\x1e{}\n\x1e{}\n", `[1][2,3]`, `{"0":1,"1":2,"2":3}`,
		`{"_json":[1,2,3]}`, `_json[]=1&_json[]=2&_json[]=3`, `a=b&0[a]=1&0[b]=1&1[a]=2&2.a=3`, "a=b\n{}\n{}\n")...)
	r.expect(class, "records", as("application/x-ndjson", strings.Repeat("{\"a\":1}\n", 4), `[1,2,3,4]`)...)
}

func TestWideJSON(t *testing.T) {
	r := newRig(t, 0, 0)
	for _, wide := range []encoding.Encoding{
		unicode.UTF16(unicode.BigEndian, unicode.UseBOM), unicode.UTF16(unicode.BigEndian, unicode.IgnoreBOM),
		unicode.UTF16(unicode.LittleEndian, unicode.UseBOM), unicode.UTF16(unicode.LittleEndian, unicode.IgnoreBOM),
		utf32.UTF32(utf32.BigEndian, utf32.UseBOM), utf32.UTF32(utf32.LittleEndian, utf32.UseBOM), utf32.UTF32(utf32.LittleEndian, utf32.IgnoreBOM),
	} {
		body, _ := wide.NewEncoder().String(`{"items":["∢,","طلب",3]}`) // U+2222 is two quotes, bytewise
		r.expect(weighed("items", 3), "3", sent{contentType: jsonType, body: body}, sent{contentType: "application/json; charset=UTF-16", body: body})
	}
}

func TestRecordsInForms(t *testing.T) {
	r, class := newRig(t, 0, 0), weighed("items", 3)
	r.expect(class, "3", as(formType, `items[]=a,b&items[]=2&items[]`, `items=1&Items=2;%69tems=3`, `items=1%2C2,3&itemsx=4`,
		`items[0][a]=1&items[0][b]=1&items%5B1%5D%5Ba%5D=2&items.2.a=3`, `items=+`+url.QueryEscape(`[{"a":1,"b":2},"x,y",3]`))...)
	r.expect(class, "3", sent{contentType: jsonType, body: `{"items":[1]}`, query: "items[]=2&items[]=3"})
	r.expect(class, "3", as(multipartType, parts(part(`name="items[]"`, "1"), part(`name="items[]"`, "2"), part(`name=items`, "3")),
		parts(part(`name="items"; filename="blob"`, "[1,\r\n2,3]")))...)
	r.expect(class, "1", as(multipartType, parts(part(`name="items"; filename="a.png"`, "1,2,3,4")))...)
	r.expect(class, "records", as(formType, `items=1;2,3,4,5`, strings.Repeat("items[]=1&", 4))...)
	r.expect(class, "unreadable", as(formType, `items=[1,/**/2]`, `items=[1+2+3+4]`)...)
}

func TestPageSize(t *testing.T) {
	r, class := newRig(t, 0, 0), paged("limit")
	r.expect(class, "0", queries("", "limit=100", "limit=1&limit=50", "limit=", "limit", "limit=%2B20", "limit=+20", "limit=010", "limit=٥٠", "limit=50.0",
		"limits=500&rate_limit=500&limit_x=500&q=limit%3D500&a=%26limit=500", "limit=5;a=500", "filter[limit]=500")...)
	r.expect(class, "page_size", queries("limit=101", "limit=5&limit=500", "limit=500&limit=5", "limit[]=500", "limit%5B0%5D=500", "[limit]=500",
		"limit=%2B500", "limit=+500", "limit=5e3", "limit=1000e-1", "limit=0x200", "limit=٥٠٠", "limit=５００", "a=1;limit=500", "LIMIT=500", "lımıt=500",
		"%6cimit=%35%30%30", "+limit=500", "limit%00x=500", "limit=-1", "limit=0", "limit=all", "limit=Infinity", "limit=NaN", "limit=1,000", "limit=1.000",
		"limit=1_000", "limit=500abc", "limit=18446744073709551617", "limit="+strings.Repeat("0", 1024)+"1000", "limit=500&a=%zz")...)
	r.expect(class, "0", as(jsonType, `{"limit":100}`, `{"limit":null}`, `{"a":{"limit":500},"url":"/a?b&limit=500"}`)...)
	r.expect(class, "0", as("text/csv", "url\n/a?b&limit=500")...)
	r.expect(class, "page_size", as("", `limit=500`, `{"limit":500}`, `{"Limit":"500","limit":5}`, `{"limit":[5e2]}`, `{"limit":true}`, `[{"limit":500}]`)...)
	r.expect(class, "page_size", as(multipartType, parts(part(`name="limit"`, "500")), parts(part("\r\nContent-ID: limit", "500")))...)
	for _, param := range []string{"page_size", "page[size]", "page.size"} {
		r.expect(paged(param), "page_size", queries("page[size]=500", "page.size=500", "page_size=500", "pageSize=500", "page+size=500")...)
		r.expect(paged(param), "0", queries("page=500&size=500&page[number]=500")...)
	}
	r.expect(paged("page[size]"), "page_size", as(jsonType, `{"page":{"size":500}}`)...)
	r.expect(paged("pageSize"), "page_size", queries("page_size=500")...)
	for text, want := range map[string]int64{"500": 500, "5e3": 5000, "0x200": 512, "٥٠٠": 500, "all": 0, "-1": 0} {
		if got := r.find(class, sent{query: "limit=" + text}).Breach; got.Seen != want || got.Max != 100 {
			t.Errorf("%s: %+v, want %d seen", text, got, want)
		}
	}
}

func file(content string) string { return part(`name="f"; filename="a.txt"`, content) }

func TestFiles(t *testing.T) {
	r, class := newRig(t, 0, 0), bounded(bounds{Files: new(int64(2)), FileBytes: new(int64(10))})
	one, eleven := file("x"), "12345\r\n--01"
	blank := part("name=f; filename=\"\"\r\nContent-Type: application/octet-stream", "")
	r.expect(class, "0", as(multipartType, "", lastDelimiter, parts(file("1234567890"), file("\r\n--\n\r\n\r\n\r"), part("name=a", padding)),
		parts(one, one, blank, part("name=a\r\nContent-Type: text/plain; charset=utf-8", "b")), parts(file("")), "preamble\r\n"+parts(one)+"\r\nepilogue",
		strings.TrimSpace(parts(one)), strings.ReplaceAll(parts(one, file("1234567890")), "\r", ""))...)
	r.expect(class, "0", sent{contentType: jsonType, body: `{"a":"` + padding + `"}`}, sent{contentType: "application/sql", body: "-- a\n\nb"})
	for _, third := range []string{
		one, file(""), part("name=f; FILENAME*=UTF-8''a", "x"), part("name=f; filename*0=a", "x"),
		part(`name=f; filename=""`, "x"), part("name=f\r\nContent-Type: image/png", "x"),
	} {
		r.expect(class, "files", sent{contentType: multipartType, body: parts(one, one, third)},
			sent{contentType: "text/plain; boundary=----FormBoundaryX", body: parts(one, one, third)})
	}
	r.expect(class, "file_size", sent{contentType: multipartType, body: parts(file(eleven))}, sent{contentType: multipartType, body: parts(file(padding))},
		sent{contentType: "image/png", body: eleven}, sent{contentType: multipartType, body: parts(part("name=f\r\nContent-Type: text/plain", eleven))})

	class.Bounds.FileBytes = nil
	hidden := part("name=a", "x")
	r.expect(class, "unreadable", as(multipartType,
		parts(part("name=f\r\nContent-Type: multipart/mixed; boundary=in", "--in--")),
		parts(file("x"+hidden)), parts(file("x\n"+hidden)), parts(one, strings.Replace(hidden, "X", "Xy", 1)), parts(one)+hidden,
		parts(part("name=f; file\r\n name=a", "x")), parts(part("name=f\n\nContent-Disposition: form-data; filename=a", "x")),
		parts(part("name*0=a", "x")), parts(part("a="+padding, "x")), "no delimiter", parts(strings.Repeat(hidden, maxParts+1)))...)
	for _, contentType := range []string{"", "multipart/form-data", multipartType + "; boundary=b", "multipart/form-data; boundary=other"} {
		r.expect(class, "unreadable", sent{contentType: contentType, body: parts(one)})
	}
}

func TestFilesAsAClientWritesThem(t *testing.T) {
	r := newRig(t, 0, 0)
	for _, size := range []int{maxPartHeaderBytes - 2, maxPartHeaderBytes - 1, maxPartHeaderBytes, 3 * chunkBytes} {
		var body bytes.Buffer
		w := multipart.NewWriter(&body)
		_ = w.WriteField("title", "تقرير")
		content, _ := w.CreateFormFile("f", `تقرير "1"; name=a.pdf`)
		_, _ = content.Write([]byte(padding[:size]))
		_ = w.Close()
		upload := sent{contentType: w.FormDataContentType(), body: body.String()}
		r.expect(bounded(bounds{Files: new(int64(1)), FileBytes: new(int64(size))}), "0", upload)
		r.expect(bounded(bounds{FileBytes: new(int64(size - 1))}), "file_size", upload)
	}
}

func TestCompressedBodies(t *testing.T) {
	r, class := newRig(t, 0, 0), weighed("items", 3)
	class.Bounds.BodyBytes = new(int64(1000))
	full := `{"items":[1,2,3]}` + strings.Repeat(" ", 1000-17)
	for _, encodings := range []string{"gzip", "deflate", "bare", "br", "zstd", "gzip, gzip", "zstd, br, gzip"} {
		r.expect(class, "3", compressed(encodings, jsonType, full), compressed(encodings, formType, "a=1&items=1,2,3"))
		r.expect(class, "body", compressed(encodings, jsonType, full+" "))
		r.expect(class, "records", compressed(encodings, "", `{"items":[1,2,3,4]}`))
		whole := compressed(encodings, jsonType, full)
		cut, longer, empty := whole, whole, whole
		cut.body, longer.body, empty.body = whole.body[:len(whole.body)-2], whole.body+"junk", ""
		r.expect(class, "unreadable", cut, longer)
		r.expect(class, "0", empty)
		r.expect(paged("limit"), "0", compressed(encodings, formType, "a=1&limit=100"))
		r.expect(bounded(bounds{Files: new(int64(1))}), "files", compressed(encodings, multipartType, parts(file("a"), file("b"))))
		r.expect(bounded(bounds{Files: new(int64(2))}), "0", compressed(encodings, multipartType, parts(file("a"), file("b"))))
	}
	r.expect(class, "records", sent{body: compress("gzip", `{"items":[1,2`) + compress("gzip", `,3,4]}`), encoding: "GZip"})
	r.expect(class, "body", sent{body: compress("gzip", strings.Repeat(compress("gzip", ""), 1000)), encoding: "gzip, gzip"})
	r.expect(class, "3", sent{body: full, encoding: "identity"})
	r.expect(class, "unreadable", sent{body: full, encoding: "gzip"}, sent{body: full, encoding: "compress"}, compressed("gzip, gzip, gzip, gzip", "", full))

	var commented bytes.Buffer
	w := gzip.NewWriter(&commented)
	w.Comment = "&limit=500&"
	_ = w.Close()
	r.expect(paged("limit"), "page_size", sent{contentType: formType, body: commented.String(), encoding: "gzip"})
}

func TestABombStopsAtTheBound(t *testing.T) {
	r := newRig(t, 0, 0)
	for _, encodings := range []string{"gzip", "br", "zstd"} {
		got := r.find(bounded(bounds{BodyBytes: new(int64(100_000))}), compressed(encodings, "", strings.Repeat("0", 4<<20))).Breach
		if got.Bound != policyrecord.BoundBody || got.Seen > got.Max+chunkBytes {
			t.Errorf("%s: %+v", encodings, got)
		}
	}
}

func TestGraphQL(t *testing.T) {
	r, class := newRig(t, 0, 0), bounded(bounds{GraphQL: &policyrecord.GraphQLBound{Depth: 2, Complexity: 3}})
	class.Weigh = &policyrecord.Weigh{By: policyrecord.BoundComplexity, Per: 1}
	for query, want := range map[string]string{"{a b c}": "3", "{a b c d}": "complexity", "{a{b{c}}}": "depth", "{a": "unreadable"} {
		body := `{"query":"` + query + `"}`
		r.expect(class, want, sent{query: "query=" + url.QueryEscape(query)}, sent{contentType: jsonType, body: body + strings.Repeat(" ", chunkBytes)},
			sent{contentType: jsonType, body: body}, compressed("gzip", jsonType, body),
			sent{contentType: multipartType, body: parts(part(`name="operations"`, body), part(`name="map"`, "{}"), file(padding))})
	}
	operations := part("name=operations", `{"query":"{a}"}`)
	r.expect(class, "unreadable", compressed("gzip", formType, "query={a}"), sent{query: "query={a}&b;query={a{b{c}}}"}, sent{contentType: multipartType, body: parts(operations, operations)},
		sent{contentType: multipartType, query: "query={a}", body: parts(part("name=query", "{a{b{c}}}"))},
		sent{contentType: multipartType, body: parts(operations, part("name=query", "{a{b{c}}}"))})
	r.expect(class, "body", compressed("gzip", jsonType, strings.Repeat(" ", graphql.MaxBytes+1)))
}
