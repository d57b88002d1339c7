package locales

import (
	"embed"
	"fmt"
	"io/fs"
	"maps"
	"strings"
	"sync"

	"github.com/goccy/go-yaml"
	"github.com/nicksnyder/go-i18n/v2/i18n"
	"golang.org/x/text/language"
)

// Each area of the product has a pair of files, AREA.en.yaml and AREA.ar.yaml.
//
//go:embed messages/*.yaml
var messages embed.FS

// Catalogue holds every message in every language. It is safe for concurrent use.
type Catalogue struct {
	printers map[Language]*Printer
}

// Load returns the embedded messages. They never change, so a process parses them once.
func Load() (*Catalogue, error) { return parsed() }

var parsed = sync.OnceValues(parse)

func parse() (*Catalogue, error) {
	files, err := readFiles()
	if err != nil {
		return nil, err
	}
	bundle := i18n.NewBundle(language.English)
	for _, file := range files {
		for _, message := range file.Messages {
			if err := bundle.AddMessages(file.Tag, clone(*message)); err != nil {
				return nil, fmt.Errorf("load %s: %w", file.Path, err)
			}
		}
	}
	catalogue := &Catalogue{printers: map[Language]*Printer{}}
	for _, l := range Languages() {
		catalogue.printers[l] = &Printer{Language: l, localizer: i18n.NewLocalizer(bundle, string(l))}
	}
	return catalogue, nil
}

func readFiles() (files []*i18n.MessageFile, err error) {
	paths, err := fs.Glob(messages, "messages/*.yaml")
	if err != nil {
		return nil, err
	}
	for _, path := range paths {
		text, err := messages.ReadFile(path)
		if err != nil {
			return nil, err
		}
		file, err := i18n.ParseMessageFileBytes(text, path, map[string]i18n.UnmarshalFunc{"yaml": yaml.Unmarshal})
		if err != nil {
			return nil, fmt.Errorf("load %s: %w", path, err)
		}
		files = append(files, file)
	}
	return files, nil
}

// clone moves a message out from among the parser's garbage, whose pages it would keep in use.
func clone(m i18n.Message) *i18n.Message {
	for _, text := range []*string{&m.ID, &m.Zero, &m.One, &m.Two, &m.Few, &m.Many, &m.Other} {
		*text = strings.Clone(*text)
	}
	return &m
}

// Printer returns the printer for a language; English for one that Falaj does not speak.
func (c *Catalogue) Printer(l Language) *Printer {
	if printer, ok := c.printers[l]; ok {
		return printer
	}
	return c.printers[English]
}

// Args fills a message's placeholders.
type Args = map[string]any

// Printer writes messages and values in one language. Its results are plain text, not HTML.
type Printer struct {
	Language  Language
	localizer *i18n.Localizer
}

// Text returns the message under key.
func (p *Printer) Text(key string, args Args) string {
	return p.localize(&i18n.LocalizeConfig{MessageID: key, TemplateData: args})
}

// Count returns the plural form of the message that suits count, with count as {{.Count}}.
func (p *Printer) Count(key string, count int64, args Args) string {
	data := Args{"Count": p.Number(count)}
	maps.Copy(data, args)
	return p.localize(&i18n.LocalizeConfig{MessageID: key, TemplateData: data, PluralCount: count})
}

// Has reports whether there is a message under key.
func (p *Printer) Has(key string) bool { return !strings.HasPrefix(p.Text(key, nil), MissingMark) }

// MissingMark opens the text of a message that the catalogue lacks, so that tests can look for
// it in whatever they render.
const MissingMark = "⟦"

func (p *Printer) localize(config *i18n.LocalizeConfig) string {
	text, err := p.localizer.Localize(config)
	if err != nil {
		return MissingMark + config.MessageID + "⟧"
	}
	return text
}
