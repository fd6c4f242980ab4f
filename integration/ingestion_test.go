//go:build integration

package integration

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/lakepact/lakepact/internal/engine"
	"github.com/lakepact/lakepact/internal/engine/spark"
	"github.com/lakepact/lakepact/internal/ingest"
	"github.com/lakepact/lakepact/internal/project"
)

const ordersIngestion = `source: {type: sql, query: "SELECT * FROM VALUES ('1', 2.5, 'a'), ('2', -1.0, NULL), ('3', 4.0, 'c') AS v(id, amount, note)"}
target: {catalog: spark_catalog, schema: %s, table: orders}
transform: {cast: {id: int}, deduplicate: {keys: [id, note], order_by: amount}}
watermark_columns: [id]
quality_rules: {unique_key: [id], not_null: [note], expressions: [{name: positive, expression: amount > 0}]}
on_quality_fail: quarantine
annotations: {table: {description: Orders.}}
extensions: {databricks: {optimize_after_write: true, zorder_columns: [id], explain_mode: true}}
`

// dying is a process that is killed just after it has written the table.
type dying struct {
	*spark.Engine
	dead bool
}

func (d *dying) Run(ctx context.Context, sql string, out engine.Sink) error {
	if !d.dead {
		err := d.Engine.Run(ctx, sql, out)
		if head, _, _ := strings.Cut(sql, "("); !strings.HasPrefix(head, "INSERT") || !strings.HasSuffix(head, "`orders` ") {
			return err
		}
		d.dead = true
	}
	return errors.New("killed")
}

func TestWholeLoad(t *testing.T) {
	e, schema := sparkWithSchema(t)
	dir := t.TempDir()
	for name, text := range map[string]string{
		"orders.ingestion.yaml":   fmt.Sprintf(ordersIngestion, schema.Schema),
		"orders.environment.yaml": fmt.Sprintf("adapter: databricks\nevidence: {catalog: spark_catalog, schema: %s}", schema.Schema),
	} {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(text), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	p, diags := project.Load(project.Options{Paths: []string{dir}})
	if diags.HasErrors() {
		t.Fatal(diags.Err())
	}
	load := func(on engine.Engine) error {
		_, err := ingest.NewLoader(on, ingest.Options{Contracts: p.Contracts, StateDir: p.StateDir()}).Run(t.Context(), p.Contracts[0].Builds[0], func(string) {})
		return err
	}
	if err := load(&dying{Engine: e}); err == nil || !strings.Contains(err.Error(), "write-unsettled") {
		t.Fatalf("got %v, want the load to die at its write", err)
	}
	if err := load(e); err != nil {
		t.Fatal(err)
	}
	for query, want := range map[string]string{
		"SELECT concat_ws(' ', sort_array(collect_list(concat(id, note)))) FROM %s.orders":           "1a 3c",
		"SELECT concat(rule_name, record_payload) FROM %s.ctrl_ingestion_quarantine":                 `note_not_null, positive{"id":2,"amount":-1.0}`,
		"SELECT watermark_value FROM %s.ctrl_ingestion_state":                                        `{"id":{"type":"int","value":"3"}}`,
		"SELECT concat(count_if(status = 'SUCCESS'), sum(rows_written)) FROM %s.ctrl_ingestion_runs": "22",
	} {
		got, err := engine.FetchSQL(t.Context(), e, fmt.Sprintf(query, schema.SQL()))
		if err != nil || len(got.Rows) != 1 || got.Rows[0][0].Text != want {
			t.Errorf("%s gave %v, %v; want %s", query, got, err, want)
		}
	}
}
