package deploy

import (
	"bytes"
	"cmp"
	"context"
	"os"
	"path/filepath"
	"slices"

	"github.com/lakepact/lakepact/internal/dbsql"
	"github.com/lakepact/lakepact/internal/diag"
	"github.com/lakepact/lakepact/internal/export/bundle"
	assets "github.com/lakepact/lakepact/internal/format/bundle"
	"github.com/lakepact/lakepact/internal/format/ingestion"
	"github.com/lakepact/lakepact/internal/fspath"
	"github.com/lakepact/lakepact/internal/model"
	"github.com/lakepact/lakepact/internal/project"
	"github.com/lakepact/lakepact/internal/yamldoc"
)

// Options says what to deploy.
type Options struct {
	// Project's one path may also be a bundle's file. Its Vars go to the Databricks CLI.
	Project project.Options
	// WarehouseID and Volume are as in RenderOptions, and also win over the bundle's.
	WarehouseID, Volume string
	// Binaries are Linux builds of lakepact.
	Binaries []string
	// ThisProgram says that the running program is lakepact, and not one that calls its API.
	ThisProgram bool
	// Render writes the bundle first, and Force does so over one that is there. An absent one is always written.
	Render, Force bool
	SkipValidate  bool
	// Run runs the Jobs, by key. With none, it runs all of lakepact's own bundle, or the only one of another.
	Run  bool
	Jobs []string
}

// Deployment is a bundle that has been checked on this machine.
type Deployment struct {
	Project *project.Project

	rendered bool
	opts     Options
	file     string
	bundle   *assets.Bundle
	target   *assets.Target
	cli      *assets.CLI
	workflow *model.Workflow
	evidence dbsql.Name
	// workspaceIDs are those by which the bundle would choose among the workspaces of a shared host.
	workspaceIDs []*yamldoc.Node
	// jobs holds the key of each, and runs those to run.
	jobs, runs []string
	// own and binaries are nil for a bundle that lakepact did not write.
	own      *Rendered
	binaries []*Binary
	diags    diag.List
}

// Prepare finds the bundle, renders it if need be, and opens no connection. It returns nil where there are errors.
func Prepare(ctx context.Context, opts Options) (*Deployment, diag.List) {
	d := &Deployment{opts: opts}
	for _, step := range []func(context.Context) error{d.findCLI, d.findBundle, d.readProject, d.readBundle, d.chooseRuns} {
		if err := step(ctx); err != nil {
			return nil, findings(err)
		}
	}
	return d, d.diags
}

func (d *Deployment) findCLI(context.Context) (err error) {
	if d.cli, err = assets.FindCLI(); err == nil && d.cli == nil {
		return diag.Errorf(diag.Pos{}, assets.CodeCLIMissing, "a bundle is deployed by the Databricks CLI, which is not in PATH").Fixf("install it, or set DATABRICKS_CLI_PATH")
	}
	return err
}

func isBundleFile(path string) bool {
	return slices.Contains([]string{"databricks.yml", "databricks.yaml", "bundle.yml", "bundle.yaml"}, filepath.Base(path))
}

// projectOptions leaves out what is meant for the bundle that is deployed.
func (d *Deployment) projectOptions() project.Options {
	opts := d.opts.Project
	if opts.Vars = nil; len(opts.Paths) > 0 && isBundleFile(opts.Paths[0]) {
		opts.Paths = []string{filepath.Dir(opts.Paths[0])}
	}
	return opts
}

func (d *Deployment) findBundle(ctx context.Context) (err error) {
	path := cmp.Or(append(slices.Clip(d.opts.Project.Paths), ".")...)
	render := RenderOptions{Project: d.projectOptions(), WarehouseID: d.opts.WarehouseID, Volume: d.opts.Volume}
	switch info, statErr := os.Stat(path); {
	case isBundleFile(path):
		d.file, render.File = path, path
	case statErr != nil:
		return diag.Errorf(diag.Pos{File: path}, "file-unreadable", "no such file or folder").Fixf("check the path")
	case info.IsDir():
		d.file, err = defaultFile(path)
	default:
		d.file, err = defaultFile(filepath.Dir(path))
	}
	asked := d.opts.Render || d.opts.Force
	if err != nil || !asked && exists(d.file) {
		return err
	}
	rendered, diags := Render(ctx, render)
	if rendered == nil {
		return diags.Err()
	}
	if d.file = rendered.File; !asked && exists(d.file) {
		return nil
	}
	d.own, d.diags, d.rendered = rendered, diags, true
	return rendered.Write(d.opts.Force, "--force-render")
}

// readProject reads the contracts only for lakepact's own bundle, whose tasks will need them to be sound.
func (d *Deployment) readProject(ctx context.Context) error {
	text, problem := yamldoc.ReadBytes(d.file)
	if problem != nil {
		return problem
	}
	stamp, err := bundle.StampOf(d.file, text)
	if err != nil {
		return err
	} else if stamp == nil {
		return d.locateProject()
	}
	if d.own == nil {
		if err := d.renderAgain(ctx, stamp, text); err != nil {
			return err
		}
	}
	d.Project, d.workflow, d.evidence = d.own.Project, d.own.Workflow, d.own.Evidence
	d.binaries, err = findBinaries(d.opts.Binaries, d.opts.ThisProgram)
	return err
}

// renderAgain finds out whether the project has changed since its bundle was written.
func (d *Deployment) renderAgain(ctx context.Context, stamp *bundle.Stamp, text []byte) error {
	opts, dir := d.projectOptions(), filepath.Dir(d.file)
	if cmp.Or(opts.Target, stamp.Target) != stamp.Target || cmp.Or(opts.Env, stamp.Env) != stamp.Env {
		return diag.Errorf(diag.Pos{File: d.file}, "bundle-target", "the bundle was written for the target %s and the environment %q", stamp.Target, stamp.Env).
			Fixf("pass --force-render to write it for another")
	}
	opts.Paths, opts.Target, opts.Env = []string{filepath.Join(dir, stamp.Path)}, stamp.Target, stamp.Env
	if stamp.Config != "" {
		opts.Config = filepath.Join(dir, stamp.Config)
	}
	written, _ := yamldoc.Parse(d.file, text)
	given := func(variable string) string { return written.Get("variables", variable, "default").Str() }
	d.own, d.diags = Render(ctx, RenderOptions{Project: opts, File: d.file, WarehouseID: given(bundle.WarehouseVariable), Volume: given(bundle.VolumeVariable)})
	if d.own == nil {
		return d.diags.Err()
	}
	launcher, _ := fspath.ReadFile(filepath.Join(dir, bundle.LauncherName))
	if !sameText(bundle.WithoutStamp(text), bundle.WithoutStamp(d.own.YAML)) || !sameText(launcher, bundle.Launcher) {
		stale := diag.List{}
		stale.Warnf(diag.Pos{File: d.file}, "bundle-stale", "the bundle or its launcher is not what the project gives now, and is deployed as it is").Fixf("pass --force-render")
		d.diags = append(stale, d.diags...)
	}
	return nil
}

// sameText allows for the line endings that Git gives a checkout.
func sameText(a, b []byte) bool {
	return bytes.Equal(bytes.ReplaceAll(a, []byte("\r"), nil), bytes.ReplaceAll(b, []byte("\r"), nil))
}

// locateProject finds the credential's profile and the evidence for a bundle of someone else's.
func (d *Deployment) locateProject() error {
	if len(d.opts.Binaries) > 0 || d.opts.Volume != "" {
		d.diags.Warnf(diag.Pos{File: d.file}, "no-effect", "lakepact did not write this bundle, so --binary and --volume have no effect").Fixf("pass --force-render to replace it")
	}
	p, diags := withOptionalTarget(project.Locate, d.projectOptions())
	if p == nil {
		return diags.Err()
	}
	d.Project, d.evidence = p, p.Context.Target.EvidenceSchema
	if dir := projectFolder(fspath.Absolute(filepath.Dir(d.file)), p.Root, nil); dir != "" && ingestion.ProjectFile(dir) != "" {
		// Its faults are no fault of this bundle.
		d.workflow, _ = readWorkflow(dir, p)
		d.evidence = d.workflow.Evidence
	}
	return nil
}

func (d *Deployment) readBundle(context.Context) error {
	var diags diag.List
	if d.bundle, diags = assets.Read(d.file); d.bundle == nil {
		return diags.Err()
	}
	if !d.bundle.FoundByCLI() {
		return diag.Errorf(diag.Pos{File: d.file}, assets.CodeInvalid, "the Databricks CLI would not read this file").Fixf("name it databricks.yml, and keep no other bundle in its folder")
	}
	name, names := d.opts.Project.Target, []string{}
	if d.own != nil {
		name = d.own.Target
	}
	for _, target := range d.bundle.Targets {
		if names = append(names, target.Name); name == "" && (target.Default || len(d.bundle.Targets) == 1) {
			name = target.Name
		}
	}
	if name == "" {
		return diag.Errorf(diag.Pos{File: d.file}, "bundle-target", "the bundle has no default target").Fixf("choose one with --target")
	} else if !slices.Contains(names, name) {
		return diag.Errorf(diag.Pos{File: d.file}, "bundle-target", "the bundle has no target %q", name).Suggest(name, names)
	}
	if d.target, diags = d.bundle.Resolve(name, d.opts.Project.Vars); d.target == nil {
		return diags.Err()
	}
	named := dbsql.NewName(cmp.Or(d.target.Values["var.evidence_catalog"], "main"), cmp.Or(d.target.Values["var.evidence_schema"], "ops"), "")
	d.evidence = cmp.Or(d.evidence, named)
	for _, file := range d.bundle.Files {
		doc, _ := yamldoc.ReadFile(file)
		if id := cmp.Or(doc.Get("targets", name, "workspace", "workspace_id"), doc.Get("workspace", "workspace_id")); id.Str() != "" {
			d.workspaceIDs = append(d.workspaceIDs, id)
		}
		for _, job := range slices.Concat(doc.Get("resources", "jobs").Map(), doc.Get("targets", name, "resources", "jobs").Map()) {
			if !slices.Contains(d.jobs, job.Key) {
				d.jobs = append(d.jobs, job.Key)
			}
		}
	}
	return nil
}

func (d *Deployment) chooseRuns(context.Context) error {
	switch d.runs = d.opts.Jobs; {
	case !d.opts.Run || len(d.runs) > 0:
	case d.own != nil:
		place := func(key string) int {
			return slices.IndexFunc(d.own.Jobs, func(j bundle.Job) bool { return j.Key == key })
		}
		d.runs = slices.DeleteFunc(slices.Clone(d.jobs), func(key string) bool { return place(key) < 0 })
		slices.SortFunc(d.runs, func(a, b string) int { return place(a) - place(b) })
	}
	if d.opts.Run && len(d.runs) == 0 {
		if d.runs = d.jobs; len(d.jobs) != 1 {
			return diag.Errorf(diag.Pos{File: d.file}, "bundle-job", "--run needs to know which job to run, and the bundle has %d", len(d.jobs)).Fixf("name it with --job")
		}
	}
	for _, key := range d.runs {
		if !slices.Contains(d.jobs, key) {
			return diag.Errorf(diag.Pos{File: d.file}, "bundle-job", "the bundle has no job %q", key).Suggest(key, d.jobs)
		} else if !plainName().MatchString(key) {
			return diag.Errorf(diag.Pos{File: d.file}, "bundle-job", "the Databricks CLI would not take %q for a job's key", key).Fixf("use letters, digits, _ and -")
		}
	}
	return nil
}
