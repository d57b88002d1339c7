package policyrecord

import (
	"cmp"
	_ "embed"
	"strings"
)

//go:embed starter.yaml
var starter string

// Starter returns a commented policy file in observe mode, for the API at upstream; a local
// example if that is empty. It is valid if upstream is.
func Starter(upstream string) []byte {
	return []byte(strings.Replace(starter, "UPSTREAM", yamlText(cmp.Or(upstream, "http://127.0.0.1:9000")), 1))
}
