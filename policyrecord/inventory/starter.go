package inventory

import (
	"bytes"
	"fmt"
	"maps"
	"strings"

	"github.com/falaj-gateway/falaj/policyrecord"
)

const classesKey = "\nclasses:\n"

const defaultClass = `  # Whatever the document does not list. The console's inventory shows what arrives here.
  default:
    limits:
      tenant: {rate: 120/min}
`

// purposes opens the comment on each kind of class.
var purposes = [...]string{
	reads:   "Reads of one thing",
	lists:   "Lists and searches",
	writes:  "Changes to one thing",
	batches: "Requests that carry many records",
	uploads: "File uploads",
}

// Starter returns policyrecord.Starter's file with the document's classes in place of its own, and
// the remarks on them. The classes follow the deployment's mode, so that one line enforces them all.
func (d *Document) Starter(upstream string, word Wording) (file []byte, remarks, problems policyrecord.Problems) {
	head, _, _ := bytes.Cut(policyrecord.Starter(upstream), []byte(classesKey))
	out := bytes.NewBuffer(head)
	base, problems := policyrecord.Parse("", head)
	if problems != nil {
		return nil, nil, problems
	}
	proposal, problems := d.Propose(base.Policy, word)
	if problems != nil {
		return nil, nil, problems
	}
	out.WriteString("\n# The bounds are those that the OpenAPI document states. The rates are only a start." + classesKey)
	for _, class := range proposal.Classes {
		entry, own := "classes."+class.Name+".", maps.Clone(proposal.settings)
		maps.DeleteFunc(own, func(path string, _ policyrecord.Value) bool {
			return !strings.HasPrefix(path, entry) || path == entry+"mode"
		})
		fmt.Fprintf(out, "  # %s.\n%s\n", class.group.purpose(), bytes.TrimPrefix(own.YAML(), []byte(classesKey[1:])))
	}
	if out.WriteString(defaultClass); out.Len() > policyrecord.MaxFileBytes {
		return nil, nil, tooMany()
	}
	return out.Bytes(), proposal.Remarks, nil
}

func (g group) purpose() string {
	purpose := purposes[g.kind]
	if g.public {
		purpose += ", which the document says need no credential"
	}
	if g.bounds == (bounds{}) && g.kind != reads && g.kind != writes {
		purpose += ". They have no bound yet: consider one"
	}
	return purpose
}
