package ingestion

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"

	"github.com/lakepact/lakepact/internal/fspath"
	"github.com/lakepact/lakepact/internal/yamldoc"
)

var (
	sections     = words("annotations operations access")
	siblingRoles = append(slices.Clone(sections), "environment")
)

// ContractOf returns the contract beside a file such as orders.access.yaml, or "". isSibling says whether the name is of that form.
func ContractOf(path string) (contract string, isSibling bool) {
	if !slices.Contains(siblingRoles, role(path)) {
		return "", false
	}
	base := stem(path, role(path))
	return cmp.Or(existing(base + ".ingestion")...), true
}

func existing(base string) (paths []string) {
	for _, extension := range extensions {
		if isFile(base + extension) {
			paths = append(paths, base+extension)
		}
	}
	return paths
}

// assemble makes one document of the contract and the files around it, checks that, and finds its table.
func (r *reader) assemble() {
	if r.doc.Is(yamldoc.Map) {
		r.dropMetadata(r.doc)
		r.addConnection()
		for _, section := range sections {
			r.addSibling(section)
		}
		r.checkLookalikes()
	}
	r.identify()
	if !r.diags.HasErrors() && r.check(r.doc, contractShape) {
		r.checkTarget()
	}
}

// readFile returns nil where the file cannot be read, and an empty map for an empty file.
func (v *values) readFile(path string) *yamldoc.Node {
	doc, diags := yamldoc.ReadFile(path)
	if v.diags = append(v.diags, diags...); doc == nil {
		return nil
	}
	if doc.Is(yamldoc.Null) {
		doc.Kind, doc.Text = yamldoc.Map, ""
	}
	v.dropMetadata(doc)
	return doc
}

func (v *values) dropMetadata(doc *yamldoc.Node) {
	metadata := doc.Get("_metadata")
	if !isEmpty(metadata) && !metadata.Is(yamldoc.Map) {
		v.diags.Errorf(metadata.Pos, "wrong-type", "_metadata must be a map, not %s", metadata.Kind).Fixf("write keys under it, such as contract_version")
	}
	if version := metadata.Get("contract_version"); version.Str() != "" && strings.Split(version.Str(), ".")[0] != "1" {
		v.diags.Warnf(version.Pos, "unknown-version", "contract_version is %s, and the file is read as version 1", version.Str()).Fixf("check that its keys mean the same")
	}
	doc.Delete("_metadata")
}

func (r *reader) addConnection() {
	source := r.doc.Get("source")
	if source.Get("type").Str() == "connection" {
		shared := r.connection(source)
		source.Delete("type")
		source.Delete("connection_path")
		source = merged(shared, source)
		r.doc.Entry("source").Value = source
	}
	if connector := source.Get("connector"); connector != nil {
		fill(source, "type", &yamldoc.Node{Kind: yamldoc.String, Text: "connector", Pos: connector.Pos})
	}
}

func (r *reader) connection(source *yamldoc.Node) *yamldoc.Node {
	at := r.at("source", "connection_path")
	dir := filepath.Dir(r.file.Path)
	relative, fromRoot := strings.CutPrefix(source.Get("connection_path").Str(), "project://")
	if fromRoot && r.project != nil {
		dir = r.project.dir
	}
	switch path := filepath.Join(dir, slashed(relative)); {
	case relative == "":
		r.diags.Errorf(at, "missing-key", "a connection needs connection_path").Fixf("add it, as in project://connections/shop.yaml")
	case fromRoot && r.project == nil:
		r.diags.Errorf(at, "no-project-file", "project:// needs a project.yaml, and there is none above the contract").Fixf("add one, or write a path from the contract's folder")
	case !staysIn(dir, slashed(relative)):
		r.diags.Errorf(at, "path-outside", "connection_path leaves the folder %s", dir).Fixf("start it with project://, and keep the file inside the project")
	case !isFile(path):
		r.diags.Errorf(at, "file-unreadable", "the connection file %s does not exist", path).Fixf("write its path from the contract's folder, or from the project's after project://")
	default:
		r.parts = append(r.parts, path)
		return r.sourceIn(r.readFile(path))
	}
	return nil
}

// staysIn follows links too.
func staysIn(dir, relative string) bool {
	return filepath.IsLocal(relative) && fspath.Holds([]string{dir}, filepath.Join(dir, relative))
}

// sourceIn returns the source that a connection file holds.
func (r *reader) sourceIn(doc *yamldoc.Node) *yamldoc.Node {
	if inner := doc.Get("source"); inner != nil {
		r.use(inner)
		r.noteUnread(doc)
		doc = inner
	}
	if doc != nil && (!doc.Is(yamldoc.Map) || doc.Get("type").Str() == "connection") {
		r.diags.Errorf(doc.Pos, "invalid-value", "a connection file must hold a source, and not another connection").Fixf("write its keys, such as type and url")
	}
	return doc
}

// sibling returns the path of the file beside the contract that has the role, or "".
func (r *reader) sibling(role string) string {
	paths := existing(stem(r.file.Path, "ingestion") + "." + role)
	if len(paths) > 1 {
		r.diags.Warnf(r.doc.Pos, "no-effect", "%s has no effect, as %s comes first", paths[1], paths[0]).Fixf("keep one of the two")
	}
	r.parts = append(r.parts, paths...)
	return cmp.Or(paths...)
}

func (r *reader) addSibling(section string) {
	path := r.sibling(section)
	if path == "" {
		return
	}
	doc := r.readFile(path)
	if doc == nil {
		return
	}
	if wrapper := doc.Entry(section); wrapper != nil && len(doc.Entries) == 1 {
		r.diags.Errorf(wrapper.KeyPos, "invalid-value", "the file's keys must be at its root, not under %s", section).Fixf("remove this line, and indent the rest less")
	}
	if !isEmpty(r.doc.Get(section)) {
		r.diags.Warnf(r.at(section), "no-effect", "%s has no effect, as %s replaces it", section, path).Fixf("move what you need into that file")
	}
	setKey(r.doc, section, doc)
}
