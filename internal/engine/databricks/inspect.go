package databricks

import (
	"context"
	"fmt"
	"maps"
	"runtime"
	"slices"
	"sync"

	"golang.org/x/sync/errgroup"

	"github.com/lakepact/lakepact/internal/dbsql"
	"github.com/lakepact/lakepact/internal/engine/databricks/api"
	"github.com/lakepact/lakepact/internal/model"
)

// Inspect implements engine.Engine. It takes a request for each page of a schema's listings, and
// three statements for each catalog. Only an object about which those leave a doubt costs more.
func (e *Engine) Inspect(ctx context.Context, schemas []dbsql.Name) (model.State, error) {
	return e.inspect(ctx, schemas, scope{})
}

// InspectFor implements engine.Focuser.
func (e *Engine) InspectFor(ctx context.Context, schemas []dbsql.Name, desired []*model.Object) (model.State, error) {
	s := scope{desired: model.State{}, projects: map[string]bool{}}
	for _, o := range desired {
		s.desired.Put(o)
		s.projects[o.Intent.Project] = true
		if former := o.Intent.RenamedFrom; former != (dbsql.Name{}) && s.desired.Get(o.Kind, former) == nil {
			s.desired[model.KeyOf(o.Kind, former)] = o
		}
	}
	return e.inspect(ctx, schemas, s)
}

// inspectOne reads one object with no reliance on any listing. It returns nil if there is none.
func (e *Engine) inspectOne(ctx context.Context, key model.Key) (*model.Object, error) {
	state, err := e.inspect(ctx, []dbsql.Name{key.Name.SchemaName()}, scope{only: &key})
	return state[key], err
}

// scope says which objects are worth requests of their own. The zero value says all.
type scope struct {
	desired  model.State
	projects map[string]bool
	only     *model.Key
}

func (s scope) covers(o *model.Object) bool {
	if s.only != nil {
		return o.Key() == *s.only
	}
	if s.desired == nil || o.Kind == dbsql.Schema || s.desired[o.Key()] != nil {
		return true
	}
	if project := o.Properties[model.ProjectProperty]; project != "" {
		return s.projects[project]
	}
	return o.Properties[model.ManagedProperty] != ""
}

// reading is one inspection of some schemas of one catalog.
type reading struct {
	*Engine
	scope
	catalogName string
	schemas     []dbsql.Name

	// mu guards what follows while requests run side by side. Each object is changed by one request at a time.
	mu      sync.Mutex
	state   model.State
	tables  map[dbsql.Name]*api.Table
	relayed relayed
}

func (e *Engine) inspect(ctx context.Context, schemas []dbsql.Name, s scope) (model.State, error) {
	byCatalog := map[string][]dbsql.Name{}
	for _, name := range slices.Compact(slices.SortedFunc(slices.Values(schemas), dbsql.Name.Compare)) {
		byCatalog[name.Catalog] = append(byCatalog[name.Catalog], name)
	}
	state := model.State{}
	for _, catalog := range slices.Sorted(maps.Keys(byCatalog)) {
		if catalog == model.HiveMetastore {
			found, err := e.inspectHive(ctx, byCatalog[catalog])
			if err != nil {
				return nil, err
			}
			maps.Copy(state, found)
			continue
		}
		r := &reading{Engine: e, scope: s, catalogName: catalog, state: model.State{}, tables: map[dbsql.Name]*api.Table{}}
		if err := r.read(ctx, byCatalog[catalog]); err != nil {
			return nil, err
		}
		maps.Copy(state, r.state)
	}
	return state, nil
}

func (r *reading) read(ctx context.Context, schemas []dbsql.Name) error {
	if err := forEach(ctx, r.opts.Parallel, schemas, r.readSchema); err != nil {
		return err
	}
	if len(r.state) == 0 {
		// A missing catalog is an error, and may be reported just as a missing schema is.
		_, err := r.catalog(ctx, r.catalogName)
		return err
	}
	for _, schema := range r.state.Sorted() {
		r.schemas = append(r.schemas, schema.Name)
	}
	var found facts
	var keys rows
	type task func(context.Context) error
	tasks := []task{
		// The grants need to know who asks.
		func(ctx context.Context) error { _, err := r.caller(ctx); return err },
		func(ctx context.Context) (err error) { found, err = r.queryFacts(ctx); return err },
		func(ctx context.Context) (err error) {
			keys, err = r.queryKeys(ctx, r.catalogName, r.schemas)
			return err
		},
	}
	for _, schema := range r.schemas {
		for _, list := range []func(context.Context, dbsql.Name) error{r.listTables, r.listFunctions, r.listVolumes} {
			tasks = append(tasks, func(ctx context.Context) error { return list(ctx, schema) })
		}
	}
	// The client bounds the requests. With no bound here, the listings do not wait for a cold warehouse.
	if err := forEach(ctx, -1, tasks, func(ctx context.Context, t task) error { return t(ctx) }); err != nil {
		return err
	}
	for _, step := range []task{
		r.findUnlisted, r.completeViews, r.completeFunctions, r.confirmProperties, r.completeColumns,
		func(ctx context.Context) error { return r.addBindings(ctx, found.bindings) },
		func(ctx context.Context) error { return r.addKeys(ctx, keys) },
		func(ctx context.Context) error { return r.addGrants(ctx, found.privileges) },
	} {
		if err := step(ctx); err != nil {
			return err
		}
	}
	return r.addTags(found.tags)
}

func forEach[T any](ctx context.Context, limit int, items []T, do func(context.Context, T) error) error {
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(limit)
	for _, item := range items {
		group.Go(func() error { return do(ctx, item) })
	}
	return group.Wait()
}

func (r *reading) put(o *model.Object) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.state.Put(o)
}

func newObject(kind dbsql.ObjectKind, schema dbsql.Name, s api.Securable) *model.Object {
	return &model.Object{Kind: kind, Name: dbsql.NewName(schema.Catalog, schema.Schema, s.Name), Owner: s.Owner, Comment: s.Comment}
}

func (r *reading) readSchema(ctx context.Context, name dbsql.Name) error {
	schema, err := r.client.Schema(ctx, name)
	if api.IsMissing(err) {
		return nil
	} else if err != nil {
		return fmt.Errorf("reading schema %s: %w", name, err)
	}
	r.put(&model.Object{Kind: dbsql.Schema, Name: name, Owner: schema.Owner, Comment: schema.Comment, Properties: schema.Properties})
	return nil
}

// listed passes on each object of a kind in a schema or, where one object is wanted, that one.
func listed[T any](ctx context.Context, r *reading, kind dbsql.ObjectKind, schema dbsql.Name,
	list func(context.Context, dbsql.Name) ([]T, error), get func(context.Context, dbsql.Name) (*T, error), add func(dbsql.Name, *T),
) error {
	if r.only != nil {
		if r.only.Kind != kind {
			return nil
		}
		return fetched(ctx, *r.only, get, add)
	}
	all, err := list(ctx, schema)
	if err != nil {
		return fmt.Errorf("listing the %ss of %s: %w", kind.Word(), schema, err)
	}
	return forEach(ctx, runtime.GOMAXPROCS(0), all, func(_ context.Context, one T) error {
		add(schema, &one)
		return nil
	})
}

// fetched passes on one object, if it exists.
func fetched[T any](ctx context.Context, key model.Key, get func(context.Context, dbsql.Name) (*T, error), add func(dbsql.Name, *T)) error {
	switch one, err := get(ctx, key.Name); {
	case err == nil:
		add(key.Name.SchemaName(), one)
	case !api.IsMissing(err):
		return fmt.Errorf("reading %s %s: %w", key.Kind.Word(), key.Name, err)
	}
	return nil
}

func (r *reading) listTables(ctx context.Context, schema dbsql.Name) error {
	return listed(ctx, r, dbsql.Table, schema, r.client.Tables, r.client.Table, r.addTable)
}

func (r *reading) listFunctions(ctx context.Context, schema dbsql.Name) error {
	return listed(ctx, r, dbsql.Function, schema, r.client.Functions, r.client.Function, r.addFunction)
}

func (r *reading) listVolumes(ctx context.Context, schema dbsql.Name) error {
	return listed(ctx, r, dbsql.Volume, schema, r.client.Volumes, r.client.Volume, r.addVolume)
}

func (r *reading) addVolume(schema dbsql.Name, volume *api.Volume) {
	o := newObject(dbsql.Volume, schema, volume.Securable)
	if volume.Type != "MANAGED" {
		o.Foreign = words(volume.Type + " volume")
	}
	r.put(o)
}

// findUnlisted tells a desired object that is absent from one that is hidden: a listing leaves
// out what the caller may not see. The owner of a schema or of its catalog sees all.
func (r *reading) findUnlisted(ctx context.Context) error {
	var unlisted []model.Key
	for key := range r.desired {
		schema := r.state.Get(dbsql.Schema, key.Name.SchemaName())
		if schema == nil || r.state[key] != nil {
			continue
		}
		if seen, err := r.ownsAround(ctx, schema); err != nil {
			return err
		} else if !seen {
			unlisted = append(unlisted, key)
		}
	}
	return forEach(ctx, r.opts.Parallel, unlisted, func(ctx context.Context, key model.Key) error {
		switch key.Kind {
		case dbsql.Function:
			return fetched(ctx, key, r.client.Function, r.addFunction)
		case dbsql.Volume:
			return fetched(ctx, key, r.client.Volume, r.addVolume)
		default:
			return fetched(ctx, key, r.client.Table, r.addTable)
		}
	})
}

// doubted returns the objects in scope of which is holds.
func (r *reading) doubted(is func(*model.Object) bool) []*model.Object {
	var found []*model.Object
	for _, o := range r.state {
		if o.Foreign == "" && r.covers(o) && is(o) {
			found = append(found, o)
		}
	}
	slices.SortFunc(found, func(a, b *model.Object) int { return a.Name.Compare(b.Name) })
	return found
}

// reread makes a request for each object. One that was dropped since it was listed is left out.
func (r *reading) reread(ctx context.Context, objects []*model.Object, read func(context.Context, *model.Object) error) error {
	return forEach(ctx, r.opts.Parallel, objects, func(ctx context.Context, o *model.Object) error {
		err := read(ctx, o)
		if err == nil {
			return nil
		}
		if !r.isDropped(ctx, o) {
			return fmt.Errorf("reading %s %s: %w", o.Kind.Word(), o.Name, err)
		}
		r.mu.Lock()
		defer r.mu.Unlock()
		delete(r.state, o.Key())
		return nil
	})
}

func (r *reading) isDropped(ctx context.Context, o *model.Object) bool {
	var err error
	switch o.Key().Kind {
	case dbsql.Table:
		_, err = r.client.Table(ctx, o.Name)
	case dbsql.Function:
		_, err = r.client.Function(ctx, o.Name)
	case dbsql.Volume:
		_, err = r.client.Volume(ctx, o.Name)
	}
	return api.IsMissing(err)
}
