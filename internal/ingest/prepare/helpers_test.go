package prepare_test

import (
	"context"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/lakepact/lakepact/internal/dbsql"
	"github.com/lakepact/lakepact/internal/engine"
	"github.com/lakepact/lakepact/internal/engine/enginetest"
	"github.com/lakepact/lakepact/internal/engine/local"
	"github.com/lakepact/lakepact/internal/ingest/prepare"
	"github.com/lakepact/lakepact/internal/model"
	"github.com/lakepact/lakepact/internal/project"
)

// bench prepares rows on the local engine, and counts how often it is asked for columns.
type bench struct {
	engine engine.Engine
	asked  int
}

func open(t *testing.T) *bench {
	t.Helper()
	e, err := local.Open(t.Context(), local.Options{Dir: t.TempDir()})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = e.Close() })
	return &bench{engine: e}
}

func (b *bench) describe(ctx context.Context, query *dbsql.Query) ([]dbsql.Field, error) {
	b.asked++
	empty := *query
	empty.Limit = dbsql.Integer(0)
	result, err := engine.Fetch(ctx, b.engine, &empty)
	if err != nil {
		return nil, err
	}
	return result.Columns, nil
}

// steps reads the keys of a contract. They start on its first line.
func steps(t *testing.T, keys string) model.Preparation {
	t.Helper()
	path := filepath.Join(t.TempDir(), "t.ingestion.yaml")
	rest := "\nlayer: silver\nsource: {type: table, table: c.s.raw}\ntarget: {catalog: c, schema: s, table: t}\n"
	if err := os.WriteFile(path, []byte(keys+rest), 0o644); err != nil {
		t.Fatal(err)
	}
	p, diags := project.Load(project.Options{Paths: []string{path}})
	if err := diags.Err(); err != nil {
		t.Fatal(err)
	}
	return p.Contracts[0].Builds[0].Work.(*model.Ingestion).Prepare
}

func (b *bench) prepare(t *testing.T, source, keys string, narrow func([]dbsql.Field) (dbsql.Expr, error)) (*dbsql.Query, []dbsql.Field, error) {
	t.Helper()
	rows, err := dbsql.ParseQuery(source)
	if err != nil {
		t.Fatal(err)
	}
	return prepare.Query(t.Context(), &dbsql.Derived{Query: rows, As: dbsql.TableAlias{Name: "source"}}, steps(t, keys), prepare.Load{Narrow: narrow}, b.describe)
}

func (b *bench) fetch(t *testing.T, query *dbsql.Query) (columns string, rows []string) {
	t.Helper()
	result, err := engine.Fetch(t.Context(), b.engine, query)
	if err != nil {
		t.Fatalf("%s: %v", dbsql.Print(query), err)
	}
	return spelled(result.Columns), enginetest.Rows(result)
}

func spelled(columns []dbsql.Field) string {
	parts := make([]string, len(columns))
	for i, c := range columns {
		parts[i] = c.Name + " " + c.Type.String()
	}
	return strings.Join(parts, ", ")
}
