package policyrecord

// MaxNoteLength bounds the note that goes with evidence, in characters.
const MaxNoteLength = 1000

// Evidence is the load that the policy's author has shown a class, or the whole deployment, to take.
// The zero value shows nothing.
type Evidence struct {
	// Supports counts units of weight, as limits do.
	Supports    *Rate
	Concurrency *int64
	Note        string
}

// IsStated reports whether the evidence names a rate or a concurrency.
func (e Evidence) IsStated() bool { return e.Supports != nil || e.Concurrency != nil }

// EvidenceFields returns the fields of evidence, each with its name alone as its path.
func EvidenceFields() []Field { return evidenceFields("") }

func evidenceFields(section string) []Field {
	return fieldsIn(section,
		Field{Path: "supports", Type: TypeRate, Unit: UnitWeight, Key: "evidence_supports", Loosens: Never},
		Field{Path: "concurrency", Type: TypeCount, Unit: UnitRequests, Min: 1, Max: MaxUnits, Key: "evidence_concurrency", Loosens: Never},
		Field{Path: "note", Type: TypeText, Max: MaxNoteLength, Key: "evidence_note", Loosens: Never})
}

// EvidenceIn reads the evidence in a section of canonical settings, such as "classes.reads.evidence".
func (s Settings) EvidenceIn(section string) Evidence {
	text := func(name string) string { return s[join(section, name)].Text }
	return Evidence{
		Supports: optional(parseRate(text("supports"))), Concurrency: optional(parseCount(text("concurrency"), 1, MaxUnits)), Note: text("note"),
	}
}

// ParseEvidence reads evidence as a person typed it. Its problems have the paths of EvidenceFields.
func ParseEvidence(typed func(name string) string) (Evidence, Problems) {
	var problems Problems
	stated := Settings{}
	for _, field := range EvidenceFields() {
		value, refused := field.Parse(typed(field.Path))
		stated[field.Path], problems = value, append(problems, refused...)
	}
	read := stated.EvidenceIn("")
	if problems == nil && !read.IsStated() {
		problems = problem("evidence_needs_load", nil).at("supports")
	}
	return read, problems
}

func (p *Policy) validateEvidence(found *findings) {
	check := func(section string, stated Evidence) {
		if stated.Note != "" && !stated.IsStated() && found.intact(section) {
			found.report(section+".supports", problem("evidence_needs_load", nil))
		}
	}
	check("deployment.evidence", p.Deployment.Evidence)
	for _, name := range p.ClassNames() {
		check("classes."+name+".evidence", p.Classes[name].Evidence)
	}
}

func (c caller) capacity() (statements []Statement) {
	stated := c.class.Evidence
	if stated.Supports != nil {
		statements = append(statements, say("rate", Args{"Rate": *stated.Supports}))
	}
	if stated.Concurrency != nil {
		statements = append(statements, say("concurrency", Args{"Most": *stated.Concurrency}))
	}
	if stated.Note != "" {
		statements = append(statements, say("note", Args{"Note": stated.Note}))
	}
	return statements
}
