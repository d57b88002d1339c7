package route

import (
	"fmt"
	"math/rand/v2"
	"net/url"
	"path"
	"slices"
	"strings"
	"testing"
)

// rank scores one pattern against a clean request: lower is more specific.
func rank(pattern, method string, segments []string) (score []int, matches bool) {
	stated, rawPath, _ := strings.Cut(pattern, "/")
	methodRank := slices.Index([]string{method, strings.Replace(method, "HEAD", "GET", 1), ""}, strings.TrimSpace(stated))
	parts := strings.FieldsFunc(rawPath, func(r rune) bool { return r == '/' })
	for i, part := range parts {
		switch {
		case part == "{rest...}":
			return append(score, 3, methodRank), methodRank >= 0
		case i >= len(segments):
			return nil, false
		case part == "{id}":
			score = append(score, 2)
		case part == segments[i]:
			score = append(score, 0)
		case i == len(segments)-1 && part+path.Ext(segments[i]) == segments[i]:
			score = append(score, 1)
		default:
			return nil, false
		}
	}
	return append(score, 0, methodRank), methodRank >= 0 && len(parts) == len(segments)
}

func naiveMatch(patterns []string, method string, segments []string) string {
	best, bestScore := noRoute, []int{9}
	for _, pattern := range patterns {
		if score, matches := rank(pattern, method, segments); matches && slices.Compare(score, bestScore) < 0 {
			best, bestScore = pattern, score
		}
	}
	return best
}

func pick(random *rand.Rand, choices ...string) string { return choices[random.IntN(len(choices))] }

func pickSome(random *rand.Rand, choices ...string) []string {
	picked := make([]string, random.IntN(4))
	for i := range picked {
		picked[i] = pick(random, choices...)
	}
	return picked
}

func disguise(random *rand.Rand, segments []string) string {
	text := pick(random, "", "", "", "//")
	for _, segment := range segments {
		text += pick(random, "/", "//")
		for _, c := range []byte(pick(random, segment, strings.ToUpper(segment))) {
			text += pick(random, string([]byte{c}), fmt.Sprintf("%%%02x", c))
		}
		text += pick(random, "", "", ";v=1.0")
	}
	return text + pick(random, "", "/")
}

func TestAgreesWithANaiveMatcher(t *testing.T) {
	for seed := range uint64(300) {
		random := rand.New(rand.NewPCG(seed, 0))
		table, patterns := &Table[string]{}, []string{}
		for range 1 + random.IntN(30) {
			parts := append(pickSome(random, "a", "b", "a.json", "طلب", "{id}"), pick(random, "", "", "{rest...}"))
			text := pick(random, "", "GET ", "HEAD ", "POST ") + "/" + path.Join(parts...)
			if clash := table.Add(mustParse(t, text), Where{}, text); (clash != nil) != slices.Contains(patterns, text) {
				t.Fatalf("seed %d: %q clashes with %v", seed, text, clash)
			}
			patterns = append(patterns, text)
		}
		for range 40 {
			segments := pickSome(random, "a", "b", "c", "a.json", "b.xml", "a.json.gz", "طلب")
			sent, post, matters := disguise(random, segments), naiveMatch(patterns, "POST", segments), false
			for _, method := range []string{"GET", "HEAD", "POST", "PUT"} {
				want := naiveMatch(patterns, method, segments)
				if got := reached(t, table, method+" "+sent); !slices.Equal(got, []string{want}) {
					t.Fatalf("seed %d: %s %s reaches %q, want %q", seed, method, sent, got, want)
				}
				matters = matters || want != noRoute && want != post
			}
			if table.MethodMatters(sent) != matters {
				t.Fatalf("seed %d: MethodMatters(%s) should be %v", seed, sent, matters)
			}
		}
	}
}

// FuzzMatch holds that the route of a server that decodes and then splits is always among those reported.
func FuzzMatch(f *testing.F) {
	for _, seed := range []string{"/a/b", "/a%2Fb", `/a\b`, "/%2561/;b", "/index.php/a.json", "/a/..%2f", "//b/%"} {
		f.Add(seed)
	}
	patterns := []string{"/a", "/a/b", "/a/{id}", "/b/{rest...}"}
	table := tableOf(f, patterns...)
	f.Fuzz(func(t *testing.T, sent string) {
		if _, err := table.Match(Where{}, []string{"GET"}, sent, nil); err != nil {
			_ = coded(t, err)
			return
		}
		decoded, err := url.PathUnescape(sent)
		segments := strings.FieldsFunc(strings.ToLower(decoded), func(r rune) bool { return r == '/' })
		if err != nil || slices.Contains(segments, "..") || slices.Contains(segments, ".") {
			t.Fatalf("%q was accepted", sent)
		}
		if strings.ContainsAny(decoded, "; ") || slices.Contains(segments, frontScript) {
			return // the naive matcher knows none of these spellings
		}
		if got, want := reached(t, table, "GET "+sent), naiveMatch(patterns, "GET", segments); !slices.Contains(got, want) {
			t.Errorf("%q reaches %q, without %q", sent, got, want)
		}
	})
}
