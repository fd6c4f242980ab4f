package apply

import (
	"bytes"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"slices"

	"github.com/lakepact/lakepact/internal/diag"
	"github.com/lakepact/lakepact/internal/yamldoc"
)

// FormatVersion is the newest form of plan that this program reads. A plan is saved in the oldest form that
// is safe: an older program would take the steps of jobs and monitors for SQL, and would check neither a bundle
// nor the table of a seed that has no gate.
const (
	FormatVersion = 4
	withBundles   = 3
	withJobs      = 2
	catalogOnly   = 1
)

// Seal sets the proposal's version and digest, for it to be saved or run.
func (p *Proposal) Seal(toolVersion string) error {
	p.FormatVersion, p.ToolVersion = catalogOnly, toolVersion
	if p.Workspace != nil || len(inCatalog(p.Steps)) < len(p.Steps) {
		p.FormatVersion = withJobs
	}
	if len(p.Source.Bundles) > 0 {
		p.FormatVersion = withBundles
	}
	if slices.ContainsFunc(p.Steps, isUngatedSeed) {
		p.FormatVersion = FormatVersion
	}
	encoded, err := json.Marshal(p)
	if err == nil {
		p.Digest, err = digestOfPlan(encoded)
	}
	return err
}

// digestOfPlan hashes a plan's JSON with sorted keys and without its digest. It works on the text, not on
// a Proposal, so that it covers every key and stays the same when a later version adds one.
func digestOfPlan(encoded []byte) (string, error) {
	decoder := json.NewDecoder(bytes.NewReader(encoded))
	decoder.UseNumber()
	var content map[string]any
	if err := decoder.Decode(&content); err != nil {
		return "", err
	}
	delete(content, "digest")
	return "sha256:" + digest(content), nil
}

// digest takes only the model's types and decoded JSON, which always encode.
func digest(value any) string {
	hash := sha256.New()
	_ = json.NewEncoder(hash).Encode(value)
	return hex.EncodeToString(hash.Sum(nil))
}

// planHead is the keys by which a plan is told from a contract, and ours from another tool's.
type planHead struct {
	FormatVersion json.RawMessage `json:"format_version"`
	Digest        string          `json:"digest"`
}

const maxPlanBytes = 1 << 30

// readText takes the byte-order mark that a Windows shell adds to redirected output.
func readText(path string) ([]byte, error) {
	content, problem := yamldoc.ReadAtMost(path, maxPlanBytes)
	if problem != nil {
		return nil, problem
	}
	return yamldoc.Decode(content), nil
}

// IsSaved reports whether a file holds a plan, of any tool.
func IsSaved(path string) bool {
	text, err := readText(path)
	var head planHead
	return err == nil && (json.Unmarshal(text, &head) == nil && head.FormatVersion != nil || bytes.HasPrefix(text, []byte("{\n  \"format_version\"")))
}

// Load reads a saved plan, and refuses one that was edited since.
func Load(path string) (*Proposal, error) {
	refuse := func(code, format string, args ...any) error {
		return diag.Errorf(diag.Pos{File: path}, code, format, args...).Fixf("make the plan again with lakepact plan --out %s", path)
	}
	text, err := readText(path)
	if err != nil {
		return nil, err
	}
	var head planHead
	if err := json.Unmarshal(text, &head); err != nil {
		return nil, refuse(CodeUnreadable, "this is not a plan: %v", err)
	}
	if head.Digest == "" {
		return nil, refuse(CodeUnreadable, "this plan has no digest, so it is not one of lakepact's")
	}
	var version int
	if err := json.Unmarshal(head.FormatVersion, &version); err != nil || version > FormatVersion {
		return nil, refuse(CodeUnreadable, "this plan is in format %s, which a newer lakepact wrote", head.FormatVersion)
	}
	if actual, err := digestOfPlan(text); err != nil || actual != head.Digest {
		return nil, refuse(CodeAltered, "the plan was changed after it was made: its digest does not match")
	}
	var p Proposal
	if err := json.Unmarshal(text, &p); err != nil {
		return nil, refuse(CodeUnreadable, "this is not a plan: %v", err)
	}
	return &p, nil
}
