//! Express in one push: what it compiles to, where it is found, and where its faults are placed.

use serde_json::{Value, json};

use super::*;

pub(super) fn block(statements: &str) -> String {
    format!("<a2ui>\n{statements}\n</a2ui>")
}

/// The JSON of the components that the statements compile to, which must raise no warning.
fn compiled(statements: &str) -> Value {
    let mut engine = Engine::default();
    assert_eq!(engine.push(&block(statements), Mode::Strict).unwrap().warnings, []);
    let surface = engine.model.surfaces.first().unwrap().1;
    json!(Vec::from_iter(surface.components.values().map(|component| &component.source)))
}

fn outline(text: &str) -> String {
    engine_with(text).outline(None).unwrap()
}

/// The line, the column and the reason.
fn placed(diagnostic: &Diagnostic) -> (u32, u32, &str) {
    (diagnostic.line, diagnostic.column, &diagnostic.reason)
}

#[test]
fn arguments_take_their_names_from_the_catalog_and_inline_components_their_ids_from_their_place() {
    let components = compiled(
        r#"root = Column([Card(Slider("Size", _, 9, $/size)), go, "Hello there"], _, "center")
        go = Button("Go", primary, Event("go", {size: $/size, all: [1, null]}), weight=2)"#,
    );
    let event = json!({"name": "go", "context": {"size": bind("/size"), "all": [1, null]}});
    assert_eq!(
        components,
        json!([
            {"id": "root", "component": "Column", "align": "center",
             "children": ["root_children_0", "go", "root_children_2"]},
            {"id": "root_children_0", "component": "Card", "child": "root_children_0_child"},
            {"id": "root_children_0_child", "component": "Slider", "label": "Size", "max": 9,
             "value": bind("/size")},
            text("root_children_2", "Hello there"),
            {"id": "go", "component": "Button", "child": "go_child", "variant": "primary",
             "action": {"event": event}, "weight": 2},
            text("go_child", "Go"),
        ])
    );
}

#[test]
fn a_string_in_a_childs_place_is_a_text_unless_it_names_another_component() {
    let components = compiled(
        r#"root = Column(["save", "my-note", "hint"])
        save = Button("save", action=Event("save"))
        note = Text("Note", id="my-note")"#,
    );
    assert_eq!(components[0]["children"], json!(["save", "my-note", "root_children_2"]));
    assert_eq!(components[3], text("save_child", "save"));
}

#[test]
fn checks_test_the_bound_value_and_end_with_their_message() {
    let components = compiled(
        r#"long = ?length(8, "Too short")
        root = TextField("Code", ?required, $/code, [long, ?regex(r"\d"), ?email($/other, "No")])"#,
    );
    let own = |name, mut args: Value| {
        args["value"] = bind("/code");
        call(name, args)
    };
    assert_eq!(
        components[0]["@checks"],
        json!([
            {"condition": own("required", json!({}))},
            {"condition": own("length", json!({"min": 8})), "message": "Too short"},
            {"condition": own("regex", json!({"pattern": "\\d"}))},
            {"condition": call("email", json!({"value": bind("/other")})), "message": "No"},
        ])
    );
}

#[test]
fn strings_keep_what_is_no_escape() {
    for (written, meant) in [
        (r#""a\n\t\"\\ \d""#, "a\n\t\"\\ \\d"),
        (r#"r"C:\new""#, r"C:\new"),
        ("\"\"\"one\r\n\"two\" </a2ui> # \"\"\"", "one\n\"two\" </a2ui> # "),
        (r#""""#, ""),
    ] {
        assert_eq!(compiled(&format!("root = Text({written})"))[0]["text"], meant);
    }
}

#[test]
fn local_actions_and_templates_work_as_written() {
    let mut screen = Screen::showing(&block(
        r#"$/items = [{name: "Milk", price: 3.49}]
        $/name = "Tea"; $/price = 2
        root = Column([
          Button("Add", action=steps([append($/items, {name: $/name, price: $/price}), set($/price, null)])),
          List(_template($/items, Text($name))),
          Text(formatCurrency(sum($/items, $price), "USD"))])"#,
    ));
    screen.tap(screen.key("Button"));
    assert_eq!(screen.texts(), ["Add", "Milk", "Tea", "$5.49"]);
}

#[test]
fn calls_inside_an_action_work_as_the_official_compiler_wraps_them() {
    let wrapped = |name, args| json!({"functionCall": call(name, args)});
    let half = wrapped("divide", json!({"a": bind("/n"), "b": 2}));
    let price = wrapped("formatNumber", json!({"value": half}));
    let event = json!({"event": {"name": "go", "context": {"price": price}}});
    let set = wrapped("set", json!({"target": bind("/n"), "value": half}));
    let action = wrapped("steps", json!({"actions": [set, event]}));
    let mut screen = Screen::showing(&surface(json!([button("root", action)]), json!({"n": 12})));
    screen.tap(screen.key("Button"));
    assert_eq!(
        (data_of(&screen.engine), screen.contexts()),
        (json!({"n": 6}), vec![json!({"price": "3"})])
    );
}

#[test]
fn an_apps_component_takes_its_own_arguments_and_comes_before_easels() {
    let catalog = json!({"catalogId": "app", "components": {"Badge": {"allOf": [
        {"properties": {"weight": {"type": "number"}}},
        {"properties": {"count": {"type": "number"}, "inner": {"$ref": "#/$defs/ComponentId"}}},
    ]}}});
    let mut engine = Engine::default();
    engine.register_catalog(&catalog.to_string(), "export {}").unwrap();
    let report = engine.push(&block(r#"root = Badge(3, "New mail")"#), Mode::Lenient).unwrap();
    assert_eq!(report.warnings, []);
    let screen = Screen::of(engine);
    assert_eq!((screen.keys("Custom").len(), screen.texts()), (1, vec!["New mail".into()]));
    assert!(screen.engine.outline(None).unwrap().contains("count=3"));
}

#[test]
fn it_is_found_as_models_and_files_write_it() {
    let statements = "$/name = \"Ada\" # who\nroot = Column([\n  Text($/name),\n]);";
    let clean = outline(&block(statements));
    for text in [
        statements.into(),
        statements.replace('\n', "\r"),
        format!("\u{feff}\n// A card\n{statements}\n").replace('\n', "\r\n"),
        format!("```python\n{statements}\n```\nEnjoy."),
        format!("Here:\n```a2ui\n{statements}\n```\nEnjoy."),
        format!("I use `<a2ui>` tags, and x = f(1).\nHere: <a2ui>{statements}</a2ui> Enjoy."),
        format!("```xml\n<a2ui>\n```express\n{statements}\n```\n</a2ui>\n```"),
    ] {
        assert_eq!((outline(&text), warnings(&text)), (clean.clone(), vec![]), "{text}");
    }
    let json = surface(json!([text("root", "Hi")]), json!({}));
    for text in [block(&json), format!("Run:\n```\nroot = Tk()\n```\nmessages = [{json}]")] {
        assert_eq!(outline(&text), outline(&json), "{text}");
    }
}

#[test]
fn each_error_is_placed_in_the_express() {
    for (statements, line, column, cause) in [
        ("root = Column([a, b]\na = Text(\"é\")", 3, 1, "expected `,` or `)`, found `a`"),
        ("root = Column([\n  Text(\"a\")", 2, 1, "its block ends before its `])`"),
        ("root = Text(\"é\", variant: \"body\")", 2, 25, "named with `=`"),
        ("root = Text('a')", 2, 13, "straight double quotes"),
        ("root = Text(\"a\" + $/b)", 2, 17, "no operators"),
        ("root = Text($/first-name)", 2, 13, "a path has only"),
        ("root = Text(\"a)\nb = Text(\"b\")", 2, 13, "may lack its closing quote"),
        ("root = Text(\"a)", 2, 13, "never closed"),
        ("root = Text(\"a\", text=\"b\")", 2, 18, "`text` twice"),
        ("root = Text(formatMoney(1))", 2, 13, "no function `formatMoney`"),
        ("root = Column([\"a\"], Text(\"b\"))", 2, 22, "children go in one list"),
        ("root = Text(formatString(\"${round(1, decimals=2)}\"))", 2, 26, "argument's name"),
        ("root = List($/items)", 2, 13, "_template"),
        ("root = Card(\n  Text(formatNumber([1])))", 3, 21, "expected a number, found a list"),
        ("root = Text($/a)\n$/a = add(1, 2)", 3, 1, "only literals"),
        ("$/a = 1\n$/a/b = 2", 3, 1, "`/a`"),
        ("root = Card(a)\na = Card(root)", 3, 5, "cycle"),
        ("a = [a]\nroot = Text(a)", 2, 1, "cannot contain itself"),
        ("Text(\"a\")", 2, 1, "needs a name"),
        ("# nothing", 1, 1, "empty"),
    ] {
        let error = refusal(&block(statements));
        assert_eq!((error.line, error.column), (line, column), "{statements}: {error}");
        assert!(error.reason.contains(cause) && error.pointer.is_empty(), "{statements}: {error}");
    }
}

#[test]
fn what_has_one_meaning_is_shown_with_a_warning_that_strict_mode_makes_an_error() {
    for (sloppy, column, cause, exact) in [
        (r#"Button("Go", Event("go"))"#, 21, "`action=`", r#"Button("Go", action=Event("go"))"#),
        (r#"ChoicePicker("A", ["b"], $/c)"#, 26, "`_`", r#"ChoicePicker("A", _, ["b"], $/c)"#),
        ("Row(Divider(), Divider())", 1, "one list", "Row([Divider(), Divider()])"),
        ("Text(or(false, true))", 13, "one list", "Text(or([false, true]))"),
        (r#"Heading("Hi")"#, 8, "read as `Text`", r#"Text("Hi")"#),
        (r#"Text(formatString("${if($/a, 1, 2)}"))"#, 26, "no `$`", r#"Text("2")"#),
        ("Row([$/name])", 13, "Text(…)", "Row([Text($/name)])"),
        (r#"Row(Text("a"))"#, 12, "in a list", r#"Row([Text("a")])"#),
        (r#"Card(Text("a", colour="red"))"#, 23, "no property `colour`", r#"Card(Text("a"))"#),
        ("Divider(_, _, _, 1)", 25, "too many", "Divider()"),
    ] {
        let [sloppy, exact] = [sloppy, exact].map(|value| block(&format!("root = {value}")));
        let found = warnings(&sloppy);
        assert!(
            matches!(placed(&found[0]), (2, at, reason) if at == column && reason.contains(cause)),
            "{found:?}"
        );
        assert_eq!((outline(&sloppy), found.len()), (outline(&exact), 1));
        assert!(Engine::default().push(&sloppy, Mode::Strict).is_err());
    }
}

#[test]
fn what_would_silently_show_the_wrong_thing_gets_a_warning() {
    for (text, line, column, cause) in [
        (block("root = Text(\"Hi ${/name}\")"), 2, 13, "write formatString(\"…\")"),
        (block("root = Text(title)"), 2, 13, "no variable `title`"),
        (block("root = Text(\"a\")\ncount = 3"), 3, 1, "`$/count = …` writes data"),
        (
            block("root = Text(\"a\")\nb = Text(\"b\")"),
            3,
            5,
            "nothing under the root refers to `b`",
        ),
        (block("root = Card(body)"), 2, 8, "not defined yet: `body`"),
        ("<a2ui>root = Text(\"a\")".into(), 1, 1, "may be cut short"),
    ] {
        let found = warnings(&text);
        let is_right = |only| matches!(placed(only), (l, c, reason) if (l, c) == (line, column) && reason.contains(cause));
        assert!(matches!(&found[..], [only] if is_right(only)), "{text}: {found:?}");
    }
}
