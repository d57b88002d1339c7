package explain

import (
	"cmp"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/falaj-gateway/falaj/enforce/history"
	"github.com/falaj-gateway/falaj/locales"
)

// Sentence is a message with its arguments, so that a page can mark up what plain text isolates.
type Sentence struct {
	Key string
	// Count chooses the plural form; nil for a message that has none.
	Count *int64
	// Args holds strings that are already worded, and values of Name, ID and Sentence. An
	// argument that the message tests with "if" is either absent or true.
	Args locales.Args
}

// Name is text that someone wrote, in either script.
type Name string

// ID is an identifier, a route or an address, which runs left to right.
type ID string

// Text writes the sentence as plain text.
func (s Sentence) Text(p *locales.Printer) string {
	rightToLeft := p.Language.Direction() == "rtl"
	args := make(locales.Args, len(s.Args))
	for name, value := range s.Args {
		args[name] = value
		switch value := value.(type) {
		case Sentence:
			args[name] = value.Text(p)
		case Name:
			if rightToLeft || utf8.RuneCountInString(string(value)) < len(value) {
				args[name] = locales.Isolate(string(value))
			}
		case ID:
			if rightToLeft {
				args[name] = locales.IsolateLTR(string(value))
			}
		}
	}
	if s.Count != nil {
		return p.Count(s.Key, *s.Count, args)
	}
	return p.Text(s.Key, args)
}

// Paragraph is sentences that belong together.
type Paragraph []Sentence

// Text writes the paragraph as one line of plain text.
func (paragraph Paragraph) Text(p *locales.Printer) string {
	texts := make([]string, len(paragraph))
	for n, sentence := range paragraph {
		texts[n] = sentence.Text(p)
	}
	return strings.Join(texts, " ")
}

// say and count take keys below "explain.".
func say(key string, args locales.Args) Sentence { return Sentence{Key: "explain." + key, Args: args} }

func count(key string, n int64, args locales.Args) Sentence {
	return Sentence{Key: "explain." + key, Count: &n, Args: args}
}

// mostNamed is how many names a sentence lists. The page and the API have the rest.
const mostNamed = 3

// naming is a sentence about the first few tallies, or no sentence if there are none.
func naming(key string, tallies []history.Tally, name func(string) any) Paragraph {
	tallies = tallies[:min(len(tallies), mostNamed)]
	if len(tallies) == 0 {
		return nil
	}
	names := make([]any, len(tallies))
	for n, tally := range tallies {
		names[n] = name(tally.Name)
	}
	return Paragraph{count(key, int64(len(tallies)), locales.Args{"Names": list(names)})}
}

// list joins one or more arguments: "a, b and c".
func list(items []any) any {
	joined, joint := items[len(items)-1], "list.last"
	for n := len(items) - 2; n >= 0; n-- {
		joined, joint = say(joint, locales.Args{"First": items[n], "Rest": joined}), "list.more"
	}
	return joined
}

func asID(text string) any { return ID(text) }

func keyName(id, name string) any {
	if name == "" {
		return ID(id)
	}
	return say("quoted", locales.Args{"Name": Name(name)})
}

// keyName tells apart two keys of one name, as a rotation leaves them.
func (f *Finding) keyName(id string) any {
	name := f.KeyNames[id]
	for other, otherName := range f.KeyNames {
		if name != "" && other != id && otherName == name {
			return say("key_with_id", locales.Args{"Name": Name(name), "ID": ID(id)})
		}
	}
	return keyName(id, name)
}

// writer words one answer in one language.
type writer struct {
	*Answer
	p *locales.Printer
}

func (w writer) local(t time.Time) time.Time { return t.In(w.Now.Location()) }

// when opens a sentence: "Between 14:03 and 14:07 on 2 Jan 2027".
func (w writer) when(first, last time.Time) Sentence {
	first, last = w.local(first), w.local(last)
	args := locales.Args{"Date": w.p.Date(first), "From": w.p.Time(first), "ToDate": w.p.Date(last), "To": w.p.Time(last)}
	if args["Date"] != args["ToDate"] {
		return say("when.days", args)
	}
	if args["From"] == args["To"] {
		args["From"], args["To"] = first.Format(time.TimeOnly), last.Format(time.TimeOnly)
	}
	if args["From"] == args["To"] {
		return say("when.instant", args)
	}
	return say("when.day", args)
}

// end is where the search ended. History widens that to the minute, which may be yet to come.
func (w writer) end() time.Time { return until(w.Range, w.Now).To }

func (w writer) searched() Sentence { return w.when(w.From, w.end()) }

func (w writer) zone() Sentence {
	return say("zone", locales.Args{"Zone": w.p.Zone(w.local(cmp.Or(w.From, w.Now)))})
}

// howMany is a sentence on a number of requests, which says "at least" unless that is exact.
func (w writer) howMany(key string, n int64, exact bool, when, who any) Sentence {
	args := locales.Args{"When": when, "Who": who}
	if !exact {
		args["AtLeast"] = true
	}
	return count(key, n, args)
}
