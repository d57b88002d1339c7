package console

import (
	"maps"
	"net/http"
	"net/url"
	"strconv"
	"strings"

	"github.com/a-h/templ"

	"github.com/falaj-gateway/falaj/enforce/publish"
	"github.com/falaj-gateway/falaj/enforce/records"
	"github.com/falaj-gateway/falaj/locales"
	"github.com/falaj-gateway/falaj/policyrecord"
	"github.com/falaj-gateway/falaj/views/page"
	"github.com/falaj-gateway/falaj/views/ui"
	"github.com/falaj-gateway/falaj/web/internal/review"
)

// editRecord shows a record's form, and takes it to its review, to a draft or to publication.
func (c *console) editRecord(v *visit, section string) error {
	f, err := c.openPolicyForm(v, section)
	if err != nil {
		return err
	}
	f.read()
	merged := review.Merge(f.base, f.Typed, f.current, policyChoices(f.Form.Values, f.revision))
	f.Conflicts = policyConflicts(merged, f.revision, f.author)
	if !f.submitted() {
		return f.show(http.StatusOK)
	}
	if _, problems := policyrecord.Build(f.Typed); problems != nil || f.Form.Failed() {
		f.Conflicts = page.PolicyConflicts{} // Values that cannot be read are not worth choosing between.
		return f.refuse(problems)
	}
	switch {
	case !merged.Settled():
		return f.show(http.StatusConflict)
	case merged.Settings.Equal(f.current):
		f.Deleting, f.Unchanged = false, true
		return f.show(http.StatusOK)
	case f.Draft != 0:
		f.draft.Settings = merged.Settings
		if err := c.saveDraft(v, f.draft); err != nil {
			return f.refuse(err)
		}
		return nil
	}
	return c.concludeEdit(f, publish.Edit{Base: f.revision, Settings: merged.Settings, Note: f.Form.Values.Get("note")})
}

// concludeEdit does what the review's button asks, or shows the review.
func (c *console) concludeEdit(f *policyForm, edit publish.Edit) error {
	v := f.v
	var failed error
	switch f.Form.Values.Get("do") {
	case "publish":
		result, err := c.Publisher.Publish(v.ctx, v.actor(), edit)
		if failed = err; err == nil && f.Deleting {
			return v.published("/policy", result)
		} else if err == nil {
			return v.published(f.Record.URL(), result)
		}
	case "draft":
		if failed = c.saveDraft(v, publish.Draft{Base: edit.Base, Settings: edit.Settings, Note: edit.Note}); failed == nil {
			return nil
		}
	}
	edit.Note = "" // A note that is refused must not keep the review from being shown with it.
	reviewed, err := review.Edit(v.ctx, c.Node, v.actor(), edit)
	if err != nil {
		return f.refuse(err)
	}
	carried := maps.Clone(f.Form.Values)
	for _, own := range []string{"do", "note"} {
		carried.Del(own)
	}
	show := func(form ui.Form) templ.Component {
		return page.PolicyEditReview(f.URL, carried, form, c.policyReview(reviewed))
	}
	if failed != nil {
		return v.refuse(failed, policyNoteField(), show)
	}
	return v.render(http.StatusOK, show(f.Form))
}

func policyNoteField() fieldsByCode { return fieldsByCode{"reason_invalid": "note"} }

func (v *visit) published(next string, result publish.Result) error {
	if result.Emergency != 0 {
		return v.redirect(page.ApprovalURL, v.text("approval.emergency.lasts", locales.Args{"Until": result.Verdict.Expires}))
	}
	if !result.Published() && len(result.Tenants) > 0 {
		return v.redirect(next, v.text("approval.published_tenants", nil))
	}
	if !result.Published() {
		return v.redirect(next, v.text("editor.review.same", nil))
	}
	return v.redirect(next, v.text("editor.published", locales.Args{"Number": result.Number}))
}

// policyChoices reads how conflicts were settled. Choices that were made before the other side
// changed again count for nothing, so that nobody overwrites a value that they have not seen.
func policyChoices(values url.Values, revision uint64) map[string]review.Side {
	if values.Get("seen") != strconv.FormatUint(revision, 10) {
		return nil
	}
	choices := map[string]review.Side{}
	for name := range values {
		if path, found := strings.CutPrefix(name, page.PolicyChoicePrefix); found {
			choices[path] = review.Side(values.Get(name))
		}
	}
	return choices
}

func policyConflicts(merged review.Merged, revision uint64, author records.Actor) page.PolicyConflicts {
	shown := page.PolicyConflicts{Mine: merged.Mine, Theirs: merged.Theirs, Seen: revision, By: actorView(author), Chosen: map[string]string{}}
	for _, conflict := range merged.Conflicts {
		shown.Paths = append(shown.Paths, conflict.Path)
		shown.Chosen[conflict.Path] = string(conflict.Chosen)
	}
	return shown
}
