//go:build integration

package browser

import (
	"bufio"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/chromedp/cdproto/input"
	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"
)

func putFile(t *testing.T, dir, name, content string) {
	t.Helper()
	check(t, os.WriteFile(filepath.Join(dir, name), []byte(content), 0o644))
}

// editFile takes old and new texts in turn.
func editFile(t *testing.T, dir, name string, pairs ...string) {
	t.Helper()
	content, err := os.ReadFile(filepath.Join(dir, name))
	check(t, err)
	for pair := range slices.Chunk(pairs, 2) {
		if !strings.Contains(string(content), pair[0]) {
			t.Fatalf("%s does not hold %q", name, pair[0])
		}
	}
	putFile(t, dir, name, strings.NewReplacer(pairs...).Replace(string(content)))
}

func openPlan(t *testing.T, dir string, args ...string) *tab {
	t.Helper()
	file := filepath.Join(t.TempDir(), "plan.html")
	lakepact(t, dir, append([]string{"plan", "-f", "html", "-o", file}, args...)...)
	return open(t, file)
}

// searchPlan sends the shortcut as a keyboard does. With press, its character would follow even a cancelled key.
func (p *tab) searchPlan(words string) {
	p.t.Helper()
	_, err := chromedp.Call(p.ctx, input.DispatchKeyEvent, input.DispatchKeyEventParams{Type: "keyDown", Key: "/", Text: "/"})
	check(p.t, err)
	p.press(words)
}

func (p *tab) listsChanges(names ...string) {
	p.t.Helper()
	if shown := eval[[]string](p, `[...document.querySelectorAll(".object:not([hidden]) .name")].map(e => e.textContent)`); !slices.Equal(shown, names) {
		p.t.Errorf("the page lists %q, want %q", shown, names)
	}
}

func TestThePlanOfAChangeToTheShop(t *testing.T) {
	dir := shop(t)
	lakepact(t, dir, "up", "--yes")
	p := openPlan(t, dir)
	p.shows("h1", "No changes")
	p.screenshot("plan-empty")

	editFile(t, dir, "silver/contract.fluid.yaml", "        - {name: category, type: string, required: true}\n", "", `"group:analysts"`, `"group:finance"`)
	editFile(t, dir, "bronze/contract.fluid.yaml", "quantity, type: int}", "quantity, type: string}", "{name: status, type: string}", "{name: status, type: string, required: true}")
	editFile(t, dir, "tables/revenue_by_country.sql", "FROM ${catalog}.silver.sales", "FROM ${catalog}.silver.sales AS sales", "GROUP BY", "WHERE countries.in_eu\nGROUP BY")
	p = openPlan(t, dir)
	p.shows("h1", "Can lose data")
	p.shows(".question", "drop column category", "finance gains SELECT", "the table dev.gold.revenue (build sum_days", "no rows with NULL in status")
	p.shows(".object", "DROP COLUMNS", "the table is restored")
	if added := strings.Join(p.texts("ins"), "\n"); !strings.Contains(added, "WHERE countries.in_eu") || strings.Contains(added, "JOIN") {
		t.Errorf("these lines are marked as new:\n%s", added)
	}
	all := []string{"dev.silver.sales", "dev.bronze.orders", "dev.silver", "dev.gold.revenue_by_country"}
	p.listsChanges(all...)
	p.screenshot("plan")
	p.click(".question a")
	p.waitFor(`document.activeElement.tagName === "SUMMARY" && document.activeElement.innerText.includes("sales")`)
	p.screenshot("plan-object")
	p.prefer("dark")

	p.searchPlan("in_eu")
	p.listsChanges("dev.gold.revenue_by_country")
	p.screenshot("plan-search-dark")
	p.press(kb.ArrowDown + kb.Enter)
	p.waitFor(`document.activeElement.tagName === "SUMMARY" && !document.activeElement.parentElement.open`)
	p.searchPlan("no such thing")
	p.shows(".changes", "Nothing matches")
	p.press(kb.Escape)
	p.listsChanges(all...)
	p.screenshot("plan-dark")
	p.press(kb.ArrowDown + "jjk")
	p.waitFor(`document.activeElement.textContent.includes("dev.bronze.orders")`)
	p.focus(`[data-risk="destructive"]`)
	p.press(" ")
	p.listsChanges("dev.silver.sales")

	p.resize(390, 1800)
	p.waitFor("document.documentElement.scrollWidth <= 390")
	p.screenshot("plan-narrow")

	lakepact(t, dir, "apply", "--yes", "--allow-destructive", "--report", "report.html")
	p = open(t, filepath.Join(dir, "report.html"))
	p.shows("h1", "Applied")
	p.screenshot("plan-applied")
}

func TestUIServesThePlanAndLetsGoOfTheEngine(t *testing.T) {
	dir := shop(t)
	ui := command(t, dir, "ui", "--no-open")
	stdout, err := ui.StdoutPipe()
	check(t, err)
	check(t, ui.Start())
	address, err := bufio.NewReader(stdout).ReadString('\n')
	check(t, err)
	open(t, strings.TrimSpace(address)).shows(".object summary", "create table")
	lakepact(t, dir, "apply", "--yes")

	port := strings.Trim(address[strings.LastIndex(address, ":"):], ":/\n")
	if said, err := command(t, dir, "ui", "--no-open", "--port", port).CombinedOutput(); err == nil || !strings.Contains(string(said), "port-unavailable") {
		t.Errorf("on a port that is taken: %v\n%s", err, said)
	}
	check(t, ui.Process.Signal(os.Interrupt))
	check(t, ui.Wait())
}

func TestThePlanOfAThousandTables(t *testing.T) {
	dir := t.TempDir()
	for i := range 1000 {
		spec := fmt.Sprintf("table: dev.s%d.table_%04d\ngrants: [{principal: analysts, privileges: [SELECT]}]\ncolumns:\n", i%10, i)
		for column := range 20 {
			spec += fmt.Sprintf("  - {name: c%d_of_%04d, type: string}\n", column, i)
		}
		putFile(t, dir, fmt.Sprint(i, ".yml"), spec)
	}
	p := openPlan(t, dir, "--local", "--no-rehearsal")
	p.shows("#status", "1,010 objects")
	p.shows(".question", "analysts gains SELECT", "and 997 more")
	t.Logf("drawn after %.0f ms", eval[float64](p, `performance.getEntriesByType("navigation")[0].domContentLoadedEventEnd`))
	if drawn := len(p.texts(".object .body")); drawn > 20 {
		t.Errorf("%d objects were drawn in full before anyone opened them", drawn)
	}
	p.screenshot("plan-thousand")
	p.searchPlan("c7_of_0987")
	p.listsChanges("dev.s7.table_0987")
	p.shows(".object:not([hidden]) ins", "string")
}

const hostileText = "</script><script>alert(1)</script></details><img src=x> a|b \\| ``` `c` @octocat ana@corp.example #12 [d](https://e.example) www.f.example --> **g** <!--"

// hostileChange puts the text wherever a file can: in comments, a tag, a principal, a view and a step's title.
func hostileChange(t *testing.T) string {
	t.Helper()
	dir, quoted := t.TempDir(), strconv.Quote(hostileText)
	putFile(t, dir, "lakepact.yml", "targets:\n  \"a--><b>\": {engine: local, default: true}\n")
	putFile(t, dir, "t.yml", "table: dev.s.t\ncolumns: [{name: id, type: int}, {name: \"<b>|`\", type: int}]\nproperties: {delta.columnMapping.mode: name}\n")
	lakepact(t, dir, "apply", "--yes")
	putFile(t, dir, "t.yml", fmt.Sprintf("table: dev.s.t\ncomment: %[1]s\ntags: {k: %[1]s}\ngrants: [{principal: %[1]s, privileges: [SELECT]}]\ncolumns: [{name: id, type: int, comment: %s}]\n",
		quoted, strconv.Quote("one\n```\n\n# "+hostileText)))
	return dir
}

func TestHostileTextStaysTextOnThePlansPage(t *testing.T) {
	p := openPlan(t, hostileChange(t))
	p.shows(".question", hostileText+" gains SELECT", "<b>|`")
	p.shows("ins", hostileText)
	if made := p.texts("main :is(script, img, b:not(.alerts b), a:not([href^='#']))"); len(made) > 0 {
		t.Errorf("the text became elements: %q", made)
	}
}

// renderAsGitHub uses GitHub's own renderer, with raw HTML let through, so that no sanitizer hides a slip.
func renderAsGitHub(t *testing.T, markdown string) *tab {
	t.Helper()
	renderer, err := installed("cmark-gfm")
	check(t, err)
	cmd := exec.CommandContext(t.Context(), renderer, "--unsafe", "-e", "table", "-e", "autolink", "-e", "strikethrough", "-e", "tasklist")
	cmd.Stdin = strings.NewReader(markdown)
	html, err := cmd.Output()
	check(t, err)
	dir := t.TempDir()
	putFile(t, dir, "comment.html", `<!doctype html><meta charset="utf-8">`+string(html))
	return open(t, filepath.Join(dir, "comment.html"))
}

func TestHostileTextStaysTextInTheComment(t *testing.T) {
	p := renderAsGitHub(t, lakepact(t, hostileChange(t), "plan", "-f", "md"))
	if made := p.texts("script, img, a, b, h1, em, del, td strong, td:nth-child(4)"); len(made) > 0 {
		t.Errorf("the text became elements: %q", made)
	}
	if !eval[bool](p, `document.querySelectorAll("details > details > pre").length === 2 && document.querySelector("body > hr + p").textContent.includes("sha256:")`) {
		t.Error("the text broke the comment's structure")
	}
	cells := eval[[]string](p, `[...document.querySelectorAll("td")].map(e => e.textContent.replaceAll("\u200b", ""))`)
	for _, want := range []string{hostileText, hostileText + " gains SELECT", "grant " + hostileText} {
		if !slices.Contains(cells, want) {
			t.Errorf("no cell is %q among %q", want, cells)
		}
	}
	// GitHub links mentions and issues after rendering, in all text outside code.
	prose := eval[string](p, `document.querySelectorAll("code").forEach(e => e.remove()), document.body.textContent`)
	if strings.Contains(prose, "@octocat") || strings.Contains(prose, "#12") {
		t.Errorf("GitHub would link a part of:\n%s", prose)
	}
}
