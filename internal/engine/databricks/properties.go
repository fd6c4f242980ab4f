package databricks

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync/atomic"

	"github.com/lakepact/lakepact/internal/dbsql"
	"github.com/lakepact/lakepact/internal/engine"
	"github.com/lakepact/lakepact/internal/lists"
	"github.com/lakepact/lakepact/internal/model"
)

const (
	keysProperty = "clusteringColumns"
	autoProperty = "clusterByAuto"
)

// volatilePrefixes start the properties that the catalog keeps for itself, and changes with each commit or analysis.
var volatilePrefixes = []string{"delta.last", "spark.sql.statistics.", "transient_"}

// viewPrefixes start the properties in which Spark notes how it resolved a view.
var viewPrefixes = []string{"view.catalogAndNamespace.", "view.query.out.", "view.referredTemp", "view.sqlConfig.", "view.schemaMode"}

// setProperties takes properties as SHOW TBLPROPERTIES has them, with the CHECKs and the clustering among them.
func setProperties(o *model.Object, shown map[string]string) (err error) {
	o.Properties, o.Constraints, o.ClusterBy, o.ClusterAuto = map[string]string{}, nil, nil, false
	for _, key := range slices.Sorted(maps.Keys(shown)) {
		switch name, isCheck := strings.CutPrefix(key, model.CheckPrefix); {
		case lists.HasAnyPrefix(key, volatilePrefixes) || o.Kind == dbsql.View && lists.HasAnyPrefix(key, viewPrefixes):
		case o.Kind == dbsql.View:
			o.Properties[key] = shown[key]
		case isCheck:
			o.Constraints = append(o.Constraints, model.Constraint{Kind: dbsql.Check, Name: name, Check: shown[key]})
		case key == autoProperty:
			o.ClusterAuto = shown[key] == "true"
		case key == keysProperty:
			var paths [][]string
			if json.Unmarshal([]byte(shown[key]), &paths) != nil {
				err = fmt.Errorf("its clustering keys are given as %s", shown[key])
			}
			for _, path := range paths {
				o.ClusterBy = append(o.ClusterBy, path)
			}
		default:
			o.Properties[key] = shown[key]
		}
	}
	return err
}

// confirmProperties holds the catalog's copy of the properties to Delta's own, on the table that
// changed last and on each that gives cause for doubt. If one copy is wrong, none is trusted.
func (r *reading) confirmProperties(ctx context.Context) error {
	isRelation := func(o *model.Object) bool { return o.Key().Kind == dbsql.Table }
	all := r.doubted(isRelation)
	var newest *model.Object
	for _, o := range all {
		if o.Kind == dbsql.Table && (newest == nil || r.tables[o.Name].UpdatedAt > r.tables[newest.Name].UpdatedAt) {
			newest = o
		}
	}
	var first, rest []*model.Object
	for _, o := range all {
		if _, written := r.recent.properties.Load(o.Name); written || r.only != nil || r.opts.ReadEachTable || o == newest || r.looksWrong(o) {
			first = append(first, o)
		} else {
			rest = append(rest, o)
		}
	}
	var wrong atomic.Bool
	confirm := func(ctx context.Context, o *model.Object) error {
		corrected, err := r.confirm(ctx, o)
		if corrected {
			wrong.Store(true)
		}
		return err
	}
	if err := r.reread(ctx, first, confirm); err != nil || !wrong.Load() {
		return err
	}
	return r.reread(ctx, rest, confirm)
}

// looksWrong reports whether the listed properties are odd in themselves, or would make a plan.
func (r *reading) looksWrong(o *model.Object) bool {
	_, hasKeys := r.tables[o.Name].Properties[keysProperty]
	if o.Kind == dbsql.Table && (o.Properties[model.WriterVersionProperty] == "" ||
		o.Properties[model.FeaturePrefix+"clustering"] != "" && !hasKeys && !o.ClusterAuto ||
		r.desired == nil && o.Properties[model.FeaturePrefix+"checkConstraints"] != "" && len(o.Constraints) == 0) {
		return true
	}
	want := r.desired[o.Key()]
	if want == nil || want.Intent.Rebuilt {
		return false
	}
	intent := want.Intent
	return !holdsAll(o.Properties, want.Properties) || !holdsNone(o.Properties, intent.UnsetProperties) ||
		intent.Claim && o.Properties[model.ManagedProperty] == "" ||
		intent.Seed != nil && o.Properties[model.SeedProperty] != intent.Seed.Digest ||
		intent.NeedsColumnMapping && o.Properties[model.ColumnMappingProperty] == "" ||
		!hasChecks(o, want) || !sameClustering(o, want) && (want.ClusterAuto || len(want.ClusterBy) > 0 || !intent.Keep.Clustering)
}

func hasChecks(o, want *model.Object) bool {
	return !slices.ContainsFunc(want.Constraints, func(check model.Constraint) bool {
		return check.Kind == dbsql.Check && !slices.ContainsFunc(o.Constraints, func(live model.Constraint) bool {
			return strings.EqualFold(live.Name, check.Name) && dbsql.SameExpr(live.Check, check.Check)
		})
	})
}

// sameClustering leaves out the keys that automatic clustering chooses for itself.
func sameClustering(a, b *model.Object) bool {
	return a.ClusterAuto == b.ClusterAuto && (a.ClusterAuto || slices.EqualFunc(a.ClusterBy, b.ClusterBy, dbsql.Path.Equal))
}

// confirm leaves a copy that is right as it is, so that an object reads the same whether it was confirmed or not.
func (r *reading) confirm(ctx context.Context, o *model.Object) (corrected bool, err error) {
	shown, err := r.ownProperties(ctx, o)
	if isDenied(err) && !r.opts.ReadEachTable {
		// The copy is all that this identity may see.
		return false, nil
	} else if err != nil {
		return false, err
	}
	own := *o
	if err := setProperties(&own, shown); err != nil {
		return false, err
	}
	if maps.Equal(weighty(o), weighty(&own)) && hasChecks(o, &own) && hasChecks(&own, o) && sameClustering(o, &own) {
		r.recent.properties.Delete(o.Name)
		return false, nil
	}
	*o = own
	return true, nil
}

// weighty returns the properties that a plan can depend on.
func weighty(o *model.Object) map[string]string {
	properties := maps.Clone(o.Properties)
	maps.DeleteFunc(properties, func(key, _ string) bool {
		if strings.HasPrefix(key, model.FeaturePrefix) {
			// Before version 7, features are implied and not listed.
			return o.Properties[model.WriterVersionProperty] != "7"
		}
		return strings.HasPrefix(key, "io.unitycatalog.") || strings.HasSuffix(key, ".internal") || key == "delta.columnMapping.maxColumnId"
	})
	return properties
}

// ownProperties asks a table through DESCRIBE DETAIL, which unlike SHOW TBLPROPERTIES hides no value that looks like a secret.
func (r *reading) ownProperties(ctx context.Context, o *model.Object) (map[string]string, error) {
	shown := map[string]string{}
	if o.Kind == dbsql.View {
		result, err := engine.Fetch(ctx, r, &dbsql.Show{What: "TBLPROPERTIES", Name: o.Name})
		for i := 0; err == nil && i < len(result.Rows); i++ {
			key, value := result.Cell(i, "key").Text, result.Cell(i, "value").Text
			if listed, ok := o.Properties[key]; ok && strings.HasSuffix(value, "(redacted)") {
				value = listed
			}
			shown[key] = value
		}
		return shown, err
	}
	detail, err := engine.Fetch(ctx, r, &dbsql.Describe{What: "DETAIL", Name: o.Name})
	if err != nil {
		return nil, err
	}
	if len(detail.Rows) != 1 {
		return nil, fmt.Errorf("DESCRIBE DETAIL gave %d rows", len(detail.Rows))
	}
	decode := func(column, absent string, into any) error {
		return json.Unmarshal([]byte(cmp.Or(detail.Cell(0, column).Text, absent)), into)
	}
	var features, clustering []string
	err = errors.Join(decode("properties", "{}", &shown), decode("tableFeatures", "[]", &features), decode(keysProperty, "[]", &clustering))
	keys := make([]dbsql.Path, len(clustering))
	for i := 0; err == nil && i < len(keys); i++ {
		keys[i], err = dbsql.ParsePath(clustering[i])
	}
	if err != nil {
		return nil, fmt.Errorf("reading DESCRIBE DETAIL: %w", err)
	}
	for _, feature := range features {
		shown[model.FeaturePrefix+feature] = "supported"
	}
	encoded, _ := json.Marshal(keys) // Lists of strings always encode.
	shown[keysProperty], shown[autoProperty] = string(encoded), detail.Cell(0, autoProperty).Text
	shown[model.ReaderVersionProperty], shown[model.WriterVersionProperty] = detail.Cell(0, "minReaderVersion").Text, detail.Cell(0, "minWriterVersion").Text
	return shown, nil
}
