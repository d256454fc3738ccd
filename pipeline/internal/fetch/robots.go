package fetch

import (
	"context"
	"errors"
	"fmt"
	"net/url"
	"strconv"
	"strings"
	"time"
)

const (
	maxRobotsBytes = 512 << 10
	robotsLife     = time.Hour
)

// robotsFile is what one origin's robots.txt says to us, read as RFC 9309 has it.
type robotsFile struct {
	rules    []robotsRule
	sitemaps []string
}

type robotsRule struct {
	pattern string
	allow   bool
}

// Sitemaps returns the sitemaps that a site's robots.txt names.
func (c *Client) Sitemaps(ctx context.Context, site string) []string {
	target, err := parseSource(site)
	if err != nil || target.Scheme == "file" {
		return nil
	}
	file, err := c.robotsFor(ctx, target, &visit{first: target})
	if err != nil {
		return nil
	}
	var sitemaps []string
	for _, reference := range file.sitemaps {
		if sitemap, err := resolveURL(target, reference); err == nil && strings.HasPrefix(sitemap.Scheme, "http") {
			sitemaps = append(sitemaps, c.keys.TakeLink(sitemap.String()).String())
		}
	}
	return sitemaps
}

func (c *Client) obeyRobots(ctx context.Context, target *url.URL, v *visit) error {
	file, err := c.robotsFor(ctx, target, v)
	if failure, ok := errors.AsType[*Error](err); ok {
		failure = failure.at(v.shown(target))
		if failure.Status != 0 {
			failure.Err = fmt.Errorf("robots.txt cannot be read, so no page may be: %w", failure.Err)
		}
		return failure
	}
	if err == nil && target.Path != "/robots.txt" && !file.allows(target.RequestURI()) {
		return fail(Robots, v.shown(target), "the site's robots.txt does not allow it")
	}
	return err
}

// robotsFor fails only where the site is unreachable; a file that is missing,
// forbidden or lost in redirects allows everything.
func (c *Client) robotsFor(ctx context.Context, target *url.URL, v *visit) (*robotsFile, error) {
	address := &url.URL{Scheme: target.Scheme, Host: target.Host, Path: "/robots.txt"}
	// Keeping the page's first hop keeps its rules on which host gets credentials.
	own := &visit{Request: Request{API: true, Configured: v.Configured}, first: v.first, head: maxRobotsBytes}
	return c.robots.get(ctx, origin(target), func(ctx context.Context) (*robotsFile, time.Duration, error) {
		response, err := c.follow(ctx, address, own)
		if err == nil {
			return parseRobots(string(response.Body), productToken(c.options.UserAgent)), robotsLife, nil
		}
		failure, ok := errors.AsType[*Error](err)
		if !ok || failure.Kind == Unreachable || failure.Kind == Offline {
			return nil, 0, err
		}
		return &robotsFile{}, robotsLife, nil
	})
}

func productToken(agent string) string {
	if end := strings.IndexAny(agent, "/ ("); end >= 0 {
		agent = agent[:end]
	}
	return strings.ToLower(agent)
}

func parseRobots(text, agent string) *robotsFile {
	var file robotsFile
	var own, general []robotsRule
	var named, forUs, forAll, inRules bool
	for line := range strings.FieldsFuncSeq(strings.TrimPrefix(text, "\ufeff"), func(r rune) bool { return r == '\n' || r == '\r' }) {
		line, _, _ = strings.Cut(line, "#")
		key, value, _ := strings.Cut(line, ":")
		key, value = strings.ToLower(strings.TrimSpace(key)), strings.TrimSpace(value)
		switch key {
		case "sitemap":
			file.sitemaps = append(file.sitemaps, value)
		case "user-agent":
			if inRules {
				forUs, forAll, inRules = false, false, false
			}
			forUs, forAll = forUs || productToken(value) == agent, forAll || value == "*"
			named = named || forUs
		case "crawl-delay":
			inRules = true // Not a rule of the standard, but it ends the group's list of agents.
		case "allow", "disallow":
			inRules = true
			rule := robotsRule{sameEscapes(value), key == "allow"}
			if forUs && value != "" {
				own = append(own, rule)
			}
			if forAll && value != "" {
				general = append(general, rule)
			}
		}
	}
	if file.rules = general; named {
		file.rules = own
	}
	return &file
}

// allows lets the longest matching rule decide, and Allow win a tie.
func (f *robotsFile) allows(pathAndQuery string) bool {
	pathAndQuery = sameEscapes(pathAndQuery)
	best := robotsRule{allow: true}
	for _, rule := range f.rules {
		outranks := len(rule.pattern) > len(best.pattern) || len(rule.pattern) == len(best.pattern) && rule.allow
		if outranks && matchesRobotsPattern(rule.pattern, pathAndQuery) {
			best = rule
		}
	}
	return best.allow
}

func matchesRobotsPattern(pattern, path string) bool {
	pattern, anchored := strings.CutSuffix(pattern, "$")
	parts := strings.Split(pattern, "*")
	rest, ok := strings.CutPrefix(path, parts[0])
	for i := 1; ok && i < len(parts); i++ {
		if anchored && i == len(parts)-1 {
			return strings.HasSuffix(rest, parts[i])
		}
		_, rest, ok = strings.Cut(rest, parts[i])
	}
	return ok && (!anchored || rest == "")
}

// sameEscapes undoes percent-encoding, but for the characters whose meaning that would change.
func sameEscapes(text string) string {
	var plain strings.Builder
	for i := 0; i < len(text); i++ {
		if text[i] == '%' && i+2 < len(text) {
			if b, err := strconv.ParseUint(text[i+1:i+3], 16, 8); err == nil {
				if strings.IndexByte("/?*$%", byte(b)) >= 0 {
					plain.WriteString(strings.ToUpper(text[i : i+3]))
				} else {
					plain.WriteByte(byte(b))
				}
				i += 2
				continue
			}
		}
		plain.WriteByte(text[i])
	}
	return plain.String()
}
