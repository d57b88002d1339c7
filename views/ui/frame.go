package ui

import (
	"context"
	"time"

	"github.com/falaj-gateway/falaj/locales"
)

// Frame is what surrounds every page: who is reading, in which language, and where they are.
type Frame struct {
	Printer *locales.Printer
	// Now carries the zone in which every time is shown.
	Now        time.Time
	Deployment string
	// Path marks the current section in the navigation.
	Path string
	// OtherLanguageURL is this page in the language that OtherLanguage gives; empty if no link can give it.
	OtherLanguageURL string
	// User is empty for a visitor who has not signed in.
	User    string
	Admin   bool
	Banners []Banner
	Flash   string
	// Uncertain counts the operations that wait to be reconciled.
	Uncertain int64
	// Alerts counts those that are firing and that nobody has acknowledged.
	Alerts int64
}

// Banner is a notice at the top of every page, with an optional link.
type Banner struct {
	Tone Tone
	Text string
	Link Link
}

// Link is a translated label and where it leads.
type Link struct {
	Label string
	URL   string
}

// Tone is what a colour means. The zero value is neutral.
type Tone string

// The tones.
const (
	Neutral Tone = ""
	Info    Tone = "info"
	Good    Tone = "good"
	Warning Tone = "warning"
	Danger  Tone = "danger"
)

type frameKey struct{}

// WithFrame returns the context that components need.
func WithFrame(ctx context.Context, frame *Frame) context.Context {
	return context.WithValue(ctx, frameKey{}, frame)
}

// FrameOf returns the frame that WithFrame stored.
func FrameOf(ctx context.Context) *Frame { return ctx.Value(frameKey{}).(*Frame) }

// Printer returns the reader's printer.
func Printer(ctx context.Context) *locales.Printer { return FrameOf(ctx).Printer }

// T translates a message that has no placeholders.
func T(ctx context.Context, key string) string { return Printer(ctx).Text(key, nil) }

// Local returns t in the deployment's zone.
func Local(ctx context.Context, t time.Time) time.Time { return t.In(FrameOf(ctx).Now.Location()) }

// OtherLanguage is the language that the switch offers to a reader of l.
func OtherLanguage(l locales.Language) locales.Language {
	if l == locales.Arabic {
		return locales.English
	}
	return locales.Arabic
}
