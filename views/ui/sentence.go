package ui

import (
	"context"
	"fmt"
	"io"
	"strings"

	"github.com/a-h/templ"

	"github.com/falaj-gateway/falaj/locales"
)

// Sentence renders a message whose arguments may be components, such as Name, ID, Time or
// Anchor. Any other argument is escaped as text.
func Sentence(key string, args locales.Args) templ.Component {
	return sentence(args, func(p *locales.Printer, slots locales.Args) string { return p.Text(key, slots) })
}

// CountedSentence is Sentence for a message with plural forms.
func CountedSentence(key string, count int64, args locales.Args) templ.Component {
	return sentence(args, func(p *locales.Printer, slots locales.Args) string { return p.Count(key, count, slots) })
}

const slotMark = "\x00"

// sentence translates with a marked slot in place of each argument, then fills the slots. No
// argument passes through the message, so none can forge a slot.
func sentence(args locales.Args, translate func(*locales.Printer, locales.Args) string) templ.Component {
	return templ.ComponentFunc(func(ctx context.Context, w io.Writer) error {
		slots := make(locales.Args, len(args))
		for name := range args {
			slots[name] = slotMark + name + slotMark
		}
		for i, piece := range strings.Split(translate(Printer(ctx), slots), slotMark) {
			part := Text(piece)
			if i%2 == 1 {
				part = component(args[piece])
			}
			if err := part.Render(ctx, w); err != nil {
				return err
			}
		}
		return nil
	})
}

func component(value any) templ.Component {
	if c, ok := value.(templ.Component); ok {
		return c
	}
	return Text(fmt.Sprint(value))
}
