package extract

// trait is what an element's markup says that it is. Several may be joined with "|".
type trait uint64

const (
	// Where the content is, from the surest sign to the least sure.
	mainLandmark trait = 1 << iota
	articleBody
	contentBox

	// Furniture, from the surest sign to the least sure. Its words are looked for in ids too.
	navigation // whatever it holds
	footer     // may be a quote's attribution
	header     // may hold the page's title
	contents   // a table of contents
	linkList   // furniture if it is mostly links: a word like "menu" has other uses

	section // its id is an anchor, and names its subject
	footnote
	control
	copyWidget
	versionBadge
	headMatter

	calloutBox
	calloutPart
	calloutTitle

	unseen // by the common style sheets, which are not fetched
	popUp
	tabSet
	foldable
	panel
	panelPart
	streamed

	codeBox
	codeRow
	besideCode
	lineNumbers
	addedLine
	removedLine

	signature
	signatureName
	caption
	formula
	subscript
	superscript
	struck
	overlined
	tickIcon
	crossIcon
)

const furniture = navigation | footer | header | contents | linkList

// signs say how each trait is known: by CSS selectors, or by one word of a class
// name, as "nav" is one of "md-nav__list" and of "VPNavBar". No sign names a site.
var signs = []struct {
	trait      trait
	css, words string
}{
	{mainLandmark, `main, [role=main]`, ""},
	{articleBody, `article.markdown-body, [itemprop=articleBody]`, ""},
	{contentBox, `article, #content, #main, #main-content, #maincontent, #page-content, #bodyContent,
		.main-content, .content, .markdown-body, .post-content, .entry-content`, ""},

	{navigation, `nav, search, [role=navigation], [role=search], [role=menu], [role=menubar], [role=toolbar], [role=dialog],
		[role=alertdialog], [role=contentinfo]`,
		`navbar navheader navfooter breadcrumb breadcrumbs sphinxsidebar topnav subnav sidenav navpath navrow pagination skiplink
		searchbox consent newsletter advertisement ads masthead editsection navbox toolbar`},
	{footer, `footer`, "footer copyright colophon feedback"},
	{header, `header, [role=banner]`, "header banner topbar titlearea logo"},
	{contents, "", "toc localtoc minitoc contents outline quickview"},
	{linkList, `aside, [role=complementary]`,
		"nav navigation menu mainmenu submenu menubar sidebar related pager share social skip dropdown languages toplang bottomlang"},

	{section, `section, dl`, "section sect chapter refsect refentry table example"},
	{footnote, "", "footnote footnotes"},
	{control, `.viewcode-link, .viewcode-back, .src, .srclink, .src-link, .mw-editsection, .skip-link, .skip-to-content,
		.edit-link, .theme-edit-this-page, .out-of-band`, ""},
	{copyWidget, "", "copy clipboard buttons"},
	{versionBadge, `.since`, ""},
	{headMatter, `html, title, base, style, link, script, meta, input`, ""},

	{calloutBox, "", "admonition admonitionblock alert callout custom aside notecard box notice"},
	{calloutPart, "", "title heading content icon body list footnote"},
	{calloutTitle, `summary, th, dt`, "title heading icon"},

	{unseen, `.hidden, .d-none, .is-hidden, .invisible, .sr-only, .visually-hidden, .visuallyhidden, .screen-reader-text, .screen-reader-only`, ""},
	{popUp, `[role=tooltip], [popover], .twoslash-popup-container, .twoslash-popup-code, .twoslash-popup-docs, .twoslash-completion-list,
		.v-popper__popper, .tooltiptext, .tooltip-text, .tooltip-content, .popover-content`, ""},
	{tabSet, `[role=tablist]`, "tab tabs tabbed tablist"},
	{foldable, "", "tab tabs tabbed tabpanel tabpane tabcontent tabset collapse collapsible accordion dyncontent"},
	{panel, `[role=tabpanel], [data-tab], [data-state=inactive], [data-state=closed][role=region]`, ""},
	{panelPart, `[role=tabpanel]`, "pane panel item block"},
	{streamed, `[id^="S:"], [id^="B:"], [id^="P:"]`, ""},

	{codeBox, "", "code codeblock highlight fragment sourcecode syntaxhighlighter hljs cm listing language"},
	{codeRow, `.line, .code-line, .token-line, .cm-line, .ec-line, .view-line, [data-line]`, ""},
	{besideCode, `button, .ttc, .copybutton, .copy-button, .viewcode-back`, ""},
	{lineNumbers, `.lineno, .linenos, .linenodiv, .line-number, .line-numbers, .linenumber, .line-num, .line-no, .linenum, .ln, .lnt,
		.gutter, .gl, .rouge-gutter, .blob-num, .hljs-ln-numbers, .line-numbers-rows, .line-numbers-wrapper, .src-line-numbers,
		.example-line-numbers, .listing_lines, .react-syntax-highlighter-line-number, [data-nosnippet], [style*=user-select]`, ""},
	{addedLine, `.diff.add, .ec-line.ins, .code-line.inserted, .line.diff-add, .line-add`, ""},
	{removedLine, `.diff.remove, .ec-line.del, .code-line.deleted, .line.diff-remove, .line-remove`, ""},

	{signature, "", "sig signature memproto"},
	{signatureName, `.descname, .sig-name`, ""},
	{caption, `.title, .caption, .rubric, .code-block-caption`, ""},
	{formula, `math, script, .math, .arithmatex, .stemblock`, ""},
	{subscript, `sub, [style#=(vertical-align:\s*sub)]`, ""},
	{superscript, `sup, [style#=(vertical-align:\s*super)]`, ""},
	{struck, `del, s, strike, .line-through, .strikethrough, [style*=line-through]`, ""},
	{overlined, `.overline, [style*=overline]`, ""},
	{tickIcon, "", "check checkmark tick"},
	{crossIcon, `.lucide-x, .bi-x, .octicon-x`, "xmark times cross close"},
}
