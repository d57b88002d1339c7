package main

import (
	"fmt"
	"strings"
	"time"
)

// size is a deployment's number of tenants, to which all else is in proportion.
type size int

const (
	fewestTenants    = 100
	weekHours        = 7 * 24
	resourcesInClass = 3
	uncertainEvery   = 50
)

func (s size) classes() int      { return max(2, int(s)/250) }
func (s size) editions() int     { return max(2, int(s)/500) }
func (s size) overrides() int    { return int(s) / 50 }
func (s size) destinations() int { return int(s) / 50 }
func (s size) operations() int   { return 2 * int(s) }
func (s size) visits() int       { return 8 * int(s) }

func className(i int) string   { return fmt.Sprint("class-", i) }
func operationID(i int) string { return fmt.Sprint("order-", i) }

func resourcePath(class, resource int) string {
	return fmt.Sprintf("/v1/area%d/things%d", class, resource)
}

func proRate(edition int) int { return 12 + edition }

// policy differs from one edition to the next in a rate of the first class.
func (s size) policy(upstream string, edition int) string {
	var text strings.Builder
	fmt.Fprintf(&text, `deployment: {upstream: "http://%s", timezone: Asia/Riyadh, currency: SAR, approval: none, breaker: true, budget: 1000000/month}
plans:
  free: {limits: {tenant: {rate: 1000/h}}, quota: 400/month, budget: 40/month}
  growth: {limits: {tenant: {rate: 5000/h}}, quota: 1000/month, quota_mode: soft, budget: 500/month}
  pro: {limits: {tenant: {rate: 10000/h}}, quota: 200000/month, budget: 5000/month}
classes:
  %s
`, upstream, paidClass)
	for i := range s.classes() {
		var routes []string
		for resource := range resourcesInClass {
			routes = append(routes, fmt.Sprintf(`"GET %[1]s/{thing}", "POST %[1]s"`, resourcePath(i, resource)))
		}
		pro, more := proRate(0), ""
		if i == 0 {
			pro, more = proRate(edition), ", objective: {p95: 300ms}, adaptive: {max: 1, interval: 1s, signals: {pool: {high: 45, low: 30}}}, queue: {wait: 1s, length: 20}"
		}
		fmt.Fprintf(&text, "  %s: {routes: [%s], limits: {tenant: {rate: 8/min, algorithm: %s, concurrency: 4}, key: {rate: 5000/day}, deployment: {concurrency: 200}}, plans: {pro: {tenant: {rate: %d/min}}}%s}\n",
			className(i), strings.Join(routes, ", "), algorithms[i%3], pro, more)
	}
	return text.String()
}

// tenantsFile is an import, each of whose rows depends on its number alone.
func tenantsFile(tenants int) string {
	var text strings.Builder
	text.WriteString("id,name,plan,key\n")
	for i := range tenants {
		name := []string{"مؤسسة الأفق", "Gulf Logistics", "شركة الواحة للتجارة"}[i%3]
		fmt.Fprintf(&text, "%s,%s %d,%s,%s\n", tenantID(i), name, i, []string{"pro", "free", "growth", "free", "free"}[i%5], apiKey(i))
	}
	return text.String()
}

// statement is a provider's account of all the operations, and disagrees about one in a hundred.
func (s size) statement() string {
	var text strings.Builder
	text.WriteString("Operation ID,Amount\n")
	for i := range s.operations() {
		fmt.Fprintf(&text, "%s,%s\n", operationID(i), map[bool]string{true: "0.31", false: "0.25"}[i%100 == 7])
	}
	return text.String()
}

// openAPI describes as many operations as the policy routes, none of which it does.
func (s size) openAPI() string {
	var text strings.Builder
	text.WriteString("openapi: 3.0.3\ninfo: {title: Sample, version: '2'}\npaths:\n")
	for i := range s.classes() * resourcesInClass {
		fmt.Fprintf(&text, "  /v2/things%[1]d/{thing}: {get: {tags: [area%[2]d]}}\n  /v2/things%[1]d: {post: {tags: [area%[2]d]}}\n", i, i/resourcesInClass)
	}
	return text.String()
}

// dates are the values that name the seeded week: days around it, and the month that has most of it.
func dates(now time.Time) map[string]string {
	return map[string]string{
		"from": now.AddDate(0, 0, -9).Format(time.DateOnly), "to": now.AddDate(0, 0, 1).Format(time.DateOnly),
		"month": now.Add(-weekHours / 2 * time.Hour).Format("2006-01"), "later": now.AddDate(0, 1, 0).Format(time.RFC3339),
	}
}
