package policyrecord

import (
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"
)

// NoStatuses is the one item of an empty release_on, which an absent one must not be taken for.
const NoStatuses = "none"

func spendFields() []Field {
	return slices.Concat(
		feature("classes.*.spend",
			Field{Path: "reserve", Type: TypeMoney, Key: "spend_reserve", Loosens: Lower},
			Field{Path: "per", Type: TypeChoice, Allowed: []string{"record", "request"}, Default: "request", Key: "spend_per", Loosens: LaterChoice},
			Field{Path: "unit", Type: TypeText, Max: 40, Key: "spend_unit", Loosens: Never},
			Field{Path: "budget", Type: TypeBudget, Key: "class_budget", Loosens: Higher},
			Field{Path: "idempotency", Type: TypeChoice, Allowed: []string{string(IdempotencyRequired), string(IdempotencyOptional)},
				Default: string(IdempotencyOptional), Key: "spend_idempotency", Loosens: LaterChoice},
			Field{Path: "disclose", Type: TypeBool, Allowed: []string{"false", "true"}, Default: "true", Key: "spend_disclose", Loosens: Never},
			Field{Path: "models", Type: TypePrices, Key: "spend_models", Loosens: LowerPrices},
			Field{Path: "cost_path", Type: TypeBodyPath, Key: "cost_path", Loosens: AnyChange},
			Field{Path: "reference_path", Type: TypeBodyPath, Key: "reference_path", Loosens: Never},
			Field{Path: "release_on", Type: TypeStatuses, Default: "4xx", Key: "release_on", Loosens: MoreStatuses},
			durationField("deadline", "spend_deadline", 10*time.Minute, day, Never),
			Field{Path: "status_url", Type: TypeStatusURL, Key: "status_url", Loosens: AnyChange}),
		fieldsIn("classes.*",
			Field{Path: "billing", Type: TypeChoice, Default: string(BillCompleted), Key: "billing", Loosens: LaterChoice,
				Allowed: []string{string(BillAttempted), string(BillAccepted), string(BillCompleted), string(BillNone)}},
			Field{Path: "idempotency", Type: TypeChoice, Default: string(IdempotencyOff), Key: "idempotency", Loosens: LaterChoice,
				Allowed: []string{string(IdempotencyRequired), string(IdempotencyOptional), string(IdempotencyOff)}}))
}

var statusForm = regexp.MustCompile(`^[1-5](?:\d\d|xx)$`)

func parseStatus(text string) (string, *Problem) {
	status := strings.ToLower(plainDigits(text))
	switch {
	case status == NoStatuses:
	case !statusForm.MatchString(status) || status[0] == '1':
		return "", problem("bad_status", Args{"Value": quoted(text)})
	case status[0] == '2':
		return "", problem("release_on_success", Args{"Value": status})
	}
	return status, nil
}

// StatusRanges types the items of a release_on in Settings.
func StatusRanges(items []string) (ranges []StatusRange) {
	for _, item := range items {
		first, err := strconv.Atoi(strings.ReplaceAll(item, "x", "0"))
		last, _ := strconv.Atoi(strings.ReplaceAll(item, "x", "9"))
		if err == nil {
			ranges = append(ranges, StatusRange{first, last})
		}
	}
	return ranges
}

// String writes the range as the policy file does: "503" or "4xx".
func (r StatusRange) String() string {
	if r.First == r.Last {
		return strconv.Itoa(r.First)
	}
	return strconv.Itoa(r.First/100) + "xx"
}

var statusURLParts = regexp.MustCompile(`^([^/?#]*//[^/?#]*)(.*)$`)

// parseStatusURL keeps the placeholders out of the host, where a caller's Idempotency-Key would
// choose whom the gateway asks.
func parseStatusURL(text string) (string, *Problem) {
	parts := statusURLParts.FindStringSubmatch(text)
	if parts == nil {
		return "", problem("bad_url", nil)
	}
	origin, rest := parts[1], parts[2]
	if strings.ContainsAny(origin, "{}") {
		return "", problem("placeholder_in_host", nil)
	}
	filled := strings.NewReplacer("{operation}", "x", "{tenant}", "x").Replace(rest)
	if _, p := parseEndpoint(origin + filled); p != nil {
		return "", p
	}
	if !strings.Contains(rest, "{operation}") || strings.ContainsAny(filled, "{}") {
		return "", problem("bad_placeholders", nil)
	}
	if strings.ContainsFunc(rest, invisible) {
		return "", problem("bad_url", nil)
	}
	origin, p := parseBaseURL(origin)
	return origin + rest, p
}

func assembleBudget(text string) *Budget {
	if budget, problems := ParseBudget(text); problems == nil {
		return &budget
	}
	return nil
}

func assemblePlan(s Settings, name string) *Plan {
	text := func(field string) string { return s["plans."+name+"."+field].Text }
	plan := &Plan{Name: name, Limits: Limits{}, Budget: assembleBudget(text("budget")), Quota: optional(parseQuota(text("quota")))}
	if plan.Quota != nil {
		plan.Quota.Soft = text("quota_mode") == "soft"
	}
	return plan
}

func assembleSpend(s Settings, section string) *Spend {
	if !s.IsOn(section) {
		return nil
	}
	value := func(field string) Value { return s.InForce(section + "." + field) }
	reserve, _ := parseAmount(value("reserve").Text)
	spend := &Spend{
		Reserve: reserve.Money, PerRecord: value("per").Text == "record", Unit: value("unit").Text,
		Budget: assembleBudget(value("budget").Text), Disclose: value("disclose").Text == "true",
		CostPath: value("cost_path").Text, ReferencePath: value("reference_path").Text,
		ReleaseOn: StatusRanges(value("release_on").List), StatusURL: value("status_url").Text,
	}
	spend.Deadline, _ = ParseDuration(value("deadline").Text)
	for _, item := range value("models").List {
		spend.Models = append(spend.Models, SplitPriceRow(item).Price())
	}
	return spend
}
