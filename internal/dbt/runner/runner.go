// Package runner runs the dbt program on this machine, and reads what it did.
package runner

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"github.com/lakepact/lakepact/internal/diag"
	"github.com/lakepact/lakepact/internal/fspath"
	"github.com/lakepact/lakepact/internal/model"
	"github.com/lakepact/lakepact/internal/yamldoc"
)

// Find returns the absolute path of the program that DBT_EXECUTABLE names, or else of dbt.
func Find(lookupEnv func(string) (string, bool), adapter string) (string, error) {
	named, _ := lookupEnv("DBT_EXECUTABLE")
	program, err := exec.LookPath(cmp.Or(named, "dbt"))
	switch {
	case err == nil:
		return filepath.Abs(program)
	case named != "":
		return "", diag.Errorf(diag.Pos{}, "dbt-missing", "DBT_EXECUTABLE names %s, which is no program", named).Fixf("correct it, or unset it to use the dbt on PATH")
	default:
		return "", diag.Errorf(diag.Pos{}, "dbt-missing", "the build needs dbt, which is not on PATH").
			Fixf("run pip install dbt-%s, or set DBT_EXECUTABLE to the program", adapter)
	}
}

// Build is one dbt build.
type Build struct {
	Program     string
	Work        *model.DBT
	FullRefresh bool
	// StateDir takes dbt's artifacts and its log. It exists, and no other run uses it meanwhile.
	StateDir string
	// Warehouse, if set, takes the place of the user's profiles.
	Warehouse *Warehouse
	// Progress is told what dbt is at.
	Progress func(phase string)
}

// Outcome is what dbt did. Its texts have their secrets masked.
type Outcome struct {
	// Command is the last that was run, "deps" or "build", and ExitCode its own.
	Command  string
	ExitCode int
	// Output is the end of what that command printed.
	Output []string
	// Started says that dbt began to run nodes, so that Output may quote rows.
	Started bool
	// Results is nil where dbt left none, as when the project does not parse.
	Results *Results
}

// LogFile is where dbt writes its whole log.
func (b *Build) LogFile() string { return filepath.Join(b.StateDir, "logs", "dbt.log") }

func (b *Build) targetDir() string { return filepath.Join(b.StateDir, "target") }

// Run installs the project's packages, if it has any, and builds it. That dbt fails is no error: see the Outcome,
// which is never nil. An ended ctx stops dbt.
func (b *Build) Run(ctx context.Context) (*Outcome, error) {
	outcome, resultsFile := &Outcome{}, filepath.Join(b.targetDir(), "run_results.json")
	if err := os.RemoveAll(resultsFile); err != nil {
		return outcome, err
	}
	args, err := b.commonArguments()
	if err != nil {
		return outcome, err
	}
	env, mask := inherited(), b.masker()
	if b.hasPackages() {
		// It gets no credential, as packages.yml may put a secret variable in any URL.
		if err := b.call(ctx, outcome, env, mask, append([]string{"deps"}, args...)); err != nil || outcome.ExitCode != 0 {
			return outcome, err
		}
	}
	args = append(args, b.buildArguments()...)
	if b.Warehouse != nil {
		dir := filepath.Join(b.StateDir, "profile")
		variables, err := b.Warehouse.writeProfile(ctx, dir, b.target())
		if err != nil {
			return outcome, err
		}
		defer os.RemoveAll(dir)
		args, env = append(args, "--profiles-dir", dir, "--profile", profileName), append(env, variables...)
	}
	stopped := b.call(ctx, outcome, env, mask, append([]string{"build"}, args...))
	if outcome.Results, err = readResults(resultsFile, mask); errors.Is(err, fs.ErrNotExist) {
		err = nil
	}
	return outcome, cmp.Or(stopped, err)
}

func (b *Build) commonArguments() ([]string, error) {
	args := []string{"--project-dir", b.Work.Dir, "--log-path", filepath.Dir(b.LogFile()), "--no-use-colors"}
	if len(b.Work.Vars) == 0 {
		return args, nil
	}
	vars, err := json.Marshal(b.Work.Vars)
	return append(args, "--vars", string(vars)), err
}

func (b *Build) buildArguments() []string {
	args := []string{"--target-path", b.targetDir(), "--write-json"}
	if len(b.Work.Select) > 0 {
		args = append(append(args, "--select"), b.Work.Select...)
	}
	if target := b.target(); target != "" {
		args = append(args, "--target", target)
	}
	if b.FullRefresh {
		args = append(args, "--full-refresh")
	}
	return args
}

// target is empty where the user's profile decides.
func (b *Build) target() string {
	if b.Warehouse != nil {
		return cmp.Or(b.Work.Target, "dev")
	}
	return b.Work.Target
}

// hasPackages is also true of a file that is no plain YAML, which dbt may be able to render.
func (b *Build) hasPackages() bool {
	for _, name := range []string{"packages.yml", "dependencies.yml"} {
		text, err := fspath.ReadFile(filepath.Join(b.Work.Dir, name))
		if err != nil || strings.TrimSpace(string(text)) == "" {
			continue
		}
		if doc, problems := yamldoc.Parse(name, text); problems.HasErrors() || len(doc.Get("packages").List()) > 0 {
			return true
		}
	}
	return false
}
