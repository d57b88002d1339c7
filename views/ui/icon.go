package ui

import (
	"context"
	"embed"
	"io"

	"github.com/a-h/templ"
)

//go:embed icons/*.svg
var icons embed.FS

// Icon names a Lucide icon in the icons folder. As a component it is decoration, hidden from
// screen readers; the zero value renders nothing.
type Icon string

// The icons. Those that point along the reading direction mirror in Arabic.
const (
	IconOverview Icon = "gauge"
	IconSearch   Icon = "search"
	IconRefused  Icon = "ban"
	IconTenant   Icon = "building-2"
	IconPolicy   Icon = "sliders-horizontal"
	IconAudit    Icon = "scroll-text"
	IconAccess   Icon = "shield-check"
	IconKey      Icon = "key-round"
	IconUser     Icon = "user-round"
	IconLanguage Icon = "languages"
	IconSignOut  Icon = "log-out"
	IconMenu     Icon = "menu"
	IconCopy     Icon = "copy"
	IconCheck    Icon = "check"
	IconInfo     Icon = "info"
	IconGood     Icon = "circle-check"
	IconWarning  Icon = "triangle-alert"
	IconDanger   Icon = "circle-alert"
	IconBack     Icon = "chevron-left"
	IconNext     Icon = "chevron-right"
	IconAdd      Icon = "plus"
	IconDownload Icon = "download"
	IconClock    Icon = "clock"
	IconWebhook  Icon = "webhook"
	IconAlert    Icon = "bell"
	IconSpending Icon = "wallet"
	IconUsage    Icon = "chart-column"
	IconHealth   Icon = "activity"
	IconReplicas Icon = "server"
	IconAdvice   Icon = "lightbulb"
	IconRelease  Icon = "circle-check"
	IconEmpty    Icon = "inbox"
)

// Render implements templ.Component.
func (i Icon) Render(ctx context.Context, w io.Writer) error {
	if i == "" {
		return nil
	}
	svg, err := icons.ReadFile("icons/" + string(i) + ".svg")
	return templ.Raw(`<span class="icon" aria-hidden="true">`+string(svg)+`</span>`, err).Render(ctx, w)
}

func (t Tone) icon() Icon {
	switch t {
	case Good:
		return IconGood
	case Warning:
		return IconWarning
	case Danger:
		return IconDanger
	default:
		return IconInfo
	}
}
