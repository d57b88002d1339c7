package cost

import (
	"net/url"
	"slices"
	"strings"
	"testing"

	"github.com/falaj-gateway/falaj/policyrecord"
)

// Each of these charges a millionth for a token of one kind, so an estimate reads as a count.
var (
	byInput  = &policyrecord.Spend{Models: []policyrecord.ModelPrice{{Model: "m", Input: unit}}}
	byOutput = &policyrecord.Spend{Models: []policyrecord.ModelPrice{{Model: "m", Output: unit, MaxOutput: 1000}}}
)

func estimate(spend *policyrecord.Spend, target, body string, pieceBytes int) Estimate {
	parsed, _ := url.Parse(target)
	e := NewEstimator(spend, parsed)
	for piece := range slices.Chunk([]byte(body), pieceBytes) {
		e.Write(piece)
	}
	return e.Estimate()
}

func TestOutputEstimates(t *testing.T) {
	const chat, responses = "/v1/chat/completions", "/v1/responses"
	for _, c := range []struct {
		target, members string
		want            policyrecord.Money
	}{
		{chat, `"messages":[{"max_tokens":1}]`, 1000},
		{chat, `"max_tokens":10`, 10},
		{chat, `"max_tok\u0065ns":10.0,"n":null`, 10},
		{chat, `"max_tokens":null,"max_completion_tokens":20,"n":3`, 60},
		{chat, `"max_tokens":30,"max_completion_tokens":20`, 30},
		{chat, `"max_tokens":0,"n":0`, 1000},
		{chat, `"max_tokens":5000`, 5000},
		{chat, `"max_output_tokens":1`, 1000},
		{chat, `"max_tokens":99999999999999999999999,"n":99999999999999999999`, tooMany},
		{"/v1/completions", `"prompt":["a",[1,2],"c"],"max_tokens":10,"n":2,"best_of":4`, 120},
		{"/v1/completions", `"prompt":[1,2,3],"max_tokens":10`, 10},
		{responses, `"prompt":{"id":"p","version":"2"},"max_output_tokens":10`, 10},
		{responses + "/", `"input":"a","max_tokens":1`, 1000},
		{"/ask?api-version=1", `"messages":[],"max_output_tokens":1`, 1000},
		{"/v1/embeddings", `"input":["a","b"]`, 0},
		{responses + ";/embeddings", `"input":"a"`, 1000},
	} {
		if got := estimate(byOutput, c.target, `{"model":"m",`+c.members+`}`, 3); got != (Estimate{Amount: c.want, Model: "m"}) {
			t.Errorf("%s %s: got %+v, want %d", c.target, c.members, got, c.want)
		}
	}
}

func TestInputEstimates(t *testing.T) {
	data := strings.Repeat("QUJD", 4000)
	part := func(text string) string { return `"messages":[{"content":[` + text + `]}]` }
	size := func(prefix string) int { return len(prefix + data) }
	// more is the tokens beyond one for each byte of the body.
	for members, more := range map[string]int{
		`"input":"مرحبا 你好"`:            0,
		`"input":"\u0645\u4f60\\u0041"`: -6,
		`"tools":[]`:                    toolTokens,
		part(`{"image_url":{"url":"data:image/png;base64,` + data + `"}}`):                                         5000 - size("data:image/png;base64,"),
		`"input":[{"content":[{"image_url":"data:image/png;base64,` + data + `"}]}]`:                               5000 - size("data:image/png;base64,"),
		part(`{"content":[{"source":{"data":"` + data + `","media_type":"image/png","type":"base64"}}]}`):          5000 - size(""),
		part(`{"source":{"type":"base64","media_type":"application/pdf","data":"` + data + `"}}`):                  6000 - size(""),
		part(`{"input_audio":{"data":"` + data + `"}}`):                                                            6000 - size(""),
		part(`{"file":{"file_data":"data:application/pdf;base64,` + data + `"}}`):                                  6001 - size("data:application/pdf;base64,"),
		part(`{"image_url":{"url":"/a.png"}},{"file_id":"f"}`):                                                     10000,
		part(`{"file":{"file_data":"data:text/plain;base64,` + data + `"}}`):                                       5000,
		part(`{"source":{"type":"base64","media_type":"image/png","data":"` + data + `","type":"text"}}`):          5000,
		part(`{"text":"data:image/png;base64,` + data + `"}`):                                                      0,
		part(`{"type":"tool_use","input":{"content":[{"image_url":"data:image/png;base64,` + data + `"}],"a":1}}`): 0,
	} {
		body := `{"model":"m",` + members + `}`
		for _, pieceBytes := range []int{1, 1 << 20} {
			if got := estimate(byInput, "/", body, pieceBytes); int(got.Amount) != len(body)+more {
				t.Errorf("%.120s: got %d, want %d", members, got.Amount, len(body)+more)
			}
		}
	}
}

func TestInputIsPricedAtItsDearest(t *testing.T) {
	spend := &policyrecord.Spend{Models: []policyrecord.ModelPrice{{Model: "m", Input: unit, CacheWrite: 2 * unit, CacheWriteHour: 3 * unit}}}
	for control, price := range map[string]int{`{}`: 2, `{"ttl":"5m"}`: 2, `{"ttl":null}`: 2, `{"ttl":"1h"}`: 3} {
		body := `{"model":"m","system":[{"cache_control":` + control + `}]}`
		if got := estimate(spend, "/", body, 5); int(got.Amount) != price*len(body) {
			t.Errorf("%s: got %d, want %d a byte", control, got.Amount, price)
		}
	}
}

func TestEstimatesHaveAFloorAndACeiling(t *testing.T) {
	for _, c := range []struct{ reserve, price, want policyrecord.Money }{{0, 1, 5}, {70, 1, 70}, {0, policyrecord.MaxMoney, policyrecord.MaxMoney}} {
		spend := &policyrecord.Spend{Reserve: c.reserve, Models: []policyrecord.ModelPrice{{Model: "*", Output: c.price, MaxOutput: unit / 2}}}
		if got := estimate(spend, "/", `{"model":"m","n":9}`, 64); got.Amount != c.want {
			t.Errorf("%+v: got %d", c, got.Amount)
		}
	}
	if got := ByRecords(&policyrecord.Spend{Reserve: 1e17, PerRecord: true}, 1000); got != policyrecord.MaxMoney {
		t.Errorf("many dear records come to %d", got)
	}
}

func TestRequestsWithNoEstimate(t *testing.T) {
	expect := func(spend *policyrecord.Spend, target string, want Estimate, bodies ...string) {
		t.Helper()
		for _, body := range bodies {
			if got := estimate(spend, target, body, 2); got != want {
				t.Errorf("%s %.80s: got %+v, want %+v", target, body, got, want)
			}
		}
	}
	unreadable := Estimate{Unreadable: true}
	for _, member := range []string{`"model":"dear"`, `"Model":"dear"`, `"model\u0000":"dear"`, `"maxTokens":1`, `"max_to\u212aens":1`, `"max_tokens":1,"max_tokens":null`,
		`"max_tokens":"9"`, `"max_tokens":-1`, `"max_tokens":1.5`, `"max_tokens":1e9`, `"max_tokens":[9]`, `"n":true`, `"N":9`} {
		expect(byOutput, "/", unreadable, `{"model":"m",`+member+`}`)
	}
	expect(byOutput, "/", unreadable, `[{"model":"m"}]`, `{"model":"m"}{}`, `{"model":"m"`, `model=m`)
	expect(byOutput, "/?a=1&mod%65l=dear", unreadable, `{"model":"m"}`)
	expect(byOutput, "/", Estimate{Model: "M", Unpriced: true}, `{"model":"M"}`)
	expect(&policyrecord.Spend{Models: []policyrecord.ModelPrice{{Model: "*"}}}, "/", Estimate{Unpriced: true},
		`{}`, `{"model":null}`, `{"model":7}`, `{"model":["m"]}`, `{"a":{"model":"m"}}`, `{"model":"m\u0000"}`, `{"model":"`+strings.Repeat("m", 256)+`"}`)
}

func TestAskingForUsage(t *testing.T) {
	for members, want := range map[string]bool{
		`"stream_options":{"include_usage":true}`: true, `"stream_options":{"include_usage":false}`: false,
		`"stream_options":null`: false, `"metadata":{"include_usage":true}`: false,
	} {
		if got := estimate(byOutput, "/", `{"model":"m",`+members+`}`, 4); got.AsksUsage != want {
			t.Errorf("%s: got %+v", members, got)
		}
	}
}
