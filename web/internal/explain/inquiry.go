package explain

import (
	"context"
	"errors"

	"github.com/falaj-gateway/falaj/enforce/publish"
	"github.com/falaj-gateway/falaj/enforce/records"
	"github.com/falaj-gateway/falaj/enforce/tenant"
	"github.com/falaj-gateway/falaj/policyrecord"
	"github.com/falaj-gateway/falaj/web/internal/node"
)

// inquiry reads the records behind one answer, each of them once. History is a file of its own,
// and may name a version or a key that the records no longer have: that is not an error.
type inquiry struct {
	*node.Node
	ctx      context.Context
	versions map[uint64]*publish.Version
	policies map[uint64]*policyrecord.Policy
	keyNames map[string]map[string]string
	changes  map[string]records.Page[records.Entry]
}

func newInquiry(ctx context.Context, n *node.Node) *inquiry {
	return &inquiry{
		Node: n, ctx: ctx,
		versions: map[uint64]*publish.Version{}, policies: map[uint64]*policyrecord.Policy{},
		keyNames: map[string]map[string]string{}, changes: map[string]records.Page[records.Entry]{},
	}
}

func remembered[Key comparable, Value any](memory map[Key]Value, key Key, read func() (Value, error)) (Value, error) {
	if value, known := memory[key]; known {
		return value, nil
	}
	value, err := read()
	if err != nil && !errors.Is(err, records.ErrNotFound) {
		return value, err
	}
	memory[key] = value
	return value, nil
}

// version returns nil if there is none of that number.
func (i *inquiry) version(number uint64) (*publish.Version, error) {
	return remembered(i.versions, number, func() (*publish.Version, error) {
		version, err := i.Publisher.Version(i.ctx, number)
		if err != nil {
			return nil, err
		}
		return &version, nil
	})
}

// policy returns a version's policy; nil if the version is lost, or this release cannot build it.
func (i *inquiry) policy(version *publish.Version) *policyrecord.Policy {
	if version == nil {
		return nil
	}
	if live := i.Publisher.Live(); live.Number == version.Number {
		return live.Policy
	}
	policy, built := i.policies[version.Number]
	if !built {
		policy, _ = policyrecord.Build(version.Settings)
		i.policies[version.Number] = policy
	}
	return policy
}

// class returns a class as a version had it, or nil.
func (i *inquiry) class(version *publish.Version, name string) *policyrecord.Class {
	if policy := i.policy(version); policy != nil {
		return policy.Classes[name]
	}
	return nil
}

// namesOfKeys gives the names of a tenant's keys, by id.
func (i *inquiry) namesOfKeys(tenantID string) (map[string]string, error) {
	return remembered(i.keyNames, tenantID, func() (map[string]string, error) {
		keys, err := i.Tenants.Keys(i.ctx, tenantID)
		names := make(map[string]string, len(keys))
		for _, key := range keys {
			names[key.ID] = key.Name
		}
		return names, err
	})
}

// changesOf returns the latest thousand entries of a tenant's audit log, newest first.
func (i *inquiry) changesOf(tenantID string) (records.Page[records.Entry], error) {
	return remembered(i.changes, tenantID, func() (records.Page[records.Entry], error) {
		return records.AuditLog(i.ctx, i.Records, tenant.Subject(tenantID), records.PageRequest{Limit: records.MaxPageSize})
	})
}
