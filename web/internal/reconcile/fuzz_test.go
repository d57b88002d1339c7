package reconcile

import (
	"errors"
	"testing"
	"time"
)

// FuzzStatement holds that a file gives lines, or a refusal that can be put into words.
func FuzzStatement(f *testing.F) {
	for _, text := range []string{
		"id,amount,date\na,0.25,2027-01-02\nb,(1.50),13/01/2027 2:05 pm\n", "\ufeffReport\nid;amount (SAR)\n\"a\"\"\";-1.234,50\nTotal;1\n", "\xff\xfei\x00d\x00\t\x00",
	} {
		f.Add([]byte(text))
	}
	now := time.Date(2027, 2, 1, 0, 0, 0, 0, time.UTC)
	f.Fuzz(func(t *testing.T, data []byte) {
		read, err := readFile(data, Options{}, "SAR", now)
		if _, worded := errors.AsType[*FileError](err); err != nil && !worded || err == nil && len(read.lines) == 0 {
			t.Fatalf("%q gives %+v, %v", data, read, err)
		}
	})
}
