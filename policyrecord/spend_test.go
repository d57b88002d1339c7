package policyrecord

import (
	"testing"
	"time"
)

func TestSpendingIsBuiltIntoThePolicy(t *testing.T) {
	p := mustParse(t, fixture(t, "spending.yaml")).Policy
	equal(t, "deployment", p.Deployment.Budget, &Budget{5000e6, Monthly})
	equal(t, "free", *p.Plans["free"], Plan{"free", Limits{}, &Quota{20000, Monthly, false}, &Budget{20e6, Monthly}})
	equal(t, "pro", *p.Plans["pro"], Plan{"pro", Limits{}, &Quota{2e6, Monthly, true}, &Budget{200e6, Monthly}})
	equal(t, "sms", p.Classes["sms"].Spend, &Spend{
		Reserve: 250_000, Unit: "message", Disclose: true, ReleaseOn: []StatusRange{{400, 499}}, Deadline: 10 * time.Minute,
	})
	equal(t, "otp", p.Classes["otp"].Spend, &Spend{
		Reserve: 250_000, Unit: "message", Disclose: true, Budget: &Budget{300e6, Daily}, Deadline: 10 * time.Minute,
	})
	equal(t, "bulk", p.Classes["bulk"].Spend, &Spend{
		Reserve: 100_000, PerRecord: true, CostPath: "result.price", ReferencePath: "result.sid",
		ReleaseOn: []StatusRange{{400, 499}, {503, 503}}, Deadline: 30 * time.Second,
		StatusURL: "http://127.0.0.1:9000/sms/{tenant}/status?id={operation}",
	})
	equal(t, "chat", p.Classes["chat"].Spend.Models, []ModelPrice{
		{"claude-*", 11_250_000, 56_250_000, 11_250_000, 14_062_500, 14_062_500, DefaultMaxOutput},
		{"gpt-4.1", 7_500_000, 30e6, 1_875_000, 7_500_000, 7_500_000, 4096},
		{"gpt-4.1*", 1_500_000, 6e6, 1_500_000, 1_500_000, 1_500_000, DefaultMaxOutput},
		{"meta/llama-3.1:8b", 100_000, 100_000, 100_000, 100_000, 100_000, DefaultMaxOutput},
	})
	for name, want := range map[string][]any{
		"sms": {BillCompleted, IdempotencyRequired, Reject}, "otp": {BillNone, IdempotencyOptional, Reject},
		"orders": {BillCompleted, IdempotencyOptional, Fallback}, "default": {BillCompleted, IdempotencyOff, Fallback},
	} {
		c := p.Classes[name]
		equal(t, name, []any{c.Billing, c.Idempotency, c.Outage.Action}, want)
	}
}

func TestSpendingExportsParseBackEqual(t *testing.T) {
	s := mustParse(t, fixture(t, "spending.yaml")).Settings
	equal(t, "currency", s["plans.pro.budget"].Text, "200.00/month")
	equal(t, "YAML", mustParse(t, string(s.YAML())).Settings, s)
	equal(t, "JSON", mustParse(t, string(s.JSON())).Settings, s)
}

func TestAModelGetsItsExactPriceOrTheLongestPrefix(t *testing.T) {
	spend := Spend{Models: []ModelPrice{{Model: "gpt-4*"}, {Model: "gpt-4o*"}, {Model: "gpt-4o"}, {Model: "g*"}}}
	for model, want := range map[string]string{"gpt-4o": "gpt-4o", "gpt-4o-mini": "gpt-4o*", "gpt-4": "gpt-4*", "gemma": "g*"} {
		equal(t, model, spend.Price(model).Model, want)
	}
	equal(t, "unlisted", spend.Price("GPT-4o"), nil)
}
