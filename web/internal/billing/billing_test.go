package billing_test

import (
	"cmp"
	"encoding/csv"
	"encoding/json"
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/falaj-gateway/falaj/enforce/ledger"
	"github.com/falaj-gateway/falaj/enforce/tenant"
	"github.com/falaj-gateway/falaj/enforce/usage"
	"github.com/falaj-gateway/falaj/policyrecord"
	"github.com/falaj-gateway/falaj/web/internal/billing"
	"github.com/falaj-gateway/falaj/web/internal/nodetest"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

type shop struct {
	*nodetest.Rig
	t   *testing.T
	key string
}

const arabicName = "=شركة أكمي، \"الرياض\""

func openShop(t *testing.T, currency string) shop {
	s := shop{t: t, Rig: nodetest.Open(t, `
deployment: {upstream: "http://127.0.0.1:9000", timezone: Asia/Riyadh, budget: 777/month, currency: `+currency+`}
plans: {pro: {quota: 2/month, quota_mode: soft, budget: 10/month}}
classes:
  reads: {routes: [GET /items]}
  sms: {routes: [POST /sms], spend: {reserve: 0.25}}
  voice: {routes: [POST /voice], spend: {reserve: 0.50}}
`)}
	must(s.Tenants.Create(t.Context(), nodetest.Actor(), tenant.Profile{ID: "acme", Name: arabicName, Plan: "pro"}))
	s.key = s.AddKey("acme", "")
	s.Upstream = func(w http.ResponseWriter, r *http.Request) { w.Header().Set("Falaj-Cost", r.Header.Get("Cost")) }
	return s
}

func (s shop) pay(path, id, cost string) {
	s.t.Helper()
	if answer := s.Call(s.key, "POST", path, "Idempotency-Key", id, "Cost", cost); answer.Code != http.StatusOK {
		s.t.Fatal(answer.Body)
	}
}

func (s shop) export(month time.Month, format billing.Format) string {
	s.t.Helper()
	var file strings.Builder
	export := billing.Export{Books: s.Usage, Tenants: s.Tenants, Month: usage.Month{Year: 2027, Month: month}, Format: format}
	if err := export.Write(s.t.Context(), &file); err != nil {
		s.t.Fatal(err)
	}
	return file.String()
}

func (s shop) holds(text string, parts ...string) {
	s.t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			s.t.Errorf("%s is missing from %s", part, text)
		}
	}
}

func signed(text string) policyrecord.Money {
	if rest, negative := strings.CutPrefix(text, "-"); negative {
		return -must(policyrecord.ParseMoney(rest))
	}
	return must(policyrecord.ParseMoney(cmp.Or(text, "0")))
}

func TestStatementsEqualTheLedgerAndBillEachAdjustmentOnce(t *testing.T) {
	for currency, want := range map[string][]string{"SAR": {",0.301234,SAR", ",-0.10,SAR"}, "KWD": {",0.301234,KWD", ",-0.100,KWD"}} {
		t.Run(currency, func(t *testing.T) {
			s, ctx, why := openShop(t, currency), t.Context(), ledger.Resolution{Note: "late"}
			s.pay("/sms", "a", "0.30")
			s.pay("/sms", "b", "0.001234")
			s.pay("/sms", "=late", "pending")
			s.Call(s.key, "GET", "/items")
			s.holds(s.export(1, billing.CSV), ",open,")

			s.Time.Advance(30 * 24 * time.Hour)
			january, asJSON := s.export(1, billing.CSV), s.export(1, billing.JSON)
			s.holds(january, "\ufeffkind,", `"'=شركة أكمي، ""الرياض"""`, ",closed,,,,,2,month,3,1,,\r\n", want[0])
			must(s.Ledger.Settle(ctx, nodetest.Actor(), "acme", "=late", 400_000, why))
			s.pay("/voice", "c", "0.75")
			s.Time.Advance(27*24*time.Hour + 11*time.Hour) // March in Riyadh, but February in UTC
			must(s.Ledger.Correct(ctx, nodetest.Actor(), "acme", "a", 200_000, why))
			s.Set("deployment.timezone", "UTC")
			if january != s.export(1, billing.CSV) || asJSON != s.export(1, billing.JSON) {
				t.Errorf("January has changed: %s", s.export(1, billing.CSV))
			}
			s.holds(s.export(2, billing.CSV), `"'=late"`)
			s.holds(s.export(3, billing.CSV), want[1]+",,,,,2027-03-01T01:05:00+03:00")

			var charged, inCSV, inJSON, onPages policyrecord.Money
			must(0, s.Ledger.EachOperation(ctx, ledger.Filter{}, func(o ledger.Operation) error {
				charged += o.Cost
				return nil
			}))
			adjustments := 0
			for month := time.January; month <= time.April; month++ {
				for _, row := range must(csv.NewReader(strings.NewReader(s.export(month, billing.CSV))).ReadAll())[1:] {
					inCSV, adjustments = inCSV+signed(row[9]), adjustments+strings.Count(row[0], "adjustment")
				}
				var file struct {
					Totals struct{ Spent map[string]string }
				}
				must(0, json.Unmarshal([]byte(s.export(month, billing.JSON)), &file))
				inJSON += signed(file.Totals.Spent[currency])
				for _, amount := range must(billing.Summarise(ctx, s.Usage, usage.Month{Year: 2027, Month: month}, false)).Spent {
					onPages += amount.Money
				}
			}
			if got := fmt.Sprint(charged, inCSV, inJSON, onPages, adjustments); got != strings.Repeat("1.351234 ", 4)+"2" {
				t.Errorf("the ledger, the CSV, the JSON, the pages and the adjustments: %s", got)
			}
		})
	}
}

func TestACallerCannotWorkOutAHiddenCost(t *testing.T) {
	s := openShop(t, "KWD")
	s.pay("/sms", "a", "0.30")
	s.pay("/sms", "b", "pending")
	s.pay("/voice", "c", "0.41")
	s.Call(s.key, "GET", "/items")
	ask := func() string { return s.Call(s.key, "GET", "/.falaj/usage").Body.String() }
	before := ask()
	s.holds(before, `"quota_used":3,"quota_remaining":0`, `"overage":1`, `"budget":"10.000"`, `"spent":"0.710","held":"0.250","budget_remaining":"9.040"`)
	if ask() != before || strings.Contains(before, "777") {
		t.Errorf("asking spends something, or tells of the deployment: %s", before)
	}
	hidden := []string{`"spent":null,"held":null,"budget_remaining":null`, `"sms","units":1,"spent":"0.300"`, `"voice","units":1,"spent":null`}
	s.Set("classes.voice.spend.disclose", "false")
	s.holds(ask(), hidden...)
	s.Set("classes.voice.spend.disclose", "", "classes.voice.spend.reserve", "")
	s.holds(ask(), hidden...)

	s.holds(s.Call(s.key, "GET", "/.falaj/limits").Body.String(), `"quota":{"limit":2,"per":"month","soft":true}`,
		`"budget":{"amount":"10.000","currency":"KWD","per":"month"}`, `"billing":"completed","idempotency":"optional"`, `"idempotency":"off"`)
	s.holds(s.Call("", "GET", "/.falaj/usage").Body.String(), `"unauthenticated"`)
}
