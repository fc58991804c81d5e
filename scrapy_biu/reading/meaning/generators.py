"""The class names that common generators write, by what they mark. Add a new generator here."""


def _names(*by_generator: str) -> frozenset[str]:
    return frozenset(" ".join(by_generator).split())


LINE_NUMBERS = _names(
    "linenos lineno linenodiv",  # Pygments, Rouge
    "ln lnt",  # Chroma
    "line-numbers-rows line-numbers-wrapper line-numbers line-number",  # Prism, VitePress, VuePress
    "hljs-ln-numbers hljs-ln-n",  # highlight.js
    "pre-numbering code-snippet__line-index",  # CSDN, WeChat
    "gutter rouge-gutter blob-num",  # Hexo, SyntaxHighlighter, Rouge, GitHub
    "crayon-nums urvanov-syntax-highlighter-nums",  # Crayon
    "CodeMirror-linenumber CodeMirror-gutter-wrapper cm-gutters",  # CodeMirror
    "linenumber react-syntax-highlighter-line-number",  # React Syntax Highlighter
)
# Code blocks that are no `pre`. Each child is one line.
CODE_BLOCKS = _names(
    "crayon-pre urvanov-syntax-highlighter-pre",  # Crayon
    "CodeMirror-code cm-content view-lines",  # CodeMirror, Monaco
)
CODE_LINES = _names(
    "line token-line code-line codeline ec-line",  # Shiki, Prism, Hexo, Expressive Code
    "code-block-extension-codeLine",  # Juejin
)
CODE_TOOLBARS = _names(
    "toolbar toolbar-item",  # Prism
    "hljs-button hide-preCode-box opt-box",  # CSDN
    "cnblogs_code_toolbar code-block-extension-header",  # Cnblogs, Juejin
    "crayon-toolbar urvanov-syntax-highlighter-toolbar highlight-tools",  # Crayon, Hexo
    "lang language-name code-lang",  # VitePress, MDN
)
# A class that names the language of a code block beside one of these, as in "sourceCode python".
BESIDE_LANGUAGE = _names("sourceCode hljs highlight syntaxhighlighter brush: code")

FORMULAS = _names(
    "katex katex-display",  # KaTeX
    "MathJax MathJax_Display MathJax_SVG MathJax_SVG_Display MathJax_CHTML MJXc-display",  # MathJax
    "mwe-math-element",  # MediaWiki
    "math arithmatex math-container math-tex",  # Sphinx, Pandoc, MkDocs, Stack Exchange, CKEditor
    "latex tex equation mathcode ql-img-inline-formula ql-img-displayed-equation",  # as images
)
DISPLAY_FORMULAS = _names(
    "katex-display MathJax_Display MathJax_SVG_Display MJXc-display display math-display",
    "mwe-math-element-block ql-img-displayed-equation",
)
EQUATION_NUMBERS = _names("eqno")  # Sphinx

PERMALINKS = _names(
    "headerlink header-anchor hash-link anchorjs-link",  # Sphinx, MkDocs, VitePress, Docusaurus
    "anchor anchor-link heading-anchor permalink doc-anchor",
)
EDIT_LINKS = _names("mw-editsection editsection", "edit-icon")  # MediaWiki, Baidu Baike
ICON_FONTS = _names(
    "material-icons material-icons-outlined material-icons-round material-icons-sharp",
    "material-icons-two-tone material-icons-extended google-material-icons mat-icon",
    "material-symbols-outlined material-symbols-rounded material-symbols-sharp google-symbols",
    "iconfont",
)
SCREEN_READER_ONLY = _names(
    "sr-only visually-hidden visuallyhidden visuallyHidden VisuallyHidden u-visually-hidden",
    "screen-reader-text screen-reader-only screenreader-only screenreader a-offscreen",
    "element-invisible show-for-sr is-sr-only u-sr-only srOnly assistive-text a11y-hidden",
    "govuk-visually-hidden usa-sr-only cdk-visually-hidden slds-assistive-text",
)
EMOJI = _names("emoji emojione twemoji gemoji wp-smiley smilie smiley emoticon")

TAB_PANELS = _names(
    "tabbed-block sd-tab-content",  # MkDocs Material, sphinx-design
    "tab-pane tab-item-content layui-tab-item",  # Bootstrap, Hexo, Layui
)
TAB_LABELS = _names("sd-tab-label")
# Each child of these is a label, or a panel.
TAB_LABEL_LISTS = _names("tabbed-labels nav-tabs layui-tab-title")
TAB_GROUPS = _names("vp-code-group")  # VitePress: its labels, then its `.blocks`

# Docutils and Sphinx leave these to a linked style sheet.
LIST_NUMBERINGS = {"loweralpha": "a", "upperalpha": "A", "lowerroman": "i", "upperroman": "I"}
