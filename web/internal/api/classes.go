package api

import (
	"strings"

	"github.com/falaj-gateway/falaj/enforce/records"
	"github.com/falaj-gateway/falaj/policyrecord"
	"github.com/falaj-gateway/falaj/views/phrase"
)

func (a *api) classCalls() {
	answer(a, operation("GET /policy/classes", support, "list-classes", "The live policy's classes"), a.listClasses)
	answer(a, operation("GET /policy/classes/{class}", support, "get-class", "A class, with its record: what it promises"), a.getClass)
}

type classView struct {
	Name   string      `json:"name"`
	Mode   string      `json:"mode" enum:"enforce,observe"`
	Public bool        `json:"public"`
	Owner  string      `json:"owner"`
	Routes []string    `json:"routes" nullable:"false"`
	Record []topicView `json:"record,omitempty" nullable:"false" doc:"In the language of Accept-Language. Lists of classes leave it out."`
}

type topicView struct {
	Topic string   `json:"topic" doc:"The same in every language."`
	Label string   `json:"label"`
	Lines []string `json:"lines" nullable:"false"`
}

func viewClass(class *policyrecord.Class) classView {
	return classView{
		Name: class.Name, Mode: string(class.Mode), Public: class.Public, Owner: class.Owner,
		Routes: each(class.Routes, policyrecord.Route.String),
	}
}

func (a *api) listClasses(*call, *struct{}) (list[classView], error) {
	policy := a.Publisher.Live().Policy
	return listOf(policy.ClassNames(), "", func(name string) classView { return viewClass(policy.Classes[name]) }), nil
}

func (a *api) getClass(c *call, in *struct {
	Class string `path:"class"`
}) (classView, error) {
	policy := a.Publisher.Live().Policy
	class := policy.Classes[in.Class]
	if class == nil {
		return classView{}, errNoSuchClass(in.Class)
	}
	view := viewClass(class)
	view.Record = each(phrase.Record(c.printer, policy.Record(class)), func(topic phrase.Topic) topicView {
		return topicView{strings.TrimPrefix(topic.Key, "record."), topic.Label, append([]string{}, topic.Lines...)}
	})
	return view, nil
}

func errNoSuchClass(name string) error {
	return records.NotFound("no_such_class", records.Args{"Class": name})
}
