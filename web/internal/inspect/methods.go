package inspect

import (
	"errors"
	"net/http"
	"slices"
	"strings"
)

// MaxMethods is the most methods that one request may mean. A buffer of this size passed to
// Methods never grows.
const MaxMethods = 4

var (
	// ErrTooManyMethods means that a request names more than MaxMethods different methods.
	ErrTooManyMethods = errors.New("the request names too many different methods; send one override at most")
	// ErrLateOverride means that a body has a _method field beyond the part read before admission,
	// or a multipart header long enough to hide one.
	ErrLateOverride = errors.New("the _method field comes too late in the body; send it first, or in the query")
)

// Methods returns the methods that a request may mean, written over into: the overrides, in upper
// case, and then the real one. extensions must have the names in its header that begin with X.
//
// bodyMatters is asked only about a POST whose body could hold an override. If it says yes, Methods
// waits for the start of the body and replaces r.Body, whose Read may later fail with
// ErrLateOverride. An error from Methods is the caller's fault: one of this package's, or the body's own.
func Methods(r *http.Request, extensions []string, bodyMatters func() bool, into []string) ([]string, error) {
	found := overrides{real: r.Method}
	found.addHeaders(r.Header, extensions)
	if r.URL.RawQuery != "" {
		var query formOverrides
		query.scan([]byte(r.URL.RawQuery), &found)
		query.scan([]byte(formEnd), &found)
	}
	if r.Method == http.MethodPost && hasBody(r) {
		if formats := formatsOf(r.Header["Content-Type"]); formats.any() && bodyMatters() {
			if err := searchBody(r, formats, &found); err != nil {
				return nil, err
			}
		}
	}
	if found.tooMany {
		return nil, ErrTooManyMethods
	}
	into = append(into[:0], found.methods[:found.count]...)
	slices.Sort(into) // headers come in no fixed order
	return append(into, r.Method), nil
}

func isOverrideHeader(name string) bool {
	for _, override := range [...]string{"X-HTTP-Method-Override", "X-HTTP-Method", "X-Method-Override"} {
		if sameHeader(name, override) {
			return true
		}
	}
	return false
}

// overrides collects the distinct methods that a request names beside its real one.
type overrides struct {
	real    string
	methods [MaxMethods - 1]string
	count   int
	tooMany bool
	// opened counts the _method fields whose name has been read; closed, those whose value has too.
	opened, closed int
}

func (o *overrides) addHeaders(header http.Header, names []string) {
	for _, name := range names {
		if !isOverrideHeader(name) {
			continue
		}
		for _, value := range header[name] {
			o.add(value)
		}
	}
}

func (o *overrides) add(list string) {
	for method := range strings.SplitSeq(list, ",") {
		method = strings.ToUpper(strings.TrimSpace(method))
		switch {
		case method == "" || method == o.real || slices.Contains(o.methods[:o.count], method):
		case o.count == len(o.methods):
			o.tooMany = true
		default:
			o.methods[o.count] = method
			o.count++
		}
	}
}

func (o *overrides) closeField(value []byte) {
	o.closed++
	o.add(string(value))
}
