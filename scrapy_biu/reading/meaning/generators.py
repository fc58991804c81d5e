"""The class names that common generators write, by what they mark. Add a new generator here."""

import re


def _names(*by_generator: str) -> frozenset[str]:
    return frozenset(" ".join(by_generator).split())


LINE_NUMBERS = _names(
    "linenos lineno linenodiv",  # Pygments, Rouge
    "ln lnt",  # Chroma
    "line-numbers-rows line-numbers-wrapper line-numbers line-number",  # Prism, VitePress, VuePress
    "hljs-ln-numbers hljs-ln-n",  # highlight.js
    "pre-numbering code-snippet__line-index",  # CSDN, WeChat
    "gutter rouge-gutter line_numbers",  # Hexo, SyntaxHighlighter, Rouge, GeSHi
    "blob-num react-line-numbers",  # GitHub
    "crayon-nums urvanov-syntax-highlighter-nums",  # Crayon
    "CodeMirror-linenumber CodeMirror-gutter-wrapper cm-gutters ace_gutter",  # CodeMirror, Ace
    "linenumber react-syntax-highlighter-line-number",  # React Syntax Highlighter
)
# A number in the code itself.
NUMBER_TOKENS = _names("m mi mf", "token", "hljs-number", "lit")
# Around code whose line numbers have only a colour.
NUMBERED_CODE = _names("cnblogs_code")
# Code blocks that are no `pre`, and the way from each down to its lines.
CODE_BLOCKS = {
    **dict.fromkeys(_names("crayon-pre urvanov-syntax-highlighter-pre"), "*"),  # Crayon
    **dict.fromkeys(_names("CodeMirror-code cm-content"), "*"),  # CodeMirror
    **dict.fromkeys(_names("view-lines ace_text-layer"), "*"),  # Monaco, Ace
    **dict.fromkeys(_names("react-code-lines enlighter"), "div"),  # GitHub, Enlighter
    **dict.fromkeys(_names("fragment foldopen"), ":is(div.line, div.foldopen)"),  # Doxygen
    "blockcode": "div > ol > li",  # Discuz
    "dp-highlighter": "ol > li",  # SyntaxHighlighter 1
}
CODE_LINES = _names(
    "line token-line code-line codeline ec-line",  # Shiki, Prism, Hexo, Expressive Code
    "code-block-extension-codeLine",  # Juejin
)
CODE_TOOLBARS = _names(
    "toolbar toolbar-item",  # Prism
    "hljs-button hide-preCode-box opt-box",  # CSDN
    "cnblogs_code_toolbar code-block-extension-header",  # Cnblogs, Juejin
    "crayon-toolbar urvanov-syntax-highlighter-toolbar highlight-tools",  # Crayon, Hexo
    "enlighter-toolbar tools",  # Enlighter, SyntaxHighlighter 1
    "lang language-name code-lang",  # VitePress, MDN
)
CODE_COPIES = _names("enlighter-raw")  # the same code again, for the copy button
# Tooltips, and the lines that only make an example compile.
CODE_EXTRAS = _names("ttc", "twoslash-popup-container", "boring")  # Doxygen, Shiki, mdBook
# A class that names the language of a code block beside one of these, as in "sourceCode python".
BESIDE_LANGUAGE = _names("sourceCode hljs highlight syntaxhighlighter brush: code")

# These hold what a tool has drawn, or are its image.
DRAWN_FORMULAS = _names(
    "katex katex-display",  # KaTeX
    "MathJax MathJax_Display MathJax_SVG MathJax_SVG_Display MathJax_CHTML MJXc-display",  # MathJax
    "mwe-math-element mwe-math-fallback-image-inline mwe-math-fallback-image-display",  # MediaWiki
    "mjpage js-inline-math js-display-math mathjax-exps",  # mathjax-node, GitHub, Typora
    "mathcode ql-img-inline-formula ql-img-displayed-equation",  # CSDN, QuickLaTeX
    "ltx_Math equation_image",  # LaTeXML, Canvas
)
# These also mean other things, or are there before anything is drawn.
FORMULAS = _names(
    "math arithmatex math-container math-tex",  # Sphinx, Pandoc, MkDocs, Stack Exchange, CKEditor
    "mathjax latex tex equation",
)
# These hold TeX with no delimiters, until a script draws it.
BARE_FORMULAS = _names(
    "math-inline math-display language-math",  # remark-math
    "katex--inline katex--display wp-katex-eq katex-eq",  # StackEdit, WordPress
)
DISPLAY_FORMULAS = _names(
    "katex-display MathJax_Display MathJax_SVG_Display MJXc-display display math-display",
    "mwe-math-element-block mwe-math-fallback-image-display ql-img-displayed-equation",
    "js-display-math mjpage__block katex--display",
)
EQUATION_NUMBERS = _names("eqno")  # Sphinx

PERMALINKS = _names(
    "headerlink header-anchor hash-link anchorjs-link",  # Sphinx, MkDocs, VitePress, Docusaurus
    "anchor anchor-link heading-anchor heading-link header-link permalink doc-anchor",
)
EDIT_LINKS = _names("mw-editsection editsection", "edit-icon")  # MediaWiki, Baidu Baike
ICON_FONTS = _names(
    "material-icons material-icons-outlined material-icons-round material-icons-sharp",
    "material-icons-two-tone material-icons-extended google-material-icons mat-icon",
    "material-symbols-outlined material-symbols-rounded material-symbols-sharp google-symbols",
    "material-icon material-symbols iconfont",
)
SCREEN_READER_ONLY = _names(
    "sr-only visually-hidden visuallyhidden visuallyHidden VisuallyHidden u-visually-hidden",
    "screen-reader-text screen-reader-only screenreader-only screenreader a-offscreen",
    "element-invisible show-for-sr is-sr-only u-sr-only srOnly assistive-text a11y-hidden",
    "govuk-visually-hidden usa-sr-only cdk-visually-hidden slds-assistive-text",
    "elementor-screen-only sharing-screen-reader-text visually-hidden--inline aok-offscreen",
    "screenReaderText screen-reader is-visually-hidden u-visuallyhidden u-hiddenVisually",
    "hide-visually hidden-visually tw-sr-only sr-text cite-accessibility-label",
)
# Tailwind, Bootstrap, Amazon and others strike a price with a class.
STRUCK = _names("line-through text-decoration-line-through strikethrough a-text-strike")
# A selector for the cents of a price, which a linked sheet raises.
CENTS = "span:is([class*=cents i], [class*=decimal i], [class*=fraction i], [class*=mantissa])"
EMOJI = _names("emoji emojione twemoji gemoji wp-smiley smilie smiley emoticon")

TAB_PANELS = _names(
    "tabbed-block sd-tab-content",  # MkDocs Material, sphinx-design
    "tab-pane tab-item-content layui-tab-item",  # Bootstrap, Hexo, Layui
    "tabcontent tab-panel tabs-panel",
)
# These are panels only right after a `label`. Elsewhere they hold all the panels.
TAB_PANELS_AFTER_LABEL = _names("tab-content tabbed-content")
TAB_LABELS = _names("sd-tab-label tablinks tab-button tab-btn")
# Links in these are labels, if they lead to hidden parts of the page.
TAB_LINK_LISTS = _names("tabs tab-nav tabs-nav tab-list")
# Each child of these is a label, or a panel.
TAB_LABEL_LISTS = _names("tabbed-labels nav-tabs layui-tab-title")
TAB_GROUPS = _names("vp-code-group")  # VitePress: its labels, then its `.blocks`
ACCORDION_PANELS = _names(
    "accordion-content accordion-collapse accordion-panel accordion-body panel-collapse",
    "accordion__content accordion__panel faq-answer faq__answer elementor-tab-content",
)
ACCORDION_LABELS = _names("accordion collapsible")  # on a button, before its panel

# Docutils and Sphinx leave these to a linked style sheet.
LIST_NUMBERINGS = {"loweralpha": "a", "upperalpha": "A", "lowerroman": "i", "upperroman": "I"}
# It ends in how many levels a flat item, or its list, is indented: Quill, Google Docs.
LIST_INDENT = re.compile(r"(?:ql-indent|lst-kix_\w{1,40})-([0-9])\b")
# Selectors for the `li` of a task, and of one that is done.
TASK = (
    "[data-list$=checked], [data-checked], ul[data-checked] > *,"  # Quill, Tiptap
    "[role=checkbox], .inline-task-list > *,"  # Google Docs, Confluence
    ".to-do-list > :has(> .checkbox)"  # Notion
)
DONE_TASK = (
    "[data-list=checked], [data-checked=true], ul[data-checked=true] > *,"
    "[aria-checked=true], .checked, :has(> .checkbox-on)"
)
# The `li` that may be a task, or have a level or a bullet of its own.
DECLARED_ITEMS = (
    f"li:is({TASK}, [aria-level], [data-aria-level], [data-list], [class*=ql-indent-],"
    "[class*=lst-kix_] > *)"
)
# The paragraphs that may be items: Word's, and any whose first line hangs out to the left.
TYPED_ITEMS = (
    ":is(p, div):is([class^=MsoList], [style*=mso-list i],"
    "[style*='text-indent:-' i], [style*='text-indent: -' i])"
)
LAYOUT_LISTS = _names("blockList blockListLast")  # Javadoc
SIGNATURE_TABLES = _names("memname mlabels", "funcprototype-table")  # Doxygen, DocBook
MEMBER_TABLES = _names("memberdecls")  # Doxygen: each row is a signature or its description
SIGNATURE_LABELS = _names("mlabel")  # Doxygen's "inline" and "static", which only a margin parts
TITLE_BOXES = _names("headertitle")  # Doxygen: it holds the page's title as a `div`
SUBHEADINGS = _names("memtitle")  # Doxygen: a member's `h2`, under the `h2` of its group
GRIDS, GRID_HEADER = _names("summary-table details-table"), "table-header"  # Javadoc
