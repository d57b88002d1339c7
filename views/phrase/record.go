package phrase

import (
	"slices"

	"github.com/falaj-gateway/falaj/locales"
	"github.com/falaj-gateway/falaj/policyrecord"
)

// Topic is one heading of a record, in words.
type Topic struct {
	// Key is the same in every language, such as "record.burst".
	Key   string
	Label string
	Lines []string
}

// Record writes a class's record. A line that holds only for some plans begins with their names.
func Record(p *locales.Printer, record policyrecord.Record) []Topic {
	topics := make([]Topic, len(record.Topics))
	for i, topic := range record.Topics {
		topics[i] = Topic{Key: topic.Key, Label: p.Text(topic.Key+".label", nil)}
		for _, s := range topic.Statements {
			topics[i].Lines = append(topics[i].Lines, statement(p, s))
		}
	}
	return topics
}

func statement(p *locales.Printer, s policyrecord.Statement) string {
	text := message(p, s.Key, s.Args)
	if len(s.Plans) == 0 {
		return text
	}
	plans := slices.DeleteFunc(slices.Clone(s.Plans), func(plan string) bool { return plan == "" })
	args := locales.Args{"Plans": names(p, plans), "Statement": text}
	switch len(plans) {
	case 0:
		return p.Text("phrase.plans.none", args)
	case len(s.Plans):
		return p.Count("phrase.plans.named", int64(len(plans)), args)
	}
	return p.Count("phrase.plans.named_or_none", int64(len(plans)), args)
}
