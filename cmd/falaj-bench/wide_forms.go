package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"net/url"
	"path"
	"strings"
)

// submission is a form of the console, filled in and sent.
type submission struct {
	// page has the form; if empty, the last answer has. action is a path.Match pattern for where it posts.
	page, action string
	// typed is a query of what the person changes, and of the button "do".
	typed, upload string
	// answers says that success is a page, where for most forms it is a redirect.
	answers bool
}

func (d *deployment) submissions() []submission {
	const tenant, class = "/tenants/{id}", "/policy/classes/{class}/edit"
	return []submission{
		{page: "/explain?q={id}", action: "/explain", answers: true},
		{page: "/tenants?add=tenant", action: "/tenants", typed: "id=newcomer&name=Newcomer&plan=free"},
		{page: tenant, action: "/tenants/*/reset", typed: "reason=Asked"},
		{page: tenant + "/keys", action: "/tenants/*/keys", typed: "name=worker", answers: true},
		{page: tenant + "/keys", action: "/tenants/*/keys/import", typed: "name=old&secret=" + randomKey()},
		{page: tenant + "/keys", action: "/tenants/*/keys/*/rotate", answers: true},
		{page: tenant + "/keys", action: "/tenants/*/keys/*/revoke"},
		{page: tenant + "/overrides/{class}", action: "/tenants/*/overrides/*", typed: "limits.tenant.rate=800"},
		{page: tenant + "/overrides", action: "/tenants/*/overrides/*/remove"},
		{page: tenant + "/workers", action: "/tenants/*/workers/*/release"},
		{page: tenant + "/settings", action: "/tenants/*/settings", typed: "contact=ops@example.com"},
		{page: tenant + "/settings", action: "/tenants/*/settings/suspend", typed: "reason=Unpaid"},
		{page: tenant + "/settings", action: "/tenants/*/settings/resume"},
		{page: "/import", action: "/import", upload: tenantsFile(int(d.size) * 8 / 5)},
		{action: "/import/*"},

		{page: "/policy/drafts/{draft}/trial", action: "/policy/drafts/*/trial/stop"},
		{page: "/policy/drafts/{draft}/trial", action: "/policy/drafts/*/trial"},
		{page: "/policy/drafts/{draft}", action: "/policy/drafts/*/discard"},
		{page: class, action: "/policy/classes/*/edit", typed: "limits.tenant.rate=7", answers: true},
		{action: "/policy/classes/*/edit", typed: "do=publish"},
		{page: "/policy/plans/free/edit", action: "/policy/plans/*/edit", typed: "quota=300", answers: true},
		{action: "/policy/plans/*/edit", typed: "do=draft"},
		{action: "/policy/drafts/*", typed: "do=publish"},
		{page: "/policy/new/plans", action: "/policy/new/plans", typed: "name=trial&quota=50&do=publish"},
		{page: "/policy/new/classes", action: "/policy/new/classes", typed: "name=search&routes=GET+/v1/search&limits.tenant.rate=5&do=publish"},
		{page: "/policy/deployment/edit", action: "/policy/deployment/edit", typed: "deployment.budget=900000&do=publish"},
		{page: "/policy/identity/edit", action: "/policy/identity/edit", typed: "default_plan=free&do=publish"},
		{page: "/policy/inventory/note?route=POST+" + resourcePath(0, 0), action: "/policy/inventory/note", typed: "note=Orders"},
		{page: "/policy/inventory/route?route=GET+/v1/unheard-of", action: "/policy/inventory/route", typed: "class={class}"},
		{page: "/policy/inventory/openapi", action: "/policy/inventory/openapi", upload: d.openAPI(), answers: true},
		{page: "/policy/versions/{version}/restore", action: "/policy/versions/*/restore"},
		{page: "/policy/capacity/classes/{class}", action: "/policy/capacity/classes/*", typed: "supports=950/s&note=Load+test", upload: "rate,p95\n950,0.2\n"},
		{page: "/policy/capacity/classes/{class}", action: "/policy/capacity/classes/*/evidence/*/withdraw"},

		{page: "/spending/queue", action: "/spending/operation/settle", typed: "note=Sent"},
		{page: "/spending/queue", action: "/spending/operation/release", typed: "note=Unsent"},
		{page: "/spending/statements", action: "/spending/statements", typed: "from={from}&to={to}", upload: strings.ReplaceAll(d.statement(), "0.31", "0.32")},
		{action: "/spending/statements/*", typed: "other_amount=true&note=Invoice"},

		{page: "/webhooks/networks", action: "/webhooks/networks", typed: "network=127.0.0.2&note=Test"},
		{page: "/webhooks", action: "/webhooks", typed: "tenant={id}&url=http://{upstream}/orders", answers: true},
		{page: tenant + "/webhooks", action: "/tenants/*/webhooks", typed: "url=http://{upstream}/refunds", answers: true},
		{page: "/webhooks/destinations/{destination}", action: "/webhooks/destinations/*", typed: "name=Orders"},
		{action: "/webhooks/destinations/*/disable"},
		{action: "/webhooks/destinations/*/enable"},
		{action: "/webhooks/destinations/*/rotate", answers: true},
		{page: "/webhooks/destinations/{destination}", action: "/webhooks/destinations/*/remove"},
		{page: "/alerts/rules", action: "/alerts/rules/quota", typed: "threshold=90"},
		{page: "/alerts/channels", action: "/alerts/channels", typed: "target=http://{upstream}/alerts"},
		{page: "/alerts/channels", action: "/alerts/channels/*/test"},
		{page: "/alerts/channels", action: "/alerts/channels/*/remove"},

		{page: "/access", action: "/access", typed: "name=desk@example.com", answers: true},
		{page: "/access", action: "/access/users/desk*/role", typed: "role=admin"},
		{page: "/access", action: "/access/users/desk*/remove"},
		{page: "/access/tokens", action: "/access/tokens", typed: "name=deploy", answers: true},
		{page: "/access/tokens", action: "/access/tokens/*/revoke"},
		{page: "/backup", action: "/backup", answers: true},
		{page: "/account", action: "/account", typed: "password={password}&new_password={password}2&repeat_password={password}2"},
	}
}

// timeForms times each submission with the page that it leads to, and without the one that has the form.
func (d *deployment) timeForms(ctx context.Context) error {
	if err := d.signIn(ctx); err != nil {
		return err
	}
	var shown string
	for _, s := range d.submissions() {
		typed, err := url.ParseQuery(d.fill(s.typed))
		if err == nil && s.page != "" {
			shown, err = d.ask(ctx, http.MethodGet, d.fill(s.page), "")
		}
		form, absent := s.fill(shown, typed)
		contentType, body, unencoded := form.encode()
		item := strings.TrimSpace("Form `" + s.action + "` " + typed.Get("do"))
		d.time(item, 1, func() error {
			if err := cmp.Or(err, absent, unencoded); err != nil {
				return err
			}
			if shown, err = d.send(ctx, http.MethodPost, form.action, contentType, body); err == nil && !s.answers && d.landed.Method != http.MethodGet {
				err = errors.New("it was shown again, and led nowhere")
			}
			return err
		})
	}
	return nil
}

// fill takes the fullest of the forms with the action, since lesser ones beside it delete or clear.
func (s submission) fill(page string, typed url.Values) (form filledForm, err error) {
	for _, each := range formsOn(page) {
		at, _, _ := strings.Cut(each.action, "?")
		if matches, _ := path.Match(s.action, at); matches && (form.values == nil || len(each.values) > len(form.values)) {
			form = each
		}
	}
	if form.values == nil {
		return form, fmt.Errorf("the page has no form that posts to %s", s.action)
	}
	if maps.Copy(form.values, typed); form.file != "" {
		form.values.Set(form.file, s.upload)
	}
	return form, nil
}
