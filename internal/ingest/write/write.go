// Package write has the six write modes. Each is one statement that goes by column name, on every engine.
package write

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/lakepact/lakepact/internal/dbsql"
	"github.com/lakepact/lakepact/internal/diag"
	"github.com/lakepact/lakepact/internal/engine"
	"github.com/lakepact/lakepact/internal/lists"
	"github.com/lakepact/lakepact/internal/model"
)

// Load is a batch on its way into a table.
type Load struct {
	model.Write
	Table dbsql.Name
	// Stored is the table's columns. It has all of Columns, and the mode's Technical ones.
	Stored []dbsql.Field
	// Batch gives the same rows each time it is read. Columns lists those of its columns that are written.
	// One that has the name of a Technical column is replaced by it.
	Batch   dbsql.Relation
	Columns []dbsql.Field
	// Spared, if set, has the key columns of rows that were kept out of Batch. They are not taken for deleted.
	Spared dbsql.Relation
	// Now is the time of the run.
	Now   time.Time
	Known Known
}

// Known is what an audit has shown of a batch, and so spares work. Its zero value is always safe.
type Known struct {
	HasRows bool
	// UniqueKeys says that no two rows share a key, and FilledKeys that no key has a NULL, in Spared either.
	UniqueKeys, FilledKeys bool
}

// The technical columns.
const (
	rowHash        = "row_hash"
	validFrom      = "valid_from"
	validTo        = "valid_to"
	isCurrent      = "is_current"
	changedColumns = "changed_columns"
	isActive       = "is_active"
	deletedAt      = "deleted_at"
)

// Technical returns the columns that a mode keeps after the data's own.
func Technical(mode model.WriteMode) []dbsql.Field {
	of := func(name string, kind dbsql.Kind) dbsql.Field { return dbsql.Field{Name: name, Type: dbsql.Of(kind)} }
	hash := of(rowHash, dbsql.String)
	switch mode {
	case model.HashDiff:
		return []dbsql.Field{hash}
	case model.Historical:
		return []dbsql.Field{hash, of(validFrom, dbsql.Timestamp), of(validTo, dbsql.Timestamp), of(isCurrent, dbsql.Boolean), of(changedColumns, dbsql.String)}
	case model.Snapshot:
		return []dbsql.Field{hash, of(isActive, dbsql.Boolean), of(deletedAt, dbsql.Timestamp)}
	default:
		return nil
	}
}

// Statement returns the write. It reads the batch only for the values of a Partition.
func (l *Load) Statement(ctx context.Context, q engine.Querier) (dbsql.Statement, error) {
	if err := l.Validate(); err != nil {
		return nil, err
	}
	switch l.Mode {
	case model.Append, model.Overwrite:
		return &dbsql.Insert{Table: l.Table, Overwrite: l.Mode == model.Overwrite, Columns: l.data(), Query: l.typed()}, nil
	case model.Upsert:
		return l.upsert(ctx, q)
	case model.HashDiff:
		return l.hashDiff(), nil
	case model.Historical:
		return l.historical(), nil
	case model.Snapshot:
		return l.snapshot(), nil
	default:
		return nil, fmt.Errorf("unknown write mode %q", l.Mode)
	}
}

// Validate refuses settings that do not fit the batch's columns. It needs no table, so it can run before one is created.
func (l *Load) Validate() error {
	if l.Mode.Keyed() && len(l.Keys) == 0 {
		return diag.Errorf(l.Pos, "keys-missing", "the mode %s needs a key", l.Mode).Fixf("list its columns in merge_keys")
	}
	data := l.data()
	for _, name := range slices.Concat(l.Keys, l.hashed(), []string{l.EffectiveFrom, l.Sequence, l.Partition}) {
		if name != "" && !lists.ContainsFold(data, name) {
			return diag.Errorf(l.Pos, "column-missing", "the write needs the column %s, which the rows do not have", name).Suggest(name, data)
		}
	}
	if len(Technical(l.Mode)) > 0 && len(l.hashed()) == 0 && (l.Mode == model.HashDiff || len(data) > len(l.Keys)) {
		return diag.Errorf(l.Pos, "hash-empty", "every column is left out of the row hash, so no change would ever be seen").
			Fixf("hash a column that is neither excluded nor derived")
	}
	return nil
}

// Counts is what a write did. Known is false where the engine did not say.
type Counts struct {
	Inserted, Updated, Deleted int64
	Known                      bool
}

// CountsOf reads the answer to the Statement.
func CountsOf(answer *engine.Result) (c Counts) {
	if len(answer.Rows) != 1 {
		return c
	}
	for name, count := range map[string]*int64{"num_inserted_rows": &c.Inserted, "num_updated_rows": &c.Updated, "num_deleted_rows": &c.Deleted} {
		if n, err := answer.Cell(0, name).Int64(); err == nil {
			*count, c.Known = n, true
		}
	}
	return c
}
