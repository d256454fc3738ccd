package main

import (
	"fmt"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"strconv"
	"strings"
	"sync/atomic"
	"time"
)

const (
	batchHosts = 50
	batchDelay = 200 * time.Millisecond
)

// slowHosts serve a generated documentation page for each topic. Every reply is late, robots.txt's too.
type slowHosts struct {
	servers           []*httptest.Server
	requests, busiest atomic.Int64
}

func startBatchHosts() *slowHosts {
	hosts := &slowHosts{}
	for range batchHosts {
		var inFlight atomic.Int64
		hosts.servers = append(hosts.servers, httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			hosts.requests.Add(1)
			now := inFlight.Add(1)
			for most := hosts.busiest.Load(); now > most && !hosts.busiest.CompareAndSwap(most, now); {
				most = hosts.busiest.Load()
			}
			time.Sleep(batchDelay)
			inFlight.Add(-1)
			if topic, err := strconv.Atoi(strings.TrimPrefix(r.URL.Path, "/docs/")); err == nil {
				fmt.Fprint(w, batchPage(topic))
			} else {
				http.NotFound(w, r)
			}
		})))
	}
	return hosts
}

func (h *slowHosts) close() {
	for _, server := range h.servers {
		server.Close()
	}
}

// topicFile lists the topics sorted by host, the order that is hardest to spread.
func (h *slowHosts) topicFile(topics int) []byte {
	file := []byte("topic,source\n")
	for i := range topics {
		product, concept := batchTopic(i)
		file = fmt.Appendf(file, "%s %s,%s/docs/%d\n", product, concept, h.servers[i*batchHosts/topics].URL, i)
	}
	return file
}

// batchTopic pairs a made-up product, different for each topic, with a concept that many share.
func batchTopic(i int) (product, concept string) {
	concepts := []string{
		"connection pooling", "retry policy", "schema migration", "access tokens", "rate limiting", "log rotation", "cache eviction",
		"health checks", "leader election", "request tracing", "message batching", "snapshot recovery", "index compaction",
	}
	const consonants = "bdfgklmnprtvz"
	for n, place := i, 0; place < 5; n, place = n/len(consonants), place+1 {
		product += string(consonants[n%len(consonants)]) + string("aouio"[place])
	}
	return product + "x", concepts[i%len(concepts)]
}

// batchPage has what a documentation page has: navigation, prose, code, a table and a warning.
func batchPage(i int) string {
	product, concept := batchTopic(i)
	random := rand.New(rand.NewPCG(uint64(i), 0))
	pick := func(words string) string {
		list := strings.Split(words, ",")
		return list[random.IntN(len(list))]
	}
	noun := func() string {
		return pick("client,server,buffer,timeout,session,handler,queue,record,cursor,replica,segment,channel,header,worker,quota,lease,stream,socket,token,window")
	}
	prose := func(sentences int) (text string) {
		for range sentences {
			text += fmt.Sprintf("%s the %s %s its %s %s the %s is %s. ", pick("By default,In most cases,After a restart,Under load,With "+concept+",In "+product),
				noun(), pick("keeps,checks,reuses,releases,extends,reports,replaces,drains"), noun(), pick("when,until,unless,before,while"),
				noun(), pick("idle,full,closed,ready,expired,shared,missing,renewed"))
		}
		return text
	}

	var page strings.Builder
	fmt.Fprintf(&page, `<!doctype html><html><head><meta charset="utf-8"><title>%s %s</title></head><body><nav><ul>`, product, concept)
	for link := range 40 {
		fmt.Fprintf(&page, `<li class="menu-item"><a class="menu-link" href="/guide/%d.html">The %s and the %s</a></li>`, link, noun(), noun())
	}
	fmt.Fprintf(&page, "</ul></nav><main><h1>%[1]s %[2]s</h1><p>This page describes %[2]s in %[1]s. %[3]s</p>", product, concept, prose(3))
	for section, title := range []string{"How it works", "Getting started", "Configuration", "Monitoring", "Limitations"} {
		fmt.Fprintf(&page, `<h2 id="part-%d">%s</h2><p>%s</p><p>%s</p>`, section, title, prose(4), prose(4))
		fmt.Fprintf(&page, "<pre><code class=\"language-python\">%[2]s = %[1]s.open_%[2]s(%[3]s=%[4]d)\nfor item in %[2]s.scan():\n    print(item.%[3]s)</code></pre>",
			product, noun(), noun(), random.IntN(100))
	}
	page.WriteString("<table><tr><th>Option</th><th>Default</th><th>Meaning</th></tr>")
	for range 5 {
		fmt.Fprintf(&page, "<tr><td><code>%s_%s</code></td><td>%d</td><td>%s</td></tr>", noun(), noun(), random.IntN(1000), prose(1))
	}
	fmt.Fprintf(&page, `</table><div class="admonition warning"><p class="admonition-title">Warning</p><p>%s</p></div></main><footer>Generated for a benchmark.</footer></body></html>`, prose(2))
	return page.String()
}
