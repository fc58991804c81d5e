import pytest

from scrapy_biu import ParseError, parse


def pairs(html):
    return "; ".join(f"{pair['label']}={pair['value']}" for pair in parse(html).pairs())


def test_pairs_come_in_order_with_the_path_of_the_value():
    html = "<p>Roast: Dark</p><table><tr><th>Weight<td>2 kg</table><dl><dt>Origin<dd>Kenya</dl>"
    body = "/html[1]/body[1]"
    assert parse(html).pairs() == [
        {"label": "Roast", "value": "Dark", "xpath": f"{body}/p[1]"},
        {"label": "Weight", "value": "2 kg", "xpath": f"{body}/table[1]/tbody[1]/tr[1]/td[1]"},
        {"label": "Origin", "value": "Kenya", "xpath": f"{body}/dl[1]/dd[1]"},
    ]


@pytest.mark.parametrize(
    ("html", "expected"),
    [
        ("<dt>价格：<dd><span>68</span>元", "价格=68元"),
        ("<div><dt>Size<dd>S<dd>M</div><div><dt>Fit<dd>Slim</div>", "Size=S\nM; Fit=Slim"),
        ("<dt>--quiet<dd>Say less<dt>*args<dd>More", "--quiet=Say less; *args=More"),
        ("<dt>Colour<dt>Color<dd>Red", "Colour=Red; Color=Red"),
        ("<dt>Fax:<dt>Phone:<dd>12", "Phone=12"),
        ("<dt>Fax<dd><dt>Phone<dd>12", "Phone=12"),
        ("<dt>ann<dd>Posts: 5<dd>From: Kent", "Posts=5; From=Kent"),
        ("<dt>Help<dd><a href=/a>Returns</a><dd><a href=/b>Delivery</a>", ""),
    ],
)
def test_terms(html, expected):
    assert pairs(f"<dl>{html}</dl>") == expected


@pytest.mark.parametrize(
    ("html", "expected"),
    [
        ("<tr><td>Weight<td>2 kg<tr><td>Colour<td>Red", "Weight=2 kg; Colour=Red"),
        ("<tr><th>Part<th>Value<tr><td>Weight<td>2<tr><td>Size<td>3", "Weight=2; Size=3"),
        ("<tr><td>Weight<td>:<td>2 kg<tr><td>Colour<td>:<td>Red", "Weight=2 kg; Colour=Red"),
        ("<tr><th>索引号<td>001<th>文号<td>1号", "索引号=001; 文号=1号"),
        ("<tr><th>索引号<td><th>文号<td><tr><th>机构<td>甲<th>日期<td>今", "机构=甲; 日期=今"),
        (
            "<tr><td>项目名称<td colspan=3>茶园<tr><td>采购单位<td>甲<td>行政区域<td>杭州",
            "项目名称=茶园; 采购单位=甲; 行政区域=杭州",
        ),
        ("<tr><th rowspan=2>Size<th>Width<td>2<tr><th>Height<td>3", "Width=2; Height=3"),
        ("<tr><th>Tea<th>Origin<th>Price<tr><td>Assam<td><td>$6", "Tea=Assam; Price=$6"),
        ("<tr><td>预算金额：<td><tr><td>联系人：<td>某甲", "联系人=某甲"),
        ("<tr><td>传真：<td>电话：<td>12", "电话=12"),
        (
            "<tr><td>传真：3<td>电话：12<tr><td>甲方：某<td>乙方：某",
            "传真=3; 电话=12; 甲方=某; 乙方=某",
        ),
        ("<tr><th>Ratio<td>Width: 2", "Ratio=Width: 2"),
        ("<tr><th>A<th>B<th>C<th>D" + "<tr><th>Tea<td>1<td>2<td>3" * 2, ""),
        ("<tr><td>Assam<td>6<td>India<td>7<tr><td>Sencha<td>9<td>Japan<td>8", ""),
        ("<tr><td>1<td>Assam<tr><td>2<td>Sencha", ""),
    ],
)
def test_tables(html, expected):
    assert pairs(f"<table>{html}</table>") == expected


@pytest.mark.parametrize(
    ("html", "expected"),
    [
        ("<b>Opens:</b> 09:30", "Opens=09:30"),
        ("<b>Price</b>: <i>$</i>9", "Price=$9"),
        ("Site: https://example.com:80/a", "Site=https://example.com:80/a"),
        ("Line 1: Mill Lane", "Line 1=Mill Lane"),
        ("联 系 人：某甲<br>电&emsp;&emsp;话:123", "联系人=某甲; 电话=123"),
        (
            "一、项目编号：A-1<br>（二）名称：茶<br>3.1 地点：杭州",
            "项目编号=A-1; 名称=茶; 地点=杭州",
        ),
        ("1. Name: Ann<br>3.5 mm jack: Yes", "Name=Ann; 3.5 mm jack=Yes"),
        ("<h2>一、项目编号：A-1</h2>", "项目编号=A-1"),
        ("预算金额（万元）：98", "预算金额（万元）=98"),
        ("开标时间：2024年1月2日 9：30", "开标时间=2024年1月2日 9：30"),
        ("<span>来源：财政部</span><span>浏览：35</span>", "来源=财政部; 浏览=35"),
        ("<span>作者：</span><span>来源：财政部</span>", "来源=财政部"),
        ("作者：&emsp;来源：财政部", "来源=财政部"),
        ("时间：2024-01-02 10:30 来源：财政部", "时间=2024-01-02 10:30; 来源=财政部"),
        ("2024-01-02 10:30 来源：财政部", "来源=财政部"),
        ("联系人：某甲，电话：123", "联系人=某甲; 电话=123"),
        ("联系人：某甲 电 话：123", "联系人=某甲; 电话=123"),
        ("来源：财政部 【字体：大 小】", "来源=财政部; 字体=大 小"),
        ("Author: Ann Lee | Last updated: May 3", "Author=Ann Lee; Last updated=May 3"),
        ("<b>By:</b> Ann Lee <b>Filed Under:</b> Tea", "By=Ann Lee; Filed Under=Tea"),
        ("<span>来源：茶坊日报</span><span>2024-05-13 08:49</span>", "来源=茶坊日报"),
        ("来源：《茶坊》2024年3月5日第2版", "来源=《茶坊》2024年3月5日第2版"),
        ("[ 责编：某甲 ]", "责编=某甲"),
        ("（撰稿：某甲）", "撰稿=某甲"),
        ("Updated: May 3 |", "Updated=May 3"),
        ("<h3>来源：财政部 浏览：35</h3>", "来源=财政部; 浏览=35"),
        ("<span style=font-weight:bold>Use:</span> in a week or so.", "Use=in a week or so."),
        ("Flaws: few, and two more: damp", "Flaws=few, and two more: damp"),
        ("Phone: 123 Fax: 456", "Phone=123; Fax=456"),
        ("<div><div>Weight:</div><div>2 kg</div></div><p>More", "Weight=2 kg"),
        ("<p>传真：<p>电话：123", "电话=123"),
    ],
)
def test_lines(html, expected):
    assert pairs(html) == expected


@pytest.mark.parametrize(
    "html",
    [
        "He thought about it for a while and then he said this: tea is best.",
        "She said: no",
        "One tip: let the water cool a little first.",
        "他说：好",
        "现将有关事项通知如下：一是加强领导",
        "会议指出，各地要做到：安全第一",
        "Open at 10:30, see https://example.com/x or std::vector",
        "<h1>Tea: a history</h1>",
        "<a href=/a>Tea: a history</a> (3 May)",
        "<h2>Review: Green Tea: A History</h2>",
        "Er sagt: „Der Tee ist gut.“",
        "<pre>name: tea</pre>",
        "<p>Steps:<p>Boil<p>Pour<p>Wait",
        "<p>Fax:<p hidden>12",
    ],
)
def test_a_colon_alone_makes_no_pair(html):
    assert pairs(html) == ""


@pytest.mark.parametrize(
    ("html", "limit"),
    [
        ("<dl>" + "<dt>a" * 600 + "<dd>" + "x" * 100_000, "characters in its pairs"),
        ("a: " * 50_001, "colons"),
    ],
    ids=["characters", "colons"],
)
def test_limits(html, limit):
    with pytest.raises(ParseError, match=limit):
        parse(html).pairs()


@pytest.mark.parametrize(
    ("html", "value"),
    [
        ("<span>来源：示例新闻网</span><span>王某</span>", "示例新闻网"),
        ("<span>By: <a href=/a>Ann Lee</a></span> <span>Updated today</span>", "Ann Lee"),
        ("<span>Publisher \u200f:\u200e</span><span>Avery</span>", "Avery"),
        ("<span>Name: Ann </span><span>Lee</span>", "Ann Lee"),
        ("<span>Price: 12</span><span>.99</span>", "12.99"),
        ("<span style='font-size:9pt'>地址：北京市</span><span>海淀区</span>", "北京市海淀区"),
    ],
)
def test_a_value_ends_with_a_field_of_a_template_but_not_with_a_run_of_text(html, value):
    assert [pair["value"] for pair in parse(f"<p>{html}").pairs()] == [value]
