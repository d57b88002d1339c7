package policyrecord

import (
	"encoding/json"
	"maps"
	"slices"
	"strconv"
)

// IsZero reports whether the limit states nothing.
func (l Limit) IsZero() bool { return l == Limit{} }

// Equal reports whether two limits state the same.
func (l Limit) Equal(other Limit) bool { return l.spelled() == other.spelled() }

// Text returns one of LimitFields in canonical form; empty if the limit does not state it.
func (l Limit) Text(name string) string {
	s := l.spelled()
	return map[string]string{
		"rate": s.Rate, "burst": string(s.Burst), "algorithm": s.Algorithm,
		"max_wait": s.MaxWait, "concurrency": string(s.Concurrency), "counted": s.Counted,
	}[name]
}

// Set states one of LimitFields as a person typed it; blank text leaves it to the level below.
// With a problem, nothing changes.
func (l *Limit) Set(name, text string) Problems {
	at, p := limitSchema.enter("", name)
	if p != nil {
		return p.at(name)
	}
	value, problems := at.field.Parse(text)
	if problems == nil {
		l.put(name, value.Text)
	}
	return problems
}

var limitSchema = newSchema(LimitFields())

// put takes a canonical value, or nothing.
func (l *Limit) put(name, canonical string) {
	switch name {
	case "rate":
		l.Rate = optional(parseRate(canonical))
	case "burst":
		l.Burst = optional(parseCount(canonical, 0, MaxUnits))
	case "algorithm":
		l.Algorithm = Algorithm(canonical)
	case "max_wait":
		l.MaxWait = optional(parseDuration(canonical, 0, MaxPeriod))
	case "concurrency":
		l.Concurrency = optional(parseCount(canonical, 0, MaxUnits))
	case "counted":
		l.Counted = Counted(canonical)
	}
}

func optional[T any](value T, p *Problem) *T {
	if p != nil {
		return nil
	}
	return &value
}

// spelledLimit is a limit in the policy file's spelling. Tenant records store it.
type spelledLimit struct {
	Rate        string      `json:"rate,omitempty"`
	Burst       json.Number `json:"burst,omitempty"`
	Algorithm   string      `json:"algorithm,omitempty"`
	MaxWait     string      `json:"max_wait,omitempty"`
	Concurrency json.Number `json:"concurrency,omitempty"`
	Counted     string      `json:"counted,omitempty"`
}

func (l Limit) spelled() spelledLimit {
	s := spelledLimit{Algorithm: string(l.Algorithm), Counted: string(l.Counted)}
	if l.Rate != nil {
		s.Rate = l.Rate.String()
	}
	if l.Burst != nil {
		s.Burst = json.Number(strconv.FormatInt(*l.Burst, 10))
	}
	if l.MaxWait != nil {
		s.MaxWait = FormatDuration(*l.MaxWait)
	}
	if l.Concurrency != nil {
		s.Concurrency = json.Number(strconv.FormatInt(*l.Concurrency, 10))
	}
	return s
}

// MarshalJSON writes the limit as the policy file does: {"rate":"600/min","burst":50}.
func (l Limit) MarshalJSON() ([]byte, error) { return json.Marshal(l.spelled()) }

// UnmarshalJSON reads a limit as tolerantly and as strictly as the policy file does. A wrong
// value or field gives Problems.
func (l *Limit) UnmarshalJSON(data []byte) error {
	var values map[string]json.RawMessage
	if err := json.Unmarshal(data, &values); err != nil {
		return err
	}
	var limit Limit
	var problems Problems
	for _, name := range slices.Sorted(maps.Keys(values)) {
		var text string
		if json.Unmarshal(values[name], &text) != nil {
			text = string(values[name]) // a number
		}
		problems = append(problems, limit.Set(name, text)...)
	}
	if problems == nil {
		*l = limit
	}
	return problems.Err()
}

// put states one canonical value of one scope's limit.
func (ls Limits) put(scope Scope, name, canonical string) {
	limit := ls[scope]
	limit.put(name, canonical)
	ls[scope] = limit
}
