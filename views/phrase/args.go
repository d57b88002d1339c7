package phrase

import (
	"strings"
	"time"

	"github.com/falaj-gateway/falaj/locales"
	"github.com/falaj-gateway/falaj/policyrecord"
)

// message writes a message whose arguments are policyrecord's typed values. An argument named
// Count also chooses the plural form.
func message(p *locales.Printer, key string, args policyrecord.Args) string {
	written := make(locales.Args, len(args))
	for name, value := range args {
		written[name] = argument(p, value)
	}
	if count, ok := args["Count"].(int64); ok {
		return p.Count(key, count, written)
	}
	return p.Text(key, written)
}

func argument(p *locales.Printer, value any) any {
	switch value := value.(type) {
	case string:
		return isolated(p, value)
	case []string:
		return names(p, value)
	case int64:
		return p.Number(value)
	case time.Duration:
		return DurationAfter(p, value)
	case policyrecord.Rate:
		return Rate(p, value)
	case policyrecord.Size:
		return Size(p, int64(value))
	case policyrecord.Sum:
		if value.Per == "" {
			return Money(p, value.Amount, value.Currency)
		}
		return Budget(p, value.Budget, value.Currency)
	case policyrecord.Quota:
		return Quota(p, value)
	case policyrecord.Subject:
		return Subject(p, value.Level, value.Scope)
	default:
		return value
	}
}

func isolated(p *locales.Printer, text string) string {
	switch {
	case p.Language.Direction() == "ltr":
		return text
	case strings.HasPrefix(text, "/"): // a path runs left to right, whatever its first letter
		return locales.IsolateLTR(text)
	}
	return locales.Isolate(text)
}

func names(p *locales.Printer, items []string) string {
	written := make([]string, len(items))
	for i, item := range items {
		written[i] = isolated(p, item)
	}
	return series(p, written)
}

func series(p *locales.Printer, items []string) string {
	return strings.Join(items, p.Text("phrase.separator", nil))
}
