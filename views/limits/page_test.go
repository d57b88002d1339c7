package limits_test

import (
	"errors"
	"regexp"
	"strings"
	"testing"

	"github.com/falaj-gateway/falaj/locales"
	"github.com/falaj-gateway/falaj/policyrecord"
	"github.com/falaj-gateway/falaj/views/limits"
)

// In policy, every word that must stay inside has "secret" in it, and every such number is 77.
const policy = `
deployment:
  name: secret-region
  upstream: http://secret.internal
  currency: SAR
  budget: 7700/month
  limits: {deployment: {rate: 7700/s}, ip: {rate: 20/s, burst: 900}}
identity: {test_keys: {rate: 12/min}}
plans:
  free: {limits: {tenant: {rate: 1000/h}}}
  pro: {limits: {tenant: {rate: 10000/h}}}
  partner: {}
  team: {quota: 9000/month, quota_mode: soft, budget: 200/month}
classes:
  reads:
    owner: secret@example.com
    routes:
      - {match: "GET /items/{id}", note: A secret join.}
      - {match: GET /items, weight: 2, host: api.example.com, credential: key}
    limits: {tenant: {rate: 600/min, burst: 50}, user: {rate: 120/min}, deployment: {concurrency: 77}}
    plans: {pro: {tenant: {rate: 6000/min}}}
    bounds: {page_size: {param: "a|b<i>", max: 100}, response: 5MiB, duration: 30s}
    outage: {action: fallback, ceiling: 77/min, reason: A secret cache.}
  imports:
    routes: [POST /imports]
    limits: {tenant: {rate: 900/min, concurrency: 2, counted: instance}}
    weigh: {by: records, per: 10}
    bounds: {body: 1MiB, records: {path: items, max: 500}}
    retry: {attempts: 5, deadline: 10m}
  uploads: {routes: [POST /uploads], bounds: {files: 3, file_size: 2MB}, exempt: [plan]}
  graph: {routes: [POST /graphql], bounds: {graphql: {depth: 9, complexity: 400}}, weigh: {by: complexity}}
  otp:
    routes: [POST /otp]
    public: true
    limits: {field: {from: body.phone, rate: 3/10min}}
  watched:
    routes: [GET /search]
    mode: observe
    limits: {tenant: {rate: 77/min}}
    bounds: {body: 77kB}
  sms: {routes: [POST /sms], spend: {reserve: 0.25, idempotency: required, budget: 77/day, status_url: "http://secret/{operation}"}}
  chat: {routes: [POST /chat], billing: attempted, spend: {models: {small*: {input: 0.125, output: 2}}}}
  resold: {routes: [POST /resold], billing: none, spend: {reserve: 0.77, disclose: false, models: {large: {input: 77, output: 77}}}}
  resale:
    routes: [POST /resale]
    limits: {tenant: {rate: 0/min}}
    plans: {partner: {tenant: {rate: 40/min}}}
tenants:
  secret-customer: {plan: pro, overrides: {reads: {tenant: {rate: 7777/min}}}}
`

func write(t *testing.T, source string, language locales.Language, format limits.Format, choice limits.Choice) (string, error) {
	t.Helper()
	file, problems := policyrecord.Parse("policy.yaml", []byte(source))
	catalogue, err := locales.Load()
	if err = errors.Join(err, problems.Err()); err != nil {
		t.Fatal(err)
	}
	page, err := limits.New(catalogue.Printer(language), file.Policy, choice)
	if err != nil {
		return "", err
	}
	written, err := page.File(t.Context(), format)
	return string(written.Data), err
}

func check(t *testing.T, source string, choice limits.Choice, holds, lacks []string) {
	t.Helper()
	page, err := write(t, source, locales.English, limits.Markdown, choice)
	if err != nil {
		t.Fatal(err)
	}
	for _, text := range holds {
		if !strings.Contains(page, text) {
			t.Errorf("the page lacks %q", text)
		}
	}
	for _, text := range lacks {
		if strings.Contains(page, text) {
			t.Errorf("the page holds %q", text)
		}
	}
}

func TestThePageStatesWhatIsEnforced(t *testing.T) {
	check(t, policy, limits.Choice{}, []string{
		"| `free` | 1,000 an hour, up to 1,000 at once | The whole account |\n| `partner` | No limit here |",
		"| `GET /items` on `api.example.com` with an API key | 2 |",
		"| `pro` | 6,000 a minute, up to 50 at once | The whole account |\n| `pro` | 120 a minute, up to 120 at once | Each user |",
		"| All plans | 900 a minute, up to 900 at once, 2 requests in progress at a time, on each server |",
		"| No credential | 3 every 10 minutes, in a sliding window | Each value of `phone` |\n| No credential | 20 a second",
		"| `free` | Not available |",
		"| `GET /search` | 1 |\n\n- This group has no rate limit of its own.",
		"divided by 10 and rounded up", "Records in `items`: at most 500.", "Files in a request: at most 3.",
		"GraphQL depth: at most 9.", "has not begun within 30 seconds", "at most 5 in all, within 10 minutes",
		"one low limit, 12 a minute", "spends nothing from any limit", "is never billed", "do not adapt", "allowance of its own",
	}, nil)
}

func TestThePageStatesWhatIsCharged(t *testing.T) {
	check(t, policy, limits.Choice{}, []string{
		"| `pro` | No limit | No limit |\n| `team` | 9,000 a month, then counted as overage | SAR 200.00 a month |",
		"a request holds SAR 0.25 until", "`Idempotency-Key` is required", "| `small*` | SAR 0.125 | SAR 2.00 |", "| `large` |\n",
		"whatever comes of it", "are not billed", "remembered for 100 days", "`429 budget_exhausted`",
	}, nil)
	check(t, policy, limits.Choice{Classes: []string{"resold"}}, []string{"A monthly budget applies"}, []string{"SAR"})
	check(t, policy, limits.Choice{Classes: []string{"reads"}}, []string{"9,000 a month"}, []string{"SAR", "Paid operations", "Idempotency keys"})
	check(t, strings.Replace(policy, "counted: instance", "counted: global", 1), limits.Choice{},
		[]string{"at a time, across all deployments", "except for a limit"}, []string{"not taken from another"})
}

func TestOnlyWhatIsChosenAppears(t *testing.T) {
	check(t, policy, limits.Choice{Plans: []string{"pro", " free"}}, []string{"account |\n| `free` | 1,000"}, []string{"partner", "resale"})
	check(t, policy, limits.Choice{Classes: []string{"otp"}}, []string{"/otp"}, []string{"/items", "All other"})
	for code, choice := range map[string]limits.Choice{
		"limits_plan_unknown": {Plans: []string{"gold"}}, "limits_class_unknown": {Classes: []string{"gold"}},
	} {
		_, err := write(t, policy, locales.English, limits.HTML, choice)
		if unknown, ok := errors.AsType[*limits.ChoiceError](err); !ok || unknown.Code != code {
			t.Errorf("%v: got %v, want %s", choice, err, code)
		}
	}
}

func TestAPolicyThatOnlyObservesPromisesNoLimit(t *testing.T) {
	const observing = `deployment: {upstream: "http://127.0.0.1:9", mode: observe}` + "\n"
	check(t, observing, limits.Choice{}, []string{"All other operations"}, []string{"Plans", "``"})
	check(t, observing+"plans: {free: {limits: {tenant: {rate: 77/h}}}}", limits.Choice{}, nil, []string{"77"})
}

func TestEveryVersionOfThePage(t *testing.T) {
	leak := regexp.MustCompile(`(?i)secret|77|7,7|https?:|url\(|<script|\x00|<no value>|no value&gt;|` + locales.MissingMark)
	links := regexp.MustCompile(`(?:href="|\]\()#([\w-]+)`)
	for _, language := range locales.Languages() {
		for _, format := range []limits.Format{limits.HTML, limits.Markdown} {
			page, err := write(t, policy, language, format, limits.Choice{})
			if err != nil {
				t.Fatal(err)
			}
			if found := leak.FindString(page); found != "" {
				t.Errorf("%s %s holds %q", language, format, found)
			}
			if rtl := strings.Contains(page, `dir="rtl"`); rtl != (language == locales.Arabic) {
				t.Errorf("%s %s runs the wrong way", language, format)
			}
			for _, link := range append(links.FindAllStringSubmatch(page, -1), []string{"", "rate_limited"}) {
				if strings.Count(page, `id="`+link[1]+`"`) != 1 {
					t.Errorf("%s %s has no one anchor %s", language, format, link[1])
				}
			}
		}
	}
}

func TestAPolicysTextStaysText(t *testing.T) {
	source := strings.NewReplacer("body.phone", "\"query.a|`b\"").Replace(policy)
	check(t, source, limits.Choice{}, []string{"Page size (`a|b<i>`)", "| Each value of `` a\\|`b `` |"}, nil)
	if page, _ := write(t, source, locales.English, limits.HTML, limits.Choice{}); !strings.Contains(page, "a|b&lt;i&gt;") {
		t.Error("a parameter's name is not escaped")
	}
}
