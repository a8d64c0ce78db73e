use super::*;

fn shown(markdown: &str) -> Value {
    Screen::showing(&surface(json!([text("root", markdown)]), json!({}))).props("Text").clone()
}

#[test]
fn markdown_becomes_a_tree_of_known_tags() {
    assert_eq!(
        shown("a **b** `c`\nd")["md"],
        json!(["a ", {"t": "strong", "c": ["b"]}, " ", {"t": "code", "c": ["c"]}, {"t": "br"}, "d"])
    );
    assert_eq!(
        shown("3. x")["md"],
        json!([{"t": "ol", "start": 3, "c": [{"t": "li", "c": ["x"]}]}])
    );
    let row = |cell: Value| json!([{"t": "tr", "c": [cell]}]);
    let head = json!({"t": "thead", "c": row(json!({"t": "th", "align": "right", "c": ["h"]}))});
    let body = json!({"t": "tbody", "c": row(json!({"t": "td", "align": "right", "c": ["1"]}))});
    assert_eq!(shown("|h|\n|-:|\n|1|")["md"], json!([{"t": "table", "c": [head, body]}]));
}

#[test]
fn markup_and_unsafe_links_stay_text() {
    for plain in ["a <img src=x onerror=alert(1)> b", "<script>alert(1)</script>"] {
        assert_eq!(shown(plain)["text"], plain);
    }
    assert_eq!(
        shown("[a](javascript:alert(1)) ![b](https://a.org/p.png)")["md"],
        json!(["a ", "b"])
    );
    assert_eq!(
        shown("[a](https://a.org)")["md"],
        json!([{"t": "a", "href": "https://a.org/", "c": ["a"]}])
    );
}

#[test]
fn a_label_that_only_looks_like_markdown_is_kept() {
    for label in [
        "+",
        "-",
        "*",
        "#",
        "1.",
        "---",
        ">",
        "-5 °C",
        "+ Add",
        " - Qty: ",
        ">5 km",
        ">= 18",
        "snake_case_name",
        "2 * 3 * 4",
        "**** **** 4242",
    ] {
        assert_eq!(shown(label)["text"], label);
    }
}

#[test]
fn a_heading_marker_in_a_heading_is_not_a_second_heading() {
    let heading = json!({"id": "root", "component": "Text", "text": "# Title", "variant": "h2"});
    assert_eq!(
        *Screen::showing(&surface_v09(json!([heading]), json!({}))).props("Text"),
        json!({"md": ["Title"], "variant": "h2"})
    );
}

#[test]
fn an_outline_has_the_words_on_one_line() {
    let engine = engine_with(&surface(json!([text("root", "# A\n\n- **b**\n- c")]), json!({})));
    assert_eq!(engine.outline(Some("s")).unwrap(), "Surface \"s\"\n  Text \"A\\nb\\nc\" #root\n");
    let view: Value = serde_json::from_str(&engine.view_json().unwrap()).unwrap();
    assert_eq!(
        view,
        json!({"surfaces": [{"component": "Surface", "id": "s", "children": [{"component": "Text", "id": "root", "text": "A\nb\nc"}]}]})
    );
}

#[test]
fn text_that_only_looks_like_markup_loses_nothing() {
    for written in ["5*3*2 = 30", "Log:\n\n[Error]: timeout", "2024. A good year", "3. a\n4. b"] {
        let outline =
            engine_with(&surface(json!([text("root", written)]), json!({}))).outline(None);
        assert_eq!(outline.unwrap(), format!("Surface \"s\"\n  Text {} #root\n", json!(written)));
    }
}
