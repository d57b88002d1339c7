package history

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"sync"
	"unicode"
	"unicode/utf8"

	"github.com/cespare/xxhash/v2"
)

// A full shard replaces its least called path, as a contest does.
const (
	unroutedShards   = 16
	unroutedPerShard = 32
	deepestPath      = 8
)

// UnroutedPath is a pattern, such as "GET /v1/items/{id}", that is being called and matches no route.
type UnroutedPath struct {
	// Method is empty for one that HTTP does not define.
	Method, Path string
	Count        int64
}

type unroutedShard struct {
	mu    sync.Mutex
	paths []unroutedEntry
}

type unroutedEntry struct {
	hash uint64
	rank int64
	UnroutedPath
}

var knownMethods = [...]string{"GET", "POST", "PUT", "PATCH", "DELETE", "HEAD", "OPTIONS", "CONNECT", "TRACE"}

// Unrouted notes a call that matched no route. Only the path's plain words are kept.
func (r *Recorder) Unrouted(method, path string) {
	known := ""
	if i := slices.Index(knownMethods[:], method); i >= 0 {
		known = knownMethods[i]
	}
	pattern := generalise(make([]byte, 0, 128), path)
	hash := xxhash.Sum64(pattern)
	sh := &r.unrouted[hash%unroutedShards]
	sh.mu.Lock()
	defer sh.mu.Unlock()
	lowest := 0
	for i := range sh.paths {
		e := &sh.paths[i]
		if e.hash == hash && e.Method == known {
			e.Count++
			e.rank++
			return
		}
		if e.rank < sh.paths[lowest].rank {
			lowest = i
		}
	}
	entry := unroutedEntry{hash: hash, rank: 1, UnroutedPath: UnroutedPath{Method: known, Path: string(pattern), Count: 1}}
	if len(sh.paths) < unroutedPerShard {
		sh.paths = append(sh.paths, entry)
		return
	}
	entry.rank += sh.paths[lowest].rank
	sh.paths[lowest] = entry
}

// UnroutedPaths returns what Unrouted has seen, the most called first: in this run, and in each
// other that saw something in the last day. A route may have been added for some of them since.
func (r *Recorder) UnroutedPaths(ctx context.Context) ([]UnroutedPath, error) {
	lists, err := summariesOf[[]UnroutedPath](ctx, r, topicUnrouted, func(s Summary, _ bool) bool { return r.clock.Since(s.At) < day })
	counts := map[UnroutedPath]int64{}
	for _, path := range slices.Concat(append(lists, r.ownUnrouted())...) {
		counts[UnroutedPath{Method: path.Method, Path: path.Path}] += path.Count
	}
	var paths []UnroutedPath
	for path, count := range counts {
		paths = append(paths, UnroutedPath{path.Method, path.Path, count})
	}
	slices.SortFunc(paths, func(a, b UnroutedPath) int {
		return cmp.Or(cmp.Compare(b.Count, a.Count), strings.Compare(a.Path, b.Path), strings.Compare(a.Method, b.Method))
	})
	return paths[:min(len(paths), unroutedShards*unroutedPerShard)], err
}

func (r *Recorder) ownUnrouted() []UnroutedPath {
	var paths []UnroutedPath
	for i := range r.unrouted {
		sh := &r.unrouted[i]
		sh.mu.Lock()
		for _, e := range sh.paths {
			paths = append(paths, e.UnroutedPath)
		}
		sh.mu.Unlock()
	}
	return paths
}

func generalise(pattern []byte, path string) []byte {
	path, _, _ = strings.Cut(path, "?")
	for depth := 0; path != ""; {
		var segment string
		if segment, path, _ = strings.Cut(path, "/"); segment == "" {
			continue
		}
		if depth++; depth > deepestPath {
			return append(pattern, "/{rest...}"...)
		}
		if !isWord(segment) {
			segment = "{id}"
		}
		pattern = append(append(pattern, '/'), segment...)
	}
	if len(pattern) == 0 {
		return append(pattern, '/')
	}
	return pattern
}

// isWord reports whether a segment reads as a name in an API, such as "line-items", "getUser",
// "v2" or "oauth2", rather than as an id, an address or a token.
func isWord(segment string) bool {
	const longestSegment, longestWord, mostCapitals = 40, 15, 3
	if len(segment) > longestSegment {
		return false
	}
	var letters, digits, capitals, word, beyondHex int
	for _, r := range segment {
		switch {
		case 'a' <= r && r <= 'z' || r >= utf8.RuneSelf && unicode.IsLetter(r):
			letters++
			if word++; word > longestWord {
				return false
			}
			if r > 'f' {
				beyondHex++
			}
		case 'A' <= r && r <= 'Z':
			capitals, word = capitals+1, 1
		case '0' <= r && r <= '9':
			digits++
		case r == '-' || r == '_' || r == '.':
			word = 0
		default:
			return false
		}
	}
	if digits > 0 {
		version := segment[0] == 'v' && '0' <= segment[1] && segment[1] <= '9' && digits <= 2
		return capitals == 0 && len(segment) <= 8 && (version || digits == 1 && letters >= 2 && letters+1 == len(segment))
	}
	return letters > capitals && capitals <= mostCapitals && (beyondHex > 0 || letters < 6)
}
