package duck

import (
	"context"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/lakepact/lakepact/internal/diag"
)

// Source is a user's data files, all of one format. They are united by column name, in order.
type Source struct {
	// Files are absolute paths that the database may read.
	Files []string
	// Format is "csv", "json", "ndjson" or "parquet".
	Format string
	// Options are those of DuckDB's reader for the format, and win over what it detects.
	Options map[string]any
	// Expected names the columns that a contract declares. They help to tell a header from a title.
	Expected []string
	// AsWritten names the columns that the caller converts itself. They come as VARCHAR from CSV
	// and as JSON from JSON; the others get the type that fits all their values.
	AsWritten []string
	// Spelled names the columns whose spelling matters. Each is text, unless its type prints every value as written.
	Spelled []string
	// Exact refuses a JSON number of which DuckDB's parser would drop digits, but for those in the columns of Rounded.
	Exact   bool
	Rounded []string
	// Coarse names the columns that are declared with fewer than three decimals, where 45.000 likely means 45000.
	Coarse []string
	// AllText gives every column of a CSV file as VARCHAR.
	AllText bool
	Origin  Origin
}

// Origin says who wrote a CSV file, which settles what its empty cells mean.
type Origin int

// The origins. The zero one keeps every row, and takes "" for NULL.
const (
	// ByHand passes over what a spreadsheet leaves behind: rows, and unnamed columns, with no value.
	ByHand Origin = iota + 1
	// ByBuild has commas and a header, and "" is an empty string.
	ByBuild
)

// Relation is a Source, ready for a query.
type Relation struct {
	// SQL stands after FROM. Pass an error of the query through ReadError.
	SQL string
	// Columns is empty, and SQL has no rows, where the files hold nothing at all.
	Columns []Column
	// Parts has each file that holds anything, where there are several.
	Parts []Part
	// Notation converts the text of the columns.
	Notation Notation
	// Notes tells the user of lines that were passed over.
	Notes diag.List
	// Skipped counts the lines above the first row, in each CSV file that has any.
	Skipped map[string]int
}

// FormatOf returns the format that a file's name suggests, or "".
func FormatOf(path string) string {
	name := strings.TrimSuffix(strings.TrimSuffix(strings.ToLower(path), ".gz"), ".zst")
	return map[string]string{
		".csv": "csv", ".tsv": "csv", ".json": "json", ".ndjson": "ndjson", ".jsonl": "ndjson", ".parquet": "parquet", ".pq": "parquet",
	}[filepath.Ext(name)]
}

// Read looks at the files and returns the relation that reads them. A file that is at fault
// gives a *diag.Diagnostic. Dates are never guessed: without an option only ISO 8601 is a date.
func Read(ctx context.Context, db Querier, source Source) (*Relation, error) {
	source.Options = canonicalOptions(source.Options)
	if source.Origin == ByBuild && source.Format == "csv" {
		maps.Copy(source.Options, map[string]any{"delim": ",", "escape": `"`, "skip": 0, "header": true, "allow_quoted_nulls": false})
	}
	relation := &Relation{SQL: "(SELECT NULL AS nothing WHERE false)", Notation: source.notation(), Skipped: map[string]int{}}
	if source.Format != "parquet" {
		source.Files = slices.DeleteFunc(slices.Clone(source.Files), isEmptyFile)
	}
	if len(source.Files) == 0 {
		return relation, nil
	}
	for _, file := range source.Files {
		if err := source.checkBytes(file); err != nil {
			return nil, err
		}
	}
	var err error
	if source.Format != "csv" && len(source.Files) > 1 {
		if relation.Parts, err = source.describeParts(ctx, db); err != nil {
			return nil, err
		}
	}
	switch source.Format {
	case "csv":
		relation.SQL, err = source.readCSV(ctx, db, relation)
	case "json", "ndjson":
		var sql string
		if sql, err = source.readJSON(ctx, db); err == nil && sql == "" {
			return relation, nil
		}
		relation.SQL = sql
	case "parquet":
		relation.SQL = call("read_parquet", source.Files, map[string]any{"union_by_name": true, "hive_partitioning": false}, source.Options)
	default:
		return nil, fmt.Errorf("files of format %q are not supported", source.Format)
	}
	if err == nil {
		relation.Columns, err = Describe(ctx, db, "FROM "+relation.SQL)
	}
	if err == nil && source.Format == "parquet" {
		err = source.refuseParquetRepeats(ctx, db, relation)
	}
	if err == nil {
		err = source.refuseOverwritten(ctx, db, relation.Parts)
	}
	if err != nil {
		return nil, source.blame(ctx, err)
	}
	return relation, nil
}

func (s Source) notation() Notation {
	return Notation{
		DateFormat: s.text("dateformat"), TimestampFormat: s.text("timestampformat"),
		DecimalSeparator: s.text("decimal_separator"), Thousands: s.text("thousands"),
	}
}

func isEmptyFile(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.Size() == 0
}

func (s Source) text(option string) string {
	text, _ := s.Options[option].(string)
	return text
}

func (s Source) has(option string) bool {
	_, ok := s.Options[option]
	return ok
}

// with returns the source with one more option.
func (s Source) with(option string, value any) Source {
	s.Options = maps.Clone(s.Options)
	s.Options[option] = value
	return s
}

var optionAliases = map[string]string{
	"sep": "delim", "delimiter": "delim", "separator": "delim", "date_format": "dateformat", "timestamp_format": "timestampformat",
	"column_names": "names", "dtypes": "types", "column_types": "types", "null": "nullstr",
}

func canonicalOptions(options map[string]any) map[string]any {
	canonical := make(map[string]any, len(options))
	for name, value := range options {
		name = strings.ToLower(name)
		if alias, ok := optionAliases[name]; ok {
			name = alias
		}
		canonical[name] = value
	}
	return canonical
}

var wildcards = strings.NewReplacer("[", "[[]", "*", "[*]", "?", "[?]")

// ExactPaths spells files for DuckDB's readers, which would take a[1].csv for a glob and read a1.csv.
func ExactPaths(files ...string) []string {
	exact := make([]string, len(files))
	for i, file := range files {
		exact[i] = wildcards.Replace(file)
	}
	return exact
}

// verbatim is an option's value that is SQL already.
type verbatim string

// call spells a call of a reader. Later options win over earlier ones, and nil removes one.
func call(function string, files []string, layers ...map[string]any) string {
	options := map[string]any{}
	for _, layer := range layers {
		maps.Copy(options, layer)
	}
	files = ExactPaths(files...)
	arguments := []string{List(files)}
	if function == "sniff_csv" {
		arguments[0] = Quote(files[0])
	}
	for _, name := range slices.Sorted(maps.Keys(options)) {
		if options[name] != nil {
			arguments = append(arguments, Ident(name)+" = "+literal(options[name]))
		}
	}
	return function + "(" + strings.Join(arguments, ", ") + ")"
}

func literal(value any) string {
	var items []string
	switch v := value.(type) {
	case verbatim:
		return string(v)
	case bool, int, int64, float64:
		return fmt.Sprint(v)
	case []any:
		for _, item := range v {
			items = append(items, literal(item))
		}
		return "[" + strings.Join(items, ", ") + "]"
	case map[string]any:
		for _, key := range slices.Sorted(maps.Keys(v)) {
			items = append(items, Quote(key)+": "+literal(v[key]))
		}
		return "{" + strings.Join(items, ", ") + "}"
	default:
		return Quote(fmt.Sprint(v))
	}
}

// columnsOption spells a reader's list of columns.
func columnsOption(columns []Column) verbatim {
	items := make([]string, len(columns))
	for i, column := range columns {
		items[i] = Quote(column.Name) + ": " + Quote(column.DuckType)
	}
	return verbatim("{" + strings.Join(items, ", ") + "}")
}

// Call spells a call of one of DuckDB's readers on exactly these files.
func Call(function string, files []string, options map[string]any) string {
	return call(function, files, map[string]any{"hive_partitioning": false}, options)
}
