package policyrecord

import (
	"encoding/json"
	"slices"
	"testing"
)

func TestEverySectionListsItsRequiredFields(t *testing.T) {
	total := 0
	for _, section := range []string{"deployment", "identity", "classes.reads", "plans.pro"} {
		var got, want []string
		for _, field := range placeAt(section).required {
			got = append(got, section+"."+field.Path)
		}
		for _, field := range FieldsUnder(section) {
			if field.Required {
				want = append(want, field.Path)
			}
		}
		if total += len(want); !slices.Equal(got, want) {
			t.Errorf("%s: got %v, want %v", section, got, want)
		}
	}
	if total == 0 {
		t.Error("no field is required, so nothing was compared")
	}
}

func TestAStoredValueReadsAsJSONDoes(t *testing.T) {
	for _, stored := range []string{`""`, `"5/min"`, `"نص"`, `"a\"b\\c\u0026\n"`, "\"\xff\"", `null`} {
		var got Value
		var want string
		if json.Unmarshal([]byte(stored), &got) != nil || json.Unmarshal([]byte(stored), &want) != nil || got.Text != want {
			t.Errorf("%s: got %q, want %q", stored, got.Text, want)
		}
	}
}
