package demo

import (
	"context"
	"errors"
	"fmt"
	"net/netip"

	"github.com/falaj-gateway/falaj/enforce/records"
	"github.com/falaj-gateway/falaj/enforce/tenant"
	"github.com/falaj-gateway/falaj/web/internal/access"
	"github.com/falaj-gateway/falaj/web/internal/node"
)

const (
	adminName = "demo-admin"
	keyHeader = "X-Api-Key"
)

func setUpBy() records.Actor { return records.Actor{Kind: records.ActorSystem, Name: "demo"} }
func admin() records.Actor   { return records.Actor{Kind: records.ActorUser, Name: adminName} }

// The tenants that the script gives a part. Every name says that it is a sample.
const (
	importer   = "sample-dates"
	reporter   = "sample-clinic"
	outgrown   = "sample-bookshop"
	shipper    = "sample-logistics"
	downgrader = "sample-airline"
	overdue    = "sample-rentals"
	overQuota  = "sample-coffee"
	school     = "sample-school"
	curlID     = "try-me"

	// These parts are not tenants of their own.
	stranger = "no credential"
	tester   = "a test key"
	visitor  = "a cookie"
)

func profiles(billingDay int) []tenant.Profile {
	return []tenant.Profile{
		{ID: importer, Name: "مؤسسة التمور التجريبية", Plan: "pro", Language: "ar"},
		{ID: reporter, Name: "مستشفى الواحة التجريبي", Plan: "pro", Language: "ar"},
		{ID: shipper, Name: "Sample Gulf Logistics", Plan: "pro"},
		{ID: overQuota, Name: "شركة القهوة التجريبية", Plan: "growth", Language: "ar", BillingDay: billingDay},
		{ID: downgrader, Name: "Sample Air Cargo", Plan: "pro"},
		{ID: outgrown, Name: "مكتبة الأمثلة التجريبية", Plan: "trial", Language: "ar", BillingDay: billingDay},
		{ID: school, Name: "أكاديمية النموذج التجريبية", Plan: "trial", Language: "ar"},
		{ID: "sample-studio", Name: "Sample Design Studio", Plan: "starter"},
		{ID: "sample-billing-worker", Name: "Sample Billing Worker", Plan: "internal", Service: true},
		{ID: overdue, Name: "Sample Car Rentals", Plan: "trial"},
	}
}

// caller is one of a tenant's programs.
type caller struct {
	// header is where it sends its credential; empty if it has none.
	header, credential string
	address            netip.Addr
}

// cast is everyone who calls. A tenant's first caller is its backend; the others are its users.
type cast struct {
	ids     []string
	callers map[string][]caller
	curlKey string
}

func newCast(ctx context.Context, n *node.Node, billingDay int) (*cast, error) {
	// The addresses are from the ranges reserved for documentation.
	c := &cast{callers: map[string][]caller{
		stranger: {{address: netip.MustParseAddr("198.51.100.66")}},
		visitor:  {{"Cookie", sessionCookie, netip.MustParseAddr("198.51.100.7")}},
	}}
	keys := []tenant.KeySpec{{Name: "backend"}, {Name: "web", User: "user-1"}, {Name: "mobile", User: "user-2"}}
	for i, profile := range profiles(billingDay) {
		if _, err := n.Tenants.Create(ctx, admin(), profile); err != nil {
			return nil, err
		}
		c.ids = append(c.ids, profile.ID)
		for j, spec := range keys {
			_, secret, err := n.Tenants.IssueKey(ctx, admin(), profile.ID, spec)
			if err != nil {
				return nil, err
			}
			address := netip.MustParseAddr(fmt.Sprintf("203.0.113.%d", 10*(i+1)+j))
			c.callers[profile.ID] = append(c.callers[profile.ID], caller{keyHeader, secret, address})
		}
	}
	_, testKey, err := n.Tenants.IssueKey(ctx, admin(), shipper, tenant.KeySpec{Name: "staging", Test: true})
	if err != nil {
		return nil, err
	}
	c.callers[tester] = []caller{{keyHeader, testKey, netip.MustParseAddr("203.0.113.39")}}
	_, err = n.Tenants.Create(ctx, setUpBy(), tenant.Profile{ID: curlID, Name: "Sample Trial Account", Plan: "trial"})
	if err != nil {
		return nil, err
	}
	_, c.curlKey, err = n.Tenants.IssueKey(ctx, setUpBy(), curlID, tenant.KeySpec{Name: "curl"})
	_, inviteErr := n.Access.Invite(ctx, admin(), "demo-support", access.Support)
	_, _, tokenErr := n.Access.IssueToken(ctx, admin(), "sample-ci", access.Admin)
	return c, errors.Join(err, inviteErr, tokenErr)
}
