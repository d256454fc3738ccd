package rules

import (
	"net/url"
	"slices"
	"strings"
	"testing"

	"go.yaml.in/yaml/v3"
)

func TestTechnologyTable(t *testing.T) {
	strict := yaml.NewDecoder(strings.NewReader(technologiesYAML))
	strict.KnownFields(true)
	var all []Technology
	if err := strict.Decode(&all); err != nil || len(all) < 100 {
		t.Fatalf("%d entries, %v", len(all), err)
	}
	for _, technology := range all {
		if len(technology.addresses()) == 0 {
			t.Errorf("%s has no documentation", technology.Name)
		}
		for _, address := range technology.addresses() {
			if u, err := url.Parse(address); err != nil || u.Scheme != "https" || !IsOfficialHost(u.Host) {
				t.Errorf("%s: bad address %s", technology.Name, address)
			}
		}
		for _, name := range slices.Concat([]string{technology.Name}, technology.Aliases, technology.Signs) {
			found := FindMentions("a longer text that is written about " + name + " today")
			if slices.Contains(technology.Words, name) {
				continue
			}
			if len(found) != 1 || found[0].Name != technology.Name {
				t.Errorf("%q finds %v, want %s", name, found, technology.Name)
			}
		}
	}
	for _, shared := range []string{"github.com", "gitlab.com", "medium.com", "readthedocs.io", "huggingface.co", "pkg.go.dev", "docs.rs"} {
		if IsOfficialHost(shared) {
			t.Errorf("anybody can publish on %s", shared)
		}
	}
}

func TestFindMentions(t *testing.T) {
	for text, want := range map[string]string{
		"go context cancellation":    "Go=go",
		"context cancellation in go": "Go=go",
		"OAuth 2.0 PKCE flow":        "OAuth 2.0=OAuth 2.0",
		"oauth2 device flow":         "OAuth 2.0=oauth",
		"PKCE":                       "OAuth 2.0=",
		"C, C++17 and C# strings":    "C=C|C++=C++|C#=C#",
		"React Native navigation":    "React Native=React Native",
		".NET and net/http":          ".NET=.NET|HTTP=http",
		"用Go语言实现微信小程序的跨域请求":               "Go=Go语言|WeChat Mini Program=微信小程序|CORS=跨域",
		"python requests retries":         "Python=python|Requests=requests",
		"kubernetes node affinity":        "Kubernetes=kubernetes",
		"postgres GIN index":              "PostgreSQL=postgres",
		"Rate Limiting Requests":          "",
		"go to definition":                "",
		"Objective-C blocks":              "",
		"button click tracking":           "",
		"how to react quickly":            "",
		"\xff\xfe+#":                      "",
		"We then go and build it in Rust": "Rust=Rust",
		"Go through the list. The service is a Go program that must react when users express interest.": "Go=Go",
	} {
		var got []string
		for _, mention := range FindMentions(text) {
			got = append(got, mention.Name+"="+mention.Text)
		}
		if strings.Join(got, "|") != want {
			t.Errorf("%q: got %q, want %q", text, got, want)
		}
	}
}

func TestDocumentsFor(t *testing.T) {
	for topic, want := range map[string]string{"OAuth 2.0 PKCE flow": "rfc7636", "OAuth device flow": "rfc8628", "HTTP cookies": "rfc6265", "HTTP缓存": "rfc9111"} {
		specific, general := FindMentions(topic)[0].DocumentsFor(topic)
		if len(specific) != 1 || !strings.Contains(specific[0].URL, want) || len(general) != 1 {
			t.Errorf("%s: got %v and %v", topic, specific, general)
		}
	}
}

func (t Technology) addresses() []string {
	addresses := slices.DeleteFunc([]string{t.Site, t.Versioned}, func(a string) bool { return a == "" })
	for _, document := range t.Documents {
		addresses = append(addresses, document.URL)
	}
	return addresses
}
