package local

import (
	"encoding/json"
	"fmt"
	"slices"
	"time"

	"github.com/lakepact/lakepact/internal/dbsql"
	"github.com/lakepact/lakepact/internal/duck"
	"github.com/lakepact/lakepact/internal/engine"
	"github.com/lakepact/lakepact/internal/engine/local/rules"
	"github.com/lakepact/lakepact/internal/model"
)

// The limits on a table's past.
const (
	// KeptVersions is how many versions the history lists.
	KeptVersions = 1000
	// KeptRemovals is how many writes that removed or changed rows can be undone. Other versions keep no row alive.
	KeptRemovals = 20
)

// retention is what a table keeps only for the sake of its earlier versions.
type retention struct {
	// Oldest is the first version that can still be read.
	Oldest int64 `json:"oldest,omitempty"`
	// Removals are the later versions that removed rows.
	Removals []int64       `json:"removals,omitempty"`
	Retired  []retiredPart `json:"retired,omitempty"`
}

// retiredPart is a part that no version uses from At on.
type retiredPart struct {
	Name string `json:"name"`
	At   int64  `json:"at"`
}

// next starts the table's next version, with the definition o.
func (e *entry) next(o *model.Object) *entry {
	c := e.with(o)
	c.Version++
	return c
}

// commit records the version that e holds, and lets go of what is then past the limits.
func (t *transaction) commit(e *entry, operation string) error {
	t.put(e)
	if e.Inherited {
		// Its history is never read.
		return nil
	}
	text, err := json.Marshal(e.snapshot)
	if err != nil {
		return err
	}
	id := duck.Quote(e.ID)
	script := fmt.Sprintf("INSERT INTO commits VALUES (%s, %d, make_timestamp(%d), %s, %s, %s);",
		id, e.Version, t.now.UnixMicro(), duck.Quote(t.session.User), duck.Quote(operation), duck.Quote(string(text)))
	if e.Version >= KeptVersions {
		script += fmt.Sprintf("DELETE FROM commits WHERE id = %s AND version <= %d;", id, e.Version-KeptVersions)
	}
	return t.exec(script + e.expire())
}

// commitWrite makes no version of a write that added and removed nothing, as in Delta.
func (t *transaction) commitWrite(e *entry, rows int64, operation string) error {
	if rows == 0 && !slices.Contains(e.Retention.Removals, e.Version) {
		return nil
	}
	return t.commit(e, operation)
}

// expire moves the oldest version up to the limits, and returns the SQL that frees its rows.
func (e *entry) expire() (script string) {
	kept := &e.Retention
	kept.Oldest = max(kept.Oldest, e.Version-KeptVersions+1)
	if excess := len(kept.Removals) - KeptRemovals; excess > 0 {
		kept.Oldest = max(kept.Oldest, kept.Removals[excess-1])
	}
	if len(kept.Removals) == 0 || kept.Removals[0] > kept.Oldest {
		return ""
	}
	kept.Removals = slices.DeleteFunc(kept.Removals, func(version int64) bool { return version <= kept.Oldest })
	for len(kept.Retired) > 0 && kept.Retired[0].At <= kept.Oldest {
		script += "DROP TABLE " + kept.Retired[0].Name + ";"
		kept.Retired = kept.Retired[1:]
	}
	for _, p := range e.Parts {
		script += fmt.Sprintf("DELETE FROM %s WHERE removed <= %d;", p.Name, kept.Oldest)
	}
	return script
}

// snapshotAt returns an earlier version, or an error of the class missing if there never was one.
func (t *transaction) snapshotAt(e *entry, version int64, missing string) (past snapshot, err error) {
	name := e.Object.Name
	if err := rules.Unprotected(e.Object, "FEATURE_NOT_SUPPORTED.TIME_TRAVEL", "be read at an earlier version"); err != nil {
		return past, err
	}
	switch {
	case e.Inherited:
		return past, engine.Errorf(engine.BeyondRehearsal, "A rehearsal has no earlier version of %s.", name)
	case version < 0 || version > e.Version:
		return past, engine.Errorf(missing, "%s has no version %d. It has versions %d to %d.", name, version, e.Retention.Oldest, e.Version)
	case version < e.Retention.Oldest:
		return past, engine.Errorf(engine.Unsupported, "Version %d of %s is no longer kept, and the oldest is %d. "+
			"The local engine keeps %d versions, and no more than %d that removed or changed rows.", version, name, e.Retention.Oldest, KeptVersions, KeptRemovals)
	}
	var text []byte
	if err := t.scan(fmt.Sprintf("SELECT snapshot FROM commits WHERE id = %s AND version = %d", duck.Quote(e.ID), version), &text); err != nil {
		return past, fmt.Errorf("reading version %d of %s: %w", version, name, err)
	}
	return past, json.Unmarshal(text, &past)
}

func (t *transaction) restore(s *dbsql.Restore) error {
	old, err := t.table(s.Table)
	if err != nil {
		return err
	}
	past, err := t.snapshotAt(old, s.Version, "DELTA_CANNOT_RESTORE_TABLE_VERSION")
	if err != nil {
		return err
	}
	e := old.next(rules.Restored(old.Object, past.Object))
	e.Fields = past.Fields
	if err := t.replaceRows(e, past, s.Version); err != nil {
		return err
	}
	t.updateReferrers(old.Object, e.Object)
	return t.commit(e, "RESTORE")
}

// replaceRows gives e a copy of the rows of a version that has e's columns.
func (t *transaction) replaceRows(e *entry, from snapshot, version int64) error {
	if e.removeAllRows(); len(from.Parts) == 0 {
		return nil
	}
	_, err := t.store(e, from.rowsAt(version).SQL)
	return err
}

func (t *transaction) history(e *entry, limit int) (*answer, error) {
	if e.Inherited {
		return nil, engine.Errorf(engine.BeyondRehearsal, "A rehearsal has no history of %s.", e.Object.Name)
	}
	if limit <= 0 {
		limit = KeptVersions
	}
	rows, err := t.conn.QueryContext(t.ctx, fmt.Sprintf(
		"SELECT version, made, author, operation FROM commits WHERE id = %s AND version > %d ORDER BY version DESC", duck.Quote(e.ID), e.Version-int64(limit)))
	if err != nil {
		return nil, err
	}
	defer rows.Close()
	a := newAnswer("version BIGINT, timestamp TIMESTAMP, userName STRING, operation STRING, readVersion BIGINT, isolationLevel STRING, engineInfo STRING")
	for rows.Next() {
		var version int64
		var made time.Time
		var author, operation string
		if err := rows.Scan(&version, &made, &author, &operation); err != nil {
			return nil, err
		}
		var read any
		if version > 0 {
			read = version - 1
		}
		a.add(version, made, author, operation, read, "Serializable", "lakepact")
	}
	return a, rows.Err()
}
