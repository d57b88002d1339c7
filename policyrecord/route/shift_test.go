package route

import (
	"math/rand/v2"
	"strings"
	"testing"
)

// TestShiftsMissNoRequest tries every request of a small world against random pairs of tables.
func TestShiftsMissNoRequest(t *testing.T) {
	paths := []string{""}
	for i := 0; strings.Count(paths[i], "/") < 3; i++ {
		for _, segment := range []string{"a", "b", "z", "a.json"} {
			paths = append(paths, paths[i]+"/"+segment)
		}
	}
	valueOf := func(entry *Entry[int]) int {
		if entry == nil {
			return 0
		}
		return entry.Value
	}
	for seed := range uint64(300) {
		random := rand.New(rand.NewPCG(seed, 0))
		pick := func(from ...string) string { return from[random.IntN(len(from))] }
		var before, after Table[int]
		for value := 1; value <= 7; value++ {
			text := pick("", "", "GET ", "HEAD ", "POST ") + "/" + pick("a", "b", "{x}") + pick("", "/a", "/{y}", "/a.json") + pick("", "", "/b", "/{rest...}")
			pattern, err := Parse(text)
			if err != nil {
				t.Fatal(err)
			}
			needs, tables := Where{pick("", "", "", "x.example", "*.example"), pick("", "", "", "key")}, pick("both", "both", "before", "after")
			if tables != "after" {
				before.Add(pattern, needs, value)
			}
			if tables != "before" {
				after.Add(pattern, needs, value)
			}
		}
		found := map[[2]int]bool{}
		for was, is := range before.Shifts(&after, func(a, b int) bool { return a == b }) {
			found[[2]int{valueOf(was), valueOf(is)}] = true
		}
		for _, path := range paths {
			for _, method := range []string{"GET", "HEAD", "POST", "PUT"} {
				for _, where := range []Where{{}, {"x.example", ""}, {"y.example", "key"}, {"x.example", "key"}, {"", "key"}, {"y.example", ""}} {
					q, keys := query{method, &where}, []byte(strings.TrimPrefix(path, "/"))
					if pair := [2]int{valueOf(before.root.find(q, keys)), valueOf(after.root.find(q, keys))}; pair[0] != pair[1] && !found[pair] {
						t.Fatalf("seed %d: %s %s %v goes from route %d to %d", seed, method, path, where, pair[0], pair[1])
					}
				}
			}
		}
	}
}
