package route

import "strings"

// Where is the host that a request is for, and the kind of credential that proved its caller. As
// what a route needs, an empty field takes any, and a host may begin with "*." for any one label.
type Where struct {
	Host, Credential string
}

func (needs *Where) takes(request *Where) bool {
	if needs.Credential != "" && needs.Credential != request.Credential {
		return false
	}
	if parent, wild := strings.CutPrefix(needs.Host, "*."); wild {
		_, requestParent, _ := strings.Cut(request.Host, ".")
		return parent == requestParent
	}
	return needs.Host == "" || needs.Host == request.Host
}

// narrowness orders the routes of one path and method: by host, then by credential.
func (needs *Where) narrowness() (rank int) {
	switch {
	case strings.HasPrefix(needs.Host, "*."):
		rank = 2
	case needs.Host != "":
		rank = 4
	}
	if needs.Credential != "" {
		rank++
	}
	return rank
}
