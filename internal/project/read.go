package project

import (
	"bytes"
	"io"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"github.com/lakepact/lakepact/internal/diag"
	"github.com/lakepact/lakepact/internal/format/fluid"
	"github.com/lakepact/lakepact/internal/format/ingestion"
	"github.com/lakepact/lakepact/internal/format/odcs"
	"github.com/lakepact/lakepact/internal/format/spec"
	"github.com/lakepact/lakepact/internal/fspath"
	"github.com/lakepact/lakepact/internal/lazy"
	"github.com/lakepact/lakepact/internal/yamldoc"
)

// contractKey finds a contract in text that does not parse.
var contractKey = lazy.Regexp(`(?m)^(fluidVersion|table|view|function|volume|schema|columns):|"fluidVersion"|"kind"\s*:\s*"DataContract"`)

// odcsKind finds an ODCS contract in JSON.
var odcsKind = lazy.Regexp(`"kind"\s*:\s*"DataContract"`)

// ingestionKeys finds an ingestion contract in JSON.
var ingestionKeys = lazy.Regexp(`(?s)"(source|target)"\s*:\s*\{.*"(source|target)"\s*:\s*\{`)

func (p *Project) readAll(files []*file) {
	var group errgroup.Group
	group.SetLimit(runtime.GOMAXPROCS(0))
	for _, f := range files {
		group.Go(func() error {
			p.read(f)
			f.diags = f.diags.Shortened()
			return nil
		})
	}
	_ = group.Wait()
	p.readIngestions(files)
	p.setAsideODCS(files)
	reportStrays(files)
}

func (p *Project) read(f *file) {
	if p.readArchive(f) {
		return
	}
	extension := strings.ToLower(filepath.Ext(f.path))
	if extension == ".json" && f.origin != named && !isJSONContract(f.path) {
		return
	}
	text, problem := yamldoc.ReadBytes(f.path)
	if problem != nil {
		f.isContract, f.diags = true, diag.List{problem}
		return
	}
	if extension == ".sql" {
		f.isContract = true
		f.contract, f.diags = spec.ReadSQL(f.path, text, p.Context)
		return
	}
	doc, diags := yamldoc.Parse(f.path, text)
	if f.isSibling = isSibling(f.path, doc); f.isSibling {
		return
	}
	if !p.readDocument(f, doc) {
		f.isContract = f.origin == named || !doc.Is(yamldoc.Map) && isNamedAsContract(f.path) ||
			doc == nil && (f.origin == inSpecs || contractKey().Match(yamldoc.Decode(text)))
		if !f.isContract {
			return
		}
		if doc != nil {
			diags = append(diags, notAContract(f))
		}
	}
	f.diags = append(diags, f.diags...)
}

// readDocument reads a document with the reader of its format, and reports false where it has none.
func (p *Project) readDocument(f *file, doc *yamldoc.Node) bool {
	switch {
	case doc == nil:
		return false
	case odcs.Is(doc):
		f.isODCS = true
		f.contract, f.diags = odcs.Read(f.path, doc, p.odcsOptions())
	case !fluid.Is(doc) && !namesAnObject(doc) && ingestion.Is(f.path, doc):
		f.ingestion = &ingestion.File{Path: f.path, Doc: doc, Named: f.origin == named}
	case f.origin != named && fluid.IsOverlay(f.path) && !namesAnObject(doc):
		return false
	case fluid.Is(doc) || strings.Contains(filepath.Base(f.path), ".fluid.") && doc.Get("exposes") != nil && doc.Get("id") != nil:
		f.contract, f.diags = fluid.Read(f.path, doc, p.fluidOptions(p.Env()))
	case spec.Is(doc) && (f.origin != inFolder || namesAnObject(doc)):
		f.contract, f.diags = spec.ReadYAML(f.path, doc, p.Context)
	default:
		return false
	}
	f.isContract = true
	return true
}

// objectKeys are those that name a spec's object.
var objectKeys = []string{"table", "view", "function", "volume", "schema"}

// namesAnObject tells a spec from other YAML with a key such as schema: a spec's name is qualified.
func namesAnObject(doc *yamldoc.Node) bool {
	return slices.ContainsFunc(objectKeys, func(key string) bool {
		return strings.Contains(doc.Get(key).Str(), ".")
	})
}

// isNamedAsContract keeps a contract that is empty or garbled from being passed over.
func isNamedAsContract(path string) bool {
	kind := filepath.Ext(strings.ToLower(strings.TrimSuffix(path, filepath.Ext(path))))
	return kind == ".fluid" || kind == ".odcs" || ingestion.Is(path, nil)
}

// isJSONContract looks only at a file's name and its start, as most JSON in a project is data.
func isJSONContract(path string) bool {
	if _, sibling := ingestion.ContractOf(path); sibling || strings.Contains(filepath.Base(path), ".fluid.") || isNamedAsContract(path) {
		return true
	}
	f, err := fspath.Open(path)
	if err != nil {
		return true
	}
	defer f.Close()
	const most = 64 << 10
	start, err := io.ReadAll(io.LimitReader(f, most))
	text := yamldoc.Decode(start)
	return err != nil || bytes.Contains(text, []byte(`"fluidVersion"`)) || odcsKind().Match(text) || len(start) < most && ingestionKeys().Match(text)
}

func notAContract(f *file) *diag.Diagnostic {
	return diag.Errorf(diag.Pos{File: f.path, Line: 1, Col: 1}, "not-a-contract", "this is not a FLUID contract, an ingestion contract, an ODCS contract or a table spec").
		Fixf("a FLUID contract has fluidVersion, an ingestion contract source and target, an ODCS contract kind and apiVersion, and a spec table, view, function, volume or schema")
}

// reportStrays refuses YAML under specs that no reader knows: a spec passed over in silence would leave its
// table an orphan. Beside a data product, such a file is one of its fragments or overlays.
func reportStrays(files []*file) {
	products := map[string]bool{}
	for _, f := range files {
		if f.isContract && f.ingestion == nil && !f.isODCS && (f.contract == nil || isProduct(f.contract)) {
			products[fspath.Absolute(filepath.Dir(f.path))] = true
		}
	}
	for _, f := range files {
		if f.isContract || f.isPart || f.origin != inSpecs || strings.EqualFold(filepath.Ext(f.path), ".json") || slices.Contains([]string{fluid.WorkspaceFile, "databricks.yml"}, filepath.Base(f.path)) {
			continue
		}
		if !slices.ContainsFunc(slices.Collect(upward(fspath.Absolute(filepath.Dir(f.path)))), func(dir string) bool { return products[dir] }) {
			f.isContract, f.diags = true, diag.List{notAContract(f)}
		}
	}
}

func (p *Project) fluidOptions(overlay string) fluid.Options {
	return fluid.Options{Env: overlay, LookupEnv: p.LookupEnv, Resolve: !p.opts.Offline, Roots: p.Roots, DBT: &p.dbtProjects, CheckOnly: p.opts.CheckOnly}
}
