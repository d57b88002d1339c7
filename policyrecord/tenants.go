package policyrecord

import (
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// TenantEntry is a tenant as a policy file states it. An empty field was not stated.
type TenantEntry struct {
	ID   string `json:"id"`
	Name string `json:"name,omitempty"`
	Plan string `json:"plan,omitempty"`
	// Language is "en" or "ar".
	Language string `json:"language,omitempty"`
	// Contact is the e-mail address that is told of changes of plan.
	Contact string `json:"contact,omitempty"`
	// Service is set for an internal service, as opposed to a customer.
	Service bool `json:"service,omitempty"`
	// BillingDay is the day of the month on which the tenant's billing periods begin.
	BillingDay int        `json:"billing_day,omitempty"`
	Keys       []KeyEntry `json:"keys,omitempty"`
	// Overrides is by class.
	Overrides map[string]Limits `json:"overrides,omitempty"`
	Line      int               `json:"-"`
}

// KeyEntry is an API key as a policy file states it.
type KeyEntry struct {
	Name string `json:"name"`
	// SHA256 is the digest of the whole key, in lower-case hex.
	SHA256 string `json:"sha256"`
	// User is optional. Limits of the scope user apply only to keys that name one.
	User string `json:"user,omitempty"`
	Test bool   `json:"test,omitempty"`
}

// put takes a canonical value, by its names within the tenant.
func (t *TenantEntry) put(names []string, canonical string) {
	switch names[0] {
	case "name":
		t.Name = canonical
	case "plan":
		t.Plan = canonical
	case "language":
		t.Language = canonical
	case "contact":
		t.Contact = canonical
	case "kind":
		t.Service = canonical == "service"
	case "billing_day":
		t.BillingDay, _ = strconv.Atoi(canonical)
	case "overrides":
		class := names[1]
		if t.Overrides == nil {
			t.Overrides = map[string]Limits{}
		}
		if t.Overrides[class] == nil {
			t.Overrides[class] = Limits{}
		}
		t.Overrides[class].put(Scope(names[2]), names[3], canonical)
	}
}

var (
	keySchema = newSchema(fieldsIn("",
		Field{Path: "name", Type: TypeText, Max: 100, Required: true},
		Field{Path: "sha256", Type: TypeText, Max: maxValueBytes, Required: true},
		Field{Path: "user", Type: TypeText, Max: maxValueBytes},
		Field{Path: "test", Type: TypeBool},
	))
	digestForm = regexp.MustCompile(`^[0-9a-f]{64}$`)
)

func (r *reader) readKeys(path string, m member) {
	if !r.expect(path, m, list) {
		return
	}
	tenant := &r.tenants[len(r.tenants)-1]
	for _, item := range m.value.items {
		values, ok := r.readItem(keySchema, path, member{line: item.line, value: item})
		if !ok {
			continue
		}
		key := KeyEntry{Name: values["name"], SHA256: strings.ToLower(values["sha256"]), User: values["user"], Test: values["test"] == "true"}
		if p := checkID(key.User); p != nil && key.User != "" {
			r.found.reject(path+".user", item.lineOf("user"), p)
		}
		if !digestForm.MatchString(key.SHA256) {
			r.found.reject(path+".sha256", item.lineOf("sha256"), problem("bad_digest", nil))
			continue
		}
		r.found.lines[itemKey(path, len(tenant.Keys))] = item.lineOf("sha256")
		tenant.Keys = append(tenant.Keys, key)
	}
}

// lineOf returns the line of one of a section's members.
func (n *node) lineOf(name string) int {
	for _, m := range n.members {
		if m.name == name {
			return m.line
		}
	}
	return n.line
}

func (p *Policy) validateTenants(found *findings, tenants []TenantEntry) {
	holders := map[string]string{}
	for _, tenant := range tenants {
		entry := "tenants." + tenant.ID
		for _, unknown := range p.CheckPlan(tenant.Plan) {
			if found.intact("plans." + tenant.Plan) {
				found.report(entry+".plan", &unknown)
			}
		}
		if _, ok := ReadMailbox(tenant.Contact); !ok && tenant.Contact != "" {
			found.report(entry+".contact", problem("bad_contact", nil))
		}
		for i, key := range tenant.Keys {
			if holder, taken := holders[key.SHA256]; taken {
				found.reportItem(entry+".keys", i, problem("duplicate_digest", Args{"Tenant": holder}))
				continue
			}
			holders[key.SHA256] = tenant.ID
		}
		for _, class := range slices.Sorted(maps.Keys(tenant.Overrides)) {
			section := entry + ".overrides." + class
			if !found.intact(section) || !found.intact("classes."+class) {
				continue
			}
			for _, wrong := range p.CheckOverride(class, tenant.Plan, tenant.Overrides[class]) {
				found.report(strings.TrimSuffix(section+"."+wrong.Path, "."), &wrong)
			}
		}
	}
}
