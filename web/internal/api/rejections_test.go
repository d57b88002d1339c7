package api_test

import (
	"strings"
	"testing"
	"time"
)

func TestRejections(t *testing.T) {
	r := newRig(t)
	r.call("GET /rejections", "").want(200, "items", "[]", "next", "null", "gaps", "[]")
	for range 5 {
		r.read(acmeKey)
	}
	r.clock.Advance(time.Minute)
	for range 3 {
		r.read(acmeKey)
	}
	r.call("GET /rejections?tenant=acme&class=reads&code=rate_limited&from=&to=", "").want(200,
		"items.#", "1", "items.0.tenant", "acme", "items.0.class", "reads", "items.0.code", "rate_limited", "items.0.kind", "refused",
		"items.0.count", "4", "items.0.first", "2027-01-04T11:05:00Z", "items.0.last", "2027-01-04T11:06:00Z", "items.0.policy_version", "1")

	// Consecutive ranges share no request, even with an offset whose plus sign was not escaped.
	r.call("GET /rejections?from=2027-01-04T11:00:00Z&to=2027-01-04T14:06:00+03:00", "").want(200, "items.0.count", "3", "items.0.last", "2027-01-04T11:05:59.999Z")
	r.call("GET /rejections?from=2027-01-04T11:06:00Z", "").want(200, "items.0.count", "1", "items.0.first", "2027-01-04T11:06:00Z")

	r.clock.Advance(time.Second)
	r.read("not-a-key").want(401)
	next := r.call("GET /rejections?limit=1", "").want(200, "items.0.code", "unauthenticated", "items.0.tenant", "").get("next")
	r.call("GET /rejections?limit=1&cursor="+next, "").want(200, "items.0.tenant", "acme", "next", "null")
	r.call("GET /rejections?unverified=true", "").want(200, "items.#", "1", "items.0.code", "unauthenticated")
	r.call("GET /rejections?tenant=nobody", "").want(200, "items", "[]")
	r.call("GET /rejections/totals?last=1h", "").want(200, "admitted", "4", "refused", "5", "from", "2027-01-04T10:07:00Z",
		"reasons.0.name", "rate_limited", "reasons.0.refused", "4", "classes.0.refused", "5", "tenants.0.tenant", "acme", "tenant_count", "2")

	file := r.call("GET /rejections.csv?tenant=acme", "", "Accept-Language", "ar").want(200)
	want := `2027-01-04T11:05:00Z,2027-01-04T11:06:00Z,"acme","شركة أكمي","reads","GET /items",refused,rate_limited,"تجاوز حد المعدل",4,tenant,1,"reads"` + "\r\n"
	if !strings.HasPrefix(file.body, "\ufefffirst,") || !strings.HasSuffix(file.body, "policy_version,limit\r\n"+want) || !strings.HasPrefix(file.header.Get("Content-Type"), "text/csv") {
		t.Errorf("the export is %v %q", file.header, file.body)
	}
}

func TestRejectionFiltersThatCannotBeRead(t *testing.T) {
	r := newRig(t)
	for _, path := range []string{"/rejections", "/rejections.csv", "/rejections/totals", "/traffic"} {
		for query, param := range map[string]string{
			"code=rate-limited": "code", "kind=admitted": "kind", "from=yesterday": "from", "last=soon": "last", "from=2027-01-04&to=2027-01-03": "to",
		} {
			r.call("GET "+path+"?"+query, "").want(422, "code", "rejections_filter", "problems.0.path", "query."+param)
		}
	}
	r.call("GET /rejections?cursor=!", "").want(422, "code", "rejections_cursor")
	r.call("GET /traffic?step=often", "").want(422, "problems.0.path", "query.step")
}
