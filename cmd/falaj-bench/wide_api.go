package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"net/http"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

const apiPrefix = "/api/v1"

var placeholder = regexp.MustCompile(`\{[a-z_]+\}`)

// fill leaves a name that has no value as it is.
func (d *deployment) fill(text string) string {
	return placeholder.ReplaceAllStringFunc(text, func(name string) string {
		if value, known := d.values[strings.Trim(name, "{}")]; known {
			return value
		}
		return name
	})
}

// ask calls the admin port, with the token for the API and the session for the console.
func (d *deployment) ask(ctx context.Context, method, path, body string) (answer string, err error) {
	return d.send(ctx, method, path, urlEncoded, body)
}

func (d *deployment) send(ctx context.Context, method, path, contentType, body string) (answer string, err error) {
	request, err := http.NewRequestWithContext(ctx, method, "http://"+d.admin+path, strings.NewReader(body))
	if err != nil {
		return "", err
	}
	if request.Header.Set("Content-Type", contentType); strings.HasPrefix(path, apiPrefix) {
		request.Header.Set("Authorization", "Bearer "+d.token)
	}
	response, err := d.client.Do(request)
	if err != nil {
		return "", err
	}
	defer response.Body.Close()
	content, err := io.ReadAll(response.Body)
	d.received, d.landed = d.received+len(content), response.Request
	switch {
	case response.StatusCode >= http.StatusMultipleChoices:
		err = fmt.Errorf("status %d: %.300s", response.StatusCode, content)
	case response.Request.URL.Path == "/sign-in":
		err = errors.New("the console asked for a sign-in")
	}
	return string(content), err
}

// through has the busiest tenant call the gateway until it gets a status, and returns that request's id.
func (d *deployment) through(ctx context.Context, status int) (id string, err error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, "http://"+d.listen+resourcePath(1, 0)+"/7", nil)
	if err != nil {
		return "", err
	}
	request.Header.Set("X-API-Key", apiKey(0))
	got := 0
	for range 100 {
		response, err := d.client.Do(request)
		if err != nil {
			return "", err
		}
		if got, err = response.StatusCode, response.Body.Close(); err != nil || got == status {
			return response.Header.Get("Falaj-Request-Id"), err
		}
	}
	return "", fmt.Errorf("the gateway answered %d, and never %d", got, status)
}

// vetData looks for a JSON list with no items, a file with no rows and a page with only its empty state.
func vetData(answer string) error {
	isPage := strings.Contains(answer, "</html>")
	switch {
	case isPage && strings.Contains(answer, `class="empty"`) && !strings.Contains(answer, "<td"),
		strings.HasPrefix(answer, "{") && strings.Contains(answer, `"items":[]`) && !strings.Contains(answer, `"items":[{`),
		!isPage && !strings.HasPrefix(answer, "{") && strings.Count(answer, "\n") < 2:
		return errNoData
	}
	return nil
}

// write is a call that changes something. Its answer must match want, whose named groups become values.
type write struct{ call, body, want string }

func (d *deployment) writes() []write {
	policy := func(edition int) string { return d.policy(d.upstream, d.editions()+edition) }
	draft := func(text string) string { return `{"policy": ` + strconv.Quote(text) + `}` }
	// tighter lowers a rate that every tenant has, in every class.
	tighter := strings.NewReplacer("rate: 8/min", "rate: 4/min", "rate: 12/min", "rate: 6/min").Replace(policy(2))
	tenants := tenantsFile(int(d.size) * 6 / 5)
	return []write{
		{"POST /tenants/import?dry_run=true", tenants, fmt.Sprint(`:`, d.size/5, `\b`)},
		{"POST /tenants/import", tenants, fmt.Sprint(`:`, d.size/5, `\b`)},
		{"PUT /tenants/{id}", `{"language": "ar"}`, `"language":"ar"`},
		{"POST /tenants/{id}/keys", `{"name": "worker"}`, `"id":"(?P<key>[^"]+)"`},
		{"POST /tenants/{id}/keys/{key}/rotate", `{}`, `"secret"`},
		{"DELETE /tenants/{id}/keys/{key}", "", ""},
		{"PUT /tenants/{id}/overrides/{class}", `{"limits": {"tenant": {"rate": "900/min"}}, "reason": "Launch.", "expires": "{later}"}`, `900/min`},
		{"POST /tenants/{id}/suspend", `{}`, ""},
		{"POST /tenants/{id}/resume", "", ""},
		{"POST /tenants/{id}/reset", `{}`, ""},
		{"POST /policy/preview", tighter, `"requests":[1-9]`},
		{"PUT /policy", policy(1), `"changes":\[\{`},
		{"POST /policy/rollback", "", `"changes":\[\{`},
		{"POST /policy/drafts", draft(policy(2)), `"id":(?P<draft>\d+)`},
		{"POST /policy/drafts/{draft}/publish", `{"revision": 1}`, `"version":(?P<version>\d+)`},
		{"PUT /policy?emergency=A+sale", policy(3), `"changes":\[\{`},
		{"POST /policy/inventory/openapi", d.openAPI(), `"added":[1-9]`},
		{"POST /policy/drafts", draft(tighter), `"id":(?P<draft>\d+)`},
		{"PUT /policy/trial", `{"draft": {draft}}`, `"draft"`},
		{"POST /tenants/{id}/operations/{op}/settle", `{"amount": "0.25", "note": "It was sent."}`, `"settled"`},
		{"POST /statements?from={from}&to={to}", d.statement(), `"number":(?P<number>\d+)`},
		{"POST /statements/{number}/apply", `{"kinds": ["other_amount"]}`, `"applied":[1-9]`},
		{"POST /tenants/{id}/admissions", `{"class": "{class}", "lease_seconds": 3600}`, `"go":true`},
		{"PUT /signals/pool", `{"value": 50}`, ""},
		{"POST /capacity/reports?name=load.csv&class={class}&supports=900/s&note=Load+test", "rate,p95\n450,0.1\n900,0.2\n", `"id":(?P<evidence>\d+)`},
		{"POST /capacity/reports?name=load.csv&class=" + paidClassName + "&supports=90/s&note=Load+test", "rate,p95\n90,0.1\n", `"id"`},
		{"POST /capacity/reports?name=load.csv&class=default&supports=90/s&note=Load+test", "rate,p95\n90,0.2\n", `"id"`},
		{"POST /capacity/reports?name=load.csv&supports=9000/s&note=Load+test", "rate,p95\n9000,0.2\n", `"id"`},
		{"POST /destinations", `{"tenant": "{id}", "url": "http://{upstream}/hooks"}`, `"id":"(?P<destination>[^"]+)"`},
		{"POST /deliveries", `{"destination": "{destination}", "payload": {"order": 1}}`, `"id":"(?P<delivery>[^"]+)"`},
		{"POST /alerts/channels", `{"format": "slack", "target": "http://{upstream}/chat"}`, `"id"`},
		{"POST /tokens", `{"name": "ci", "role": "admin"}`, `"secret"`},
		{"POST /users", `{"name": "ops@example.com", "role": "admin"}`, `"path":"(?P<invitation>[^"]+)"`},
	}
}

func (d *deployment) timeWrites(ctx context.Context) {
	for _, w := range d.writes() {
		method, path, _ := strings.Cut(d.fill(w.call), " ")
		body, want := d.fill(w.body), regexp.MustCompile(w.want)
		item, _, _ := strings.Cut(w.call, "?")
		if strings.Contains(w.call, "dry_run") || strings.Contains(w.call, "emergency") {
			item = w.call
		}
		d.time(item, 1, func() error {
			answer, err := d.ask(ctx, method, apiPrefix+path, body)
			found := want.FindStringSubmatch(answer)
			if err == nil && found == nil {
				err = fmt.Errorf("its answer lacks %s: %.300s", want, answer)
			}
			for i := 1; i < len(found); i++ {
				d.values[want.SubexpNames()[i]] = found[i]
			}
			return err
		})
	}
	id, err := d.through(ctx, http.StatusTooManyRequests)
	_, _, unrouted := get(ctx, d.client, "http://"+d.listen+"/v1/unheard-of", http.Header{"X-Api-Key": {apiKey(0)}})
	d.values["request_id"], d.failures = id, errors.Join(d.failures, err, unrouted)
}

// queries are what a read is asked with, if not with nothing: what it requires, and its wider or rarer cases.
var queries = map[string][]string{
	"/explain":                         {"?q={id}", "?q=Logistics+97"},
	"/policy/test":                     {"?tenant={id}&path=" + resourcePath(0, 0) + "/7"},
	"/policy/inventory":                {"", "?order=traffic"},
	"/statements/{number}/differences": {"?kind=other_amount"},
	"/tenants":                         {"", "?limit=1000", "?q=Logistics+97"},
	"/rejections":                      {"", "?last=7d&limit=1000", "?last=7d&tenant={id}"},
	"/rejections.csv":                  {"?last=7d"},
	"/rejections/totals":               {"", "?last=7d"},
	"/traffic":                         {"", "?last=7d", "?last=7d&tenant={id}"},
	"/operations":                      {"", "?limit=1000", "?state=uncertain", "?tenant={id}"},
	"/usage":                           {"?month={month}", "?month={month}&limit=1000"},
	"/usage.csv":                       {"?month={month}"},
	"/usage.json":                      {"?month={month}"},
	"/tenants/{id}/usage/adjustments":  {"?month={month}"},
	"/audit":                           {"", "?subject=policy", "?limit=1000"},
	"/deliveries":                      {"", "?state=delivered&limit=1000"},
	"/destinations":                    {"", "?limit=1000", "?troubled=true"},
}

// timeReads asks for every GET that the API's own document lists.
func (d *deployment) timeReads(ctx context.Context) error {
	var document struct {
		Paths map[string]struct{ Get any }
	}
	text, err := d.ask(ctx, http.MethodGet, apiPrefix+"/openapi.json", "")
	if err = errors.Join(err, json.Unmarshal([]byte(text), &document)); err != nil {
		return err
	}
	for _, path := range slices.Sorted(maps.Keys(document.Paths)) {
		asked := queries[path]
		if asked == nil && document.Paths[path].Get != nil {
			asked = []string{""}
		}
		for _, query := range asked {
			d.timeRead(ctx, "GET "+path+query, apiPrefix+d.fill(path+query))
		}
	}
	d.timeRead(ctx, "GET /metrics", "/metrics")
	return nil
}

func (d *deployment) timeRead(ctx context.Context, item, path string) (answer string) {
	d.time(item, repeats, func() (err error) {
		if name := placeholder.FindString(path); name != "" {
			return fmt.Errorf("%w: nothing has made a %s", errNoData, name)
		}
		if answer, err = d.ask(ctx, http.MethodGet, path, ""); err != nil {
			return err
		}
		return vetData(answer)
	})
	return answer
}
