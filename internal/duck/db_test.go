package duck_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/lakepact/lakepact/internal/duck"
)

func TestOpensAwkwardPaths(t *testing.T) {
	path := filepath.Join(t.TempDir(), "it's 100% #1.duckdb")
	for _, sql := range []string{"CREATE TABLE t AS SELECT 1", "FROM t"} {
		db, err := duck.Open(t.Context(), duck.Config{Path: path})
		if err != nil {
			t.Fatal(err)
		}
		// Every connection must reach the file, and not only the first.
		db.SetMaxIdleConns(0)
		if _, err := db.ExecContext(t.Context(), sql); err != nil {
			t.Error(err)
		}
		if err := db.Close(); err != nil {
			t.Fatal(err)
		}
	}
	if _, err := os.Stat(path); err != nil {
		t.Error(err)
	}
	if _, err := duck.Open(t.Context(), duck.Config{Path: path + `\x`}); err == nil || !strings.Contains(err.Error(), `holds a "\"`) {
		t.Errorf("a path with a backslash: %v", err)
	}
	if _, err := duck.Open(t.Context(), duck.Config{Path: path + "?"}); err == nil {
		t.Error("a path with a question mark was taken")
	}
}
