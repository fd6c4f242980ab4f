package duck_test

import (
	"database/sql"
	"fmt"
	"math/big"
	"testing"

	"pgregory.net/rapid"

	"github.com/lakepact/lakepact/internal/dbsql"
	"github.com/lakepact/lakepact/internal/duck"
)

const lost = "<lost>"

func openIn(t testing.TB, dirs ...string) *sql.DB {
	t.Helper()
	db, err := duck.Open(t.Context(), duck.Config{Dirs: dirs})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = db.Close() })
	return db
}

// converted returns an expression's value as the type, or lost. Strict must fail exactly where Lost is true.
func converted(t *testing.T, db *sql.DB, notation duck.Notation, expr, to string) string {
	t.Helper()
	target, err := dbsql.ParseType(to)
	if err != nil {
		t.Fatal(err)
	}
	columns, err := duck.Describe(t.Context(), db, "SELECT "+expr)
	if err != nil {
		t.Fatal(err)
	}
	c, err := notation.Convert("x", columns[0].DuckType, target)
	if err != nil {
		t.Fatal(err)
	}
	from := " FROM (SELECT unnest([" + expr + "]) AS x)"
	var value, strict string
	var isLost bool
	if err := db.QueryRow("SELECT coalesce(CAST("+c.Value+" AS VARCHAR), 'NULL'), "+c.Lost+from).Scan(&value, &isLost); err != nil {
		t.Fatalf("%s to %s: %v", expr, to, err)
	}
	forms := []string{c.Strict}
	if c.StrictGiven != nil {
		forms = append(forms, c.StrictGiven(c.Value))
	}
	for _, form := range forms {
		err = db.QueryRow("SELECT coalesce(CAST(" + form + " AS VARCHAR), 'NULL')" + from).Scan(&strict)
		if isLost != (err != nil) || !isLost && strict != value {
			t.Errorf("%s to %s: Value %s and Lost %v, but Strict gives %s, %v", expr, to, value, isLost, strict, err)
		}
	}
	if isLost {
		return lost
	}
	return value
}

func TestConvertKeepsAValueOrSaysItIsLost(t *testing.T) {
	db := openIn(t)
	for to, cases := range map[string]map[string]string{
		"INT": {
			"'007'": "7", "' 12 '": "12", "'-3'": "-3", "'1.0'": "1", "'1e3'": "1000", "'100e-2'": "1", "NULL::VARCHAR": "NULL", "NULL": "NULL",
			"'1.7'": lost, "'15e-1'": lost, "'abc'": lost, "''": lost, "'1_0'": lost, "'0x10'": lost, "'1,000'": lost, "'2147483648'": lost,
			"1.7": lost, "2.0": "2", "1.7::DOUBLE": lost, "0.1::DOUBLE * 30": "3", "'nan'::DOUBLE": lost, "3000000000": lost, "5::HUGEINT": "5",
			"true": "1", "DATE '2024-01-01'": lost, "[1]": lost, "'7'::JSON": "7", `'"7"'::JSON`: "7", "'null'::JSON": "NULL", "'7.5'::JSON": lost,
		},
		"BIGINT": {
			"'9007199254740993'": "9007199254740993", "'1234567890123456.1'": lost, "1e15::DOUBLE + 0.5": lost, "18446744073709551615::UBIGINT": lost,
			"'1.23457E+15'": lost, "'1E+15'": lost, "'1.23457e+15'": lost, "'1.23457E+05'": "123457", "'1e+05'": "100000", "'1.2E10'": "12000000000", "'45.0'": "45",
		},
		"DECIMAL(20,0)": {"'1.23457E+15'": lost, "'1.234567890123456E+15'": "1234567890123456"},
		"DECIMAL(9,2)": {
			"'1.23'": "1.23", "'1.230'": "1.23", "'-.5'": "-0.50", "'0.30000000000000004'": "0.30", "'12e-2'": "0.12", "0.1::DOUBLE + 0.2": "0.30", "0.1::FLOAT": "0.10",
			"1000000.10::DOUBLE - 1000000": "0.10", "1.230": "1.23",
			"'1.235'": lost, "'1e-5'": lost, "'0.001'": lost, "1.235": lost, "1.235::DOUBLE": lost, "1e-6::DOUBLE": lost, "10000000": lost, "'1.234,5'": lost, "'1,5'": lost,
		},
		"DECIMAL(38,18)": {"0.1::DOUBLE": "0.100000000000000000", "'1.5e-19'": lost},
		"DOUBLE": {
			"'1.5'": "1.5", "'1.5E+15'": "1500000000000000.0", "'-inf'": "-inf", "0.8": "0.8", "'0.1234567890123456789'": "0.12345678901234568", "0.1::FLOAT": "0.1",
			"'1e400'": lost, "'1e-400'": lost, "'9007199254740993'": lost, "9007199254740993": lost, "123456789012345678.12": lost, "'x'": lost,
		},
		"FLOAT":      {"0.1::DOUBLE": "0.1", "0.123456789012::DOUBLE": lost, "1e300::DOUBLE": lost},
		"BOOLEAN":    {"'TRUE'": "true", "0": "false", "2": lost, "'maybe'": lost},
		"STRING":     {"'007'": "007", "1.50": "1.50", "{'a': [1]}": `{"a":[1]}`, `'"x"'::JSON`: "x", `'\xFF'::BLOB`: lost, "TIME '10:00:00'": "10:00:00"},
		"VARCHAR(3)": {"'äöü'": "äöü", "'abcd'": lost, "1234": lost},
		"DATE": {
			"'2024-02-01'": "2024-02-01", "'2024/2/1'": "2024-02-01", "'2024-02-01 00:00:00'": "2024-02-01", "TIMESTAMP '2024-02-01'": "2024-02-01",
			"'2024-02-01 10:00:00'": lost, "TIMESTAMP '2024-02-01 10:00:00'": lost, "'01/02/24'": lost, "'01/02/2024'": lost, "'2024-02-30'": lost, "'epoch'": lost,
		},
		"TIMESTAMP": {
			"'2024-02-01T10:00:00+02:00'": "2024-02-01 08:00:00+00", "DATE '2024-02-01'": "2024-02-01 00:00:00+00", "'2024-02-01 10:00:00.1234567'": lost,
			"'2024-07-02 12:00:00 Europe/London'": "2024-07-02 11:00:00+00", "'2024-07-02 12:00:00 UTC'": "2024-07-02 12:00:00+00",
			"'2024-07-02 12:00:00 GMT+2'": "2024-07-02 10:00:00+00", "'2024-07-02 12:00+02'": "2024-07-02 10:00:00+00",
			"'2024-07-02 12:00:00 BST'": lost, "'2024-07-02T12:00:00.5 ist'": lost, "'2024-07-02 1:00 CST'": lost, "'2024-07-02 12:00:00 EST'": lost,
		},
		"TIMESTAMP_NTZ": {
			"'2024-02-01T10:00:00Z'": "2024-02-01 10:00:00", "TIMESTAMPTZ '2024-02-01 10:00:00+00'": "2024-02-01 10:00:00",
			"'2024-02-01 10:00:00+02'": lost, "'2024-02-01 10:00+02'": lost, "'2024-02-01 10:00:00.000000001'::TIMESTAMP_NS": lost,
		},
		"VARIANT":    {`'{"a":1}'`: `{"a":1}`, "{'a': 1}": `{"a":1}`, "'{'": lost},
		"ARRAY<INT>": {"[1.0, NULL]": "[1, NULL]", "'[1, 2]'": "[1, 2]", "NULL::DOUBLE[]": "NULL", "'null'::JSON": "NULL", "[1, 1.5]": lost, `'{"a":1}'`: lost, "1": lost},
		"STRUCT<a: INT, b: ARRAY<DATE>>": {
			"{'B': ['2024-01-02'], 'a': 1.0}": "{'a': 1, 'b': [2024-01-02]}", `'{"A":1}'::JSON`: "{'a': 1, 'b': NULL}", "NULL::STRUCT(a INT)": "NULL",
			"{'a': 1, 'c': 2}": lost, `'{"a":1,"c":2}'::JSON`: lost, `'{"b":["soon"]}'::JSON`: lost,
		},
		"MAP<INT, INT>": {"MAP {'1': 2.0}": "{1=2}", `'{"1":2}'::JSON`: "{1=2}", "MAP {'1': 1, '01': 2}": lost, "MAP {'x': 1}": lost, "MAP {1: 1.5}": lost},
	} {
		for expr, want := range cases {
			if got := converted(t, db, duck.Notation{}, expr, to); got != want {
				t.Errorf("%s to %s is %s, want %s", expr, to, got, want)
			}
		}
	}
}

func TestNotationReadsOnlyWhatItDescribes(t *testing.T) {
	db := openIn(t)
	german := duck.Notation{DateFormat: "%d.%m.%Y", TimestampFormat: "%d.%m.%Y %H:%M", DecimalSeparator: ",", Thousands: "."}
	for _, tt := range [][3]string{
		{"'1.234,5'", "DECIMAL(9,2)", "1234.50"}, {"'1.234'", "INT", "1234"}, {"'2,5'", "DOUBLE", "2.5"}, {"'1.5'", "DOUBLE", lost},
		{"'01.02.2024'", "DATE", "2024-02-01"}, {"'31.02.2024'", "DATE", lost}, {"'01.02.2024 10:30'", "TIMESTAMP_NTZ", "2024-02-01 10:30:00"},
	} {
		if got := converted(t, db, german, tt[0], tt[1]); got != tt[2] {
			t.Errorf("%s to %s is %s, want %s", tt[0], tt[1], got, tt[2])
		}
	}
}

func TestAFormatGuessesNoZoneEither(t *testing.T) {
	db := openIn(t)
	for zone, want := range map[string]string{"UTC": "2024-07-02 12:00:00+00", "Europe/London": "2024-07-02 11:00:00+00", "BST": lost} {
		if got := converted(t, db, duck.Notation{TimestampFormat: "%d/%b/%Y %H:%M %Z"}, "'02/Jul/2024 12:00 "+zone+"'", "TIMESTAMP"); got != want {
			t.Errorf("%s gives %s, want %s", zone, got, want)
		}
	}
}

func TestTextToDecimalAgreesWithExactArithmetic(t *testing.T) {
	db := openIn(t)
	numbers := rapid.StringMatching(`[+-]?[0-9]{1,5}(\.[0-9]{0,3}0{0,2})?(e-?[0-3])?`)
	for seed := range 60 {
		text, scale := numbers.Example(seed), seed%4
		exact, _ := new(big.Rat).SetString(text)
		want := exact.FloatString(scale)
		if rounded, _ := new(big.Rat).SetString(want); rounded.Cmp(exact) != 0 {
			want = lost
		}
		if got := converted(t, db, duck.Notation{}, duck.Quote(text), fmt.Sprintf("DECIMAL(15,%d)", scale)); got != want {
			t.Errorf("%s at scale %d is %s, want %s", text, scale, got, want)
		}
	}
}

func TestDescribeGivesTheNearestType(t *testing.T) {
	db := openIn(t)
	for expr, want := range map[string]string{
		"1::UTINYINT": "smallint", "1::UINTEGER": "bigint", "1::UBIGINT": "decimal(20,0)", "1::HUGEINT": "decimal(38,0)", "1.50": "decimal(3,2)",
		"uuid()": "string", "TIME '10:00:00'": "string", "'a'::ENUM('a', 'b,'')')": "string", "'1'::JSON": "variant",
		"now()": "timestamp", "now()::TIMESTAMP_MS": "timestamp_ntz", "[[1], [2]]::INT[1][]": "array<array<int>>",
		`{'a, "b"': MAP {1: [now()]}, 'select': {'x': 1.5}}`: "struct<`a, \"b\"`:map<int,array<timestamp>>,select:struct<x:decimal(2,1)>>",
	} {
		columns, err := duck.Describe(t.Context(), db, "SELECT "+expr+" -- a comment")
		if err != nil {
			t.Fatal(err)
		}
		if wanted, _ := dbsql.ParseType(want); !columns[0].Type.Same(wanted) {
			t.Errorf("%s is %s, want %s", expr, columns[0].Type, want)
		}
	}
}
