package topicfile

import (
	"errors"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/unicode"

	"github.com/refshelf/refshelf/pipeline"
)

// savings returns text in the encodings and line ends that editors and spreadsheets write.
func savings(text string) map[string]string {
	windows := strings.ReplaceAll(text, "\n", "\r\n")
	little, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(windows)
	big, _ := unicode.UTF16(unicode.BigEndian, unicode.UseBOM).NewEncoder().String(text)
	saved := map[string]string{
		"as is": text, "BOM and CRLF": "\ufeff" + windows, "CR": strings.ReplaceAll(text, "\n", "\r"), "UTF-16LE": little, "UTF-16BE": big,
		"fenced": "```text\n" + text + "\n```\n", "decomposed": strings.ReplaceAll(text, "é", "e\u0301"), "no-break spaces": strings.ReplaceAll(text, " ", "\u00a0"),
	}
	if legacy, err := charmap.Windows1252.NewEncoder().String(windows); err == nil {
		saved["Windows-1252"] = legacy
	}
	return saved
}

func expectRows(t *testing.T, name, text string, want []pipeline.Request) {
	t.Helper()
	for saving, data := range savings(text) {
		file, err := Parse(name, []byte(data))
		var got []pipeline.Request
		for _, row := range file.Rows {
			got = append(got, row.Request)
		}
		if err != nil || !reflect.DeepEqual(got, want) {
			t.Errorf("%s, %s:\n got %+v, %v\nwant %+v", name, saving, got, err, want)
		}
	}
}

func TestEveryFormatGivesTheSameRows(t *testing.T) {
	const a, b = "https://a.example/x,y", "https://b.example/"
	want := []pipeline.Request{
		{Topic: `the "defer" keyword`, Sources: []string{a, b}, Tags: []string{"go", "basics"}, TTLDays: 30},
		{Topic: "café locks, advisory", Sites: []string{b}, Scope: "deep", Domain: "data"},
	}
	const first = `{"topic": "the \"defer\" keyword", "source": ["` + a + `", "` + b + `"], "tags": ["go", "basics"], "ttl": 30}`
	const second = `{"Topic": "café locks, advisory", "site": "` + b + `", "scope": "deep", "domain": "data", "ttl": null, "notes": {"by": 1}}`
	const list = "- topic: the \"defer\" keyword\n  sources:\n  - " + a + "\n  - &b " + b + "\n  tags: go, basics\n  ttl: '30'\n-\n" +
		"- <<: {scope: deep}\n  TOPIC: café locks, advisory # why\n  site: *b\n  domain: data\n  ttl:\n"
	for name, text := range map[string]string{
		"plain.csv": "topic,source,site,scope,tags,domain,ttl\n" +
			`"the ""defer"" keyword","` + a + "\n" + b + `",,,"go,basics",,30` + "\n" + `"café locks, advisory",,` + b + ",deep,,data\n",
		"typed.csv": "Topic , Source, Site, Scope, Tags, Domain, TTL (days)\n" +
			`the "defer" keyword, "` + a + ", " + b + `" , , , go; basics, , 30 days` + "\n\n  \n" + ` "café locks, advisory", , ` + b + ", Deep, , data,\n",
		"EXPORT.CSV": "sep=;\nTopics;;;\nExported;2026-01-02\n;;;\nttl;owner;TAGS;source 1;source 2;topic;site;scope;domain;\n" +
			"30,0;me;go,basics;" + a + ";" + b + `;the "defer" keyword;;;;` + "\n;;;;\n;;;;;café locks, advisory;" + b + ";deep;data;\n30;;;;;Total\n;;;\n",
		"unicode text.txt": "topic\tsource\tsite\tscope\ttags\tdomain\tttl\n" +
			"the \"defer\" keyword\t" + a + " " + b + "\t\t\tgo|basics\t\t3E+01\ncafé locks, advisory\t\t" + b + "\tdeep\t\tdata\t\n",
		"lines.jsonl":  "// exported\n" + first + "\n\n" + second + ",\n",
		"array.json":   "[\n" + strings.ReplaceAll(first, `, "`, ",\n\"") + ",\n" + second + "\n]",
		"wrapped.json": `{"topics": [` + first + "," + second + "]}",
		"piped JSON":   first + "\n" + second,
		"list.yaml":    "---\n" + list,
		"wrapped.yml":  "version: 1\ntopics:\n" + list,
		"piped YAML":   list,
	} {
		expectRows(t, name, text, want)
	}
}

func TestBareTopics(t *testing.T) {
	want := []pipeline.Request{{Topic: "C# records"}, {Topic: "kafka topics, partitions"}, {Topic: "3.10"}, {Topic: "café"}}
	for name, text := range map[string]string{
		"list.txt":     "# ours\nC# records\n\n  kafka  topics, partitions \n3.10\n\x1b[1mcafé\x1b[0m\x00",
		"list.md":      "## Topics\n- C# records\n- [ ] kafka topics, partitions\n* 3.10\n- café\n",
		"headed.txt":   "Topic\nC# records\nkafka topics, partitions\n3.10\ncafé\n",
		"headed.csv":   "Topics\n\ntopic\nC# records\nkafka topics, partitions\n3.10\ncafé\n",
		"headless.csv": "C# records\n\"kafka topics, partitions\"\n3.10\ncafé\n",
		"list.yaml":    "- C# records\n- kafka topics, partitions\n- topic: 3.10\n- café\n",
		"list.json":    `["C# records", "kafka topics, partitions", {"topic": 3.10}, "café"]`,
	} {
		expectRows(t, name, text, want)
	}
}

func TestBadRowsAreNamedByLine(t *testing.T) {
	for _, c := range []struct {
		name, text string
		want       []string
	}{
		{"t.csv", "Our list\n\ntopic,scope,ttl,source\n\"two\nlines\",gap,1\n,deep,1\na,wide,1\nb,,soon\nc,,0\nd,,1.5\ne,,NaN\nf,,\"1,000\"\ng,,,ftp://h.example/\nh,,,,extra\n#N/A\n???\n", []string{
			"line 6: the topic is missing", `line 7: scope is "wide"`, `line 8: ttl is "soon"`, "line 9: ttl", "line 10: ttl", "line 11: ttl", "line 12: ttl",
			"line 13: source: ", "line 14: the row has 5 cells", "line 15: the topic is the spreadsheet error", "line 16: the topic \"???\" has no word",
		}},
		{"t.csv", "topic,tags\na,b\n\"open,b\nc,\"d\"\n", []string{"line 3: a quote is opened"}},
		{"t.csv", "name;tags\na;b\n", []string{`line 1: no column is named "topic"`}},
		{"t.csv", "topic,tags\n,,\n", []string{"t.csv: the file holds no topics"}},
		{"t.txt", "fine\n" + strings.Repeat("long ", 100), []string{"line 2: the topic is longer than"}},
		{"t.xlsx", "PK\x03\x04", []string{"t.xlsx: this is a workbook"}},
		{"t.jsonl", "{\"topic\": \"a\"\n{\"topic\": \"b\"}\n{\"tags\": \"c\"}\n7\n{\"topic\": {}}\n{\"topic\": [\"d\", \"e\"]}", []string{
			"line 1: this is not valid JSON", "line 3: the topic is missing", "line 4: expected an object", "line 5: topic must be text", "line 6: there is more than one",
		}},
		{"t.json", "[\n{\n\"topic\": \"a\",\n\"ttl\": soon\n}\n]", []string{"line 4: this is not valid JSON"}},
		{"t.json", "{\n\"topics\": [\n\"a\",\n{}]}", []string{"line 4: the topic is missing"}},
		{"t.yaml", "- topic: a\n- source: https://a.example/\n- topic: b\n  topic: c\n", []string{"line 2: the topic is missing", "line 3: expected a topic"}},
		{"t.yaml", "- topic: a\n\tttl: 3\n", []string{"line 2: the line is indented with a tab"}},
		{"t.yaml", "- a\n- topic: b: c\n", []string{"line 2: this is not valid YAML"}},
		{"t.yaml", "one\ntwo\n", []string{"line 1: expected a list"}},
	} {
		file, err := Parse(c.name, []byte(c.text))
		if err == nil || len(file.Rows) > 0 {
			t.Errorf("%q gave %+v, %v", c.text, file, err)
			continue
		}
		got := strings.Split(err.Error(), "\n")
		for i, want := range c.want {
			if len(got) != len(c.want) || !strings.Contains(got[i], want) {
				t.Errorf("%q: got\n%v\nwant %d problems, with %q", c.text, err, len(c.want), want)
				break
			}
		}
	}
}

func TestUnknownColumnIsNamedOnce(t *testing.T) {
	file, err := Parse("t.csv", []byte("topic,suorce\na,x\nb,y\n"))
	if err != nil || len(file.Warnings) != 1 || !strings.Contains(file.Warnings[0], `"suorce" is ignored`) {
		t.Errorf("got %q, %v", file.Warnings, err)
	}
}

func TestRelativeSourceIsFoundBesideTheFile(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "lists")
	if err := os.MkdirAll(filepath.Join(dir, "our docs"), 0o755); err != nil {
		t.Fatal(err)
	}
	file, err := Parse(filepath.Join(dir, "t.csv"), []byte("topic,site\na,our docs\n"))
	if err != nil || !strings.Contains(file.Rows[0].Sites[0], "/lists/our%20docs") {
		t.Errorf("got %+v, %v", file.Rows, err)
	}
}

func FuzzParse(f *testing.F) {
	for _, seed := range []string{"topic;ttl\n\"a\";3\n", `{"topics": [{"topic": ["a"]}]}`, "- &a {topic: b}\n- *a\n", "a\nb"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		for _, name := range []string{"t", "t.csv", "t.jsonl", "t.yaml"} {
			file, err := Parse(name, []byte(text))
			if _, named := errors.AsType[*Error](err); named == (len(file.Rows) > 0) {
				t.Errorf("%s: %d rows and the error %v", name, len(file.Rows), err)
			}
			for _, row := range file.Rows {
				if row.Topic == "" || row.Line < 1 || strings.ContainsAny(row.Topic, "\n\x00\x1b") {
					t.Errorf("%s: bad row %+v", name, row)
				}
			}
		}
	})
}
