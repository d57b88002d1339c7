package release

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/falaj-gateway/falaj/enforce/capacity"
	"github.com/falaj-gateway/falaj/enforce/publish"
	"github.com/falaj-gateway/falaj/enforce/records"
	"github.com/falaj-gateway/falaj/enforce/tenant"
	"github.com/falaj-gateway/falaj/policyrecord/change"
	"github.com/falaj-gateway/falaj/policyrecord/evidence"
)

const (
	// MaxNameLength is in characters.
	MaxNameLength = 100
	// maxAttachedBytes has room for all the evidence that can count at once. Beyond it, the
	// attachments of the oldest versions are named and left out.
	maxAttachedBytes = capacity.MaxAttachments * capacity.MaxAttachmentBytes
)

// Request asks for a release of the live version.
type Request struct {
	Name, Note string
	// Version, if set, is the one that the asker believes to be live.
	Version uint64
}

// Means is what a release needs from the process that makes it.
type Means struct {
	// Binary is its version.
	Binary string
	Census capacity.Census
	// Secrets are kept out of the release, wherever someone pasted them.
	Secrets evidence.Secrets
	// Suite runs the acceptance suite. A conflict says that it is busy, and stops the release.
	Suite func(context.Context, evidence.Subject) (*evidence.Run, error)
}

// errOvertaken says that another release was made first.
var errOvertaken = errors.New("another release was made meanwhile")

// Make releases the version that is live when it is called. It may take as long as the suite does.
func (s Shelf) Make(ctx context.Context, actor records.Actor, request Request, means Means) (evidence.Release, error) {
	live, open := s.Publisher.Live(), s.openEmergencies()
	request, err := s.check(ctx, request, live, means.Secrets)
	if err != nil {
		return evidence.Release{}, err
	}
	r := evidence.Release{Settings: live.Settings, Open: open, Summary: evidence.Summary{
		Name: request.Name, Note: request.Note, Deployment: live.Policy.Deployment.Name, Version: live.Number,
		Binary: means.Binary, By: author(actor),
	}}
	if r.Run, r.NotRun, err = s.runOn(ctx, live.Version, means); err != nil {
		return evidence.Release{}, err
	}
	r.Outcome = evidence.OutcomeOf(r.Run)
	for {
		if err = s.trace(ctx, &r); err != nil {
			return evidence.Release{}, err
		}
		var stored evidence.Release
		err = s.Store.Update(ctx, []string{records.AuditLock}, func(tx records.Tx) (err error) {
			r.Made = s.Clock.Now().UTC()
			if r.Capacity, err = capacity.Survey(tx, r.Made, live.Policy, means.Census); err == nil {
				stored, err = store(tx, actor, r, means.Secrets)
			}
			return err
		})
		if !errors.Is(err, errOvertaken) {
			return stored, err
		}
	}
}

func author(actor records.Actor) evidence.Author {
	return evidence.Author{Kind: string(actor.Kind), Name: actor.Name}
}

// check refuses what it can before the suite is run.
func (s Shelf) check(ctx context.Context, request Request, live *publish.Live, secrets evidence.Secrets) (_ Request, err error) {
	valid := utf8.ValidString(request.Name)
	// Marks of direction come along with pasted text, and could make a name read as another.
	request.Name = strings.Join(strings.Fields(strings.Map(func(r rune) rune {
		if unicode.Is(unicode.Bidi_Control, r) {
			return -1
		}
		return r
	}, request.Name)), " ")
	if name := request.Name; !valid || utf8.RuneCountInString(name) > MaxNameLength || tenant.Fold(name) == "" || strings.ContainsFunc(name, unicode.IsControl) {
		return request, records.Invalid("release_name", records.Args{"Max": MaxNameLength})
	}
	request.Name = secrets.RedactText(request.Name)
	if request.Note, err = tenant.CleanReason(request.Note); err != nil {
		return request, err
	}
	if request.Version != 0 && request.Version != live.Number {
		return request, errMoved(request.Version, live.Number)
	}
	return request, s.Store.View(ctx, func(r records.Reader) error { return nameIsFree(r, request.Name) })
}

func errMoved(asked, live uint64) error {
	return records.Conflict("release_version", records.Args{"Version": asked, "Live": live})
}

func nameIsFree(r records.Reader, name string) error {
	other, err := summaryAt(r, nameKey(name))
	if other.Number != 0 {
		return records.Conflict("release_name_taken", records.Args{"Name": other.Name})
	}
	return err
}

// runOn takes the latest run that this binary made on the policy alone, whatever its result. If
// there is none it has one made, and if that cannot be done it says why.
func (s Shelf) runOn(ctx context.Context, version publish.Version, means Means) (_ *evidence.Run, notRun string, err error) {
	subject := evidence.Subject{Settings: version.Settings}
	latest, err := s.Publisher.RunOn(ctx, subject.Digest())
	if err != nil {
		return nil, "", err
	}
	for _, run := range []*evidence.Run{latest, version.Basis.Run} {
		if run != nil && run.Subject == subject.Digest() && run.Binary == means.Binary {
			return run, "", nil
		}
	}
	run, err := means.Suite(ctx, subject)
	switch {
	case ctx.Err() != nil || errors.Is(err, records.ErrConflict):
		return nil, "", cmp.Or(ctx.Err(), err)
	case err != nil:
		return nil, err.Error(), nil
	}
	return run, "", nil
}

// trace numbers a release, and fills in what has happened since the one before. Versions never
// change, so it reads them outside the transaction.
func (s Shelf) trace(ctx context.Context, r *evidence.Release) error {
	previous, err := records.Read(ctx, s.Store, func(r records.Reader) (evidence.Summary, error) { return summaryAt(r, countKey) })
	if err != nil {
		return err
	}
	if previous.Version > r.Version {
		return errMoved(r.Version, previous.Version)
	}
	r.Number, r.Previous, r.Since = previous.Number+1, previous.Name, max(previous.Version, 1)
	r.Versions, r.Pruned = nil, 0
	first := min(previous.Version+1, r.Version)
	var before publish.Version
	for number := max(first-1, 1); number <= r.Version; number++ {
		version, err := s.Publisher.Version(ctx, number)
		if errors.Is(err, records.ErrNotFound) && number != r.Since && number != r.Version {
			r.Pruned, before = r.Pruned+1, publish.Version{}
			continue
		} else if err != nil {
			return err
		}
		if number == r.Since {
			r.Changes = append([]change.Change{}, change.Diff(version.Settings, r.Settings)...)
		}
		if number >= first {
			r.Versions = append(r.Versions, published(before, version))
		}
		before = version
	}
	return nil
}

func published(before, v publish.Version) evidence.Published {
	p := evidence.Published{Number: v.Number, Time: v.Time.UTC(), By: author(v.Actor), Note: v.Note, Restores: v.Restores, Undoes: v.Undoes, Basis: v.Basis}
	if before.Number != 0 {
		p.Changes = change.Diff(before.Settings, v.Settings)
	}
	p.Basis.Run = v.Basis.Run.Verdicts()
	return p
}

func store(tx records.Tx, actor records.Actor, r evidence.Release, secrets evidence.Secrets) (_ evidence.Release, err error) {
	if err := nameIsFree(tx, r.Name); err != nil {
		return r, err
	}
	if number, err := records.Next(tx, countKey); err != nil {
		return r, err
	} else if number != r.Number {
		return r, errOvertaken
	}
	unversioned, err := publish.TakeUnversioned(tx)
	if err != nil {
		return r, err
	}
	for _, raise := range unversioned.List {
		r.Overrides = append(r.Overrides, published(publish.Version{}, raise))
	}
	r.EarlierOverrides = unversioned.Dropped
	r.Emergency = len(r.Open) > 0 || slices.ContainsFunc(r.Publications(), func(v evidence.Published) bool { return v.Basis.Ground == evidence.Emergency })
	if r, err = r.Redact(secrets); err != nil {
		return r, err
	}
	if r.Absent, err = keepAttachments(tx, r, secrets); err != nil {
		return r, err
	}
	return r, errors.Join(
		records.Put(tx, records.Numbered(releasePrefix, r.Number), r),
		records.Put(tx, records.Numbered(summaryPrefix, r.Number), r.Summary),
		records.Put(tx, nameKey(r.Name), r.Number),
		records.Audit(tx, records.Entry{Time: r.Made, Actor: actor, Action: "release_made", Subject: Subject, Detail: map[string]string{
			"name": r.Name, "version": strconv.FormatUint(r.Version, 10), "release_suite": string(r.Outcome), "note": r.Note,
		}}))
}

func keepAttachments(tx records.Tx, r evidence.Release, secrets evidence.Secrets) (absent []string, err error) {
	room := int64(maxAttachedBytes)
	for _, shown := range r.Attached() {
		file := shown.Attachment
		content, err := capacity.Attachment(tx, file.SHA256)
		if errors.Is(err, records.ErrNotFound) || file.Bytes > room || secrets.In(content) {
			absent = append(absent, file.Path())
			continue
		}
		if room -= file.Bytes; err == nil {
			err = capacity.Keep(tx, shown)
		}
		if err != nil {
			return nil, err
		}
	}
	return absent, nil
}

func (s Shelf) openEmergencies() (open []evidence.OpenEmergency) {
	for _, e := range s.Publisher.Pending().Emergencies {
		open = append(open, evidence.OpenEmergency{Version: e.Version, Reason: e.Reason, Expires: e.Expires.UTC()})
	}
	return open
}
