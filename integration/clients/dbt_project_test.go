//go:build integration

package clients

import (
	"encoding/json"
	"fmt"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"

	"github.com/lakepact/lakepact/internal/dbt"
)

type listedModel struct {
	Name   string
	Config struct {
		Materialized  string
		TBLProperties map[string]any
	}
}

func listModels(t *testing.T, bin, dir string, selectors ...string) map[string]listedModel {
	t.Helper()
	args := []string{"--quiet", "ls", "--resource-type", "model", "--output", "json", "--profiles-dir", "."}
	for _, selector := range selectors {
		args = append(args, "--select", selector)
	}
	cmd := exec.CommandContext(t.Context(), filepath.Join(bin, "dbt"), args...)
	cmd.Dir = dir
	listed := map[string]listedModel{}
	for line := range strings.Lines(mustRun(t, cmd)) {
		var m listedModel
		check(t, json.Unmarshal([]byte(line), &m))
		listed[m.Name] = m
	}
	return listed
}

// Whatever lakepact claims to know of a project is what dbt finds. Package dbt's own tests say how much that is.
func TestProjectIsReadAsDBTReadsIt(t *testing.T) {
	bin, dir := installDBT(t), t.TempDir()
	archive, err := txtar.ParseFile("../../internal/dbt/testdata/shop.txtar")
	check(t, err)
	check(t, txtar.Write(archive, dir))
	project, err := dbt.Open(dir)
	check(t, err)

	resolved := 0
	for name, want := range listModels(t, bin, dir) {
		materialized, err := project.Materialization(name)
		if err != nil {
			continue
		}
		resolved++
		properties, err := project.TableProperties(name)
		same := err == nil && materialized == want.Config.Materialized && len(properties) == len(want.Config.TBLProperties)
		for key, value := range properties {
			same = same && (value == dbt.Dynamic || value == fmt.Sprint(want.Config.TBLProperties[key]))
		}
		if !same {
			t.Errorf("%s: read as %s with %v (%v), and dbt has %+v", name, materialized, properties, err, want.Config)
		}
	}
	if resolved < 11 {
		t.Errorf("only %d models were compared", resolved)
	}

	for _, selectors := range [][]string{{"1+in_model", "marts.deep", "twice.sql", "in_y*"}, {"plain+2,marts", "path:more", "models/*/by_*.sql"}} {
		listed := listModels(t, bin, dir, selectors...)
		for _, file := range project.Paths() {
			name := strings.TrimSuffix(filepath.Base(file), filepath.Ext(file))
			if !project.HasModel(name) {
				continue
			}
			_, selected := listed[strings.TrimSuffix(name, "_v1")]
			if got := project.Selects(selectors, name); got != dbt.Unknown && (got == dbt.Yes) != selected {
				t.Errorf("%v selects %s: read as %v, and dbt says %v", selectors, name, got, selected)
			}
		}
	}
}
