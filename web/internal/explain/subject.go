package explain

import (
	"context"
	"errors"
	"net/netip"
	"slices"
	"strings"

	"github.com/falaj-gateway/falaj/enforce/history"
	"github.com/falaj-gateway/falaj/enforce/records"
	"github.com/falaj-gateway/falaj/enforce/tenant"
	"github.com/falaj-gateway/falaj/policyrecord"
	"github.com/falaj-gateway/falaj/web/internal/node"
)

const (
	// maxChoices bounds the subjects that are offered for one text.
	maxChoices = 20
	// userEpisodes is how many of a user's latest episodes are read to learn its tenants.
	userEpisodes = 200
)

// Subject is whose requests are meant: a tenant's, or those of one of its users, keys or
// addresses, or an address's whatever the tenant. The zero Subject is the callers with no tenant.
type Subject struct {
	// Tenant is nil for callers with no tenant, and for an address alone.
	Tenant  *tenant.Tenant
	User    string
	Key     *tenant.Key
	Address netip.Addr
}

// TenantID is empty if the subject has no tenant.
func (s Subject) TenantID() string {
	if s.Tenant == nil {
		return ""
	}
	return s.Tenant.ID
}

// Query is the text that Read takes for exactly this subject.
func (s Subject) Query() string {
	switch {
	case s.Key != nil:
		return s.Key.ID
	case s.User != "":
		return s.TenantID() + "/" + s.User
	case s.Address.IsValid():
		return strings.TrimPrefix(s.TenantID()+"/"+s.Address.String(), "/")
	}
	return s.TenantID()
}

func (s Subject) inHistory() history.Subject {
	subject := history.Subject{Tenant: s.TenantID(), User: s.User, Address: s.Address}
	if s.Key != nil {
		subject.Key = s.Key.ID
	}
	return subject
}

// tenantOf returns nil for the empty id. History may name a tenant that a restored backup lacks.
func tenantOf(n *node.Node, id string) *tenant.Tenant {
	if known := n.Tenants.Tenant(id); known != nil || id == "" {
		return known
	}
	return &tenant.Tenant{ID: id}
}

// findSubjects tries the exact spellings, and then names and users.
func (q *Question) findSubjects(ctx context.Context, n *node.Node, text string) error {
	if text == "" {
		return records.Invalid("explain_no_subject", nil)
	}
	subject, found, err := exactSubject(ctx, n, text)
	if found || err != nil {
		q.subjects = []Subject{subject}
		return err
	}
	if strings.Contains(text, tenant.IssuedPrefix) {
		return records.NotFound("explain_secret_unknown", nil)
	}
	matches := n.Tenants.Search(text, records.PageRequest{Limit: maxChoices})
	if q.subjects, err = q.usersNamed(ctx, n, text, len(matches.Items) == 0); err != nil {
		return err
	}
	for _, match := range matches.Items {
		q.subjects = append(q.subjects, Subject{Tenant: match})
	}
	q.more = matches.Next != "" || len(q.subjects) > maxChoices
	q.subjects = q.subjects[:min(len(q.subjects), maxChoices)]
	if len(q.subjects) > 0 {
		return nil
	}
	if _, err := readPeriod(text, q.now); err == nil {
		return records.Invalid("explain_no_subject", nil)
	}
	return records.NotFound("explain_no_match", nil)
}

func exactSubject(ctx context.Context, n *node.Node, text string) (_ Subject, found bool, _ error) {
	id, member, narrowed := strings.Cut(text, "/")
	of := n.Tenants.Tenant(id)
	if of != nil && !narrowed {
		return Subject{Tenant: of}, true, nil
	}
	if of == nil {
		member = text
	}
	if address, ok := parseAddress(member); ok {
		return Subject{Tenant: of, Address: address}, true, nil
	}
	key, err := n.Tenants.FindKey(ctx, member)
	switch {
	case err == nil && of != nil && key.Tenant != of.ID:
		return Subject{}, false, errOtherTenant()
	case err == nil:
		return Subject{Tenant: tenantOf(n, key.Tenant), Key: &key}, true, nil
	case !errors.Is(err, records.ErrNotFound):
		return Subject{}, false, err
	}
	return Subject{Tenant: of, User: member}, of != nil && policyrecord.ValidID(member) && !strings.Contains(member, tenant.IssuedPrefix), nil
}

func errOtherTenant() error { return records.Invalid("explain_other_tenant", nil) }

// parseAddress takes an address as logs write it, with or without a port.
func parseAddress(text string) (netip.Addr, bool) {
	address, err := netip.ParseAddr(strings.Trim(text, "[]"))
	if withPort, portErr := netip.ParseAddrPort(text); portErr == nil {
		address, err = withPort.Addr(), nil
	}
	return address.Unmap().WithZone(""), err == nil
}

// usersNamed finds a user's tenants by its refusals, since nothing lists users. It looks at the
// time asked about and, if thorough, then at the week before and the day after.
func (q *Question) usersNamed(ctx context.Context, n *node.Node, user string, thorough bool) ([]Subject, error) {
	if !policyrecord.ValidID(user) {
		return nil, nil
	}
	filter := history.Filter{Subject: history.Subject{User: user}, Range: q.searches()[len(q.searches())-1]}
	page, err := n.History.Rejections(ctx, filter, "", userEpisodes)
	if err == nil && len(page.Items) == 0 && thorough {
		filter.Range = history.Range{From: filter.From.Add(-7 * day), To: filter.To.Add(day)}
		page, err = n.History.Rejections(ctx, filter, "", userEpisodes)
	}
	var users []Subject
	for _, episode := range page.Items {
		if !slices.ContainsFunc(users, func(s Subject) bool { return s.TenantID() == episode.Tenant }) {
			users = append(users, Subject{Tenant: tenantOf(n, episode.Tenant), User: user})
		}
	}
	return users, err
}
