package api

import (
	"bytes"
	"encoding/json"
	"fmt"
	"maps"
	"slices"

	"github.com/falaj-gateway/falaj/enforce/tenant"
	"github.com/falaj-gateway/falaj/policyrecord"
)

// fileTenant is a tenant as a policy file spells it, under its id.
type fileTenant struct {
	Name       string                         `json:"name,omitempty"`
	Plan       string                         `json:"plan,omitempty"`
	Kind       tenant.Kind                    `json:"kind,omitempty"`
	BillingDay int                            `json:"billing_day,omitempty"`
	Language   string                         `json:"language,omitempty"`
	Contact    string                         `json:"contact,omitempty"`
	Keys       []policyrecord.KeyEntry        `json:"keys,omitempty"`
	Overrides  map[string]policyrecord.Limits `json:"overrides,omitempty"`
}

func statedKind(t policyrecord.TenantEntry) tenant.Kind {
	if t.Service {
		return tenant.KindService
	}
	return ""
}

func exportJSON(settings policyrecord.Settings, tenants []policyrecord.TenantEntry) ([]byte, error) {
	var file map[string]any
	if err := json.Unmarshal(settings.JSON(), &file); err != nil {
		return nil, err
	}
	section := map[string]fileTenant{}
	for _, t := range tenants {
		section[t.ID] = fileTenant{t.Name, t.Plan, statedKind(t), t.BillingDay, t.Language, t.Contact, t.Keys, t.Overrides}
	}
	if len(section) > 0 {
		file["tenants"] = section
	}
	data, err := json.MarshalIndent(file, "", "  ")
	return append(data, '\n'), err
}

// exportYAML quotes all of a tenant's text, so that no reader takes any for a number.
func exportYAML(settings policyrecord.Settings, tenants []policyrecord.TenantEntry) []byte {
	out := bytes.NewBuffer(settings.YAML())
	if len(tenants) > 0 {
		out.WriteString("\ntenants:\n")
	}
	for _, t := range tenants {
		fmt.Fprintf(out, "  %q:\n", t.ID)
		for _, field := range [][2]string{{"name", t.Name}, {"plan", t.Plan}, {"kind", string(statedKind(t))}, {"language", t.Language}, {"contact", t.Contact}} {
			if field[1] != "" {
				fmt.Fprintf(out, "    %s: %q\n", field[0], field[1])
			}
		}
		if t.BillingDay != 0 {
			fmt.Fprintf(out, "    billing_day: %d\n", t.BillingDay)
		}
		if len(t.Keys) > 0 {
			out.WriteString("    keys:\n")
		}
		for _, key := range t.Keys {
			fmt.Fprintf(out, "      - name: %q\n        sha256: %q\n", key.Name, key.SHA256)
			if key.User != "" {
				fmt.Fprintf(out, "        user: %q\n", key.User)
			}
			if key.Test {
				out.WriteString("        test: true\n")
			}
		}
		if len(t.Overrides) > 0 {
			out.WriteString("    overrides:\n")
		}
		for _, class := range slices.Sorted(maps.Keys(t.Overrides)) {
			limits, _ := json.Marshal(t.Overrides[class]) // Limits always encode, and JSON is YAML.
			fmt.Fprintf(out, "      %q: %s\n", class, limits)
		}
	}
	return out.Bytes()
}
