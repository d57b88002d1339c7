package console

import (
	"net/http"

	"github.com/a-h/templ"

	"github.com/falaj-gateway/falaj/enforce"
	"github.com/falaj-gateway/falaj/policyrecord"
	"github.com/falaj-gateway/falaj/views/page"
	"github.com/falaj-gateway/falaj/views/ui"
	"github.com/falaj-gateway/falaj/web/internal/review"
)

func (c *console) showRouteTester(v *visit) error {
	form := v.form()
	if form.Values.Get("path") == "" {
		return v.render(http.StatusOK, page.PolicyTester(form, nil))
	}
	met, err := review.Request(c.Node, review.Question{
		Method: form.Values.Get("method"), Target: form.Values.Get("path"), Tenant: form.Values.Get("tenant"),
		Host: form.Values.Get("host"), Credential: form.Values.Get("credential"),
	})
	if err != nil {
		fields := fieldsByCode{"tester_method": "method", "tenant_not_found": "tenant", "tester_host": "host", "tester_credential": "credential"}
		return v.refuse(err, fields, func(form ui.Form) templ.Component { return page.PolicyTester(form, nil) })
	}
	meeting := &page.PolicyMeeting{
		Request: met.Method + " " + met.Path, Own: met.Own, Refusal: string(met.Refusal), Problem: met.Problem, Across: effectives(met.Across),
	}
	for _, class := range met.Classes {
		meeting.Classes = append(meeting.Classes, page.PolicyClassMet{
			Class: class.Class(), Route: policyrecord.Route{Match: class.Route, Weight: class.Weight}, Limits: effectives(class.Limits),
		})
	}
	return v.render(http.StatusOK, page.PolicyTester(form, meeting))
}

func effectives(limits []*enforce.Limit) (plain []policyrecord.Effective) {
	for _, limit := range limits {
		plain = append(plain, limit.Effective)
	}
	return plain
}
