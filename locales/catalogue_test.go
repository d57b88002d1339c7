package locales

import (
	"io/fs"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/goccy/go-yaml"
	"github.com/nicksnyder/go-i18n/v2/i18n"
)

// pluralSamples has, for each language, its plural forms and a count that selects each.
var pluralSamples = map[Language]map[string]int64{
	English: {"one": 1, "other": 2},
	Arabic:  {"zero": 0, "one": 1, "two": 2, "few": 3, "many": 11, "other": 100},
}

var (
	templateAction = regexp.MustCompile(`\{\{.*?\}\}`)
	templateField  = regexp.MustCompile(`\.\w+`)
)

// written is a message as its file has it. One that is not counted has only the form "other".
type written struct {
	file  string
	forms map[string]string
}

func (w written) counted() bool { return len(w.forms) > 1 }

// placeholders leaves out a counted message's Count, which a form such as the dual may spell in words.
func (w written) placeholders(form string) []string {
	var names []string
	for _, action := range templateAction.FindAllString(w.forms[form], -1) {
		for _, field := range templateField.FindAllString(action, -1) {
			if field != ".Count" || !w.counted() {
				names = append(names, field[1:])
			}
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}

func readMessages(t *testing.T) map[Language]map[string]written {
	t.Helper()
	files, err := fs.Glob(messages, "messages/*")
	if err != nil || len(files) == 0 {
		t.Fatalf("no catalogues: %v", err)
	}
	all := map[Language]map[string]written{English: {}, Arabic: {}}
	for _, file := range files {
		byKey, known := all[Language(strings.TrimPrefix(path.Ext(strings.TrimSuffix(file, ".yaml")), "."))]
		content, err := messages.ReadFile(file)
		if err != nil || !known {
			t.Fatalf("%s: want a readable AREA.en.yaml or AREA.ar.yaml: %v", file, err)
		}
		// The YAML parser refuses a key that one file defines twice.
		parsed, err := i18n.ParseMessageFileBytes(content, file, map[string]i18n.UnmarshalFunc{"yaml": yaml.Unmarshal})
		if err != nil {
			t.Fatalf("%s: %v", file, err)
		}
		for _, m := range parsed.Messages {
			if earlier, twice := byKey[m.ID]; twice {
				t.Errorf("%s is defined in both %s and %s", m.ID, earlier.file, file)
			}
			forms := map[string]string{"zero": m.Zero, "one": m.One, "two": m.Two, "few": m.Few, "many": m.Many, "other": m.Other}
			maps.DeleteFunc(forms, func(_, text string) bool { return strings.TrimSpace(text) == "" })
			byKey[m.ID] = written{file, forms}
		}
	}
	return all
}

func TestLanguagesAgree(t *testing.T) {
	all := readMessages(t)
	for l, byKey := range all {
		for key, message := range byKey {
			for _, other := range Languages() {
				if _, ok := all[other][key]; !ok {
					t.Errorf("%s: %s has no %s text", message.file, key, other)
				}
			}
			english, ok := all[English][key]
			if !ok {
				continue
			}
			wantForms := []string{"other"}
			if message.counted() || english.counted() {
				wantForms = slices.Sorted(maps.Keys(pluralSamples[l]))
			}
			if forms := slices.Sorted(maps.Keys(message.forms)); !slices.Equal(forms, wantForms) || message.counted() && !english.counted() {
				t.Errorf("%s: %s has the forms %v; want %v, and counted in both languages or neither", message.file, key, forms, wantForms)
			}
			for form := range message.forms {
				if got, want := message.placeholders(form), english.placeholders("other"); !slices.Equal(got, want) {
					t.Errorf("%s: %s (%s) has the placeholders %v, want %v", message.file, key, form, got, want)
				}
			}
		}
	}
}

func TestEveryMessageRenders(t *testing.T) {
	catalogue, err := Load()
	if err != nil {
		t.Fatal(err)
	}
	for l, byKey := range readMessages(t) {
		for key, message := range byKey {
			for form := range message.forms {
				args := Args{}
				for _, name := range message.placeholders(form) {
					args[name] = "value"
				}
				text := catalogue.Printer(l).Text(key, args)
				if message.counted() {
					text = catalogue.Printer(l).Count(key, pluralSamples[l][form], args)
				}
				if strings.Contains(text, MissingMark) || strings.Contains(text, "<no value>") {
					t.Errorf("%s: %s (%s) renders as %q", message.file, key, form, text)
				}
			}
		}
	}
	if text := catalogue.Printer(Arabic).Text("no.such.key", nil); !strings.HasPrefix(text, MissingMark) {
		t.Errorf("an unknown key renders as %q", text)
	}
}

func TestChoose(t *testing.T) {
	const neither Language = "neither"
	for acceptLanguage, want := range map[string]Language{
		"ar":                        Arabic,
		"ar-SA":                     Arabic,
		"AR-ae, en":                 Arabic,
		"en-GB,en;q=0.9,ar;q=0.8":   English,
		"en;q=0.3, ar;q=0.7":        Arabic,
		"fr, de;q=0.9, ar;q=0.1":    Arabic,
		"ar;q=0, en;q=0.1":          English,
		"ar;q=0":                    neither,
		"xx, ar":                    Arabic,
		"und":                       neither,
		"":                          neither,
		"*":                         neither,
		"fr-FR":                     neither,
		";;;,=\x00":                 neither,
		"ar;q=high":                 neither,
		strings.Repeat("ar,", 1000): neither,
	} {
		if got := Choose(acceptLanguage, neither); got != want {
			t.Errorf("%.40q: got %s, want %s", acceptLanguage, got, want)
		}
	}
}
