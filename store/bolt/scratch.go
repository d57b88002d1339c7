package bolt

// SkipSync trades safety from a power cut for speed, in a file that will be thrown away. Call it
// before the first change.
func (r *Records) SkipSync(skip bool) { r.db.NoSync = skip }

// SkipSync is as for Records.
func (h *History) SkipSync(skip bool) { h.db.NoSync = skip }

// SkipSync is as for Records, and also lets counters run any distance ahead of the file.
func (c *Counters) SkipSync(skip bool) { c.committer.journal.db.NoSync, c.scratch = skip, skip }
