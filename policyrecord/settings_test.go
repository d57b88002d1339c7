package policyrecord

import (
	"encoding/json"
	"math/rand/v2"
	"strings"
	"testing"
	"time"
)

func TestValuesAsPeopleTypeThem(t *testing.T) {
	const limit = "classes.a.limits.tenant."
	for path, cases := range map[string]map[string]string{
		limit + "rate": {
			"600 / minute": "600/min", "١٠٠/min": "100/min", "۱۰۰ / دقيقة": "100/min", "1,000/h": "1000/h", "١٬٠٠٠/ساعة": "1000/h",
			"3/10min": "3/10min", "3 per 10 Minutes": "3/10min", "10r/s": "10/s", "5/60s": "5/min", "5/24h": "5/day", "1/week": "1/7day",
			"\u200f0/s\u200e": "0/s", "1/0.5s": "1/500ms", "1000000000/31d": "1000000000/31day",
			"1,5/s": "!ambiguous_number", "1.000/h": "!ambiguous_number", "1،000/h": "!ambiguous_number", "0,500/s": "!ambiguous_number",
			"1.5/s": "!bad_rate", "-1/s": "!bad_rate", "5/month": "!bad_rate", "5/M": "!bad_rate", "5/": "!bad_rate", "/s": "!bad_rate",
			"5/0s": "!out_of_range", "1000000001/s": "!out_of_range",
		},
		limit + "burst":     {"050": "50", "1 000": "1000", "1_000": "1000", "50.0": "50", "1e3": "!bad_count", "0x10": "!bad_count"},
		limit + "algorithm": {"Token Bucket": "token_bucket", "sliding-window": "sliding_window"},
		"classes.a.outage.for": {
			"15m": "15m", "15min": "15m", "١٥ دقيقة": "15m", "1h 30m": "90m", "١٫٥h": "90m", "60s": "1m", "48h": "2d",
			"1,5h": "!ambiguous_number", "0s": "!out_of_range", "99999999999999999999h": "!out_of_range",
		},
		"classes.a.bounds.body": {
			"1MiB": "1MiB", "2 MB": "2MB", "512kb": "512kB", "1,024 B": "1KiB", "1048576": "1MiB", "010 kB": "10kB", "1.5 gigabytes": "1500MB", "0": "0B",
			"٢ ميغابايت": "2MB", "١٫٥ ميجا بايت": "1500kB", "0.1MiB": "104857B", "0.125 MB": "125kB",
			"1,5 MB": "!ambiguous_number", "1.024 kB": "!ambiguous_number", "1m": "!bad_size", "1.5": "!bad_size", "-1MB": "!bad_size", "MB": "!bad_size",
			"99999999999999999999 GB": "!out_of_range",
		},
		"classes.a.limits.field.from": {"Body.user.phone": "body.user.phone", "header.x-phone": "header.X-Phone", "query.": "!bad_source", "body..a": "!bad_source"},
		"identity.jwt.jwks_url":       {"HTTPS://ID.example.com/Keys/?p=B2C": "https://id.example.com/Keys/?p=B2C", "https://a/#x": "!bad_url"},
		"classes.a.public":            {"Yes": "true", "off": "false", "maybe": "!bad_choice"},
		"classes.a.routes": {
			"get /a\r\n\r\n/b  weight = ٥\n/c weight=1": "GET /a\n/b weight=5\n/c", "/a weight=x\nb": "!bad_count route.no_slash",
			"/a Credential = JWT host=*.مثال.example. note=  a  weight=3": "/a host=*.xn--mgbh0fb.example credential=jwt note=a weight=3", "/a note=": "/a", "/a host=": "!bad_host",
		},
		"deployment.upstream": {
			"HTTPS://API.Example.com/v1/": "https://api.example.com/v1", "http://[::1]:80": "http://[::1]:80",
			"http://a:99999": "!bad_url", "ftp://a": "!bad_url", "http://": "!bad_url", "http://token@a": "!url_password",
		},
		"deployment.trusted_proxies": {
			"10.1.2.3/8, 10.0.0.0/8 ::1/128": "10.0.0.0/8\n::1", "::ffff:10.0.0.1": "10.0.0.1", "::ffff:10.0.0.0/104": "10.0.0.0/8",
			"10.0.0.1:80": "!bad_network",
		},
		"deployment.cors_origins": {
			"https://App.example.com:443/, *": "https://app.example.com\n*", "http://a:443": "http://a:443",
			"https://مثال.example": "https://xn--mgbh0fb.example", "app.example.com": "!bad_origin",
		},
		"plans.a.budget": {
			"200 / Month": "200.00/month", "1,000.5 per day": "1000.50/day", "٢٠٠ في الشهر": "200.00/month", "usd 5/mo": "5.00 USD/month",
			"5/week": "!bad_budget", "1,000/month": "!ambiguous_money",
		},
		"plans.a.quota":              {"20,000/month": "20000/month", "٥/يوم": "5/day", "1.5/day": "!bad_count", "5/2day": "!bad_quota"},
		"classes.a.spend.release_on": {"503, 4XX، ٥٠٣": "4xx\n503", "None": "none", "4xx none": "!none_among_statuses"},
		"classes.a.spend.status_url": {
			"HTTP://A.example:81/S/{operation}?t={tenant}": "http://a.example:81/S/{operation}?t={tenant}", "http://a?id={operation}": "http://a?id={operation}",
			"http://a{operation}": "!placeholder_in_host", "http://a/#{operation}": "!bad_url", "a/{operation}": "!bad_url", "http://a/{tenant}": "!bad_placeholders",
		},
		"classes.a.spend.models": {
			"z output=1 input=٠٫٥\r\na/b:c* input = 1,000.5  output=0 max_output=8,192": "a/b:c* input=1000.50 output=0.00 max_output=8192\nz input=0.50 output=1.00",
			"a input=1, output=2": "a input=1.00 output=2.00", "a input=1": "!needs_prices", "a 1 2": "!bad_model", "a input=1 input=2": "!price_twice",
			"a input=1 output=1\na input=2 output=2": "!duplicate_model",
		},
		"deployment.timezone": {"utc": "UTC", "Asia/Dubai": "Asia/Dubai", "localtime": "!bad_zone", "+03:00": "!bad_zone"},
		"deployment.limits":   {"x": "!not_a_setting"},
		"tenants.a.name":      {"x": "!not_a_setting"},
		"classes.a.evidence":  {"x": "!not_a_setting"},
		"classes.a b.owner":   {"x": "!bad_name"},
	} {
		for typed, want := range cases {
			s := Settings{}
			problems := s.Set(path, typed)
			got := s[path].String()
			if problems != nil {
				got += "!" + codes(problems)
			}
			equal(t, path+" = "+typed, got, want)
		}
	}
}

func TestEveryDefaultAndChoiceIsCanonical(t *testing.T) {
	for _, field := range Fields() {
		for _, text := range append([]string{field.Default}, field.Allowed...) {
			if value, problems := field.Parse(text); problems != nil || value.String() != text {
				t.Errorf("%s: %q reads as %q, %v", field.Path, text, value, problems)
			}
		}
	}
}

func TestFormsListTheirOwnFields(t *testing.T) {
	equal(t, "plan entry", len(FieldsUnder("classes.a.plans.pro")), len(CallerScopes())*len(LimitFields()))
	var paths []string
	for _, field := range FieldsUnder("classes.a") {
		if field.Scope == "" {
			paths = append(paths, strings.TrimPrefix(field.Path, "classes.a."))
		}
	}
	equal(t, "class", strings.Join(paths, " "),
		"owner routes mode public exempt bounds.body bounds.records.path bounds.records.max bounds.files bounds.file_size "+
			"bounds.page_size.param bounds.page_size.max bounds.graphql bounds.graphql.depth bounds.graphql.complexity "+
			"bounds.response bounds.timeout bounds.duration weigh.by weigh.per "+
			"outage.action outage.ceiling outage.for outage.reason retry.attempts retry.deadline "+
			"background priority queue.wait queue.length "+
			"spend.reserve spend.per spend.unit spend.budget spend.idempotency spend.disclose spend.models spend.cost_path "+
			"spend.reference_path spend.release_on spend.deadline spend.status_url billing idempotency "+
			"objective.p95 adaptive adaptive.min adaptive.max adaptive.step adaptive.interval adaptive.errors "+
			"upstream breaker breaker.errors breaker.requests breaker.window breaker.pause evidence.supports evidence.concurrency evidence.note")
}

func TestEditingSettings(t *testing.T) {
	s := mustParse(t, fixture(t, "full.yaml")).Settings
	s.Remove("plans.pro")
	s.Remove("classes.report")
	equal(t, "set", codes(append(s.Set("classes.reads.owner", " "), s.Set("plans.new", "")...)), "")
	policy, problems := Build(s)
	if problems != nil {
		t.Fatal(problems)
	}
	equal(t, "plans", policy.PlanNames(), []string{"free", "new", "trial"})
	equal(t, "classes", len(policy.Classes), 5)
	equal(t, "reads", []any{policy.Classes["reads"].Owner, len(policy.Classes["reads"].Plans)}, []any{"", 0})

	s["deployment.cors_origins"].List[0] = "changed"
	equal(t, "built policy", policy.Deployment.CORSOrigins, []string{"https://app.example.com"})
}

func TestBuildTrustsNothing(t *testing.T) {
	_, problems := Build(Settings{
		"classes.default.bounds.graphql.depth": {Text: "5"},
		"deployment.mode":                      {Text: "loud"},
		"classes.a.colour":                     {Text: "red"},
		"classes.default.limits.tenant.rate":   {List: []string{"1/s", "2/s"}},
		"classes.default.limits.tenant.burst":  {Text: "5"},
		"classes.default.limits.user.max_wait": {Text: "5 s"},
	})
	equal(t, "problems", codes(problems), "bad_choice unknown_field bad_rate needs_graphql needs_leaky_bucket")
}

func TestExportsParseBackEqual(t *testing.T) {
	pieces := []string{
		"a", "أ", " ", ":", ": ", " #", "-", "- ", `"`, "'", `\`, "{", "}", "[", ",", "*", "&", "!", "|", ">", "%", "@", "`", "<<", "?",
		"null", "true", "~", "007", "1e3", "1/s", "5m", "/", "---", "...", "😀", "\u200d", "\u202e", "\ufffd", "\U000e0041",
	}
	names := []string{"null", "true", "007", "1e3", "0x1F", "a-b", "routes", "plans", "5m", "Y"}
	const seed = 1
	random := rand.New(rand.NewPCG(seed, seed))
	full := mustParse(t, fixture(t, "full.yaml")).Settings
	for range 200 {
		var text strings.Builder
		for range 1 + random.IntN(4) {
			text.WriteString(pieces[random.IntN(len(pieces))])
		}
		s, name := full.Clone(), names[random.IntN(len(names))]
		for path, typed := range map[string]string{
			"classes." + name + ".owner": text.String(), "plans." + name: "", "deployment.cors_origins": "*",
			"classes.reads.plans." + name + ".key.rate": "9/s",
		} {
			equal(t, path, s.Set(path, typed), nil)
		}
		equal(t, "note", s.Set("classes.later.routes", "/y host=*.example.com note="+text.String()), nil)
		_ = s.Set("classes.default.routes", "/z"+text.String()) // those that are routes at all
		equal(t, "YAML", mustParse(t, string(s.YAML())).Settings, s)
		equal(t, "JSON", mustParse(t, string(s.JSON())).Settings, s)
	}
}

// Stored versions and tenant records hold these exact forms.
func TestStoredForms(t *testing.T) {
	const storedSettings = `{"classes.a":"","classes.a.routes":["GET /a weight=2"],"deployment.upstream":"http://127.0.0.1:9000"}`
	const storedLimits = `{"tenant":{"rate":"3/10min","burst":0,"algorithm":"leaky_bucket","max_wait":"1500ms","concurrency":4,"counted":"instance"}}`
	settings := mustParse(t, minimal+"classes: {a: {routes: [{match: get /a, weight: 2}]}}").Settings
	limits := Limits{ScopeTenant: {
		Rate: &Rate{3, 10 * time.Minute}, Burst: new(int64(0)), Algorithm: LeakyBucket,
		MaxWait: new(1500 * time.Millisecond), Concurrency: new(int64(4)), Counted: PerInstance,
	}}
	checkStored(t, settings, storedSettings)
	checkStored(t, limits, storedLimits)
	checkStored(t, Rate{600, time.Minute}, `"600/min"`)
	for _, wrong := range []string{`{"brust":5}`, `{"rate":"5"}`, `{"burst":1.5}`, `{"burst":[1]}`, `5`} {
		if err := json.Unmarshal([]byte(wrong), new(Limit)); err == nil {
			t.Errorf("%s was read as a limit", wrong)
		}
	}
}

func checkStored[T any](t *testing.T, value T, stored string) {
	t.Helper()
	written, err := json.Marshal(value)
	var read T
	if err != nil || json.Unmarshal([]byte(stored), &read) != nil {
		t.Fatalf("%s: %v", stored, err)
	}
	equal(t, "written", string(written), stored)
	equal(t, "read", read, value)
}

func TestValidID(t *testing.T) {
	for id, want := range map[string]bool{
		"acme": true, "auth0|5f7c@x.io": true, strings.Repeat("a", MaxIDBytes): true, strings.Repeat("a", MaxIDBytes+1): false,
		"": false, "a b": false, "a/b": false, "{a}": false, "a\n": false, "a\x7f": false, "أكمي": false,
	} {
		equal(t, id, ValidID(id), want)
	}
}
