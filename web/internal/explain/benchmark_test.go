package explain_test

import (
	"fmt"
	"testing"
	"time"

	"github.com/falaj-gateway/falaj/enforce"
	"github.com/falaj-gateway/falaj/locales"
	"github.com/falaj-gateway/falaj/policyrecord"
	"github.com/falaj-gateway/falaj/web/internal/explain"
	"github.com/falaj-gateway/falaj/web/internal/node"
)

// BenchmarkQuestions has 100,000 tenants, and eight days at the pace of a million episodes a month.
// acme is refused every three minutes. No question reads further back.
func BenchmarkQuestions(b *testing.B) {
	const tenants, minutes, episodesPerMinute = 100_000, 8 * 24 * 60, 23
	r := newRig(b)
	file, _ := policyrecord.Parse("policy.yaml", []byte(policy))
	for i := range tenants {
		file.Tenants = append(file.Tenants, policyrecord.TenantEntry{ID: fmt.Sprint("tenant-", i), Name: fmt.Sprint("مؤسسة الأفق ", i)})
	}
	r.check(r.Apply(b.Context(), node.Source{File: file, Name: "policy.yaml"}))
	var id string
	for minute := range minutes {
		for i := range episodesPerMinute {
			n := (minute*episodesPerMinute + i) * 7919 % tenants
			r.History.Record(r.Clock.Now(), &enforce.Decision{
				Reason: enforce.TenantSuspended, Version: 1, Class: "reads", Tenant: fmt.Sprint("tenant-", n), User: fmt.Sprint("user-", n),
			})
		}
		if minute%3 == 0 {
			id = r.call(10, r.key, "/items")
		}
		if r.pass(time.Minute); minute%60 == 0 {
			r.check(r.History.Flush(b.Context()))
		}
	}
	r.check(r.History.Flush(b.Context()))
	r.check(r.History.Tidy(b.Context()))
	for name, text := range map[string]string{
		"request id": id, "moment": "acme 13:00", "busy day": "acme yesterday", "quiet moment": "tenant-7 13:00",
		"name": "موسسه الافق 99999", "user": "user-7919", "nobody": "nobody",
	} {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				question, err := explain.Read(b.Context(), r.Node, text, "")
				if (err != nil) != (name == "nobody") {
					b.Fatal(err)
				} else if err != nil {
					continue
				}
				answer := must(explain.Ask(b.Context(), r.Node, question))
				for _, language := range locales.Languages() {
					answer.Narrate(r.Catalogue.Printer(language))
					answer.Reply(r.Catalogue.Printer(language))
				}
			}
		})
	}
}
