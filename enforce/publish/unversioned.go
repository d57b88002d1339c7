package publish

import (
	"errors"

	"github.com/falaj-gateway/falaj/enforce/records"
)

// maxUnversioned bounds the raises that wait for a release. Beyond it, the oldest are only counted.
const maxUnversioned = 100

// Unversioned are the raises since the last release that changed only tenants, and so made no version.
type Unversioned struct {
	// List is oldest first. Each has the Number of the version that was live, its own Actor, Time and
	// Basis, and no settings. Its run has only the verdicts.
	List    []Version `json:"list"`
	Dropped int64     `json:"dropped,omitempty"`
}

func (p *publication) storeUnversioned() error {
	basis := p.result.Verdict.Basis
	if p.result.Published() || len(p.result.Verdict.Paths) == 0 {
		return nil
	}
	kept, _, err := records.Get[Unversioned](p.tx, unversionedKey)
	if err != nil {
		return err
	}
	basis.Run = basis.Run.Verdicts()
	kept.List = append(kept.List, Version{Number: p.result.Number, Actor: p.tx.Actor, Time: p.tx.Time, Basis: basis})
	if len(kept.List) > maxUnversioned {
		kept.List, kept.Dropped = kept.List[1:], kept.Dropped+1
	}
	return errors.Join(p.keepReports(), records.Put(p.tx, unversionedKey, kept))
}

// TakeUnversioned hands them over to the release that a transaction stores. It must hold records.AuditLock.
func TakeUnversioned(tx records.Tx) (Unversioned, error) {
	kept, _, err := records.Get[Unversioned](tx, unversionedKey)
	if err != nil {
		return kept, err
	}
	return kept, tx.Delete(unversionedKey)
}
