package phrase

import (
	"strconv"

	"github.com/falaj-gateway/falaj/locales"
	"github.com/falaj-gateway/falaj/policyrecord"
)

// Label names a field in a form: "Burst".
func Label(p *locales.Printer, field policyrecord.Field) string {
	return p.Text(field.Key+".label", nil)
}

// Help says what a field does and how to fill it in.
func Help(p *locales.Printer, field policyrecord.Field) string {
	return p.Text(field.Key+".help", nil)
}

// Choice names one of a field's allowed values.
func Choice(p *locales.Printer, field policyrecord.Field, value string) string {
	return p.Text(field.Key+".value."+value, nil)
}

// Value writes a field's canonical value for reading rather than editing.
func Value(p *locales.Printer, field policyrecord.Field, value policyrecord.Value) string {
	return ValueIn(p, field, value, "")
}

// ValueIn is Value that writes money in a currency.
func ValueIn(p *locales.Printer, field policyrecord.Field, value policyrecord.Value, currency string) string {
	switch {
	case value.IsZero():
		return p.Text("phrase.not_set", nil)
	case field.Type == policyrecord.TypeChoices:
		chosen := make([]string, len(value.List))
		for i, item := range value.List {
			chosen[i] = Choice(p, field, item)
		}
		return series(p, chosen)
	case field.Type.IsDecimal():
		return Decimal(p, value.Text)
	case field.Type.IsList():
		return names(p, value.List)
	case len(field.Allowed) > 0:
		return Choice(p, field, value.Text)
	}
	if rate, problems := policyrecord.ParseRate(value.Text); field.Type == policyrecord.TypeRate && problems == nil {
		return Rate(p, rate)
	}
	if d, problems := policyrecord.ParseDuration(value.Text); field.Type == policyrecord.TypeDuration && problems == nil {
		return Duration(p, d)
	}
	if bytes, problems := policyrecord.ParseSize(value.Text); field.Type == policyrecord.TypeSize && problems == nil {
		return Size(p, bytes)
	}
	if budget, problems := policyrecord.ParseBudget(value.Text); field.Type == policyrecord.TypeBudget && problems == nil {
		return Budget(p, budget, currency)
	}
	if quota, problems := policyrecord.ParseQuota(value.Text); field.Type == policyrecord.TypeQuota && problems == nil {
		return Quota(p, quota)
	}
	if amount, err := policyrecord.ParseMoney(value.Text); field.Type == policyrecord.TypeMoney && err == nil {
		return Money(p, amount, currency)
	}
	if n, err := strconv.ParseInt(value.Text, 10, 64); field.Type == policyrecord.TypeCount && err == nil {
		return p.Number(n)
	}
	return isolated(p, value.Text)
}

// Level names where a value came from: "Tenant's override".
func Level(p *locales.Printer, level policyrecord.Level) string {
	return p.Text("phrase.level."+string(level), nil)
}

// Mode names a mode: "Observe".
func Mode(p *locales.Printer, mode policyrecord.Mode) string {
	return p.Text("field.class_mode.value."+string(mode), nil)
}
