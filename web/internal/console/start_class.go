package console

import (
	"maps"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"github.com/a-h/templ"

	"github.com/falaj-gateway/falaj/enforce"
	"github.com/falaj-gateway/falaj/locales"
	"github.com/falaj-gateway/falaj/policyrecord"
	"github.com/falaj-gateway/falaj/views/page"
	"github.com/falaj-gateway/falaj/views/ui"
)

// startListedPaths is how many of the most called paths are offered.
const startListedPaths = 20

// startPaths lists what has been called and still matches no route.
func (c *console) startPaths(v *visit) (paths []page.StartPath, err error) {
	live := c.Gate.Live()
	unrouted, err := c.History.UnroutedPaths(v.ctx)
	for _, called := range unrouted {
		route, problems := policyrecord.ParseRoute(called.Method + " " + called.Path)
		if problems != nil || called.Method == "" {
			continue
		}
		method, path := exampleOf(route)
		if matches, err := live.Classify(enforce.Target{Methods: []string{method}, Path: path}, nil); err == nil && matches[0].Route == "" {
			paths = append(paths, page.StartPath{Route: route.Match, Calls: called.Count})
		}
		if len(paths) == startListedPaths {
			break
		}
	}
	return paths, err
}

func startRate(class string) policyrecord.Field {
	field, _ := policyrecord.FieldAt("classes." + class + ".limits.tenant.rate")
	return field
}

func startClassPage(s startState, form ui.Form) templ.Component {
	rate, typed := startRate(unnamed), policyrecord.Settings{}
	setTyped(typed, rate, form.Values)
	return page.StartClass(s.StartGuide, s.paths, form, rate, typed)
}

func showStartClass(v *visit, s startState) error {
	values := url.Values{"name": {"api"}}
	page.PolicyFill(values, startRate(unnamed), policyrecord.Value{Text: "10/min"})
	if len(s.paths) > 0 {
		values.Set("path", s.paths[0].Route)
	}
	return v.render(http.StatusOK, startClassPage(s, ui.Form{Values: values}))
}

func (c *console) makeStartClass(v *visit, s startState) error {
	typed := v.form().Values
	name := locales.Typed(typed.Get("name"))
	problems := checkNewName(s.live.Settings, "classes", name)
	if problems != nil {
		name = unnamed
	}
	rate, routes, class := startRate(name), "classes."+name+".routes", policyrecord.Settings{}
	problems = slices.Concat(problems,
		class.Set(routes, strings.Join(slices.Concat(typed["path"], typed["routes"]), "\n")),
		class.Set(rate.Path, page.PolicyTyped(typed, rate)))
	for _, path := range []string{routes, rate.Path} {
		if class[path].IsZero() && !slices.ContainsFunc(problems, func(p policyrecord.Problem) bool { return p.Path == path }) {
			problems = append(problems, policyrecord.Problem{Code: "required", Path: path})
		}
	}
	err := problems.Err()
	if err == nil {
		settings := s.live.Settings.Clone()
		maps.Copy(settings, class)
		err = c.publishStart(v, s, settings)
	}
	if err != nil {
		controls := map[string]string{"classes": "name", routes: "routes", rate.Path: page.PolicyControl(rate.Path)}
		return v.refuseStart(err, func(path string) string { return controls[path] }, func(form ui.Form) templ.Component { return startClassPage(s, form) })
	}
	return v.redirect("/start", v.text("start.class.made", locales.Args{"Name": name}))
}
