package locales_test

import (
	"io/fs"
	"os"
	"regexp"
	"strings"
	"testing"

	"github.com/falaj-gateway/falaj/locales"
)

// An action that reaches the audit log through a variable is not found.
func TestEachActionNamedInAnAuditCallHasWords(t *testing.T) {
	catalogue, err := locales.Load()
	if err != nil {
		t.Fatal(err)
	}
	call := regexp.MustCompile(`(?:\.[aA]udit\((?:[\w.]+, ){0,2}|Actor: actor, Action: )"(\w+)"`)
	source, found := os.DirFS(".."), 0
	for _, folder := range []string{"enforce", "store", "web/internal"} {
		err := fs.WalkDir(source, folder, func(path string, _ fs.DirEntry, err error) error {
			if err != nil || !strings.HasSuffix(path, ".go") || strings.HasSuffix(path, "_test.go") {
				return err
			}
			text, err := fs.ReadFile(source, path)
			for _, match := range call.FindAllStringSubmatch(string(text), -1) {
				if found++; !catalogue.Printer(locales.English).Has("audit." + match[1]) {
					t.Errorf("%s audits %s, which has no message", path, match[1])
				}
			}
			return err
		})
		if err != nil {
			t.Fatal(err)
		}
	}
	if found == 0 {
		t.Error("no audit call was found")
	}
}
