package main

import (
	"bytes"
	"cmp"
	"errors"
	"io"
	"mime/multipart"
	"net/url"
	"slices"
	"strings"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"
)

const urlEncoded = "application/x-www-form-urlencoded"

// filledForm is what a browser would post.
type filledForm struct {
	action string
	values url.Values
	// file is the field that takes an upload, if one does.
	file string
}

func attribute(of *html.Node, name string) (value string, has bool) {
	if i := slices.IndexFunc(of.Attr, func(a html.Attribute) bool { return a.Key == name }); i >= 0 {
		return of.Attr[i].Val, true
	}
	return "", false
}

// formsOn returns a page's forms that post, as they stand: once for each place that a button sends them to.
func formsOn(page string) (forms []filledForm) {
	root, _ := html.Parse(strings.NewReader(page)) // Only reading can fail.
	for element := range root.Descendants() {
		if method, _ := attribute(element, "method"); element.DataAtom != atom.Form || method != "post" {
			continue
		}
		action, _ := attribute(element, "action")
		form, actions := filledForm{values: url.Values{}}, []string{action}
		for control := range element.Descendants() {
			if other, has := attribute(control, "formaction"); has {
				actions = append(actions, other)
			}
			form.read(control)
		}
		for _, form.action = range actions {
			forms = append(forms, form)
		}
	}
	return forms
}

func (f *filledForm) read(control *html.Node) {
	name, _ := attribute(control, "name")
	kind, _ := attribute(control, "type")
	value, _ := attribute(control, "value")
	_, checked := attribute(control, "checked")
	switch {
	case name == "" || control.DataAtom == atom.Button || (kind == "checkbox" || kind == "radio") && !checked:
	case kind == "file":
		f.file = name
	case control.DataAtom == atom.Select:
		for option := range control.Descendants() {
			if _, selected := attribute(option, "selected"); option.DataAtom == atom.Option && (selected || !f.values.Has(name)) {
				value, _ = attribute(option, "value")
				f.values.Set(name, value)
			}
		}
	case control.DataAtom == atom.Textarea:
		f.values.Add(name, cmp.Or(control.FirstChild, &html.Node{}).Data)
	default:
		f.values.Add(name, value)
	}
}

// encode takes the value of the file's field for the file's contents.
func (f filledForm) encode() (contentType, body string, err error) {
	if f.file == "" {
		return urlEncoded, f.values.Encode(), nil
	}
	var parts bytes.Buffer
	w := multipart.NewWriter(&parts)
	for name, values := range f.values {
		for _, value := range values {
			if name != f.file {
				err = errors.Join(err, w.WriteField(name, value))
			} else if file, failed := w.CreateFormFile(name, "upload.csv"); failed != nil {
				return "", "", failed
			} else {
				_, failed = io.WriteString(file, value)
				err = errors.Join(err, failed)
			}
		}
	}
	err = errors.Join(err, w.Close())
	return w.FormDataContentType(), parts.String(), err
}
