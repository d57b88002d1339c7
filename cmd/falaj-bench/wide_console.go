package main

import (
	"context"
	"crypto/rand"
	"html"
	"maps"
	"net/http"
	"net/url"
	"regexp"
	"slices"
	"strings"
)

// firstPages are where the links are followed from: the busiest tenant's before any other's, and
// those that only a form or a first sign-in leads to.
var firstPages = []string{
	"/tenants/{id}", "/", "/start", "/tenants?q=Logistics+97", "/explain?q={id}", "/rejections?last=7d", "/rejections.csv?last=7d",
	"/tenants/{id}/history?last=7d", "/usage?month={month}", "/policy/drafts/{draft}", "/policy/test?tenant={id}&path=" + resourcePath(0, 0) + "/7",
}

var (
	link = regexp.MustCompile(`<a [^>]*href="([/?][^"#]*)`)
	// plain matches a word or a length of time, which chooses what a page does. Anything else is an id.
	plain = regexp.MustCompile(`^([a-z.-]*|[a-z]{4,}(_[a-z]+)+|\d+[hd])$`)
)

func shapeOf(part string) string {
	if plain.MatchString(part) {
		return part
	}
	return "*"
}

// shapes names what a link asks for, without its ids: its path, and that path with each parameter.
func shapes(to *url.URL) []string {
	segments := strings.Split(to.EscapedPath(), "/")
	for i := range segments {
		segments[i] = shapeOf(segments[i])
	}
	path, query := strings.Join(segments, "/"), to.Query()
	if len(query) == 0 {
		return []string{path}
	}
	var all []string
	for _, name := range slices.Sorted(maps.Keys(query)) {
		all = append(all, path+"?"+name+"="+shapeOf(query.Get(name)))
	}
	return all
}

// signIn takes up the invitation, unless it has, and chooses Arabic.
func (d *deployment) signIn(ctx context.Context) error {
	if d.values["password"] != "" {
		return nil
	}
	d.values["password"] = rand.Text()
	_, err := d.ask(ctx, http.MethodPost, d.values["invitation"], d.fill("new_password={password}&repeat_password={password}"))
	if err == nil {
		_, err = d.ask(ctx, http.MethodGet, "/account?lang=ar", "")
	}
	return err
}

// timePages follows every link that has a shape not yet seen.
func (d *deployment) timePages(ctx context.Context) error {
	if err := d.signIn(ctx); err != nil {
		return err
	}
	type page struct {
		shape string
		at    *url.URL
	}
	var pages []page
	seen := map[string]bool{}
	add := func(from *url.URL, reference string) {
		to, err := from.Parse(reference)
		if err != nil || to.Host != "" || to.Query().Has("lang") || strings.HasPrefix(to.Path, apiPrefix) {
			return
		}
		all := shapes(to)
		if i := slices.IndexFunc(all, func(shape string) bool { return !seen[shape] }); i >= 0 {
			pages = append(pages, page{all[i], to})
		}
		for _, shape := range all {
			seen[shape] = true
		}
	}
	for _, first := range firstPages {
		add(&url.URL{}, d.fill(first))
	}
	for i := 0; i < len(pages) && ctx.Err() == nil; i++ {
		for _, found := range link.FindAllStringSubmatch(d.timeRead(ctx, "Page `"+pages[i].shape+"`", pages[i].at.RequestURI()), -1) {
			add(pages[i].at, html.UnescapeString(found[1]))
		}
	}
	return nil
}
