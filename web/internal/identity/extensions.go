package identity

import "net/http"

// Extensions returns the names of a header that begin with X or F, written over into. Every field
// that has odd spellings, or that a caller may not send, is among them. So one pass over a
// request's header, most of which is neither, serves all who look for such fields.
func Extensions(header http.Header, into []string) []string {
	names := into[:0]
	for name := range header {
		if name != "" && (name[0]|0x20 == 'x' || name[0]|0x20 == 'f') {
			names = append(names, name)
		}
	}
	return names
}
