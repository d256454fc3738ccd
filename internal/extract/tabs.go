package extract

import (
	"slices"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"
)

// labelTabs moves each tab's label from its strip to the top of its panel, so
// that panels written one after another can be told apart.
func labelTabs(tabSets []*html.Node) {
	strips := slices.DeleteFunc(slices.Clone(tabSets), func(n *html.Node) bool { return attr(n, "role") != "tablist" && tabLabels(n) == nil })
	for _, strip := range strips {
		labels := tabLabels(strip)
		panels := tabPanels(strip, len(labels))
		for i, panel := range panels {
			label := newElement(atom.Summary, collapse(textOf(labels[i])))
			if panel.DataAtom == atom.Pre {
				panel.Parent.InsertBefore(label, panel)
			} else {
				panel.InsertBefore(label, panel.FirstChild)
			}
		}
		if panels != nil {
			remove(strip)
		}
	}
	// The older form alternates labels and panels.
	for _, set := range tabSets {
		for n := range set.ChildNodes() {
			if n.DataAtom == atom.Label {
				n.DataAtom, n.Data = atom.Summary, "summary"
			}
		}
	}
}

// tabLabels returns a strip's labels, or nil if it holds anything else.
func tabLabels(strip *html.Node) []*html.Node {
	var labels []*html.Node
	if attr(strip, "role") == "tablist" {
		find(strip, func(n *html.Node) bool {
			if attr(n, "role") == "tab" {
				labels = append(labels, n)
			}
			return false
		})
		if labels != nil {
			return labels
		}
	}
	for _, c := range elements(strip) {
		if c.DataAtom != atom.Label && c.DataAtom != atom.Button && c.DataAtom != atom.Li && c.DataAtom != atom.A || !isShort(c, 200) {
			return nil
		}
		labels = append(labels, c)
	}
	return labels
}

// tabPanels finds the count panels that follow a strip, or its wrapper.
func tabPanels(strip *html.Node, count int) []*html.Node {
	for n, levels := strip, 0; n != nil && levels < 3 && count > 0; n, levels = n.Parent, levels+1 {
		var after []*html.Node
		for c := n.NextSibling; c != nil && len(after) < count; c = c.NextSibling {
			if c.Type == html.ElementNode {
				after = append(after, c)
			}
		}
		if len(after) == 0 {
			continue
		}
		for _, panels := range [][]*html.Node{after, elements(after[0])} {
			if len(panels) == count && isPanel(panels[0]) && isPanel(panels[count-1]) {
				return panels
			}
		}
		return nil
	}
	return nil
}
