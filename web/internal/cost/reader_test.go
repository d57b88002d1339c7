package cost

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"math/big"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/falaj-gateway/falaj/policyrecord"
	"github.com/falaj-gateway/falaj/web/costtest"
)

const (
	plain  = "application/json"
	events = "text/event-stream; charset=utf-8"
	lines  = "application/x-ndjson"
	unit   = 1_000_000
	done   = "[DONE]"
)

// A token of "m" costs a power of a hundred by its kind, so a cost reads as its counts: hour-long
// writes, other writes, reads, output and input, in two digits each.
var models = &policyrecord.Spend{Models: []policyrecord.ModelPrice{
	{Model: "m", Input: unit, Output: 1e2 * unit, CacheRead: 1e4 * unit, CacheWrite: 1e6 * unit, CacheWriteHour: 1e8 * unit},
	{Model: "double*", Input: 2 * unit, Output: 2e2 * unit},
	{Model: "tiny", Input: 1, Output: 1},
}}

func stated(path string) *policyrecord.Spend { return &policyrecord.Spend{CostPath: path} }

func sse(data ...string) string { return "data: " + strings.Join(data, "\n\ndata: ") + "\n\n" }

type answer struct {
	spend            *policyrecord.Spend
	contentType      string
	asksUsage, isCut bool
}

func (a answer) asked() answer { a.asksUsage = true; return a }
func (a answer) cut() answer   { a.isCut = true; return a }

func (a answer) read(body []byte, pieceBytes int) Result {
	r := NewReader(a.spend, "m", a.asksUsage, http.Header{"Content-Type": {a.contentType}})
	for piece := range slices.Chunk(body, pieceBytes) {
		r.Write(piece)
	}
	return r.Result(!a.isCut)
}

func verdict(r Result) (said string) {
	for word, set := range map[string]bool{fmt.Sprint(int64(r.Cost)): r.Found, "missing": r.Missing, "unreadable": r.Unreadable} {
		if set {
			said += word
		}
	}
	return said
}

// expect wants a cost, "missing", "unreadable" or nothing, however each body is cut up.
func (a answer) expect(t *testing.T, want string, bodies ...string) {
	t.Helper()
	for _, body := range bodies {
		for _, size := range []int{1, 2, 7, 1 << 20} {
			if got := verdict(a.read([]byte(body), size)); got != want {
				t.Errorf("%.400q in pieces of %d: got %q, want %q", body, size, got, want)
				break
			}
		}
	}
}

const (
	chatText  = `{"id":"c1","model":"m","choices":[{"delta":{"content":"\"usage\":{\"prompt_tokens\":9}"},"finish_reason":null}],"usage":null}`
	chatUsage = `{"id":"c1","choices":[],"usage":{"prompt_tokens":3,"completion_tokens":4}}`
	start     = `{"type":"message_start","message":{"id":"m1","model":"m","usage":{"input_tokens":3,"cache_read_input_tokens":5,"output_tokens":1}}}`
	stop      = `{"type":"message_stop"}`
	created   = `{"type":"response.created","response":{"id":"r1","error":null,"usage":null}}`
	failure   = `{"type":"error","error":{"type":"overloaded_error"}}`
)

func delta(reason, usage string) string {
	return `{"type":"message_delta","delta":{"stop_reason":` + reason + `},"usage":` + usage + `}`
}

func TestPlainUsage(t *testing.T) {
	a := answer{spend: models, contentType: plain}
	a.expect(t, "6050403",
		`{"usage":{"prompt_tokens":14,"completion_tokens":4,"prompt_tokens_details":{"cached_tokens":5,"cache_write_tokens":6},"completion_tokens_details":{"reasoning_tokens":2}}}`,
		`{"usage":{"input_tokens":14,"output_tokens":4,"input_tokens_details":{"cached_tokens":5,"cache_write_tokens":6}}}`,
		`{"usage":{"input_tokens":3,"output_tokens":4,"cache_read_input_tokens":5,"cache_creation_input_tokens":6,"server_tool_use":{"web_search_requests":2}}}`,
		`{"usage":{"prompt_tokens":14,"completion_tokens":4,"prompt_tokens_details":{"cached_tokens":5},"cache_read_input_tokens":5,"cache_creation_input_tokens":6}}`)
	a.expect(t, "204000003",
		`{"usage":{"input_tokens":3,"cache_creation_input_tokens":6,"cache_creation":{"ephemeral_5m_input_tokens":4,"ephemeral_1h_input_tokens":2}}}`)
	a.expect(t, "3", `{"data":[{"usage":{"prompt_tokens":9}}],"usage":{"prompt_tokens":3,"total_tokens":3}}`,
		"\ufeff"+`{"us\u0061ge":{"prompt_tokens":3.0,"completion_tokens":null,"prompt_tokens_details":null},"model":"unlisted"}`)
	a.expect(t, "806", `{"usage":{"input_tokens":3,"output_tokens":4},"model":"double-2027"}`)
	a.expect(t, "1", `{"model":"tiny","usage":{"input_tokens":3,"output_tokens":4}}`)
	a.expect(t, "0", `{"usage":{"input_tokens":0,"output_tokens":0}}`)
	a.asked().expect(t, "", ``, `OK`, `<html>`, `{"usage":null}`, `{"usage":{}}`, `{"error":{"message":"no"}}`)
	a.expect(t, "unreadable", `{"usage":"n/a"}`, `{"usage":[1]}`, `{"usage":{"seconds":3}}`, `{"usage":{"input_tokens":-1}}`,
		`{"usage":{"input_tokens":"3"}}`, `{"usage":{"input_tokens":1.5}}`, `{"usage":{"input_tokens":{}}}`, `{"a":NaN,"usage":{"input_tokens":3}}`,
		`{"usage":{"input_tokens":99999999999999999999}}`, `{"usage":{"input_tokens":1,"cache_creation":{"ephemeral_1h_input_tokens":999999999999}}}`)
	a.cut().expect(t, "3", `{"usage":{"input_tokens":3}`, `{"usage":{"input_tokens":3},"more":{"a":[`)
	a.cut().expect(t, "missing", ``, `{"a":1}`, `{"usage":{"input_tokens":3,`)
	a.expect(t, "missing", `{"choices":[`)
}

func TestIterations(t *testing.T) {
	const compaction, message = `{"type":"compaction","input_tokens":50,"output_tokens":10}`, `{"input_tokens":3,"output_tokens":4,"type":"message"}`
	with := func(runs ...string) string {
		return `{"usage":{"input_tokens":3,"iterations":[` + strings.Join(runs, ",") + `],"output_tokens":4}}`
	}
	a := answer{spend: models, contentType: plain}
	a.expect(t, "403", with(), with(message))
	a.expect(t, "1453", with(compaction, message), with(compaction))
	a.expect(t, "605", with(message, `{"type":"advisor_message","input_tokens":1,"output_tokens":1,"model":"double"}`))
	a.expect(t, "unreadable", with(`1`), with(slices.Repeat([]string{message}, maxIterations+1)...))
	a.contentType = events
	a.expect(t, "51453", sse(start, delta(`"end_turn"`, `{"output_tokens":4,"iterations":[`+compaction+`]}`), stop))
}

func TestChatStreams(t *testing.T) {
	a := answer{spend: models, contentType: events}
	const counting = `{"choices":[{"finish_reason":null}],"usage":{"prompt_tokens":3,"completion_tokens":4}}`
	a.asked().expect(t, "403", sse(chatText, chatUsage, done), sse(chatText, counting, done), sse(`{"choices":[],"usage":{}}`, chatUsage))
	a.cut().expect(t, "403", sse(chatText, chatUsage), "data: "+chatUsage, sse(chatUsage)+"data: [DO", sse(strings.Replace(counting, "null", `"stop"`, 1)))
	a.expect(t, "", sse(chatText, done), sse(chatText, "keep-alive")+"data: [DONE]")
	a.cut().expect(t, "", sse(chatText, done))
	a.asked().expect(t, "missing", sse(chatText, done))
	a.expect(t, "missing", "", sse(chatText), sse(counting), sse(chatText, `{"error":{"message":"x"}}`, done),
		sse(chatText)+"event: error\ndata: oops\n\n"+sse(done), "data: "+chatUsage[:len(chatUsage)-2])
	a.expect(t, "unreadable", sse(chatText, `{"choices":[],"usage":{"prompt_tokens":-3}}`, done), sse(`{"usage":{"prompt_tokens":3,}}`, done))
}

func TestMessageAndResponseStreams(t *testing.T) {
	a := answer{spend: models, contentType: events}
	last, early := delta(`"end_turn"`, `{"output_tokens":4,"input_tokens":null}`), delta("null", `{"output_tokens":4}`)
	a.expect(t, "50403", sse(start, last, stop), sse(start, delta("null", `{"output_tokens":2}`), last, stop), sse(start, early, stop))
	a.cut().expect(t, "50403", sse(start, last), sse(start, last, failure))
	a.expect(t, "50407", sse(start, delta(`"end_turn"`, `{"input_tokens":7,"output_tokens":4}`), stop))
	a.expect(t, "missing", sse(start), sse(start, stop), sse(start, failure), sse(start, early), sse(start, early, failure, stop),
		sse(start, delta(`"end_turn"`, "null"), stop))
	for _, kind := range []string{"completed", "incomplete", "failed"} {
		ended := `{"response":{"error":{"code":"x"},"model":"double","usage":{"input_tokens":3,"output_tokens":4}},"type":"response.` + kind + `"}`
		a.cut().expect(t, "806", sse(created, ended))
		a.expect(t, "missing", sse(created, `{"type":"response.`+kind+`","response":{"usage":null}}`, done))
	}
	a.expect(t, "missing", sse(created), sse(`{"type":"response.in_progress","response":{"usage":{"input_tokens":0,"output_tokens":0}}}`))
}

func TestFraming(t *testing.T) {
	body := ": hello\n\nid: 1\nretry: 5\n" + sse(chatText) + "event: chunk\ndata:{\"usage\":\n: {\ndata\ndata: {\"prompt_tokens\":3}}\n\n" + sse(done)
	answer{spend: models, contentType: "Text/Event-Stream"}.expect(t, "3", body, strings.ReplaceAll(body, "\n", "\r\n"), strings.ReplaceAll(body, "\n", "\r"),
		"\ufeff"+sse(`{"usage":{"prompt_tokens":3}}`), sse(chatText, `{"us\u0061ge" : {"prompt_tokens":3}}`),
		sse(`{"text":"`+strings.Repeat("x", 2*maxHeldBytes)+`","usage":{"prompt_tokens":3}}`))
	a := answer{spend: models, contentType: lines}
	a.expect(t, "403", chatText+"\r\n\nnoise\n"+chatUsage)
	a.expect(t, "", chatText+"\n")
	a.cut().expect(t, "missing", chatText+"\n")
}

func TestCostPath(t *testing.T) {
	a := answer{spend: stated("sent.1.price"), contentType: plain}
	at := func(value string) string {
		return `{"price":1,"sent":[{"price":2},{"prices":3,"price":` + value + `}]}`
	}
	a.expect(t, "300000", at("0.30"), at(`"0.3"`), at("3e-1"), at(`" 0.3 "`))
	a.expect(t, "999999999999999999", at("999999999999.999999"))
	a.expect(t, "", at("null"), `{"sent":[{"price":2}]}`, `{"sent":7}`)
	a.expect(t, "unreadable", at("-1"), at(`"free"`), at(`""`), at("true"), at("{}"), at("[1]"), at("1e30"))
	a.cut().expect(t, "missing", `{"sent":[0,{"price":0.3`, `{"sent":[0,{"price":"0.3`)
	a.cut().expect(t, "300000", `{"sent":[0,{"price":0.3,`)

	a = answer{spend: stated("cost"), contentType: events}
	one, two, text := `{"cost":1}`, `{"cost":2}`, `{"text":"a"}`
	a.expect(t, "2000000", sse(one, two, text), sse(text, two))
	a.cut().expect(t, "2000000", sse(text, two), sse(one, two, done))
	a.cut().expect(t, "missing", sse(text), sse(one, two), sse(one, text))
	a.expect(t, "missing", sse(text, failure), sse(one, failure), sse(text)+`data: {"co`)
	a.expect(t, "", sse(text))

	a.spend = &policyrecord.Spend{CostPath: "usage.cost", Models: models.Models}
	a.expect(t, "5", sse(created, `{"type":"response.completed","response":{"usage":{"input_tokens":3,"cost":0.000005}}}`))
	a.expect(t, "403", sse(chatUsage))
}

func TestReferencesAndSources(t *testing.T) {
	both := &policyrecord.Spend{CostPath: "cost", ReferencePath: "ids.0", Models: models.Models}
	for _, c := range []struct {
		answer
		body string
		want Result
	}{
		{answer{spend: models, contentType: plain}, chatUsage, Result{Found: true, Cost: 403, FromUsage: true, Reference: "c1"}},
		{answer{spend: models, contentType: events}, sse(`{"id":""}`, chatText, `{"id":"c2"}`), Result{Missing: true, Reference: "c1"}},
		{answer{spend: models, contentType: events}, sse(start), Result{Missing: true, Reference: "m1"}},
		{answer{spend: models, contentType: events}, sse(created), Result{Missing: true, Reference: "r1"}},
		{answer{spend: models, contentType: plain}, `{"id":"a\u0000"}`, Result{}},
		{answer{spend: both, contentType: plain}, `{"ids":[12345678901234567890],"cost":1,"usage":{"input_tokens":3}}`, Result{Found: true, Cost: unit, Reference: "12345678901234567890"}},
		{answer{spend: &policyrecord.Spend{ReferencePath: "sid"}, contentType: plain, isCut: true}, `{"sid":"رسالة",`, Result{Reference: "رسالة"}},
	} {
		if got := c.read([]byte(c.body), 3); got != c.want {
			t.Errorf("%s: got %+v, want %+v", c.body, got, c.want)
		}
	}
	if NewReader(&policyrecord.Spend{Reserve: 1}, "", false, nil) != nil {
		t.Error("a fixed price has a reader")
	}
	r := NewReader(models, "m", false, http.Header{"Content-Encoding": {"gzip"}})
	if r.Write([]byte("\x1f\x8b")); r.Result(true) != (Result{Unreadable: true}) {
		t.Error("a compressed answer was not unreadable")
	}
	for contentType, want := range map[string]bool{events: true, lines: true, plain: false, "": false} {
		if Streams(http.Header{"Content-Type": {contentType}}) != want {
			t.Errorf("Streams(%q) is not %v", contentType, want)
		}
	}
}

func TestEveryAPIOfTheProvider(t *testing.T) {
	provider := costtest.NewProvider(costtest.Reply{})
	server := httptest.NewServer(provider)
	defer server.Close()
	calls := 0
	for cut, want := range map[bool]string{false: "6050403", true: "missing"} {
		provider.SetReply(costtest.Reply{Input: 3, Output: 4, CacheRead: 5, CacheWrite: 6, Cut: cut})
		for _, path := range []string{"/v1/chat/completions", "/v1/responses", "/v1/messages"} {
			for _, stream := range []bool{false, true} {
				request := fmt.Sprintf(`{"model":"m","stream":%v,"stream_options":{"include_usage":true}}`, stream)
				response, err := server.Client().Post(server.URL+path, plain, strings.NewReader(request))
				if err != nil {
					t.Fatal(err)
				}
				body, err := io.ReadAll(response.Body)
				response.Body.Close()
				answer{models, response.Header.Get("Content-Type"), true, err != nil}.expect(t, want, string(body))
				calls++
			}
		}
	}
	if provider.Calls() != calls {
		t.Errorf("the provider counted %d calls of %d", provider.Calls(), calls)
	}
}

// A stream that stops at any byte gives the whole cost or none.
func TestNoCutGivesAPartOfTheCost(t *testing.T) {
	for want, body := range map[string]string{
		"403":   sse(chatText, chatUsage, done),
		"54403": sse(start, delta("null", `{"output_tokens":2}`), delta(`"end_turn"`, `{"output_tokens":44}`), stop),
	} {
		for size := range len(body) {
			if got := verdict(answer{models, events, true, true}.read([]byte(body[:size]), 64)); got != want && got != "missing" {
				t.Fatalf("%q: got %q", body[:size], got)
			}
		}
	}
}

func TestHugeAnswersTakeLittleMemory(t *testing.T) {
	vectors := []byte(strings.Repeat(`{"embedding":[-0.0123456,0.7654321],"text":"`+strings.Repeat("x", 978)+`"},`, 32))
	for contentType, ends := range map[string][2]string{
		plain:  {`{"data":[`, `{}],"usage":{"prompt_tokens":3}}`},
		events: {`data: {"type":"response.completed","response":{"output":[`, `{}],"usage":{"input_tokens":3}}}`},
	} {
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		r := NewReader(models, "m", false, http.Header{"Content-Type": {contentType}})
		r.Write([]byte(ends[0]))
		for range 50 << 20 / len(vectors) {
			r.Write(vectors)
		}
		r.Write([]byte(ends[1]))
		got := r.Result(true)
		if runtime.ReadMemStats(&after); verdict(got) != "3" || after.TotalAlloc-before.TotalAlloc > 256<<10 {
			t.Errorf("%s: %+v, with %d bytes allocated", contentType, got, after.TotalAlloc-before.TotalAlloc)
		}
	}
}

func TestBillsAreExact(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 5000 {
		var b bill
		want := big.NewInt(tokensPerPrice - 1)
		for range 3 {
			tokens, price := random.Int64N(tooMany)>>random.IntN(40), random.Int64N(1e18)>>random.IntN(60)
			b.add(tokens, policyrecord.Money(price))
			want.Add(want, new(big.Int).Mul(big.NewInt(tokens), big.NewInt(price)))
		}
		want.Quo(want, big.NewInt(tokensPerPrice))
		got, fits := b.total()
		if fits != (want.Cmp(big.NewInt(int64(policyrecord.MaxMoney))) <= 0) || fits && int64(got) != want.Int64() {
			t.Fatalf("got %d, %v; want %v", got, fits, want)
		}
	}
}

func FuzzPiecesDoNotMatter(f *testing.F) {
	for _, body := range []string{chatUsage, sse(chatText, chatUsage, done), sse(start, delta("null", `{"output_tokens":2,"iterations":[{"type":"compaction"}]}`), stop),
		"\ufeffevent: error\r\n" + sse(created), `{"a":[0,"1.5"],"id":"x"}`, `{"model":"m","n":2,"messages":[{"content":[{"source":{"type":"base64","data":"\u0041"}}]}]}`} {
		f.Add([]byte(body), uint8(0))
	}
	spend := &policyrecord.Spend{CostPath: "a.1", Models: models.Models}
	f.Fuzz(func(t *testing.T, body []byte, size uint8) {
		for _, contentType := range []string{plain, events, lines} {
			a := answer{spend: spend, contentType: contentType, isCut: size > 127}
			if whole, cut := a.read(body, len(body)+1), a.read(body, int(size%16)+1); whole != cut {
				t.Errorf("%s: %+v when whole, but %+v in pieces", contentType, whole, cut)
			}
		}
		if whole, cut := estimate(spend, "/", string(body), len(body)+1), estimate(spend, "/", string(body), int(size%16)+1); whole != cut {
			t.Errorf("%+v when whole, but %+v in pieces", whole, cut)
		}
	})
}

// What encoding/json finds in a document, the reader finds too, plain or as an event.
func FuzzAgainstEncodingJSON(f *testing.F) {
	f.Add([]byte(`{"x":"\"usage\"","a":[0,"1.5"],"usage":{"prompt_tokens":3,"completion_tokens":4}}`))
	f.Add([]byte(`{"\u0061":[{"a":[1,2]},2e-3],"b":{"usage":{"prompt_tokens":9}}, "usage" : {"completion_tokens":0,"prompt_tokens":31}}`))
	f.Fuzz(func(t *testing.T, body []byte) {
		var document map[string]any
		decoder := json.NewDecoder(bytes.NewReader(body))
		if decoder.UseNumber(); len(body) > 500 || !json.Valid(body) || decoder.Decode(&document) != nil {
			return
		}
		expect := func(spend *policyrecord.Spend, want policyrecord.Money) {
			answer{spend: spend, contentType: plain}.expect(t, fmt.Sprint(int64(want)), string(body))
			answer{spend: spend, contentType: events}.expect(t, fmt.Sprint(int64(want)), sse(strings.NewReplacer("\r", " ", "\n", "\ndata:").Replace(string(body)), done))
		}
		if list, _ := document["a"].([]any); len(list) > 1 {
			if want, err := policyrecord.ParseMoney(fmt.Sprint(list[1])); err == nil {
				expect(stated("a.1"), want)
			}
		}
		usage, _ := document["usage"].(map[string]any)
		input, _ := usage["prompt_tokens"].(json.Number)
		output, _ := usage["completion_tokens"].(json.Number)
		if len(usage) == 2 && len(input) > 0 && len(output) > 0 && len(input+output) < 12 && !strings.ContainsAny(string(input+output), "-.eE") {
			in, _ := input.Int64()
			out, _ := output.Int64()
			expect(models, policyrecord.Money(in+100*out))
		}
	})
}

func BenchmarkReader(b *testing.B) {
	const chunk = `{"id":"chatcmpl-0123456789abcdefghijklmnopqrs","object":"chat.completion.chunk","created":1800000000,"model":"m","system_fingerprint":"fp_0123456789",` +
		`"choices":[{"index":0,"delta":{"content":" word"},"logprobs":null,"finish_reason":null}],"usage":null}`
	for _, c := range []struct{ name, contentType, body string }{
		{"small", plain, `{"id":"c1","model":"m","choices":[{"message":{"role":"assistant","content":"Hello."}}],"usage":{"prompt_tokens":3,"completion_tokens":4}}`},
		{"embeddings", plain, `{"data":[` + strings.Repeat("-0.012345678,", 80_000) + `0],"usage":{"prompt_tokens":3}}`},
		{"chat_stream", events, strings.Repeat(sse(chunk), 2000) + sse(chatUsage, done)},
	} {
		b.Run(c.name, func(b *testing.B) {
			body := []byte(c.body)
			b.SetBytes(int64(len(body)))
			b.ReportAllocs()
			for b.Loop() {
				if !(answer{spend: models, contentType: c.contentType}).read(body, 32<<10).Found {
					b.Fatal("no cost")
				}
			}
		})
	}
}
