package prepare_test

import (
	"strings"
	"testing"

	"github.com/lakepact/lakepact/internal/corpus"
	"github.com/lakepact/lakepact/internal/dbsql"
	"github.com/lakepact/lakepact/internal/engine"
	"github.com/lakepact/lakepact/internal/ingest/prepare"
	"github.com/lakepact/lakepact/internal/model"
	"github.com/lakepact/lakepact/internal/project"
)

// outsideRows stand in for the sources that no contract of the corpus loads, by the build that reads them.
var outsideRows = map[string]string{
	"bronze_movie_ratings":       "SELECT 1 rating_event_id, 2 user_id, 3 movie_id, 4.5 rating, '2026-01-02 03:04:05' rated_at",
	"bronze_movie_titles":        "SELECT 3 movie_id, 'Up' title, 'Comedy|Drama' genres, 2009 release_year",
	"gold_movie_feature_summary": "SELECT 10 rating_count, 4.5 avg_rating",
	"bronze_s3_orders_files":     "SELECT '1' order_id, ' c1' customer_id, 'PAID' order_status, '2.5' amount, '2026-01-02 03:04:05' order_ts, '2026-01-03' updated_at",
	"bronze_supabase_products": `SELECT 1 product_id, 'a' sku, 'n' name, ' b  c' brand, 9.5 price_amount, '{"color": "red", "fragile": true}' attributes_json, ` +
		`'["New"]' tags_json, TIMESTAMP'2026-01-02' updated_at`,
	"bronze_supabase_movements": "SELECT 1 id, 1 product_id, 1 movement_seq, 'Inbound' movement_type, 2 quantity, 1.5 unit_cost, TIMESTAMP'2026-01-02' event_ts, TIMESTAMP'2026-01-02' updated_at",
}

func TestARowPassesThroughEachMedallionOfTheCorpus(t *testing.T) {
	b, builds := open(t), 0
	for _, folder := range []string{"movie-custom-transform", "s3-file-medallion", "supabase-jdbc-medallion"} {
		p, diags := project.Load(project.Options{Paths: []string{corpus.Dir(t, "ingestion/"+folder)}})
		if err := diags.Err(); err != nil {
			t.Fatal(err)
		}
		for _, layer := range []string{"bronze", "silver", "gold"} {
			for _, contract := range p.Contracts {
				if strings.HasPrefix(contract.Builds[0].ID, layer) {
					b.load(t, contract.Builds[0])
					builds++
				}
			}
		}
	}
	if builds != 12 {
		t.Errorf("ran %d builds", builds)
	}
}

// load writes a build's prepared rows to its table, and wants one row that keeps its rules.
func (b *bench) load(t *testing.T, build *model.Build) {
	load := build.Work.(*model.Ingestion)
	source, err := dbsql.ParseQuery(outsideRows[build.ID])
	if err != nil {
		source = load.Source.(*model.QuerySource).Query
	}
	query, _, err := prepare.Query(t.Context(), &dbsql.Derived{Query: source, As: dbsql.TableAlias{Name: "source"}}, load.Prepare, prepare.Load{}, b.describe)
	if err != nil {
		t.Fatalf("%s: %v", build.ID, err)
	}
	table := load.Table.Name
	for _, sql := range []string{"CREATE SCHEMA IF NOT EXISTS " + table.SchemaName().SQL(), "CREATE TABLE " + table.SQL() + " AS " + dbsql.Print(query)} {
		if _, err := engine.FetchSQL(t.Context(), b.engine, sql); err != nil {
			t.Fatalf("%s: %v", build.ID, err)
		}
	}
	var keeps dbsql.Expr
	for _, rule := range load.Audit.Rules {
		if holds, ok := rule.Check.(model.Holds); ok {
			keeps = dbsql.And(keeps, holds.Expr)
		}
	}
	if _, rows := b.fetch(t, dbsql.SelectFrom(dbsql.From(table), keeps, dbsql.CountAll())); rows[0] != "1" {
		t.Errorf("%s has %s good rows", build.ID, rows[0])
	}
}
