package source

import (
	"cmp"
	"context"
	"database/sql"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/lakepact/lakepact/internal/dbsql"
	"github.com/lakepact/lakepact/internal/diag"
	"github.com/lakepact/lakepact/internal/duck"
)

// longestDocument bounds a line of JSON, or with multiLine a file, in bytes.
const longestDocument = 256 << 20

// survey is what a first pass finds in the records.
type survey struct {
	// shapes has DuckDB's account of the values under each key.
	shapes map[string]any
	// pastBigInt and pastDouble say that a number may have more digits than those hold.
	pastBigInt, pastDouble bool
}

func (s *scan) json(ctx context.Context) (rows table, _ error) {
	records := s.jsonRecords()
	found, err := s.survey(ctx, records)
	schema := s.dataSchema()
	if len(schema) == 0 && found.shapes != nil {
		schema = s.hinted(s.jsonType(found.shapes).Fields)
	}
	if err != nil || len(schema) == 0 {
		return rows, err
	}
	if key, ok := unusableKey(dbsql.StructOf(schema...)); ok {
		return rows, s.errorf("data-unreadable", "the key %q is empty, or differs from another only in case", key).Fixf("correct the records, or list the keys to read in read.schema")
	}
	if err := cmp.Or(s.checkKeys(schema, found.shapes), s.checkInnerKeys(ctx, records, schema)); err != nil {
		return rows, err
	}
	// A transform parses each record once. It gives a member its type where that is sure to fit, and leaves the others as JSON.
	members := map[string]map[string]any{"plain": {}, "spelled": {}}
	for _, field := range schema {
		record, shape := "plain", found.shapes[field.Name]
		structure := sureStructure(shape, field.Type, found.pastBigInt)
		if structure == nil && found.needsSpelling(shape, field.Type) {
			record = "spelled"
		}
		c := column{Field: field, value: "struct_extract(t." + record + ", " + duck.Quote(field.Name) + ")"}
		if members[record][field.Name] = structure; structure == nil {
			members[record][field.Name] = "JSON"
			if c, err = s.jsonColumn(field, c.value); err != nil {
				return rows, err
			}
		}
		rows.columns = append(rows.columns, c)
	}
	items := []string{fileColumn}
	for record, doc := range map[string]string{"plain": "doc", "spelled": duck.SpellNumbers("doc")} {
		if structure, _ := json.Marshal(members[record]); len(members[record]) > 0 {
			items = append(items, fmt.Sprintf("json_transform(%s, %s) AS %s", doc, duck.Quote(string(structure)), record))
		}
	}
	rows.from = "(SELECT " + strings.Join(items, ", ") + " FROM " + records + ") t"
	return rows, nil
}

// checkKeys refuses records in which Spark would find only NULL, for every column or for one that they spell in another case.
func (s *scan) checkKeys(schema []dbsql.Field, shapes map[string]any) error {
	if key, path := otherCase(dbsql.StructOf(schema...), shapes); path != nil {
		return s.errorf("header-mismatch", "the records have the key %q, which Spark does not take for the column %s", key, path).
			Fixf("spell it in read.schema as the records do")
	}
	if len(shapes) > 0 && !slices.ContainsFunc(schema, func(field dbsql.Field) bool { return shapes[field.Name] != nil }) {
		return s.errorf("header-mismatch", "the records have none of the columns of read.schema").
			Fixf("check the path; if the rows lie under one key, declare that as an array of structs, and unfold it with shape")
	}
	return nil
}

// otherCase finds a field, at any depth, that a shape has only under a key in another letter case.
func otherCase(t dbsql.Type, shape any) (key string, path dbsql.Path) {
	if list, _ := shape.([]any); t.Kind == dbsql.Array && len(list) == 1 {
		return otherCase(*t.Elem, list[0])
	}
	object, _ := shape.(map[string]any)
	for _, field := range t.Fields {
		if key, path = otherCase(field.Type, object[field.Name]); path != nil {
			return key, append(dbsql.Path{field.Name}, path...)
		}
		if object[field.Name] != nil {
			continue
		}
		for key := range object {
			if strings.EqualFold(key, field.Name) {
				return key, dbsql.Path{field.Name}
			}
		}
	}
	return "", nil
}

// checkInnerKeys refuses a key that is repeated in an object which is read as a struct or a map. One that is kept as text loses nothing.
func (s *scan) checkInnerKeys(ctx context.Context, records string, schema []dbsql.Field) error {
	var objects []string
	for _, field := range schema {
		if t := field.Type; t.Contains(dbsql.Struct) || t.Contains(dbsql.Map) {
			objects = append(objects, duck.JSONPointer(field.Name))
		}
	}
	if len(objects) == 0 {
		return nil
	}
	// The wildcard finds every value below the list's own members.
	query := fmt.Sprintf(`SELECT min(%s) FROM (SELECT %[1]s, unnest(json_keys(to_json(json_extract(doc, %s)), '$..*')) AS keys FROM %s)
		WHERE CASE WHEN len(keys) > 1 THEN list_unique(keys) < len(keys) END`, fileColumn, duck.List(objects), records)
	var file sql.NullString
	if err := s.db.QueryRowContext(ctx, query).Scan(&file); err != nil || !file.Valid {
		return err
	}
	return repeatedKey(file.String)
}

func repeatedKey(file string) error {
	return diag.Errorf(diag.Pos{File: file}, "data-unreadable", "a record repeats a key, so one of its values would be lost").Fixf("keep one of the two")
}

func unusableKey(t dbsql.Type) (key string, found bool) {
	if t.Elem != nil {
		return unusableKey(*t.Elem)
	}
	for i, field := range t.Fields {
		if field.Name == "" || dbsql.FieldIndex(t.Fields, field.Name) < i {
			return field.Name, true
		}
		if key, found = unusableKey(field.Type); found {
			break
		}
	}
	return key, found
}

// needsSpelling is true where a number may be read as something that shows how it was written.
func (v survey) needsSpelling(shape any, to dbsql.Type) bool {
	return shape != "VARCHAR" && (v.pastBigInt || to.Contains(dbsql.String) || v.pastDouble && to.Contains(dbsql.Decimal))
}

// sureStructure spells a type for json_transform, or is nil unless every value of the shape fits it as it is.
func sureStructure(shape any, to dbsql.Type, pastBigInt bool) any {
	name, _ := shape.(string)
	isWhole := strings.HasSuffix(name, "INT")
	switch list, _ := shape.([]any); {
	case to.Kind == dbsql.String && name == "VARCHAR", to.Kind == dbsql.Boolean && name == "BOOLEAN", name == "NULL" && !to.IsNested(),
		!pastBigInt && (to.Kind == dbsql.BigInt && isWhole || to.Kind == dbsql.Double && (isWhole || name == "DOUBLE")):
		return duck.Type(to)
	case to.Kind == dbsql.Array && len(list) == 1:
		if element := sureStructure(list[0], *to.Elem, pastBigInt); element != nil {
			return []any{element}
		}
	case to.Kind == dbsql.Struct && slices.IsSortedFunc(to.Fields, func(a, b dbsql.Field) int { return strings.Compare(a.Name, b.Name) }):
		object, _ := shape.(map[string]any)
		members := map[string]any{} // It is written in the order of its keys.
		for _, field := range to.Fields {
			if members[field.Name] = sureStructure(object[field.Name], field.Type, pastBigInt); members[field.Name] == nil {
				return nil
			}
		}
		return members
	}
	return nil
}

// jsonRecords is a relation with a doc for each record. Like Spark, it takes an array at the top for several.
func (s *scan) jsonRecords() string {
	options := map[string]any{"format": "newline_delimited", "filename": fileColumn}
	if s.is("multiline") {
		options["format"] = "unstructured"
	}
	var largest int64
	for _, file := range s.files {
		if largest = max(largest, file.Size); s.is("multiline") && isCompressed(file.at) {
			largest = longestDocument
		}
	}
	// DuckDB sets aside twice this for each thread.
	options["maximum_object_size"] = min(max(largest+1, 16<<20), longestDocument)
	const elements = `CASE WHEN prefix(json, '[') THEN CAST(list_transform(json_extract(%s, '$[*]'), lambda e: %s) AS JSON[]) ELSE [json] END`
	return fmt.Sprintf("(SELECT %s, unnest("+elements+") AS doc FROM %s)", fileColumn, duck.SpellNumbers("json"), duck.UnspellNumbers("e"), duck.Call("read_json_objects", s.paths, options))
}

func (s *scan) survey(ctx context.Context, records string) (found survey, _ error) {
	var structure, stray, repeating sql.NullString
	merged := "CAST(json_group_structure(doc) AS VARCHAR)"
	if dbsql.StructOf(s.Schema...).Contains(dbsql.Map) {
		merged = "NULL" // A map's keys may be countless.
	}
	anyNumber := func(digits string) string {
		return "coalesce(bool_or(regexp_matches(doc, " + duck.Quote(`[:,\[]\s*-?`+digits) + ")), false)"
	}
	query := fmt.Sprintf(`SELECT %s, min(%s) FILTER (NOT prefix(doc, '{')), min(%[2]s) FILTER (list_unique(keys) < len(keys)), %s, %s
		FROM (SELECT *, json_keys(doc) AS keys FROM %s)`, merged, fileColumn, anyNumber(`\d{19}`), anyNumber(`[\d.]{16}`), records)
	err := duck.ReadError(s.db.QueryRowContext(ctx, query).Scan(&structure, &stray, &repeating, &found.pastBigInt, &found.pastDouble))
	switch d, located := errors.AsType[*diag.Diagnostic](err); {
	case located && d.File != "" && !s.is("multiline"):
		err = d.Fixf("%s; if a record spans several lines, set the option multiLine: true", d.Fix)
	case stray.Valid:
		err = diag.Errorf(diag.Pos{File: stray.String}, "data-unreadable", "the JSON holds values that are not objects with keys").
			Fixf("write one object for each row: one on each line, or all in one array")
	case repeating.Valid:
		err = repeatedKey(repeating.String)
	case strings.HasPrefix(structure.String, "{"):
		err = json.Unmarshal([]byte(structure.String), &found.shapes)
	}
	return found, err
}

// jsonType is the type that Spark infers for a shape. Spark sorts the keys.
func (s *scan) jsonType(shape any) dbsql.Type {
	switch shape := shape.(type) {
	case map[string]any:
		var fields []dbsql.Field
		for _, key := range slices.Sorted(maps.Keys(shape)) {
			fields = append(fields, dbsql.Field{Name: key, Type: s.jsonType(shape[key])})
		}
		return dbsql.StructOf(fields...)
	case []any:
		return dbsql.ArrayOf(s.jsonType(shape[0]))
	}
	switch name, _ := shape.(string); {
	case s.is("primitivesasstring"):
	case strings.HasSuffix(name, "INT"):
		return dbsql.Of(dbsql.BigInt)
	case name == "DOUBLE":
		return dbsql.Of(dbsql.Double)
	case name == "BOOLEAN":
		return dbsql.Of(dbsql.Boolean)
	}
	return dbsql.Of(dbsql.String)
}
