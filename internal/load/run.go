package load

import (
	"context"
	"crypto/sha256"
	"database/sql"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/lakepact/lakepact/internal/diag"
	"github.com/lakepact/lakepact/internal/duck"
	"github.com/lakepact/lakepact/internal/engine"
	"github.com/lakepact/lakepact/internal/fspath"
	"github.com/lakepact/lakepact/internal/lazy"
	"github.com/lakepact/lakepact/internal/load/sandbox"
	"github.com/lakepact/lakepact/internal/model"
	"github.com/lakepact/lakepact/internal/runs"
	"github.com/lakepact/lakepact/internal/statedir"
)

// run is one run of one build.
type run struct {
	build  *model.Build
	opts   Options
	result *Result
	// outer is the caller's context, without the build's timeout.
	outer  context.Context
	bounds sandbox.Bounds

	store  runs.Store
	record *runs.Record
	// staging is a folder that only this user can enter. It goes when the run ends.
	staging string
	// conn is the run's own DuckDB, which can reach only staging and readable.
	conn     *sql.Conn
	db       *sql.DB
	readable []string
	inputs   []sandbox.Input
	// secretive is set where a column that the run reads or writes must not be shown.
	secretive bool

	targets []*target
	// leftovers and stagingStays are the copies of rows that could not be deleted.
	leftovers    []*engine.Leftover
	stagingStays error
}

// target is one of the build's outputs.
type target struct {
	*Output
	stream string
	// path is where a file really is. It is empty for a table.
	path string
	// staged is a Parquet file of this run's rows, and whole one of all that the dataset will hold, unless a table has the rest.
	staged, whole string
	// batch is set once the engine has the staged rows.
	batch      *batch
	protection engine.Protection
	// cursor is the largest cursor in whole, for an incremental build whose cursor may be shown.
	cursor sql.NullString
	// keys is set for a merge, and earlier counts the published rows that this run adds to.
	keys    []string
	earlier int64
	// outlined is the outline of the table that an incremental run adds to, be it empty.
	outlined string
	// loaded is set once rows have reached a table through a volume, and swept counts the dead runs cleared from there.
	loaded *runs.DatabricksLoad
	swept  int
}

func (r *run) execute(ctx context.Context) (err error) {
	if refused, ok := r.build.Work.(*model.Refused); ok {
		return refused.Why
	}
	r.bounds = r.opts.bounds(r.build.Contract)
	if err := r.aim(); err != nil {
		return err
	}
	unlock, err := r.lock(ctx)
	if err != nil {
		return err
	}
	defer unlock()
	if work, ok := r.build.Work.(*model.DBT); ok {
		return r.runDBT(ctx, work)
	}
	if err := r.begin(ctx); err != nil {
		return err
	}
	defer func() { err = r.finish(r.withLeftovers(r.explain(ctx, errors.Join(r.noteLeftover(err), r.cleanUp())))) }()
	if err := r.makeStaging(); err != nil {
		return err
	}
	r.opts.Progress("reading")
	switch work := r.build.Work.(type) {
	case *model.Transform:
		err = r.transform(ctx, work)
	case *model.Acquisition:
		err = r.acquire(ctx, work)
	}
	if err != nil {
		return err
	}
	if err := r.refuseChangedInputs(); err != nil {
		return err
	}
	defer func() { err = errors.Join(err, r.releaseBatches()) }()
	if err := r.audit(ctx); err != nil {
		return err
	}
	return r.publish(ctx)
}

// aim finds where each output goes.
func (r *run) aim() error {
	if len(r.build.Outputs) == 0 {
		return diag.Errorf(r.build.Pos, "build-no-output", "build %s writes no expose", r.build.ID).Fixf("name one in its outputs")
	}
	for _, dataset := range r.build.Outputs {
		t := &target{Output: &Output{Dataset: dataset}, stream: dataset.ID, protection: engine.ProtectionIn(dataset.Object)}
		switch location := dataset.Location; location.Place {
		case model.InCatalog:
			t.Destination = location.Table.String()
		case model.InFile:
			var err error
			if t.path, err = r.bounds.Confine(location.Path, dataset.Pos); err != nil {
				return err
			}
			t.Destination = location.Path
		default:
			if _, byDBT := r.build.Work.(*model.DBT); byDBT {
				t.Destination = dataset.ID + " on " + location.Platform
				break
			}
			return diag.Errorf(dataset.Pos, "output-unsupported", "writing %s to platform %s as %s is not supported", dataset.ID, location.Platform, location.Format).
				Fixf("bind it to a local csv, json or parquet file, or to a Databricks table")
		}
		if i := slices.IndexFunc(r.targets, t.samePlace); i >= 0 {
			return diag.Errorf(dataset.Pos, "output-shared", "%s and %s are both written to %s", r.targets[i].Dataset.ID, dataset.ID, t.Destination).
				Fixf("give each a location of its own")
		}
		r.secretive = r.secretive || hasSecrets(dataset)
		r.targets = append(r.targets, t)
	}
	return nil
}

func (t *target) isTable() bool { return t.Dataset.Location.Place == model.InCatalog }

func (t *target) samePlace(other *target) bool {
	return t.Destination == other.Destination || t.path != "" && t.path == other.path
}

func hasSecrets(dataset *model.Dataset) bool {
	return len(dataset.Masking) > 0 || dataset.Object != nil && dataset.Object.Protected() ||
		slices.ContainsFunc(dataset.Columns, func(c model.Column) bool { return c.Sensitive })
}

// lock waits until no other run of the build is under way.
func (r *run) lock(ctx context.Context) (unlock func(), err error) {
	r.store = runs.Open(runs.Root(r.build.Contract.Dir), r.build.Contract.ID, r.build.ID)
	return r.store.Lock(ctx, r.build.Contract.Dir, r.waiting)
}

func (r *run) waiting() { r.opts.Progress("waiting") }

// makeStaging also sweeps away what a killed run left.
func (r *run) makeStaging() error {
	r.staging = filepath.Join(fspath.Real(r.bounds.StateDir), "staging", shortHash(fspath.Real(r.store.Dir)))
	if err := errors.Join(r.cleanUp(), statedir.Make(r.bounds.StateDir, filepath.Dir(r.staging))); err != nil {
		return err
	}
	return os.Mkdir(r.staging, 0o700)
}

// shortHash makes a file name out of any text.
func shortHash(text string) string {
	sum := sha256.Sum256([]byte(text))
	return fmt.Sprintf("%x", sum[:8])
}

// scratch returns a path in the staging folder.
func (r *run) scratch(format string, args ...any) string {
	return filepath.Join(r.staging, fmt.Sprintf(format, args...))
}

// admit resolves an input, lets the run's DuckDB read it, and refuses one that the build would overwrite.
func (r *run) admit(bounds sandbox.Bounds, written string, pos diag.Pos) (sandbox.Input, error) {
	input, err := bounds.Resolve(written, pos)
	if err != nil {
		return input, err
	}
	for _, t := range r.targets {
		if t.path != "" && input.Covers(t.path) {
			return input, diag.Errorf(pos, "build-overwrites-input", "build %s reads %s, and would write %s over it, to %s", r.build.ID, written, t.Dataset.ID, t.Destination).
				Fixf("give %s a location.path that the input does not match, or name another expose in the build's outputs", t.Dataset.ID)
		}
	}
	if missed := input.OtherCase(); len(missed) > 0 {
		r.result.Warnings.Warnf(pos, "file-passed-over", "%s misses %s only by letter case, such as %s", written, plural(int64(len(missed)), "file"), r.relative(missed[0])).
			Fixf("rename the file, or write a glob that matches both, such as *.{csv,CSV}")
	}
	r.readable = append(append(r.readable, input.Pattern.String()), input.Files...)
	r.inputs = append(r.inputs, input)
	return input, nil
}

// refuseChangedInputs refuses a file that is still being written, as each pass over it saw other rows.
func (r *run) refuseChangedInputs() error {
	for _, input := range r.inputs {
		if file, changed := input.Changed(); changed {
			return diag.Errorf(input.Pos, "input-changed", "%s changed while the build read it, so nothing is published", file).
				Fixf("run the build again once the file is complete")
		}
	}
	return nil
}

// open starts the run's DuckDB. Every input must have been admitted.
func (r *run) open(ctx context.Context) error {
	db, err := duck.Open(ctx, duck.Config{Dirs: append(duck.ExactPaths(r.staging), r.staging), Files: r.readable, TempDir: r.scratch("spill")})
	if err != nil {
		return err
	}
	if r.conn, err = db.Conn(ctx); err != nil {
		return errors.Join(err, db.Close())
	}
	r.db = db
	return nil
}

// exec runs a statement on the run's DuckDB, and returns the number of rows it wrote.
func (r *run) exec(ctx context.Context, statement string) (int64, error) {
	result, err := r.conn.ExecContext(ctx, statement)
	if err != nil {
		return 0, duck.ReadError(err)
	}
	return result.RowsAffected()
}

// fetch runs a query of one row on the run's DuckDB.
func (r *run) fetch(ctx context.Context, query string, into ...any) error {
	return duck.ReadError(r.conn.QueryRowContext(ctx, query).Scan(into...))
}

func (r *run) engine(ctx context.Context) (engine.Engine, error) {
	if r.opts.Engine == nil {
		return nil, errors.New("it needs a table, and there is no engine")
	}
	return r.opts.Engine(ctx)
}

var (
	// staticError matches DuckDB's errors about a statement itself, which hold no data.
	staticError = lazy.Regexp(`^(Binder|Catalog|Parser|Permission|IO|Out of Memory) Error`)
	duckError   = lazy.Regexp(`^[A-Za-z ]+ Error`)
)

// reason returns an error's text, unless that may quote a value which must not be shown.
func (r *run) reason(err error) string {
	if kind := duckError().FindString(err.Error()); r.secretive && kind != "" && !staticError().MatchString(kind) {
		return kind + " (DuckDB's message is withheld, as it may quote a masked or sensitive value)"
	}
	text := duck.Reason(err)
	if r.secretive {
		text, _, _ = strings.Cut(text, " Candidate bindings:") // They may be the first row of a file without a header.
	}
	return text
}

// plural counts things whose plural takes an s.
func plural(n int64, thing string) string {
	if n == 1 {
		return "1 " + thing
	}
	return fmt.Sprintf("%d %ss", n, thing)
}
